import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@foxglove/rosmsg";
import { MessageReader } from "@foxglove/rosmsg2-serialization";
import { McapIndexedReader, TempBuffer } from "@mcap/core";
import { describe, expect, it, vi } from "vitest";
import { parse as parseYaml } from "yaml";
import { compile } from "../../src/language/compile.js";
import { openBag } from "../../src/record/bag.js";
import { BAG_FORMAT, TYPES } from "../../src/record/format.js";
import { jsonLines, MUSTER, muster, scratch } from "../support/cli.js";
import { edited, expectRefusal, mcapOf, messagesIn, record, RIVER, river, SCOUT_LOST } from "./support.js";

const LONG = {
  "mission.yaml": "goal: Goal\nrecipes: [r]\nagents: { a: { can: [Work] }, b: { can: [] }, c: { can: [] } }",
  r: "Solo => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work",
  "long.yaml": "actions: { Work: { takes: 20h } }",
  "short.yaml": "actions: { Work: { takes: 10min } }",
};

describe("muster run --record", { timeout: 120_000 }, () => {
  it("changes nothing in the run, and holds its whole trace", () => {
    const cwd = scratch();
    const plain = muster(["run", ...SCOUT_LOST, "--json"]).stdout;
    expect(muster(["run", ...SCOUT_LOST, "--json", "--record", "bag"], { cwd }).stdout).toBe(plain);
    const toMicroseconds = (event) => ({ ...event, t: Math.round(event.t * 1e6) / 1e6 });
    expect(openBag(join(cwd, "bag")).events()).toEqual(jsonLines(plain).map(toMicroseconds));
  });

  it("writes an indexed file in which Foxglove's readers decode every message", async () => {
    const bag = record(RIVER);
    const reader = await McapIndexedReader.Initialize({ readable: new TempBuffer(readFileSync(mcapOf(bag))) });
    const byTopic = {};
    const readers = new Map();
    for await (const { channelId, data } of reader.readMessages({ validateCrcs: true })) {
      const { topic, schemaId } = reader.channelsById.get(channelId);
      const schema = Buffer.from(reader.schemasById.get(schemaId).data).toString();
      if (!readers.has(schemaId)) readers.set(schemaId, new MessageReader(parse(schema, { ros2: true })));
      (byTopic[topic.replace("/muster/river_crossing/", "")] ??= []).push(readers.get(schemaId).readMessage(data));
      expect(readers.get(schemaId).lastReadByteLength()).toBe(data.length);
    }
    const info = parseYaml(readFileSync(join(bag, "metadata.yaml"), "utf8")).rosbag2_bagfile_information;
    expect(Object.values(byTopic).flat()).toHaveLength(info.message_count);
    expect(Object.keys(byTopic)).toHaveLength(info.topics_with_message_count.length);

    expect(byTopic.trace).toContainEqual(
      expect.objectContaining({ kind: "ended", action: "Scouting", result: "failure" }),
    );
    expect(byTopic["Porter/goals"]).toMatchObject([
      { kind: "start", action: "Following" },
      { kind: "result", action: "Following", result: "success" },
    ]);
    expect(byTopic["Porter/progress"]).toContainEqual(
      expect.objectContaining({ duty: "working", action: "Following" }),
    );
    expect(byTopic["Porter/pose"].at(-1).pose.position.x).toBeGreaterThan(4);
    expect(byTopic["Porter/path"][0].poses.length).toBeGreaterThan(1);
    expect(byTopic["Heron/battery"].at(-1).percentage).toBeLessThan(byTopic["Heron/battery"][0].percentage);
    expect(Math.min(...byTopic["/recorded/Kestrel/fog_range"].map(({ range }) => range))).toBeLessThan(4);
    // Played back, a topic under a robot's own name would reach that robot.
    const topics = [...reader.channelsById.values()].map(({ topic }) => topic);
    expect(topics.filter((topic) => !/^\/(muster|recorded)\//.test(topic))).toEqual(["/tf"]);
    const frames = new Set(byTopic["/tf"].map(({ transforms }) => transforms[0].child_frame_id)).add("map");
    expect(new Set(byTopic.markers[0].markers.map(({ header }) => header.frame_id))).toEqual(frames);
    expect(JSON.parse(byTopic.manifest[0].json).sources.files[river("mission.yaml")]).toBe(
      readFileSync(river("mission.yaml"), "utf8"),
    );
  });

  it("never writes over a bag, nor into a folder that holds anything", () => {
    const cwd = scratch({ "notes/today.txt": "keep" });
    const before = readFileSync(mcapOf(record(RIVER, cwd)));
    for (const folder of ["bag", "notes"]) {
      expectRefusal(muster(["run", ...RIVER, "--record", folder], { cwd }), /not empty.*never overwritten/);
    }
    expectRefusal(muster(["run", ...RIVER, "--record", "notes/today.txt"], { cwd }), /Cannot record in notes/);
    expect(readFileSync(mcapOf(join(cwd, "bag"))).equals(before)).toBe(true);
    expect(readdirSync(join(cwd, "notes"))).toEqual(["today.txt"]);
  });

  it("leaves out a password in a comment or an address of the fleet file", () => {
    const fleet = `# the camera is at rtsp://admin:hunter2@10.0.0.5/live
      vehicles:
        a: { actions: { Work: [{ service: film, type: lab/Film, request: { from: ["rtsp://admin:hunter2@cam/"] } }] } }
      radio:
        mqtt: mqtt://localhost
        username: lab
        password: { env: BROKER } # which is swordfish
        # team_key: "${"5a".repeat(32)}"`.replace(/^ {6}/gm, "");
    const bag = record(["--fleet", "fleet.yaml"], scratch({ ...LONG, "fleet.yaml": fleet }));
    expect(readFileSync(mcapOf(bag), "latin1")).not.toMatch(/hunter2|swordfish|5a5a5a/);
    expect(muster(["replay", bag]).status).toBe(0);
  });

  it("leaves a bag that opens and replays when it is killed", async () => {
    const cwd = scratch(LONG);
    const child = spawn(process.execPath, [MUSTER, "run", "--scenario", "long.yaml", "--record", "bag"], { cwd });
    const file = join(cwd, "bag/bag_0.mcap");
    await vi.waitUntil(() => existsSync(file) && statSync(file).size > 200_000, { timeout: 60_000, interval: 5 });
    child.kill("SIGKILL");
    await once(child, "close");
    expect(muster(["replay", "bag"], { cwd })).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/not closed/),
    });
  });

  it("carries on to its verdict when a write fails, and keeps what was written", () => {
    const cwd = scratch(LONG);
    const words = [process.execPath, MUSTER, "run", "--scenario", "short.yaml", "--record", "bag"];
    const run = spawnSync("sh", ["-c", 'trap "" XFSZ; ulimit -f 200; exec "$@"', "sh", ...words], {
      cwd,
      encoding: "utf8",
    });
    expect(run).toMatchObject({ status: 0, stdout: expect.stringMatching(/Goal succeeded/) });
    expect(run.stderr).toMatch(/^warning: The recording in bag has stopped: .*\n$/);
    expect(muster(["replay", "bag"], { cwd }).status).toBe(0);
  });

  const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;

  it.skipIf(!canMount)("stops while a disk still has room for the journal (needs mount namespaces)", () => {
    const script = `mkdir disk && mount -t tmpfs -o size=65m none disk && "$@" 2>&1 && df -m --output=avail disk`;
    const words = [process.execPath, MUSTER, "run", "--scenario", "short.yaml", "--record", "disk/bag"];
    const output = execFileSync("unshare", ["-rm", "sh", "-c", script, "sh", ...words], {
      cwd: scratch(LONG),
    }).toString();
    expect(output).toMatch(/the disk is nearly full/);
    expect(Number(output.trim().split(/\s/).at(-1))).toBeGreaterThan(60);
  });
});

