/** Holds what the console says of each vehicle against the simulated vehicle and its guard. */
import { Sampler } from "../../src/console/sampler.js";
import { fleetOptions } from "../../src/sim/field/field.js";
import { World } from "../../src/sim/simulate.js";
import { withRandomFaults } from "../../src/sim/stress/faults.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { History } from "../../src/trace/history.js";
import { Tracks } from "../../src/trace/tracks.js";
import { activityOf } from "../../src/trace/vehicles.js";
import { compileInline } from "../support/compile.js";
import type { Tally } from "./truth.js";

/** Drones and rovers on short errands, under any faults of `muster stress` and perhaps an abort. */
export function fleetCase(seed: number) {
  const dice = new RandomSource(seed);
  const names = ["r1", "r2", "r3"];
  const steps = Array.from({ length: dice.int(2, 4) }, (_, index) => `A${index}`);
  const after = steps.flatMap((step, at) =>
    at > 0 && dice.chance(0.6) ? `${step} := ${steps[dice.int(0, at - 1)]}` : [],
  );
  const vehicle = (index: number) => ({
    kind: dice.pick(["drone", "rover"]),
    home: [0, 3 * index],
    idle: "1s",
    limits: { speed: "2m/s" },
  });
  const { mission, fleet, scenario } = compileInline({
    recipes: [`Way => Goal`, `SUBACTIONS: ${steps}`, `SUCCEED_WHEN: ${steps.join(" * ")}`, ...after].join("\n"),
    mission: { goal: "Goal", patience: "3s", agents: Object.fromEntries(names.map((name) => [name, { can: steps }])) },
    fleet: {
      fence: { x: [-5, 15], y: [-5, 15] },
      ceiling: "5m",
      vehicles: Object.fromEntries(names.map((name, index) => [name, vehicle(index)])),
      actions: Object.fromEntries(
        steps.map((step, at) => [step, [{ go_to: [dice.int(3, 6), 3 * at] }, { hold: "1s" }]]),
      ),
    },
    scenario: { limit: "30s", operator: dice.chance(0.3) ? [{ at: dice.int(2, 8), do: "abort" }] : [] },
  });
  const world = fleetOptions(fleet, scenario);
  const faulty = withRandomFaults(scenario, names, () => dice.int(0, 8000), dice, world.vehicles, 2);
  return { ...world, mission, scenario: faulty, seed };
}

/** The console looks at a vehicle this often, so what it shows may be that old. */
const GLANCE_MS = 200;

export function firstUntruthOfVehicles(made: ReturnType<typeof fleetCase>, tally: Tally): string | undefined {
  const [history, tracks] = [new History(made.mission), new Tracks(3)];
  const world: any = new World({ ...made, onEvent: (event) => history.note(event) });
  const sampler = new Sampler(world, (sample) => tracks.add(sample));
  const dice = new RandomSource(made.seed);
  const recent = new Map(made.vehicles!.map(({ name }) => [name, [] as { atMs: number; state: string }[]]));
  let [momentMs, glancedMs] = [0, -Infinity];
  while (world.advance()) {
    const { nowMs, nextMs } = world.schedule;
    if (nowMs >= glancedMs + GLANCE_MS || nextMs > nowMs + GLANCE_MS) [glancedMs] = [nowMs, sampler.glanceAtAll()];
    for (const [name, states] of recent) {
      const state = stateOf(world, name);
      if (states.at(-1)?.state === state) states.at(-1)!.atMs = nowMs;
      else states.push({ atMs: nowMs, state });
    }
    if (nextMs <= momentMs) continue;
    momentMs = nowMs + dice.int(1, 600);
    for (const { name, kind } of made.vehicles!) {
      const { state } = activityOf(history.robots.get(name)!, tracks.at(name, nowMs / 1000), kind);
      const real = recent.get(name)!.filter(({ atMs }) => atMs >= nowMs - 2 * GLANCE_MS);
      // The end of a step or of a fault is known before what the guard does next. Who is given up is held against the ledger elsewhere.
      const isLagging = state === "idle" && real.some((it) => ["working", "unguarded"].includes(it.state));
      if (state !== "given-up" && !isLagging && !real.some((it) => it.state === state))
        return `at ${nowMs} ms, ${kind} ${name} is ${real.map((it) => it.state)}, and is shown ${state}`;
      tally(state);
    }
  }
}

function stateOf(world, name: string): string {
  const [robot, { guard, model }] = [world.robots.get(name), world.field.guardedVehicles.get(name)];
  const isLate = world.schedule.nowMs < (world.options.scenario.late.get(name) ?? 0);
  if (!robot.host && !isLate) return robot.powered ? "crashed" : "dead";
  if (robot.host && !robot.awake) return "frozen";
  if (robot.unfit > 0) return "faulty";
  if (!guard) return "unguarded";
  const { duty, airborne } = guard.status();
  if ((duty === "landing" || duty === "dropping") && !airborne)
    return model.vehicle.kind === "drone" ? "landed" : "stopped";
  if (duty === "paused" && guard.state.goal === "suspended") return "holding";
  return duty;
}
