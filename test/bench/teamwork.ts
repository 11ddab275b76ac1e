/** What teamwork costs in legs and messages. These are in simulated time, so the hardware does not matter. */
import { Dice } from "../../src/sim/stress/dice.js";
import { runChecked } from "../support/run.js";
import { centralCoordinator, mistEstablishmentMs } from "./baselines.js";
import { type Figure, firstSeed, quantile, seeds, short, spread } from "./figures.js";
import { chain, crew, launch, LINK, nested } from "./missions.js";

export function* handoff(): Iterable<Figure> {
  for (const jitter of ["0ms", "10ms"]) {
    const { mission, scenario } = chain(500, 4, "1s", { ...LINK, jitter });
    const run = runChecked({ mission, scenario, seed: firstSeed });
    const [recipe] = mission.recipes.values();
    const gapsMs = (started, ended) =>
      recipe.steps.slice(1).map(({ name }, i) => started.get(name) - ended.get(recipe.steps[i].name));
    const timesMs = (kind) => new Map(run.events(kind).map(({ action, t }) => [action, t * 1000]));
    const ours = gapsMs(timesMs("started"), timesMs("ended"));
    const central = centralCoordinator(recipe, 1000, scenario.radio, new Dice(firstSeed));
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
      mistEstablishmentMs(robots - 1, flat.scenario.radio, new Dice(firstSeed)) / flat.scenario.radio.delayMs;
    yield [`Order to first step, flat, ${robots} robots`, `${legsOf(flat)} legs (MIST ${mist})`, "5"];
  }
  for (const depth of [1, 2, 4]) yield [`Order to first step, nested ${depth} deep`, `${legsOf(nested(depth))} legs`];
}

export function* reports(): Iterable<Figure> {
  const missions = {
    "a five-step diamond": launch(),
    "a chain of 100": chain(100, 4, "1s"),
    "a chain of 1,000": chain(1000, 4, "1s"),
  };
  for (const [name, { mission, scenario }] of Object.entries(missions)) {
    const sent = runChecked({ mission, scenario }).events("sent");
    const ours = sent.filter(({ purpose }) => purpose === "report").flatMap(({ to }) => to).length;
    const central = centralCoordinator([...mission.recipes.values()][0], 1000, scenario.radio, new Dice(firstSeed));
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
