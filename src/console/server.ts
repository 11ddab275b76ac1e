/** The console's web server. It answers only on loopback, and only the page itself can be had without the token. */
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { Refused } from "../operator/responder.js";
import { consolePage } from "../views/document.js";
import { BEAT_MS, type Command, MOST_SPEED, type Update } from "../views/feed.js";
import type { Source } from "./source.js";

const COMMAND_BYTES = 4096;
/** A page that has fallen this far behind is cut off. It then connects again and is told the story afresh. */
const BACKLOG_BYTES = 16 * 2 ** 20;
/** A site whose name is made to resolve to 127.0.0.1 still sends that name. Any port will do, for SSH tunnels. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

const commands: z.ZodType<Command> = z.union([
  z.strictObject({ verb: z.enum(["start", "pause", "resume", "abort", "again"]) }),
  z.strictObject({ verb: z.enum(["lost", "kill", "restart", "cut", "heal"]), agent: z.string() }),
  z.strictObject({ verb: z.literal("raise"), event: z.string(), agent: z.string().optional() }),
  z.strictObject({ verb: z.literal("speed"), speed: z.number().min(0).max(MOST_SPEED) }),
]);

export interface ConsoleServer {
  /** With the token. */
  readonly url: string;
  close(): void;
}

/** Port 0 asks for any that is free. */
export async function serve(source: Source, port: number): Promise<ConsoleServer> {
  const token = randomBytes(18).toString("base64url");
  const page = consolePage();
  /** Each open feed, with the most that may wait to be sent on it. */
  const feeds = new Map<ServerResponse, number>();
  const lineOf = (update: Update) => `${JSON.stringify(update)}\n`;

  function broadcast(update: Update): void {
    if (feeds.size === 0) return;
    const line = lineOf(update);
    for (const [feed, mostBytes] of feeds) {
      if (feed.writableLength > mostBytes) feed.destroy();
      else feed.write(line);
    }
  }

  function openFeed(response: ServerResponse): void {
    const line = lineOf(source.snapshot());
    response.writeHead(200, { ...HEADERS, "content-type": "application/x-ndjson" }).write(line);
    feeds.set(response, BACKLOG_BYTES + Buffer.byteLength(line));
    response.on("close", () => feeds.delete(response));
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const reply = (status: number, body: string, type = "text/plain") =>
      void response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
    const { host = "", origin, authorization = "", "content-length": length } = request.headers;
    const route = `${request.method} ${request.url?.split("?")[0]}`;
    const [given, wanted] = [Buffer.from(authorization), Buffer.from(`Bearer ${token}`)];
    if (!LOOPBACK_HOST.test(host)) return reply(403, "The console answers only as 127.0.0.1 or localhost.");
    if (route === "GET /") return reply(200, page, "text/html");
    if (route !== "GET /feed" && route !== "POST /command") return reply(404, "There is no such page.");
    if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) {
      return reply(401, "The token is wrong. Open the address that muster console printed.");
    }
    if (route === "GET /feed") return openFeed(response);
    if (origin !== `http://${host}`) return reply(403, "Commands are taken only from the console's own page.");
    if (!(Number(length) <= COMMAND_BYTES))
      return reply(413, `A command states its length, at most ${COMMAND_BYTES} bytes.`);
    const command = await text(request)
      .then((body) => commands.parse(JSON.parse(body)))
      .catch(() => undefined);
    if (!command) return reply(400, "That is not a command.");
    try {
      reply(200, await source.command(command));
    } catch (error) {
      reply(error instanceof Refused ? 409 : 500, (error as Error).message);
    }
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const updates = source.updates$.subscribe(broadcast);
  const beat = setInterval(() => broadcast({ run: source.run() }), BEAT_MS);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/#${token}`,
    close() {
      clearInterval(beat);
      updates.unsubscribe();
      server.close().closeAllConnections();
    },
  };
}
