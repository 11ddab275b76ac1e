/** A person's own page. Each has a server and a secret link of its own, which nobody else's token opens. */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { interval, map, merge } from "rxjs";
import { makeFolder, unwritable } from "../agent/journal/file.js";
import type { PersonBody } from "../members/person.js";
import { reply } from "../members/tasks.js";
import type { Person } from "../model/member.js";
import { readTls } from "../radio/settings.js";
import { personPage } from "../views/document.js";
import { PERSON_BEAT_MS } from "../views/feed.js";
import { type PageServer, servePage } from "./page-server.js";

/** A link outlives its proxy's process, so that a phone finds it again. Deleting the file withdraws it. */
function keptIn(linkPath: string): { token?: string; port?: number } {
  try {
    const { hash, port } = new URL(readFileSync(linkPath, "utf8"));
    return /^#[\w-]{24}$/.test(hash) ? { token: hash.slice(1), port: Number(port) } : {};
  } catch {
    return {};
  }
}

export async function servePerson(
  body: PersonBody,
  { listen, tls, url }: Person,
  linkPath: string,
  outage: () => string | undefined = () => undefined,
): Promise<PageServer> {
  const snapshot = () => ({ ...body.tasks(), outage: outage() });
  const { token, port = 0 } = keptIn(linkPath);
  const service = {
    page: personPage(),
    snapshot,
    updates$: merge(body.changed$, interval(PERSON_BEAT_MS)).pipe(map(snapshot)),
    commands: reply,
    command: (given: Parameters<PersonBody["answer"]>[0]) => (body.answer(given), ""),
  };
  const address = { ...listen, url, tls: tls && readTls(tls) };
  // Whatever has taken the old port may have been sent the old token, so a new port gets a new one.
  const server = await servePage(service, { ...address, port: listen.port || port, token }).catch((error: unknown) => {
    if (listen.port) throw error;
    return servePage(service, address);
  });
  try {
    makeFolder(dirname(linkPath));
    writeFileSync(`${linkPath}.new`, `${server.url}\n`, { mode: 0o600 });
    renameSync(`${linkPath}.new`, linkPath);
  } catch (cause) {
    server.close();
    throw unwritable(linkPath, cause);
  }
  return server;
}
