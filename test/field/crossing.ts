/** Ten drones on crossing routes. */
import { fleetOf, goal, rig } from "./rig.js";

const DRONES = 10;

export function random(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32;
  };
}

/** Crazyflies in a hall of 8 m by 8 m by 2.5 m, and larger drones in one of 24 m by 24 m by 6 m. */
const HALLS = [
  { type: { driver: "crazyswarm2" }, halfM: 4, ceiling: 2.5, apartM: 0.6 },
  { type: { kind: "drone" }, halfM: 12, ceiling: 6, apartM: 1.6 },
];

/**
 * Every drone takes off and flies to the far side of the hall, all at one height. In one layout of two they stand on a
 * circle and swap with the one opposite, so that all ten routes meet in the middle, in five head-on pairs.
 */
export function crossingFleet(seed: number) {
  const next = random(seed);
  const { type, halfM, ceiling, apartM } = HALLS[seed % 2]!;
  const swap = seed % 4 < 2;
  const polar = (angle: number, share: number) => [Math.cos(angle), Math.sin(angle)].map((it) => it * halfM * share);
  const clear = (points: number[][], [x, y]: number[]) =>
    points.every(([a, b]) => Math.hypot(a! - x!, b! - y!) > apartM);
  const [homes, ends]: number[][][] = [[], []];
  const turn = next() * 2 * Math.PI;
  while (homes!.length < DRONES) {
    const angle = swap ? turn + (2 * Math.PI * (homes!.length + 0.2 * next())) / DRONES : next() * 2 * Math.PI;
    const home = polar(angle, swap ? 0.85 : 0.6 + 0.3 * next());
    const end = swap ? polar(angle + Math.PI, 0.85) : polar(angle + Math.PI + (next() - 0.5), 0.6 + 0.3 * next());
    if (!clear(homes!, home) || !clear(ends!, end)) continue;
    homes!.push(home);
    ends!.push(end);
  }
  const vehicles = homes!.map((home, i) => [`D${i}`, { ...type, home, actions: { Cross: [{ go_to: ends![i] }] } }]);
  const side = [-halfM, halfM];
  return { fence: { x: side, y: side }, ceiling, vehicles: Object.fromEntries(vehicles) };
}

export function crossing(seed: number, link = { delayMs: 20, jitterMs: 20, loss: 0.05 }) {
  const fleet = fleetOf(crossingFleet(seed));
  const next = random(-seed);
  const world = rig(fleet, {
    beaconDelayMs: () => (next() < link.loss ? undefined : link.delayMs + Math.floor(next() * link.jitterMs)),
  });
  for (const body of Object.values(world.bodies)) body.start(goal("Cross"));
  const results = world.finish(DRONES);
  // With nothing more to do they all cross back and land, which must be as safe.
  world.run(300, () => !world.field.busy());
  const soloMs = [...fleet.vehicles].map(([name, vehicle]) => {
    const alone = rig({ ...fleet, vehicles: new Map([[name, vehicle]]) });
    alone.bodies[name]!.start(goal("Cross"));
    return alone.finish()[0]!.atMs;
  });
  const models = [...world.field.models.values()];
  return {
    seed,
    ...world.worst,
    arrived: results.filter(({ result }) => result === "success").length,
    fell: models.filter((model) => model.fell).length,
    aloft: models.filter((model) => model.truth().z > 0).length,
    slowdown: results.at(-1)!.atMs / Math.max(...soloMs),
  };
}

export function summary(runs: ReturnType<typeof crossing>[]) {
  const slowdowns = runs.map(({ slowdown }) => slowdown).sort((a, b) => a - b);
  const seeds = (wrong: (run: (typeof runs)[0]) => unknown) => runs.filter(wrong).map(({ seed }) => seed);
  return {
    runs: runs.length,
    nearest: Math.min(...runs.map(({ nearest }) => nearest)),
    outside: seeds((run) => run.trespass),
    flat: seeds((run) => run.fell),
    notAllArrived: seeds((run) => run.arrived < DRONES),
    notAllLanded: seeds((run) => run.aloft),
    medianSlowdown: slowdowns[runs.length >> 1]!,
    worstSlowdown: slowdowns.at(-1)!,
  };
}
