/** Serves one page, a feed to it and commands from it. Only the page itself can be had without the token. */
import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Observable } from "rxjs";
import type * as z from "zod";
import { isLoopback } from "../language/fleet/radio.js";
import { Invalid, Refused } from "../operator/responder.js";

const COMMAND_BYTES = 4096;
/** A page that has fallen this far behind is cut off. It then connects again and gets a new snapshot. */
const BACKLOG_BYTES = 16 * 2 ** 20;
const MOST_CONNECTIONS = 256;
/** A browser opens six connections to a server. If feeds held them all, an abort would wait behind them for ever. */
const MOST_FEEDS_PER_BROWSER = 4;
/** Only tells browsers apart. It gives no right. */
const BROWSER_COOKIE = /\bmuster-browser=([\w-]+)/;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

export interface Service<Update, Command> {
  readonly page: string;
  /** The first line of each feed. */
  snapshot(): Update;
  readonly updates$: Observable<Update>;
  readonly commands: z.ZodType<Command>;
  /** Gives words for the sender, or none. Throws a `Refused` if it was not carried out. */
  command(command: Command): string | Promise<string>;
}

export interface Address {
  readonly host: string;
  /** 0 asks for any that is free. */
  readonly port: number;
  /** PEM text. */
  readonly tls?: { readonly cert?: string; readonly key?: string };
  /** Where a browser finds it, if that is not where it listens. */
  readonly url?: string;
  readonly token?: string;
}

export interface PageServer {
  /** With the token. */
  readonly url: string;
  /** How many pages are open. */
  viewers(): number;
  close(): void;
}

export async function servePage<Update, Command>(
  service: Service<Update, Command>,
  address: Address,
): Promise<PageServer> {
  const { tls, token = randomBytes(18).toString("base64url") } = address;
  const scheme = tls ? "https" : "http";
  const listener = `${scheme}://${address.host.includes(":") ? `[${address.host}]` : address.host}`;
  const known = new URL(address.url ?? listener);
  /** Each open feed, oldest first, with the most that may wait to be sent on it. */
  const feeds = new Map<ServerResponse, { mostBytes: number; browser: string }>();
  const lineOf = (update: Update) => `${JSON.stringify(update)}\n`;

  function broadcast(update: Update): void {
    if (feeds.size === 0) return;
    const line = lineOf(update);
    for (const [feed, { mostBytes }] of feeds) {
      if (feed.writableLength > mostBytes) feed.destroy();
      else feed.write(line);
    }
  }

  function openFeed(response: ServerResponse, browser: string): void {
    const siblings = [...feeds].filter(([, each]) => each.browser === browser);
    for (const [feed] of siblings.slice(0, 1 - MOST_FEEDS_PER_BROWSER)) feed.destroy();
    const line = lineOf(service.snapshot());
    response.writeHead(200, { ...HEADERS, "content-type": "application/x-ndjson" }).write(line);
    feeds.set(response, { mostBytes: BACKLOG_BYTES + Buffer.byteLength(line), browser });
    response.on("close", () => feeds.delete(response));
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const reply = (status: number, body: string, type = "text/plain") =>
      void response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
    const { host = "", origin, cookie = "", authorization = "", "content-length": length } = request.headers;
    const route = `${request.method} ${request.url?.split("?")[0]}`;
    const [given, wanted] = [Buffer.from(authorization), Buffer.from(`Bearer ${token}`)];
    // A site whose name is made to resolve to this machine still sends that name. Any port will do, for SSH tunnels.
    const hostname = host.toLowerCase().replace(/:\d+$/, "");
    if (!isLoopback(hostname) && hostname !== known.hostname)
      return reply(403, "This page is not served under that name.");
    const browser = BROWSER_COOKIE.exec(cookie)?.[1] ?? randomUUID();
    response.setHeader("set-cookie", `muster-browser=${browser}; HttpOnly; SameSite=Strict`);
    if (route === "GET /") return reply(200, service.page, "text/html");
    if (route !== "GET /feed" && route !== "POST /command") return reply(404, "There is no such page.");
    if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) {
      return reply(401, "The token is wrong. Open the address that you were given, whole.");
    }
    if (route === "GET /feed") return openFeed(response, browser);
    if (origin !== `${scheme}://${host}` && !(address.url && origin === known.origin))
      return reply(403, "Commands are taken only from the console's own page.");
    if (!(Number(length) <= COMMAND_BYTES))
      return reply(413, `A command states its length, at most ${COMMAND_BYTES} bytes.`);
    const command = await text(request)
      .then((body) => service.commands.parse(JSON.parse(body)))
      .catch(() => undefined);
    if (!command) return reply(400, "That is not a command.");
    try {
      reply(200, await service.command(command));
    } catch (error) {
      if (error instanceof Invalid) reply(422, JSON.stringify(error.faults), "application/json");
      else reply(error instanceof Refused ? 409 : 500, (error as Error).message);
    }
  }

  const server = tls ? createSecureServer(tls) : createServer();
  server.maxConnections = MOST_CONNECTIONS;
  server.on("request", (request: IncomingMessage, response: ServerResponse) => void answer(request, response));
  await once(server.listen(address.port, address.host), "listening");
  const updates = service.updates$.subscribe(broadcast);
  return {
    url: `${address.url ? known.origin : `${listener}:${(server.address() as AddressInfo).port}`}/#${token}`,
    viewers: () => feeds.size,
    close() {
      updates.unsubscribe();
      server.close().closeAllConnections();
    },
  };
}
