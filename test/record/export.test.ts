import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openBag } from "../../src/record/bag.js";
import { decode } from "../../src/record/storage/bag-reader.js";
import { TYPES } from "../../src/record/format.js";
import { muster, scratch } from "../support/cli.js";
import { edited, expectRefusal, record, RIVER } from "./support.js";

const SAMPLE = join(import.meta.dirname, "format-1");

function exported(bag: string, ...args: string[]) {
  const cwd = scratch();
  expect(muster(["export", bag, "--out", ".", ...args], { cwd }).status).toBe(0);
  return Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
}

function rowsOf(csv: string) {
  const cells = (line) =>
    [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map(([, cell]) =>
      cell.replace(/^"|"$/g, "").replaceAll('""', '"'),
    );
  const [columns, ...rows] = csv.slice(1).trimEnd().split("\r\n").map(cells);
  for (const row of rows) expect(row).toHaveLength(columns.length);
  return rows.map((row) => Object.fromEntries(columns.map((column, at) => [column, row[at]])));
}

describe("muster export", { timeout: 120_000 }, () => {
  it("writes a Foxglove layout whose panels name only what is in the bag", () => {
    const bag = record(RIVER);
    const { configById, layout } = JSON.parse(exported(bag)["foxglove.json"]);
    const panelsIn = (node) => (typeof node === "string" ? [node] : [node.first, node.second].flatMap(panelsIn));
    expect(panelsIn(layout)).toEqual([
      "3D!site",
      "StateTransitions!actions",
      "Plot!height",
      "Plot!battery",
      "RawMessages!trace",
    ]);
    const latest = new Map([...openBag(bag).messages(() => true)].map((message) => [message.channel.topic, message]));
    const paths = panelsIn(layout)
      .map((id) => configById[id])
      .flatMap(({ paths = [], topics = {}, topicPath = [] }) =>
        [...paths.map(({ value }) => value), Object.keys(topics), topicPath].flat(),
      );
    expect(paths).toContain("/muster/river_crossing/Kestrel/pose.pose.position.z");
    for (const [topic, ...fields] of paths.map((path) => path.split(".")))
      expect(fields.reduce((value, field) => value[field], decode(latest.get(topic)))).toBeDefined();
  });

  it("writes tidy tables and figures", () => {
    const files = exported(record(RIVER));
    const tables = ["batteries", "events", "messages", "poses", "steps"].map((name) => `${name}.csv`);
    expect(Object.keys(files).sort()).toEqual([...tables, "foxglove.json", "timeline.svg", "tracks.svg"].sort());
    const [events, steps] = [rowsOf(files["events.csv"]), rowsOf(files["steps.csv"])];
    const at = (kind) => Number(events.find((event) => event.kind === kind && event.action === "SweepingNorth").t_s);
    const sweep = steps.find(({ action }) => action === "SweepingNorth");
    expect(sweep).toMatchObject({ agent: "Heron", start_s: `${at("started")}`, end_s: `${at("ended")}` });
    expect(Number(sweep.suspended_s)).toBeCloseTo(at("resumed") - at("suspended"), 5);
    expect(JSON.parse(events.find(({ kind }) => kind === "established").details).roles.Following).toEqual(["Porter"]);
    expect(rowsOf(files["poses.csv"])).toContainEqual(expect.objectContaining({ vehicle: "Mason", x_m: "-7" }));
    for (const figure of ["timeline.svg", "tracks.svg"]) expect(files[figure]).toMatch(/<svg[^]*Kestrel/);
  });

  it("puts outdoor tracks on the Earth, longitude first", () => {
    const files = exported(SAMPLE);
    const [{ properties, geometry }] = JSON.parse(files["tracks.geojson"]).features;
    expect(properties.vehicle).toBe("Zoë");
    expect(properties.times_s).toHaveLength(geometry.coordinates.length);
    expect(geometry.coordinates[0]).toEqual([4, 52, 45]);
    // A degree of longitude is 68,678 m long at 52° north.
    const farthest = rowsOf(files["poses.csv"]).sort((a, b) => b.x_m - a.x_m)[0];
    expect((farthest.lon_deg - 4) * 68_678).toBeCloseTo(Number(farthest.x_m), 2);
    expectRefusal(muster(["export", record(RIVER), "--out", scratch(), "--format", "geojson"]), /no `origin`/);
  });

  it.each(["=cmd|' /C calc'!A0", "+1+1", "-2+3", "@SUM(A1)", "<script>alert(1)</script>", 'a,"b";=c'])(
    "keeps %s as text",
    (text) => {
      const bag = edited(SAMPLE, TYPES.trace, (event) => {
        if (event.agent === "Desk") event.agent = text;
        if (event.action === "Flying")
          event.json = JSON.stringify({ ...JSON.parse(event.json), action: text, because: text });
      });
      const files = exported(bag);
      const kept = /^[=+\-@]/.test(text) ? `'${text}` : text;
      expect(rowsOf(files["steps.csv"])).toMatchObject([{ action: kept, because: kept }, { agent: kept }]);
      expect(files["timeline.svg"] + files["tracks.svg"]).not.toContain("<script");
    },
  );

  it("replaces no file unless it is told to", () => {
    const cwd = scratch({ "out/poses.csv": "mine" });
    expectRefusal(muster(["export", SAMPLE, "--out", "out"], { cwd }), /poses\.csv exists/);
    expect(readdirSync(join(cwd, "out"))).toEqual(["poses.csv"]);
    expect(muster(["export", SAMPLE, "--out", "out", "--force"], { cwd }).status).toBe(0);
    writeFileSync(join(cwd, "file"), "");
    expectRefusal(muster(["export", SAMPLE, "--out", "file"], { cwd }), /Cannot write in file/);
  });
});
