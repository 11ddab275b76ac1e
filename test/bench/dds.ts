/** Agents as real processes on DDS, on loopback. These need Muster's ROS 2 workspace sourced. */
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { filter, firstValueFrom, interval, ReplaySubject, timeout } from "rxjs";
import { MessageWriter } from "@foxglove/rosmsg2-serialization";
import { installed, parseSchema, schemaOf } from "../../src/record/ros/definitions.js";
import { serveAction } from "../../src/ros/actions.js";
import { installedPrefix } from "../../src/ros/ament.js";
import { DIAGNOSTICS } from "../../src/ros/diagnostics.js";
import { PARK, PERFORM, START, STATE, STATE_PERIOD_MS, within } from "../../src/ros/graph.js";
import { RosNode } from "../../src/ros/node.js";
import { type Figure, quantile, short, spread } from "./figures.js";
import { megabytes, Processes, processorMs } from "./processes.js";

const [GOALS, WARM_UP_GOALS, HANDOFF_LIMIT_MS] = [5000, 200, 90_000];
const NODE_S = 45;
const SENSOR_HZ = 200;
const CROWD = 30;
const SENSORS = {
  imu: { type: "sensor_msgs/msg/Imu", field: "linear_acceleration.z", above: 30, sample: {} },
  lidar: { type: "sensor_msgs/msg/LaserScan", field: "ranges[*]", below: 1, sample: { ranges: Array(360).fill(5) } },
};

type Section = (lab: Processes, node: RosNode) => AsyncIterable<Figure>;

const onDds = (what: string, section: Section) =>
  async function* (): AsyncIterable<Figure> {
    if (!process.env.ROS_DISTRO) return yield [what, "needs Muster's ROS 2 workspace"];
    await import("../ros/isolation.js");
    const [lab, node] = [new Processes(), await RosNode.open({ name: "bench" })];
    try {
      yield* section(lab, node);
    } finally {
      await lab.close();
      await node.close();
    }
  };

/** Action servers that hold each goal until told. Gives the function that ends one and times the coming of the next. */
function relay(node: RosNode, namespaces: string[]) {
  let arrived: (goal: { atMs: number; end(): void }) => void;
  const next = () => new Promise<Parameters<typeof arrived>[0]>((resolve) => (arrived = resolve));
  let goal = next();
  for (const namespace of namespaces) {
    const result = { result: "success", because: "", outputs: "", after_percept: 0 };
    serveAction(node, within(namespace, PERFORM), {
      accepts: () => true,
      begin(_, served) {
        arrived({ atMs: performance.now(), end: () => served.end("succeeded", result) });
        return () => result;
      },
    });
  }
  const late = (ms: number) => sleep(ms, undefined, { ref: false }).then(() => Promise.reject(Error("No goal came.")));
  const deadline = late(HANDOFF_LIMIT_MS + 60_000);
  return async () => {
    const { end } = await Promise.race([goal, deadline]);
    goal = next();
    const fromMs = performance.now();
    end();
    return (await Promise.race([goal, deadline])).atMs - fromMs;
  };
}

/** The two pairs take turns, so that they meet the same load and never each other. The agents record, as on robots. */
export const ddsHandoff = onDds("Hand-off over DDS", async function* (lab, node) {
  const steps = lab.chain(GOALS + 2 * WARM_UP_GOALS, ["a", "b"]);
  const vehicle = { kind: "station", actions: { [steps[0]]: [] } };
  const other = { kind: "station", actions: { [steps[1]]: [] } };
  lab.write("fleet.yaml", { blackout: "3s", vehicles: { a: vehicle, b: other } });
  const [ours, theirs] = [relay(node, ["/a", "/b"]), relay(node, ["/c", "/d"])];
  const states = ["/a", "/b"].map((namespace) => node.publisher(within(namespace, STATE)));
  for (const namespace of ["/a", "/b"]) node.serve(within(namespace, PARK), () => ({ success: true, message: "" }));
  const announcing = interval(STATE_PERIOD_MS).subscribe(() => {
    for (const state of states) state.publish({ life: 1, clock_ms: performance.now(), fit: true, because: "" });
  });
  const agents = ["a", "b"].map((name) =>
    lab.muster("agent", "--fleet=fleet.yaml", `--name=${name}`, "--quiet", "--record=bags"),
  );
  const bare = ["c d", "d c"].map((names) => {
    const [name, teammate] = names.split(" ");
    const words = [`/${name}`, `/${teammate}`, join(lab.cwd, name)];
    return lab.keep(fork(join(import.meta.dirname, "bare-client.ts"), words));
  });
  await Promise.all(bare.map((child) => once(child, "message")));
  bare[0].send("begin");

  const [oursMs, theirsMs] = [[], []];
  const spentMs = () => [agents, bare].map(([one, other]) => processorMs(one) + processorMs(other));
  let warmMs: number[];
  for (let goal = -WARM_UP_GOALS, endMs = performance.now() + HANDOFF_LIMIT_MS; goal < GOALS; goal++) {
    if (goal === 0) warmMs = spentMs();
    for (const [handOff, timesMs] of [
      [ours, oursMs],
      [theirs, theirsMs],
    ] as const) {
      const takenMs = await handOff();
      if (goal >= 0) timesMs.push(takenMs);
      // For the goal's acceptance and the request for its result.
      await sleep(2);
    }
    if (goal > 0 && performance.now() > endMs) break;
  }
  announcing.unsubscribe();
  const above = (q: number) => short(quantile(oursMs, q) - quantile(theirsMs, q));
  const [oursEach, theirsEach] = spentMs().map((ms, pair) => short((ms - warmMs[pair]) / oursMs.length));
  const fifth = Math.ceil(oursMs.length / 5);
  const ends = (timesMs: number[]) =>
    [timesMs.slice(0, fifth), timesMs.slice(-fifth)].map((part) => short(quantile(part, 0.5))).join(" and ");
  yield [`Hand-off over DDS, server to server, ${oursMs.length} goals: two bare clients`, spread(theirsMs, "ms")];
  yield ["The same with two agents", spread(oursMs, "ms")];
  yield ["Above the bare clients", `median ${above(0.5)} ms, p99 ${above(0.99)} ms`, "median 2 ms"];
  yield ["Processor time of both agents for each hand-off", `${oursEach} ms (bare: ${theirsEach} ms)`];
  yield [`Median of the first and last ${fifth} goals`, `${ends(oursMs)} ms (bare: ${ends(theirsMs)} ms)`, "no slower"];
});

