/** Calls an HTTP service. */
import { once } from "node:events";
import { type IncomingMessage, request as plain } from "node:http";
import { request as secure } from "node:https";
import { Unable } from "../model/errors.js";
import type { HttpCall, Result } from "../model/member.js";
import type { Values } from "../model/value.js";
import { type Exchange, redacted, requireSuccess, secretsOf, secretText, tooLong } from "./exchange.js";
import { fill, fillData } from "./fill.js";

const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
/** The service understood the request, and its answer is no. */
const FAILURES = [400, 409, 410, 412, 422];

const usualResult = (status: number): Result =>
  status >= 200 && status < 300 ? "success" : FAILURES.includes(status) ? "failure" : "unable";

/** By way of UTF-8, since `encodeURIComponent` throws on half a surrogate pair. */
const escaped = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

function urlOf(template: string, variables: Values): URL {
  const filled = fill(template, variables, escaped);
  // No escape keeps these from being read as a step up the path.
  if (/\/\.\.?(\/|$)/.test(filled.split("?")[0]!))
    throw new Unable('an argument would put "." or ".." in the path of its address');
  return new URL(filled);
}

function headersOf({ headers, token }: HttpCall, variables: Values): Record<string, string> {
  const texts = [...headers].map(
    ([name, value]) => [name, typeof value === "string" ? fill(value, variables) : secretText(name, value)] as const,
  );
  if (token) texts.push(["authorization", `Bearer ${secretText("token", token)}`]);
  return Object.fromEntries(
    texts.map(([name, text]) => {
      if (/\p{Cc}/u.test(text))
        throw new Unable(`the header ${name} would hold a line break or another control character`);
      return [name.toLowerCase(), Buffer.from(text).toString("latin1")];
    }),
  );
}

export async function callHttp(call: HttpCall, { args, variables, signal }: Exchange): Promise<string> {
  let [url, method] = [urlOf(call.url, variables), call.method];
  const { host, origin } = url;
  for (const [name, value] of call.query) {
    const text = typeof value === "string" ? fill(value, variables) : secretText(name, value);
    url.search += `${url.search && "&"}${escaped(name)}=${escaped(text)}`;
  }
  const own = headersOf(call, variables);
  const data = Buffer.from(JSON.stringify(call.send === undefined ? args : fillData(call.send, variables)));
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const headers = {
      accept: "application/json, */*",
      ...(method !== "GET" && { "content-type": "application/json" }),
      ...own,
    };
    const request = (url.protocol === "https:" ? secure : plain)(url, { method, headers, signal, agent: false });
    try {
      const [response] = (await once(
        request.on("error", () => undefined).end(method === "GET" ? undefined : data),
        "response",
      )) as [IncomingMessage];
      const {
        statusCode: status = 0,
        headers: { location },
      } = response;
      if (REDIRECTS.includes(status) && location !== undefined && !call.statuses[status]) {
        url = new URL(location, url);
        if (url.origin !== origin) throw new Unable(`${host} redirects to ${url.origin}, where no request follows`);
        if (status === 303) method = "GET";
        continue;
      }
      requireSuccess(call.statuses[status] ?? usualResult(status), `${host} answered with status ${status}`);
      // Services often repeat the address or the headers that they were sent.
      return redacted(secretsOf(call), await textOf(response, call.mostBytes));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code === undefined ? error : new Unable(`there is no answer from ${host} (${code})`);
    } finally {
      request.destroy();
    }
  }
  throw new Unable(`${host} redirects more than ${MOST_REDIRECTS} times`);
}

async function textOf(response: IncomingMessage, mostBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > mostBytes) throw tooLong(mostBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
