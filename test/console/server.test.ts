import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { hasMosquitto } from "../radio/mosquitto.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { openLab, until } from "../system/lab.js";
import { RIVER, SCOUT_LOST, startConsole } from "./support.js";

async function consoleOf(args: string[]) {
  const server = await startConsole(args);
  onTestFinished(async () => void (await server.stop()));
  const status = async (method: string, path: string, headers: Record<string, string>, body?: string) => {
    const [response] = await once(request(server.origin + path, { method, headers }).end(body), "response");
    response.destroy();
    return response.statusCode;
  };
  const snapshot = async () => {
    for await (const update of server.feed()) return update;
  };
  const over = async () => {
    for await (const { run } of server.feed()) if (run.stage === "over") return snapshot();
  };
  return { ...server, status, snapshot, over };
}

describe("the console's server", () => {
  it("takes a command only with the token, from its own page, under a loopback name", async () => {
    const { origin, headers, status, snapshot } = await consoleOf(RIVER);
    const { authorization } = headers;
    const { port, hostname } = new URL(origin);
    const start = (given: Record<string, string>) => status("POST", "/command", given, '{"verb":"start"}');
    expect(hostname).toBe("127.0.0.1");
    expect(await start({ origin })).toBe(401);
    expect(await start({ origin, authorization: `${authorization.slice(0, -1)}!` })).toBe(401);
    expect(await start({ authorization })).toBe(403);
    expect(await start({ authorization, origin: "http://127.0.0.1:1" })).toBe(403);
    for (const host of [`rebound.example:${port}`, `localhost.example:${port}`]) {
      expect(await start({ authorization, host, origin: `http://${host}` })).toBe(403);
      expect(await status("GET", "/", { host })).toBe(403);
    }
    expect(await status("GET", "/feed", {})).toBe(401);
    expect(await status("GET", "/command?verb=start", headers)).toBe(404);
    expect(await (await fetch(origin)).text()).not.toContain(authorization.slice(7));
    expect((await snapshot()).run.stage).toBe("ready");

    // As through an SSH tunnel.
    expect(await start({ authorization, host: "localhost:9000", origin: "http://localhost:9000" })).toBe(200);
    expect((await snapshot()).run.stage).toBe("underway");
  });

  it("says what is wrong with a command, and goes on", async () => {
    const { headers, status, send } = await consoleOf(RIVER);
    expect(await status("POST", "/command", headers, "{")).toBe(400);
    expect(await status("POST", "/command", headers, " ".repeat(5000))).toBe(413);
    const malformed = [
      { verb: "speed", speed: 1e9 },
      { verb: "abort", agent: "Heron" },
      { verb: "lost" },
      { verb: "cut-motors" },
    ];
    for (const command of malformed) expect((await send(command)).status, command.verb).toBe(400);
    expect(await (await send({ verb: "kill", agent: "Nobody" })).text()).toBe("The mission has no agent Nobody.");
    expect(await (await send({ verb: "raise", event: "Rain" })).text()).toBe("Nothing waits for Rain.");
    expect((await send({ verb: "start" })).status).toBe(200);
  });

  it("runs what `muster run` runs, however often it is opened and closed", async () => {
    const server = await consoleOf([...SCOUT_LOST, "--seed", "7", "--speed", "30", "--start"]);
    for (let visit = 0; visit < 10; visit++) await server.snapshot();
    const expected = jsonLines(muster(["run", ...SCOUT_LOST, "--seed", "7", "--json"]).stdout);
    expect((await server.over()).runModel.events).toEqual(expected);
    expect(await server.stop()).toBe(0);
  });

  it("records a run with what was done to it, and the next run beside it", async () => {
    const bag = join(scratch(), "bag");
    const server = await consoleOf([...RIVER, "--speed", "100", "--record", bag]);
    for (const command of [{ verb: "kill", agent: "Osprey" }, { verb: "start" }]) await server.send(command);
    await server.over();
    await server.send({ verb: "again" });
    expect(existsSync(`${bag}-2`)).toBe(true);
    const replayed = await consoleOf([bag]);
    expect((await replayed.snapshot()).runModel.events).toContainEqual({ t: 0, agent: "Osprey", kind: "killed" });
    expect((await replayed.send({ verb: "abort" })).status).toBe(409);
  });

  it("refuses a port that is taken, a speed that is none, and a folder that is no bag", async () => {
    const { port } = new URL((await consoleOf(RIVER)).origin);
    for (const [args, message] of [
      [[...RIVER, "--port", port], `Cannot listen on port ${port}: address already in use`],
      [[...RIVER, "--speed", "fast"], "Expected a number above 0"],
      [[scratch()], "not a bag"],
    ] as const) {
      expect(muster(["console", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    }
  });
});

describe.skipIf(!hasMosquitto)("the console of a live team, over mosquitto", () => {
  it("keeps a finished run on show until the next begins, and then shows only that one", async () => {
    const lab = await openLab({ haul: "200ms", blackout: "3s" });
    const server = await consoleOf([lab.folder, "--fleet", join(lab.folder, "fleet.yaml"), "--live"]);
    const verdicts = async () =>
      (await server.snapshot()).runModel.events.filter(({ kind }) => kind === "finished").length;
    const surveys = [];
    for (const shown of [0, 3]) {
      const lives = lab.startAll({ args: ["--wait", "--linger", "5min"] });
      for await (const { run } of server.feed()) if (run.stage === "ready" && !Object.keys(run.silentS).length) break;
      expect(await verdicts()).toBe(shown);
      expect(await (await server.send({ verb: "start" })).text()).toBe("Confirmed by r1, r2 and r3.");
      await server.over();
      await until(async () => (await verdicts()) === 3);
      const { events } = (await server.snapshot()).runModel;
      surveys.push(events.filter(({ kind, action }) => kind === "started" && action === "Survey").length);
      for (const { child } of lives) child.kill("SIGTERM");
      await Promise.all(lives.map(({ exited }) => exited));
    }
    expect(surveys).toEqual([1, 1]);
    expect(await (await server.send({ verb: "kill", agent: "r1" })).text()).toContain("only in a simulation");
  });
});