/** Feeds the sensors' topics. Gives the function that says what any of these processes cost once they were warm. */
async function costUnderSensors(node: RosNode, measured: ChildProcess[]) {
  const feeds = Object.entries(SENSORS).map(([name, { type, sample }]) => {
    const publisher = node.publisher({ name: `/${name}/sensor`, type, qos: { depth: 5, reliable: false } });
    const cdr = Buffer.from(new MessageWriter(parseSchema(schemaOf(type, installed))).writeMessage(sample));
    return () => publisher.publish(cdr);
  });
  const beganMs = performance.now();
  const feedUntil = async (endMs: number) => {
    for (let dueMs = performance.now(); dueMs < endMs; dueMs += 1000 / SENSOR_HZ) {
      if (dueMs > performance.now()) await sleep(dueMs - performance.now());
      for (const feed of feeds) feed();
    }
  };
  await feedUntil(beganMs + 20_000);
  const before = new Map(measured.map((child) => [child, processorMs(child)]));
  await feedUntil(performance.now() + NODE_S * 1000);
  return (...children) => {
    const percents = children.map((child) => (processorMs(child) - before.get(child)) / (10 * NODE_S));
    const range = [...new Set([Math.min(...percents), Math.max(...percents)].map((it) => it.toFixed(2)))].join(" to ");
    return `${range}% of a core, ${short(Math.max(...children.map(megabytes)))} MB`;
  };
}

/** A team of four in mid-mission, where one waits and nothing else happens. All record, as on robots. */
export const ddsNode = onDds("An agent's node", async function* (lab, node) {
  const names = ["a", "b", "imu", "lidar"];
  const steps = lab.chain(names.length, names);
  const vehicles = names.map((name) => {
    const watched = SENSORS[name] && { Near: { topic: "sensor", ...SENSORS[name], sample: undefined } };
    return [name, { kind: "station", monitors: watched }];
  });
  const actions = Object.fromEntries(steps.map((step) => [step, [{ wait: "1h" }]]));
  lab.write("fleet.yaml", { blackout: "3s", vehicles: Object.fromEntries(vehicles), actions });
  const start = (part: string, name: string, ...more: string[]) =>
    lab.muster(part, "--fleet=fleet.yaml", `--name=${name}`, "--record=bags", ...more);

  const statuses$ = new ReplaySubject<any>(20);
  node.listen(DIAGNOSTICS).subscribe(({ status }) => statuses$.next(status[0]));
  const heard = (test) => firstValueFrom(statuses$.pipe(filter(test), timeout(60_000)));
  const [agents, guards, readyMs, startMs] = [[], [], [], []];
  for (const name of names) {
    const guard = start("vehicle", name);
    await firstValueFrom(node.listen(within(`/${name}`, STATE)).pipe(timeout(60_000)));
    const [fromMs, agent] = [performance.now(), start("agent", name, "--quiet", "--wait")];
    // It has found its vehicle, which it reports only once it runs.
    await heard(({ hardware_id, level }) => hardware_id === name && level < 2);
    readyMs.push(performance.now() - fromMs);
    startMs.push(processorMs(agent));
    agents.push(agent);
    guards.push(guard);
  }
  await node.client(within("/a", START))({}, AbortSignal.timeout(60_000));
  await heard(({ message }) => message === steps[0]);

  const cost = await costUnderSensors(node, [...agents, ...guards]);
  const ready = `median ${short(quantile(readyMs, 0.5) / 1000)} s, processor time ${short(quantile(startMs, 0.5) / 1000)} s`;
  yield* [
    ["From starting an agent to its reporting its vehicle ready", ready, "1.5 s"],
    [`An idle agent in a team of four on DDS, over ${NODE_S} s`, cost(...agents), "2%, 120 MB"],
    ["An idle vehicle's server", cost(guards[0], guards[1]), "1%, 120 MB"],
    [`One that monitors and records an IMU at ${SENSOR_HZ} Hz`, cost(guards[2]), "5%, 120 MB"],
    [`One that does so with scans of 360 ranges at ${SENSOR_HZ} Hz`, cost(guards[3]), "5%, 120 MB"],
  ] as Figure[];
});

