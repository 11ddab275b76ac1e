import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { installedPrefix } from "../../src/ros/ament.js";
import { mcapOf, messagesIn, record, RIVER, river } from "../record/support.js";
import { jsonLines, muster, scratch } from "../support/cli.js";
import { FLIGHT_MS, launch, noGazebo } from "./launch.js";
import { collect, noRos, openNode, soon, start, startMuster } from "./support.js";

const noMcap = noRos || spawnSync("ros2", ["pkg", "prefix", "rosbag2_storage_mcap"]).status !== 0;
const ros2 = (cwd, ...words) => execFileSync("ros2", words, { cwd, encoding: "utf8", stdio: "pipe" });
/** The bags of the installed command are replayed by that same build. */
const installed = (cwd, ...words) => spawnSync(join(installedPrefix(), "bin/muster"), words, { cwd, encoding: "utf8" });

const DECODE_ALL = `
import sys, rosbag2_py
from rclpy.serialization import deserialize_message
from rosidl_runtime_py.utilities import get_message
reader = rosbag2_py.SequentialReader()
reader.open(rosbag2_py.StorageOptions(sys.argv[1], "mcap"), rosbag2_py.ConverterOptions("", ""))
types = {topic.name: get_message(topic.type) for topic in reader.get_all_topics_and_types()}
count = 0
while reader.has_next():
    topic, data, _ = reader.read_next()
    deserialize_message(data, types[topic])
    count += 1
print(count)`;

/** ROS lists every message and decodes it, and a subscriber hears the whole trace when it is played. */
async function expectStandard(bag: string, team: string, { closed = true } = {}) {
  const messages = messagesIn(bag);
  if (closed) expect(ros2(bag, "bag", "info", bag)).toMatch(new RegExp(`Messages: +${messages.length}\\n`));
  expect(Number(execFileSync("python3", ["-c", DECODE_ALL, bag], { stdio: "pipe" }))).toBe(messages.length);
  const name = `/muster/${team}/trace`;
  const node = await openNode();
  const heard = collect(
    node.listen({ name, type: "muster_interfaces/msg/Decision", qos: { depth: 1000, reliable: true } }),
  );
  const player = start("ros2", ["bag", "play", bag, "--rate", "10", "--delay", "3", "--disable-keyboard-controls"]);
  expect(await player.exited).toBe(0);
  expect(player.output).not.toMatch(/Ignoring|error/i);
  await soon(() => expect(heard).toHaveLength(messages.filter(({ channel }) => channel.topic === name).length));
  return heard;
}

const hop = (more = {}) =>
  scratch({
    "mission.yaml": "{ goal: Hop, recipes: [r], agents: { Zoë: { can: [Flying] }, Desk: { can: [Noting] } } }",
    r: "FlyAndNote => Hop\nSUBACTIONS: Flying, Noting\nSUCCEED_WHEN: Noting\nNoting := Flying",
    ...more,
  });

