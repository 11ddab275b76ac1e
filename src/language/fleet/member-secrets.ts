/** Keeps secrets out of a program's call, since the fleet file is copied into every bag and to every host. */
import { quote } from "../../model/names.js";
import type { WrittenProgramCall } from "./member-keys.js";
import { isLoopback } from "./radio.js";
import type { Spot } from "./site.js";
import { mentionsIn } from "./templates.js";

const SECRET =
  /((api|app|access|auth|secret|private|subscription)[-_]?key|token|secret|passw(or)?d|passphrase|authorization|cookie)$/i;
/** Anywhere but in a query, these are ordinary words. */
const SECRET_IN_QUERY = /^(key|appid|auth|pass|pwd|sig|signature)$/i;
const FROM = "{ file: PATH } or { env: NAME }";

/** What an argument or a shell's variable fills in is not in the file. */
const isLiteral = (value: unknown): boolean =>
  typeof value === "number" || (typeof value === "string" && /^[^$]/.test(value) && mentionsIn(value).length === 0);

const inQuery = (text: string): string[] =>
  [...text.matchAll(/[?&]([\w.-]+)=([^&#\s]*)/g)].flatMap(([, name, value]) =>
    (SECRET.test(name!) || SECRET_IN_QUERY.test(name!)) && isLiteral(value) ? name! : [],
  );

/** As in `--token=abc`, `--token abc`, `API_KEY=abc`, `X-Api-Key: abc` or an address. */
function inWords(word: string, next = ""): string[] {
  const pairs = /(?<![\w-])(?:([\w-]+)["']?(?:=|: *)|(--?\w[\w-]*) +(?!-))(?=["']?(?:Bearer |Basic )?([^\s&"']*))/g;
  const named = [...word.matchAll(pairs)].map(([, name, option, value]) => [name ?? option!, value] as const);
  if (/^-[\w-]+$/.test(word) && !next.startsWith("-")) named.push([word, next]);
  const secrets = named.filter(([name, value]) => SECRET.test(name) && !name.startsWith("--no-") && isLiteral(value));
  return [...secrets.map(([name]) => name), ...inQuery(word)];
}

export function checkSecrets(written: WrittenProgramCall, spot: Spot): void {
  const { command = [], env = [], headers = [], query = [], token, send } = written;
  const refuse = (at: Spot, name: string | undefined, advice: string) =>
    name !== undefined && at.error("bad-value", `Keep secrets out of this file: ${quote(name)} names one.`, advice);
  function checkData(data: unknown, at: Spot): void {
    const advice = `Give it as ${FROM}: under "token", "headers" or "query", or in a command's "env".`;
    if (typeof data === "string") refuse(at, inWords(data)[0], advice);
    if (typeof data !== "object" || data === null) return;
    for (const [key, item] of Object.entries(data)) {
      const here = at.in(Array.isArray(data) ? Number(key) : key);
      if (SECRET.test(key) && isLiteral(item)) refuse(here, key, advice);
      else checkData(item, here);
    }
  }
  checkData(send, spot.in("send"));
  for (const [index, word] of command.entries())
    refuse(spot.in("command", index), inWords(word, command[index + 1])[0], `Give it under "env", as ${FROM}.`);
  for (const [key, settings] of Object.entries({ env, headers, query })) {
    for (const [name, value] of settings) {
      if (key === "headers" && !/^[\w-]+$/.test(name))
        spot.in(key, name).error("bad-name", "A header's name is plain letters, digits and hyphens.", undefined, "key");
      else if ((SECRET.test(name) || (key === "query" && SECRET_IN_QUERY.test(name))) && isLiteral(value))
        refuse(spot.in(key, name), name, `Write ${FROM}.`);
    }
  }
  const method = (["get", "post", "put"] as const).find((key) => written[key] !== undefined);
  if (!method) return;
  const [name] = inQuery(written[method]!);
  refuse(spot.in(method), name, `Take it out of the address, and add "query: { ${name}: { env: NAME } }".`);
  const { protocol, hostname } = new URL(written[method]!);
  const sent = [token, ...[...headers, ...query].map(([, value]) => value)];
  if (protocol === "http:" && !isLoopback(hostname) && sent.some((value) => typeof value === "object"))
    spot.error("bad-value", `A secret would cross the network to ${hostname} unencrypted.`, "Use an https:// address.");
}
