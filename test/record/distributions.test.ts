/** Bags of one ROS 2 distribution, read under another. */
import { join } from "node:path";
import { McapWriter, TempBuffer } from "@mcap/core";
import sqlite from "node-sqlite3-wasm";
import { expect, it, onTestFinished, vi } from "vitest";
import { decoderOf, encoderOf } from "../../src/record/ros/cdr.js";
import { schemaOf, shipped } from "../../src/record/ros/definitions.js";
import { decode } from "../../src/record/storage/bag-reader.js";
import { scratch } from "../support/cli.js";
import { messagesIn, record, RIVER } from "./support.js";

const RANGE = "sensor_msgs/msg/Range";
const HUMBLE = schemaOf(RANGE, shipped);
const JAZZY = `${shipped("sensor_msgs/Range")}\nfloat32 variance`;
const reading = encoderOf(HUMBLE)({ range: 1.5 });

function database(profiles: string): string {
  const path = join(scratch(), "bag_0.db3");
  const file = new sqlite.Database(path);
  file.exec(`CREATE TABLE topics (id, name, type, serialization_format, offered_qos_profiles);
    CREATE TABLE messages (topic_id, timestamp, data)`);
  file.run("INSERT INTO topics VALUES (1, '/sonar', ?, 'cdr', ?)", [RANGE, profiles]);
  file.run("INSERT INTO messages VALUES (1, 1000, ?)", [reading]);
  file.close();
  return path;
}

async function mcap(profiles: string): Promise<string> {
  const writable = new TempBuffer();
  const writer = new McapWriter({ writable });
  await writer.start({ profile: "ros2", library: "rosbag2" });
  const schemaId = await writer.registerSchema({ name: RANGE, encoding: "ros2msg", data: Buffer.from(HUMBLE) });
  const metadata = new Map([["offered_qos_profiles", profiles]]);
  const channelId = await writer.registerChannel({ topic: "/sonar", messageEncoding: "cdr", schemaId, metadata });
  await writer.addMessage({ channelId, sequence: 0, logTime: 1000n, publishTime: 1000n, data: reading });
  await writer.end();
  return join(scratch({ "bag_0.mcap": Buffer.from(writable.get()) }), "bag_0.mcap");
}

it.for([
  ["1", true],
  ["2", false],
  ["transient_local", true],
  ["volatile", false],
])("knows whether a topic of `durability: %s` is latched, in either storage", async ([durability, latched]) => {
  const profiles = `- depth: 10\n  durability: ${durability}\n  liveliness: 1`;
  for (const bag of [database(profiles), await mcap(profiles)]) {
    expect(messagesIn(bag).map(({ channel }) => channel.latched)).toEqual([latched]);
  }
});

it("reads a range that Humble recorded, where Jazzy's longer one is installed", () => {
  vi.stubEnv("AMENT_PREFIX_PATH", scratch({ "share/sensor_msgs/msg/Range.msg": JAZZY }));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(messagesIn(database("")).map(decode)).toMatchObject([{ range: 1.5 }]);
});

it("records ranges that both Humble's definition and Jazzy's can read", () => {
  const ranges = messagesIn(record(RIVER)).filter(({ channel }) => channel.type === RANGE);
  const jazzy = schemaOf(RANGE, (name) => (name === "sensor_msgs/Range" ? JAZZY : shipped(name)));
  const [asHumble, asJazzy] = [HUMBLE, jazzy].map((schema) => decoderOf(schema)<object>(ranges[0].cdr));
  expect(asHumble).toHaveProperty("range", (decode(ranges[0]) as any).range);
  expect(asJazzy).toEqual({ ...asHumble, variance: 0 });
});
