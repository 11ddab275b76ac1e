/**
 * Draws the README's picture from a flight in Gazebo:
 *
 *   ros2 launch muster river_crossing.launch.py headless:=true trace:=trace.jsonl poses:=poses.csv
 *   npm run --silent script -- tools/draw-flight.ts trace.jsonl poses.csv > docs/river-crossing.svg
 */
import { readFileSync } from "node:fs";
import { load } from "../src/runtime/load.js";

const lines = (path: string) => readFileSync(path, "utf8").trim().split("\n");
const trace = lines(process.argv[2]!).map((line) => JSON.parse(line));
const poses = lines(process.argv[3]!)
  .slice(1)
  .map((row) => row.split(","))
  .map(([t, simS, vehicle, x, y]) => ({ t: Number(t), simS: Number(simS), vehicle, x: Number(x), y: Number(y) }));
const fleet = load({ mission: "recipes/river_crossing", fleet: "recipes/river_crossing/fleet.yaml" }).fleet!;

const COLOURS: Record<string, string> = {
  Kestrel: "#7b3fb5",
  Heron: "#0b7a75",
  Osprey: "#1c5fc4",
  Mason: "#a35a00",
  Porter: "#5d4a36",
};
const [WIDTH, HEIGHT, MAP_WIDTH, PIXELS_PER_M] = [960, 470, 590, 23];
const px = (x: number) => Math.round((MAP_WIDTH / 2 + x * PIXELS_PER_M) * 10) / 10;
const py = (y: number) => Math.round((HEIGHT / 2 - y * PIXELS_PER_M) * 10) / 10;

const find = (kind: string, name: string) =>
  trace.find((event) => event.kind === kind && (event.action === name || event.event === name));
const poseAt = ({ agent, t }: { agent: string; t: number }) => poses.find((p) => p.vehicle === agent && p.t >= t)!;
const verdictS = trace.find(({ kind }) => kind === "finished").t;

const text = (x: number, y: number, words: string, more = "") => `<text x="${x}" y="${y}" ${more}>${words}</text>`;
const box = (x: number, y: number, width: number, height: number, fill: string) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;
const disc = (x: number, y: number, radius: number, more: string) =>
  `<circle cx="${x}" cy="${y}" r="${radius}" ${more}/>`;
const badge = (x: number, y: number, number: number, colour: string) =>
  disc(x, y, 10, `fill="${colour}" stroke="#fff" stroke-width="1.5"`) +
  text(x, y + 4.5, `${number}`, 'fill="#fff" font-size="13" font-weight="bold" text-anchor="middle"');

const terrain = [
  box(0, 0, WIDTH, HEIGHT, "#fff"),
  box(0, 0, MAP_WIDTH, HEIGHT, "#edf3e4"),
  box(px(-1.5), 0, 3 * PIXELS_PER_M, HEIGHT, "#bcdcf3"),
  box(px(-1.5), py(2.5), 3 * PIXELS_PER_M, 5 * PIXELS_PER_M, "#dcc7a3"),
  `<path d="M16 ${HEIGHT - 16}h${5 * PIXELS_PER_M}" stroke="#444" stroke-width="2"/>`,
  text(22 + 5 * PIXELS_PER_M, HEIGHT - 12, "5 m", 'font-size="12"'),
];

const things = fleet.things.map(({ kind, x, y }) => {
  const colour = kind === "fire" ? "#e2421f" : "#7d8791";
  const halo = disc(px(x), py(y), (kind === "fire" ? 0.9 : 2) * PIXELS_PER_M, `fill="${colour}" opacity="0.3"`);
  return halo + text(px(x), py(y) + (kind === "fire" ? 35 : 5), kind, `fill="${colour}" text-anchor="middle"`);
});

const tracks = Object.entries(COLOURS).map(([name, colour]) => {
  const { kind, start } = fleet.vehicles.get(name)!;
  const lastDeedS = Math.min(verdictS, trace.findLast((e) => e.agent === name && e.kind === "ended").t);
  const line = (wanted: (t: number) => boolean, style: string) => {
    const points = poses.filter((p) => p.vehicle === name && wanted(p.t)).filter((_, index) => index % 4 === 0);
    return `<polyline points="${[...new Set(points.map(({ x, y }) => `${px(x)},${py(y)}`))].join(" ")}" ${style}/>`;
  };
  return [
    `<g fill="none" stroke="${colour}" stroke-linejoin="round" stroke-linecap="round">`,
    line((t) => t >= lastDeedS, 'stroke-width="1.2" stroke-dasharray="2 5"'),
    line((t) => t <= lastDeedS, 'stroke-width="3"'),
    "</g>",
    kind === "drone"
      ? disc(px(start.x), py(start.y), 6, `fill="${colour}"`)
      : box(px(start.x) - 7, py(start.y) - 5, 14, 10, colour),
    text(px(start.x) - 12, py(start.y) + 5, name, `fill="${colour}" font-weight="bold" text-anchor="end"`),
  ].join("");
});

const story = [
  [find("ended", "BuildingBridge"), "Mason readies the bridge."],
  [find("perceived", "FogAhead"), "Kestrel meets fog and turns back."],
  [find("started", "SweepingSouth"), "The backup pair takes off."],
  [find("perceived", "FireSeen"), "Heron sees a fire. Both suspend."],
  [find("ended", "DousingEast"), "They douse it, and resume."],
  [find("ended", "SweepingNorth"), "The far bank is clear."],
  [find("ended", "Following"), "Both rovers are across."],
].flatMap(([event, words], index) => {
  const { x, y, simS } = poseAt(event);
  const [colour, row] = [COLOURS[event.agent]!, 98 + index * 44];
  return [
    badge(px(x), py(y) - (event.kind === "started" ? -20 : 0), index + 1, colour),
    badge(MAP_WIDTH + 34, row - 5, index + 1, colour),
    text(MAP_WIDTH + 86, row, `${Math.round(simS - poses[0]!.simS)} s`, 'fill="#667" text-anchor="end"'),
    text(MAP_WIDTH + 98, row, words),
  ];
});

console.log(
  [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="14" fill="#222">`,
    "<title>Tracks of three drones and two rovers crossing a river in Gazebo</title>",
    ...terrain,
    ...things,
    ...tracks,
    ...story,
    text(MAP_WIDTH + 24, 46, "The river crossing, in Gazebo", 'font-size="19" font-weight="bold"'),
    text(MAP_WIDTH + 24, HEIGHT - 40, "Circles are drones and boxes are rovers.", 'font-size="12" fill="#667"'),
    text(MAP_WIDTH + 24, HEIGHT - 22, "Dotted lines are the way home.", 'font-size="12" fill="#667"'),
    "</svg>",
  ].join("\n"),
);
