import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import mqtt from "mqtt";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { askMember } from "../../src/members/ask.js";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { BROOD, broodIn, httpService, proxyFor } from "./support.js";

const sh = (script: string, ...args: string[]) => ({
  command: ["sh", "-c", script.replaceAll("$", "$$$$"), "job", ...args],
});
const ECHO = "ACTION Job(word: text) GIVES (said: text)";
const until = (check) => vi.waitUntil(check, { timeout: 20_000, interval: 10 });
afterEach(() => void vi.unstubAllEnvs());

describe("a command", () => {
  it("gets an argument as one word that no shell has read", async () => {
    const word = `a b; $(touch x) "é" * \\`;
    const { perform } = proxyFor({ command: ["printf", "%s", "$word"] }, { declared: ECHO });
    expect(await perform({ word })).toMatchObject({ result: "success", outputs: { said: word } });
  });

  it.each(["1.10", "12345678901234567890"])("gives the text %s as it is", async (word) => {
    const { perform } = proxyFor({ command: ["echo", "$word"] }, { declared: ECHO });
    expect((await perform({ word })).outputs).toEqual({ said: word });
  });

  it("is not run if an argument would become an option, unless -- or a prefix prevents that", async () => {
    const run = (...command: string[]) => proxyFor({ command }, { declared: ECHO }).perform({ word: "--version" });
    expect(await run("basename", "$word")).toMatchObject({
      result: "unable",
      because: expect.stringMatching(/taken for an option/),
    });
    expect((await run("basename", "--", "$word")).outputs).toEqual({ said: "--version" });
    expect((await run("basename", "./$word")).outputs).toEqual({ said: "--version" });
  });

  it("gets its arguments on standard input too, and gives typed outputs from its last line", async () => {
    const declared = "ACTION Job GIVES (far: length, via: list of place, dry: flag)";
    const call = { ...sh("echo thinking; cat"), outputs: { far: "trip.length" } };
    const { perform } = proxyFor(call, { declared, fleet: { places: { Gate: [1, 2] } } });
    expect((await perform({ trip: { length: "2km" }, via: ["Gate", [3, 4, 5]], dry: true })).outputs).toEqual({
      far: 2000,
      via: [
        { kind: "place", name: "Gate", x: 1, y: 2 },
        { kind: "place", x: 3, y: 4, z: 5 },
      ],
      dry: true,
    });
  });

  it.each([
    [sh("echo no route >&2; exit 1"), "failure", /status 1: no route/],
    [sh("exit 75"), "unable", /status 75/],
    [{ ...sh("exit 3"), statuses: { 3: "unable" } }, "unable", /status 3/],
    [sh("kill -9 $$"), "unable", /ended by SIGKILL/],
    [{ command: ["./absent"] }, "unable", /cannot be started: there is no such program/],
    [{ command: ["./job.recipe"] }, "unable", /cannot be started: it is not executable/],
    [sh(`echo "{'far': 4.2}"`), "unable", /^its reply is not JSON, and begins: \{'far': 4.2\}$/],
    [sh(`echo '{"far": 3}'; echo done`), "unable", /^its reply is not JSON, and begins: \{"far": 3\} done$/],
    [{ ...sh("echo fine"), success: { field: "ok", equals: true } }, "failure", /not JSON, and begins: fine/],
    [{ ...sh("sleep 9"), deadline: "300ms" }, "unable", /no answer within 300ms/],
    [{ command: ["yes"] }, "unable", /longer than the limit of 262144 bytes/],
    [sh("echo soon"), "unable", /"far" must be a length/],
    [sh("echo {}"), "unable", /"far" is missing/],
    [{ ...sh(`echo '{"ok": false}'`), success: { field: "ok", equals: true } }, "failure", /ok is false/],
  ])("ends %j as %s", async (call, result, because) => {
    const report = await proxyFor(call, { declared: "ACTION Job GIVES (far: length)" }).perform();
    expect([report.result, report.because]).toEqual([result, expect.stringMatching(because)]);
  });

  it("sees its own secrets and not the team key, and does not get them into the trace", async () => {
    vi.stubEnv("KEY", "team").stubEnv("MAPS", "hunter2");
    const call = { ...sh("echo $API/$KEY/$MAPS >&2; exit 1"), env: { API: { env: "MAPS" } } };
    const { perform } = proxyFor(call, { fleet: { radio: { team_key: { env: "KEY" } } } });
    expect((await perform()).because).toBe("sh exited with status 1: [secret]//");
  });

  it.each(["a cancel", "a lapsed lease"])("leaves no process behind after %s", async (cause) => {
    const { folder, body, goal, perform } = proxyFor(sh(BROOD));
    const report = perform();
    await until(() => broodIn(folder).length === 4);
    if (cause === "a cancel") body.cancel(goal());
    else body.lease(0);
    await until(() => broodIn(folder).length === 0);
    if (cause !== "a cancel") expect(await report).toEqual({ kind: "halted", goal: "1" });
  });

  it("leaves no process behind when it ends by itself", async () => {
    const { folder, perform } = proxyFor(sh("(setsid sleep 602 &); sleep 601 &"));
    expect([(await perform()).result, broodIn(folder)]).toEqual(["success", []]);
  });

  it("answers one question with no team", async () => {
    const { fleet } = proxyFor({ command: ["echo", '{"at": "$word", "now": {"wind": 4}}'] });
    expect(await askMember(fleet, "m", "Job", { word: "roof" })).toEqual({ at: "roof", now: { wind: 4 } });
    await expect(askMember(fleet, "m", "Other", {})).rejects.toThrow('m has no action "Other"');
  });

  it("streams events, and a fact that is unknown once it has ended", async () => {
    const stream = sh(`echo '{"wind": 3}'; echo '{"wind": 11}'; echo '{"wind": 8}'; echo '{"wind": 6}'`);
    const monitors = {
      Windy: { ...stream, field: "wind", above: 9, hysteresis: 2, fact: true },
      Gust: { ...stream, field: "wind", above: 7 },
    };
    const reports = proxyFor(sh("true"), { declared: "EVENT Gust(wind: speed)", monitors }).watch();
    const of = (kind) => reports.filter((report) => report.kind === kind);
    await until(() => of("observation").length >= 4 && of("percept").length >= 2);
    expect(
      of("observation")
        .slice(0, 4)
        .map(({ is }) => is),
    ).toEqual([false, true, false, null]);
    expect(
      of("percept")
        .slice(0, 2)
        .map(({ payload }) => payload),
    ).toEqual([{ wind: 11 }, { wind: 8 }]);
  });
});