/** What rclnodejs and DDS alone take for the heartbeats and the sensors of `dds-node`. */
export const ddsFloor = onDds("A bare rclnodejs node", async function* (lab, node) {
  const bare = (...words: string[]) =>
    lab.keep(fork(join(import.meta.dirname, "bare-node.js"), [installedPrefix(), ...words], { execArgv: [] }));
  const inbox = (at: number) => `/ring/n${at % 4}`;
  const ring = [0, 1, 2, 3].map((at) => bare(inbox(at), "std_msgs/msg/UInt32", inbox(at + 1), inbox(at + 3)));
  const listeners = Object.entries(SENSORS).map(([name, { type }]) => bare(`/${name}/sensor`, type));
  await Promise.all([...ring, ...listeners].map((child) => once(child, "message")));
  const cost = await costUnderSensors(node, [...ring, ...listeners]);
  yield ["A bare rclnodejs node that only swaps heartbeats with two neighbours", cost(...ring)];
  yield [`One that only takes a sensor's messages at ${SENSOR_HZ} Hz, unread`, cost(...listeners)];
});

/** All start at once, with no blackout allowed. Each does a step of 10 s, and another when its neighbour's is done. */
export const ddsCrowd = onDds(`${CROWD} agents on DDS`, async function* (lab) {
  const all = Array.from({ length: CROWD }, (_, i) => i);
  const [firsts, seconds] = ["A", "B"].map((round) => all.map((i) => `${round}${i}`));
  const links = all.map((i) => `B${i} := A${(i + 1) % CROWD}`);
  const steps = [...firsts, ...seconds];
  lab.write("r", ["Rounds => Goal", `SUBACTIONS: ${steps}`, `SUCCEED_WHEN: ${seconds.join(" * ")}`, ...links]);
  const team = Object.fromEntries(all.map((i) => [`r${i}`, { can: [`A${i}`, `B${i}`] }]));
  lab.write("mission.yaml", { goal: "Goal", recipes: ["r"], agents: team });
  lab.write("s.yaml", { actions: Object.fromEntries(steps.map((step) => [step, { takes: 10 }])) });
  lab.write("fleet.yaml", { radio: "dds" });
  const beganMs = performance.now();
  const events = [];
  const agents = all.map((i) => {
    const words = ["--fleet=fleet.yaml", "--scenario=s.yaml", `--name=r${i}`, "--json", "--wait", "--linger=1min"];
    const agent = lab.muster("agent", ...words);
    createInterface(agent.stdout).on("line", (line) => events.push({ ...JSON.parse(line), atMs: performance.now() }));
    return agent;
  });
  const of = (wanted: string) => events.filter(({ kind }) => kind === wanted);
  const spent = () => ({ atMs: performance.now(), ms: agents.reduce((sum, agent) => sum + processorMs(agent), 0) });
  const until = async (holds: () => boolean) => {
    while (!holds() && performance.now() < beganMs + 105_000) await sleep(100);
    return spent();
  };
  await until(() => of("elected").length > 0);
  const start = lab.muster("start", "--fleet=fleet.yaml", "--detach", "--timeout=40s");
  createInterface(start.stdout).on("line", (line) => /FAILED|No answer/.test(line) && console.error(line));
  const [begun, over] = [
    await until(() => of("started").length > 0),
    await until(() => of("finished").length === CROWD),
  ];
  const succeeded = of("finished").filter(({ result }) => result === "success").length;
  const outcome = `${succeeded} of ${CROWD} report success, ${of("given-up").length} given up`;
  for (const { atMs, member, because } of of("given-up"))
    console.error(`${member} was given up ${short((atMs - begun.atMs) / 1000)} s after the first step: ${because}`);
  yield [`${CROWD} agents on DDS, with 20 s of work each`, outcome, "all succeed, nobody given up"];
  const times = `${short((begun.atMs - beganMs) / 1000)} s (processor time ${short(begun.ms / CROWD / 1000)} s each), then ${short((over.atMs - begun.atMs) / 1000)} s`;
  const share = `${short((100 * (over.ms - begun.ms)) / (over.atMs - begun.atMs) / CROWD)}% of a core each`;
  yield ["Their time to the first step and from there to the verdict", `${times} at ${share}`];
});
