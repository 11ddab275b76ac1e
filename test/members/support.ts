import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { once } from "node:events";
import { join } from "node:path";
import { firstValueFrom } from "rxjs";
import { onTestFinished } from "vitest";
import { realClock } from "../../src/agent/clock.js";
import { ProgramBody } from "../../src/members/program.js";
import { load } from "../../src/runtime/load.js";
import { scratch } from "../support/cli.js";

/** A proxy for a member `m` that does `Job` as `call` says. */
export function proxyFor(
  call,
  { declared = "ACTION Job(word: text)", monitors = undefined, fleet: more = {}, files = {} } = {},
) {
  const folder = scratch({
    ...files,
    "job.recipe": declared,
    "mission.yaml": JSON.stringify({
      goal: "Goal",
      recipes: ["job.recipe", "goal.recipe"],
      agents: { m: { can: ["Job"] } },
      with: {},
    }),
    "goal.recipe": `R => Goal\nSUBACTIONS: Job${/Job\(word/.test(declared) ? '("w")' : ""}\nSUCCEED_WHEN: Job`,
    "fleet.yaml": JSON.stringify({ members: { m: { actions: { Job: call }, monitors } }, ...more }),
  });
  const { mission, fleet } = load({ mission: join(folder, "mission.yaml"), fleet: join(folder, "fleet.yaml") });
  const notices = [];
  const body = new ProgramBody({
    member: fleet.members.get("m"),
    mission,
    fleet,
    clock: realClock(),
    notice: (text) => notices.push(text),
  });
  onTestFinished(() => body.close());
  const goal = (args = {}) => ({ id: "1", action: "Job", step: "Goal/Job", args });
  function perform(args = {}): Promise<any> {
    const result = firstValueFrom(body.reports$);
    body.lease(60_000);
    body.start(goal(args));
    return result;
  }
  function watch() {
    const reports = [];
    const watching = body.monitors$.subscribe((report) => reports.push(report));
    onTestFinished(() => watching.unsubscribe());
    return reports;
  }
  return { folder, fleet, body, goal, perform, watch, notices };
}

export async function httpService(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

/** The living processes whose working folder this is, and whose command line has these words. */
export function processesIn(folder: string, words: string): number[] {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(words) && readlinkSync(`/proc/${pid}/cwd`) === folder
        ? [Number(pid)]
        : [];
    } catch {
      return [];
    }
  });
}

/** Leaves behind a child that ignores SIGTERM, an orphan in a session of its own, and one with no environment. */
export const BROOD = `(trap '' TERM; sleep 601) & (setsid sleep 602 &); env -i setsid sleep 603 & sleep 604`;
export const broodIn = (folder: string) => processesIn(folder, "sleep\u000060");

/** What a phone sends and is told, through its link. */
export function phoneAt(link: string) {
  const { origin, hash } = new URL(link);
  const headers = { origin, authorization: `Bearer ${hash.slice(1)}` };
  return {
    origin,
    token: hash.slice(1),
    send: (reply: object) => fetch(`${origin}/command`, { method: "POST", headers, body: JSON.stringify(reply) }),
    async tasks() {
      const reader = (await fetch(`${origin}/feed`, { headers })).body.getReader();
      const { value } = await reader.read();
      await reader.cancel();
      return JSON.parse(Buffer.from(value).toString().split("\n")[0]);
    },
  };
}