describe("an HTTP service", () => {
  it("gets arguments as text in the path, the query, a header and the body", async () => {
    vi.stubEnv("TOKEN", "t0k");
    let seen;
    const url = await httpService(async (request, response) => {
      seen = { url: request.url, ...request.headers, body: await text(request) };
      response.end('{"said": "ok"}');
    });
    const call = {
      post: `${url}/a/$word?q=$word`,
      headers: { "X-Word": "$word" },
      token: { env: "TOKEN" },
      send: { w: ["$word"] },
    };
    const { perform } = proxyFor(call, { declared: ECHO });
    expect((await perform({ word: '../x?y=1&z#"' })).outputs).toEqual({ said: "ok" });
    expect(seen).toMatchObject({
      url: "/a/..%2Fx%3Fy%3D1%26z%23%22?q=..%2Fx%3Fy%3D1%26z%23%22",
      "x-word": '../x?y=1&z#"',
      authorization: "Bearer t0k",
      body: JSON.stringify({ w: ['../x?y=1&z#"'] }),
    });
    seen = undefined;
    expect((await perform({ word: ".." })).because).toMatch(/in the path/);
    expect((await perform({ word: "a\r\nX-Admin: 1" })).because).toMatch(/line break/);
    expect(seen).toBeUndefined();
  });

  it("is followed through its own redirects, and to no other host", async () => {
    let strayed = false;
    const other = await httpService((_, response) => ((strayed = true), response.end()));
    const url = await httpService((request, response) => {
      const location = { "/near": "/here", "/far": other, "/loop": "/loop" }[request.url];
      response.writeHead(location ? 302 : 200, location && { location }).end("here");
    });
    const { perform } = proxyFor({ get: `${url}/$word` }, { declared: ECHO });
    expect((await perform({ word: "near" })).outputs).toEqual({ said: "here" });
    expect((await perform({ word: "far" })).because).toMatch(/where no request follows/);
    expect((await perform({ word: "loop" })).because).toMatch(/more than 5 times/);
    expect(strayed).toBe(false);
  });

  it("fails, or is unable, by its status, its silence and the length of its reply", async () => {
    const url = await httpService(({ url }, response) => {
      if (url === "/long") response.write("x".repeat(2000));
      else if (url === "/slow") response.write("x");
      else response.writeHead(Number(url.slice(1))).end();
    });
    const { perform } = proxyFor({ get: `${url}/$word`, deadline: "1s", limit: "1KiB" });
    const endings = [];
    for (const word of ["204", "422", "503", "slow", "long"]) endings.push(await perform({ word }));
    expect(endings.map(({ result }) => result)).toEqual(["success", "failure", "unable", "unable", "unable"]);
    expect(endings.slice(3).map(({ because }) => because)).toEqual([
      expect.stringMatching(/within 1s/),
      expect.stringMatching(/1024 bytes/),
    ]);
  });

  it("is polled for a fact, which is unknown while its answers make no sense, and for events that are news", async () => {
    const answers = { "/fact": [3, 3, 12, "down", 12], "/event": [12, 12, 3, 12, 13] };
    const url = await httpService(({ url }, response) =>
      response.end(JSON.stringify({ wind: answers[url].length > 1 ? answers[url].shift() : answers[url][0] })),
    );
    const poll = { every: "100ms", field: "wind", above: 9 };
    const monitors = { Windy: { ...poll, get: `${url}/fact`, fact: true }, Gust: { ...poll, get: `${url}/event` } };
    const { watch, notices } = proxyFor({ get: url }, { declared: "EVENT Gust(wind: speed)", monitors });
    const reports = watch();
    await until(() => reports.length === 7);
    expect(reports.flatMap((report) => ("is" in report ? [report.is] : []))).toEqual([false, true, null, true]);
    expect(reports.flatMap(({ payload }) => payload?.wind ?? [])).toEqual([12, 12, 13]);
    expect(notices).toEqual(["no news of Windy: the reply has no number at wind"]);
  });

  it("gets a secret in its query, which shows in no output or message even if it is repeated", async () => {
    vi.stubEnv("KEY", "s3 c&t");
    let seen;
    const url = await httpService((request, response) => response.end(`{ no ${(seen = request.url)}`));
    const call = { get: `${url}/now?a=1`, query: { apikey: { env: "KEY" } } };
    expect((await proxyFor(call, { declared: ECHO }).perform()).outputs.said).toBe("{ no /now?a=1&apikey=[secret]");
    expect(seen).toBe("/now?a=1&apikey=s3%20c%26t");
    const { because } = await proxyFor(call, { declared: "ACTION Job GIVES (far: length)" }).perform();
    expect(because).toBe("its reply is not JSON, and begins: { no /now?a=1&apikey=[secret]");
  });

  it("says at once that a secret is missing, and reads one from a file", async () => {
    const url = await httpService(({ headers }, response) => response.end(headers["x-api-key"].toUpperCase()));
    const call = { get: url, headers: { "X-Api-Key": { file: "api.key" } } };
    expect(() => proxyFor(call)).toThrow(/cannot read the secret/);
    const { perform, folder } = proxyFor(call, { declared: ECHO, files: { "api.key": "old\n" } });
    writeFileSync(join(folder, "api.key"), "new\n");
    expect((await perform()).outputs).toEqual({ said: "NEW" });
  });
});