describe.skipIf(noMcap)("bags under ROS 2 (needs rosbag2 with MCAP)", { timeout: FLIGHT_MS }, () => {
  it("lists, decodes and plays a bag from the embedded world, and one that was cut off", async () => {
    const bag = record(RIVER);
    expect(await expectStandard(bag, "river_crossing")).toContainEqual(
      expect.objectContaining({ agent: "Kestrel", kind: "ended", action: "Scouting", result: "failure" }),
    );
    truncateSync(mcapOf(bag), 200_000);
    await expectStandard(bag, "river_crossing", { closed: false });
  });

  it.each([
    ["SQLite", "storage_id: sqlite3"],
    ["zstd chunks", "storage_id: mcap, storage_config_uri: zstd.yaml"],
    ["lz4 chunks", "storage_id: mcap, storage_config_uri: lz4.yaml"],
    [
      "zstd messages",
      "storage_id: sqlite3, compression_mode: message, compression_format: zstd, compression_queue_size: 99999, compression_threads: 1",
    ],
    ["several files", "storage_id: mcap, max_bagfile_duration: 6"],
  ])("replays a bag that ROS has rewritten with %s, and runs its monitors", (_, storage) => {
    const cwd = scratch({
      "to.yaml": `output_bags: [{ uri: copy, all: true, all_topics: true, ${storage} }]`,
      "zstd.yaml": "compression: Zstd",
      "lz4.yaml": "compression: Lz4",
    });
    record(RIVER, cwd);
    ros2(cwd, "bag", "convert", "-i", "bag", "-o", "to.yaml");
    const before = readdirSync(join(cwd, "copy"));
    for (const options of [[], ["--monitors", river("fleet.yaml")]]) {
      const [original, copy] = ["bag", "copy"].map((bag) => muster(["replay", bag, ...options], { cwd }));
      expect(copy).toEqual({ ...original, status: 0 });
    }
    expect(readdirSync(join(cwd, "copy"))).toEqual(before);
  });

  it.each(["sqlite3", "mcap"])("replays what `ros2 bag record -s %s` heard of a live team", async (storage) => {
    const cwd = hop({ "s.yaml": "actions: { Flying: { takes: 5s } }" });
    const recorder = start("ros2", ["bag", "record", "-s", storage, "-o", "heard", "-e", "^/muster/"], { cwd });
    await soon(() => expect(recorder.output).toMatch(/Recording/));
    const agents = ["Zoë", "Desk"].map((name) =>
      startMuster(["agent", "--name", name, "--scenario", "s.yaml", "--journal", "."], cwd),
    );
    expect(await Promise.all(agents.map(({ exited }) => exited))).toEqual([0, 0]);
    recorder.kill("SIGINT");
    await recorder.exited;
    expect(installed(cwd, "replay", "heard")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/to 2 agents/),
    });
    expect(installed(cwd, "why", "heard", "Noting").stdout).toMatch(/Desk starts Noting[^]*Zoë completes Flying/);
  });

  it.skipIf(noGazebo)("records a flight in Gazebo with the topics that the fleet names, and replays it", async () => {
    const fleet = `
      things: { Mist: { kind: fog, at: [3, 0, 2] } }
      vehicles:
        Zoë:
          kind: drone
          namespace: /zoe
          home: [0, 0]
          record: [odom, nothing]
          sensors: [{ topic: fog_range, senses: fog, range: 8 }]
          monitors: { FogAhead: { topic: fog_range, below: 2 } }
          actions: { Flying: [{ go_to: [3, 0] }] }`;
    const cwd = hop({ "fleet.yaml": `\n${fleet.slice(1)}` });
    const run = launch("mission.launch.py", ["mission:=mission.yaml", "fleet:=fleet.yaml", "record:=true"], { cwd });
    expect(await run.exited).toBe(0);
    expect(run.output).toMatch(/Nothing published \/zoe\/nothing/);
    const bag = join(
      cwd,
      readdirSync(cwd).find((name) => name.startsWith("muster_")),
    );
    await expectStandard(bag, "team");
    expect(messagesIn(bag).filter(({ channel }) => channel.topic === "/recorded/zoe/odom").length).toBeGreaterThan(50);
    expect(installed(cwd, "replay", bag)).toMatchObject({ status: 0, stderr: "" });

    writeFileSync(
      join(cwd, "fleet.yaml"),
      readFileSync(join(cwd, "fleet.yaml"), "utf8").replace("below: 2", "below: 3.2"),
    );
    const [{ raised, raisedBefore }] = jsonLines(
      installed(cwd, "replay", bag, "--monitors", "fleet.yaml", "--json").stdout,
    );
    expect(raised[0].t).toBeLessThan(raisedBefore[0].t);
    expect(raisedBefore[0].t).toBeCloseTo(run.trace().find(({ kind }) => kind === "perceived").t, -0.5);
  });
});