describe("reading a bag", { timeout: 120_000 }, () => {
  it("opens the stored sample of each format", () => {
    const samples = readdirSync(import.meta.dirname).filter((name) => name.startsWith("format-"));
    expect(samples).toEqual(["format-1", "format-2"]);
    for (const sample of samples) {
      const bag = openBag(join(import.meta.dirname, sample));
      expect([...bag.mission.agents.keys()]).toEqual(["Zoë", "Desk"]);
      expect(bag.events()).toContainEqual(expect.objectContaining({ agent: "Zoë", kind: "ended", result: "success" }));
      expect(Math.max(...[...bag.read(["pose"])].map(({ x }) => x))).toBeGreaterThan(0.7);
      expect(muster(["why", bag.path, "Noting"]).stdout).toMatch(/Zoë completes Flying/);
      const cwd = scratch();
      for (const words of ["report --out report.html", "export --out tables"])
        expect(muster([...words.split(" "), bag.path], { cwd })).toMatchObject({ status: 0 });
      expect(readFileSync(join(cwd, "tables/tracks.geojson"), "utf8")).toMatch(/Zoë/);
      const replayed = muster(["replay", bag.path, "--json"]);
      // A later kernel may well decide otherwise.
      if (sample === `format-${BAG_FORMAT}`) expect(JSON.parse(replayed.stdout).inputs).toBeGreaterThan(0);
      else
        expect(replayed).toMatchObject({
          status: 2,
          stderr: expect.stringMatching(
            /An older Muster recorded .* Replay it with the copy .* see "Older bags" in docs\/recording.md/,
          ),
        });
    }
  });

  it("gives the same answers although today's checker refuses every file in the bag", () => {
    const bag = record(SCOUT_LOST);
    const refused = edited(bag, TYPES.manifest, (manifest) => {
      const written = JSON.parse(manifest.json);
      for (const path of Object.keys(written.sources.files)) written.sources.files[path] += "\nwithdrawn: [";
      manifest.json = JSON.stringify(written);
    });
    expect(compile(openBag(refused).sources).mission).toBeUndefined();
    const answers = (path: string) => {
      const cwd = scratch();
      cpSync(path, join(cwd, "flight"), { recursive: true });
      const told = ["why flight Scouting", "replay flight", "export flight --out .", "report flight --out report.html"];
      const runs = told.map((words) => muster(words.split(" "), { cwd }));
      expect(runs.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
      const files = readdirSync(cwd).filter((name) => name !== "flight");
      expect(files).toEqual(expect.arrayContaining(["report.html", "tracks.svg", "poses.csv"]));
      return [runs[0].stdout, runs[1].stdout, ...files.map((name) => readFileSync(join(cwd, name), "utf8"))];
    };
    expect(answers(refused)).toEqual(answers(bag));
  });

  it("gives the mission and the fleet just as they were compiled", () => {
    const bag = openBag(record(RIVER));
    const { mission, fleet } = compile({ ...bag.sources, rehearsal: true });
    expect([bag.mission, bag.fleet]).toEqual([mission, fleet]);
  });

  it("takes the folder, its metadata or its file, wherever they have been moved", () => {
    const moved = join(scratch(), "flight 1");
    cpSync(record(RIVER), moved, { recursive: true });
    const [first, ...others] = [moved, join(moved, "metadata.yaml"), mcapOf(moved)].map((path) =>
      openBag(path).events(),
    );
    expect(first.at(-1).kind).toBe("finished");
    expect(others).toEqual([first, first]);
  });

  it("gives a start of the messages of a file that ends at any byte, or in zeros", () => {
    const bag = record(RIVER);
    const [file, whole] = [mcapOf(bag), messagesIn(bag).map(({ timeUs }) => timeUs)];
    const counts = new Set();
    for (let size = statSync(file).size - 1; size > 20; size = Math.floor(size * 0.83)) {
      for (const length of [size, size + 50_000]) {
        truncateSync(file, length);
        const times = messagesIn(bag).map(({ timeUs }) => timeUs);
        expect(times).toEqual(whole.slice(0, times.length));
        counts.add(times.length);
      }
    }
    expect(counts.size).toBeGreaterThan(8);
  });

  it.each(["replay", "why", "export --out out"])("%s says what is wrong with a damaged or foreign bag", (command) => {
    const bag = record(RIVER);
    const bytes = readFileSync(mcapOf(bag));
    // Within a message, and not in an index, which nothing reads.
    const late = bytes.lastIndexOf("Following");
    const cwd = scratch({
      "notes.txt": "hello",
      "empty.mcap": "",
      "old.bag": "#ROSBAG V2.0\n",
      "fake.db3": `SQLite format 3\0${"x".repeat(200)}`,
      "photos/a.jpg": "",
      "packed/a_0.db3.zstd": "",
      "many/one/one_0.mcap": "",
      "flipped.mcap": bytes.fill(0xee, late, late + 8),
    });
    const causes: [string, RegExp][] = [
      ["missing", /no such file/],
      ["notes.txt", /neither MCAP nor SQLite/],
      ["empty.mcap", /is empty/],
      ["old.bag", /ROS 1 bag/],
      ["fake.db3", /cannot be read as a rosbag2 database/],
      ["photos", /holds no \.mcap/],
      ["packed", /unzstd/],
      ["many", /muster collect/],
      [
        join(scratch({ "cut.mcap": readFileSync(join(cwd, "flipped.mcap")).subarray(0, 300) }), "cut.mcap"),
        /is truncated/,
      ],
      ["flipped.mcap", /damaged at byte \d+/],
      [edited(bag, TYPES.manifest, () => false), /no Muster mission/],
      [edited(bag, TYPES.manifest, (manifest) => (manifest.format = 99)), /bag format 99/],
      [edited(bag, TYPES.manifest, (manifest) => (manifest.json = "{")), /manifest is damaged/],
      [edited(bag, TYPES.manifest, (manifest) => (manifest.compiled = Uint8Array.of(1))), /manifest is damaged/],
    ];
    for (const [path, cause] of causes) expectRefusal(muster([...command.split(" "), path], { cwd }), cause);
    expect(existsSync(join(cwd, "out")) ? readdirSync(join(cwd, "out")) : []).toEqual([]);
  });

  it("keeps kinds and fields that it has never heard of", () => {
    const bag = edited(record(RIVER), TYPES.trace, (event) => {
      if (event.kind !== "suspended") return;
      event.json = JSON.stringify({ ...JSON.parse(event.json), kind: "dithered", degree: { of: 3 } });
    });
    expect(muster(["why", bag, "SweepingNorth"]).stdout).toMatch(/Heron dithered SweepingNorth: .*degree \{"of":3\}/);
    const cwd = scratch();
    muster(["export", bag, "--out", ".", "--format", "csv"], { cwd });
    expect(readFileSync(join(cwd, "events.csv"), "utf8")).toMatch(/Heron,dithered,.*degree/);
  });
});