it("keeps the token and secret headers that a service repeats out of a step's outputs", async () => {
  vi.stubEnv("DOOR_TOKEN", "t0ps3cret");
  vi.stubEnv("DOOR_KEY", "k3yk3y");
  const get = await httpService(({ headers }, response) =>
    response.end(`${headers.authorization} ${headers["x-key"]}`),
  );
  const call = { get, token: { env: "DOOR_TOKEN" }, headers: { "x-key": { env: "DOOR_KEY" } } };
  const { outputs } = await proxyFor(call, { declared: ECHO }).perform({ word: "w" });
  expect(outputs).toEqual({ said: "Bearer [secret] [secret]" });
});

describe.skipIf(!hasMosquitto)("an MQTT client (needs mosquitto)", () => {
  it("is refused a reply over its limit, and is not even sent one that is far over it", async () => {
    const broker = await startBroker();
    const door = await mqtt.connectAsync(broker.url, { protocolVersion: 5 });
    onTestFinished(async () => (await door.endAsync(true), broker.remove()));
    await door.subscribeAsync("door/ask");
    door.on("message", () => {
      door.publish("door/said", Buffer.alloc(9 * 2 ** 20));
      door.publish("door/said", "x".repeat(size));
    });
    const call = { publish: "door/ask", reply: "door/said", limit: "1KiB" };
    const { perform } = proxyFor(call, { declared: ECHO, fleet: { radio: { mqtt: broker.url } } });
    let size = 2;
    expect((await perform({ word: "w" })).outputs).toEqual({ said: "xx" });
    size = 1025;
    expect((await perform({ word: "w" })).because).toContain("limit of 1024 bytes");
  });

  it("is asked on one topic and answers on another, and neither an old nor another's answer is taken", async () => {
    const broker = await startBroker();
    const door = await mqtt.connectAsync(broker.url, { protocolVersion: 5 });
    onTestFinished(async () => (await door.endAsync(true), broker.remove()));
    await door.publishAsync("door/said", "old", { retain: true, qos: 1 });
    await door.subscribeAsync("door/ask/+");
    door.on("message", (topic, payload) => {
      door.publish("door/said", "another's", { properties: { correlationData: Buffer.from("x") } });
      door.publish("door/said", `${topic} ${payload}`);
    });
    const monitors = { Old: { subscribe: "door/said", equals: "old", fact: true } };
    const call = { publish: "door/ask/$word", reply: "door/said" };
    const { perform, watch } = proxyFor(call, { declared: ECHO, monitors, fleet: { radio: { mqtt: broker.url } } });
    const reports = watch();
    await until(() => reports.length > 0);
    expect((await perform({ word: "a/#" })).outputs).toEqual({ said: 'door/ask/a%2F%23 {"word":"a/#"}' });
    await broker.kill();
    expect(await perform({ word: "a" })).toMatchObject({
      result: "unable",
      because: expect.stringMatching(/cannot use the broker/),
    });
    await until(() => reports.length === 3);
    expect(reports.map(({ is }) => is)).toEqual([true, false, null]);
  });
});
