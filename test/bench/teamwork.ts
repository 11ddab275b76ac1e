/** What teamwork costs in legs and messages. These are in simulated time, so the hardware does not matter. */
import { World } from "../../src/sim/simulate.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { CASES, compileFolder, hasCases } from "../support/compile.js";
import { eventsOf, runChecked } from "../support/run.js";
import { centralCoordinator, mistEstablishmentMs } from "./baselines.js";
import { type Figure, firstSeed, quantile, seeds, short, spread } from "./figures.js";
import { besideNested, chain, crew, launch, LINK, nested } from "./missions.js";

const PREFLIGHT_MS = 10_000;

export function* handoff(): Iterable<Figure> {
  for (const jitter of ["0ms", "10ms"]) {
    const { mission, scenario } = chain(500, 4, "1s", { ...LINK, jitter });
    const run = runChecked({ mission, scenario, seed: firstSeed });
    const [recipe] = mission.recipes.values();
    const gapsMs = (started, ended) =>
      recipe.steps.slice(1).map(({ name }, i) => started.get(name) - ended.get(recipe.steps[i].name));
    const timesMs = (kind) => new Map(run.events(kind).map(({ action, t }) => [action, t * 1000]));
    const ours = gapsMs(timesMs("started"), timesMs("ended"));
    const central = centralCoordinator(recipe, 1000, scenario.radio, new RandomSource(firstSeed));
    const theirs = gapsMs(central.startedMs, central.endedMs);
    const ratio = short(quantile(ours, 0.5) / quantile(theirs, 0.5));
    yield [
      `Hand-off, jitter ${jitter}`,
      `${ratio} of central (${spread(ours, "ms")}; central ${spread(theirs, "ms")})`,
      "0.55",
    ];
  }
}

export function* legs(): Iterable<Figure> {
  const legsOf = ({ mission, scenario }) =>
    short((runChecked({ mission, scenario }).events("started")[0].t * 1000) / scenario.radio.delayMs);
  for (const robots of [4, 100]) {
    const flat = chain(robots, robots, "1s");
    const mist =
      mistEstablishmentMs(robots - 1, flat.scenario.radio, new RandomSource(firstSeed)) / flat.scenario.radio.delayMs;
    yield [`Order to first step, flat, ${robots} robots`, `${legsOf(flat)} legs (MIST ${mist})`, "5"];
  }
  for (const depth of [1, 2, 4]) {
    yield [`Order to first step, nested ${depth} deep`, `${legsOf(nested(depth))} legs`];
    yield [
      `Order to a first step that lies beside ${depth + 1} nested plans`,
      `${legsOf(besideNested(depth))} legs`,
      "5",
    ];
  }
  const prepared = {
    "flat, 100 robots": chain(100, 100, "1s"),
    "nested 1 deep": nested(1),
    "nested 4 deep": nested(4),
  };
  for (const [name, { mission, scenario }] of Object.entries(prepared)) {
    const world = new World({ mission, scenario, seed: firstSeed, attended: true });
    world.schedule.at(PREFLIGHT_MS, () => world.command({ verb: "start" }));
    while (world.advance());
    const tookMs = eventsOf(world.finish().trace, "started")[0].t * 1000 - PREFLIGHT_MS;
    yield [
      `Start after preflight to first step, ${name}`,
      `${short(tookMs / scenario.radio.delayMs)} legs`,
      name.startsWith("flat") ? "1" : "",
    ];
  }
}

export function* reports(): Iterable<Figure> {
  const missions = {
    ...(hasCases && { "the moon case": compileFolder(`${CASES}/moon`) }),
    "a five-step diamond": launch(),
    "a chain of 100": chain(100, 4, "1s"),
    "a chain of 1,000": chain(1000, 4, "1s"),
  };
  for (const [name, { mission, scenario }] of Object.entries(missions)) {
    const sent = runChecked({ mission, scenario }).events("sent");
    const ours = sent.filter(({ purpose }) => purpose === "report").flatMap(({ to }) => to).length;
    const central = centralCoordinator(
      [...mission.recipes.values()][0],
      1000,
      scenario.radio,
      new RandomSource(firstSeed),
    );
    yield [`Reports delivered, ${name}`, `${ours} (central ${central.messages} messages)`];
  }
}

export function* together(): Iterable<Figure> {
  for (const jitter of ["0ms", "10ms"]) {
    const { mission, scenario } = crew(4, { ...LINK, jitter });
    const spreadsMs = seeds(200).map((seed) => {
      const startsT = runChecked({ mission, scenario, seed })
        .events("started", "Lift")
        .map(({ t }) => t);
      return (startsT[3] - startsT[0]) * 1000;
    });
    yield [`First to last start of a crew of 4, jitter ${jitter}`, spread(spreadsMs, "ms"), "one link delay"];
  }
}
