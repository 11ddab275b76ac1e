/** Holds the critical path and the named cause of a failure against runs in which they have been changed. */
import { criticalPath } from "../../src/analysis/critical-path.js";
import { type Origin, originsOf } from "../../src/analysis/why/failure.js";
import { actionOf } from "../../src/protocol/paths.js";
import { simulate } from "../../src/sim/simulate.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { type History, historyOf } from "../../src/trace/history.js";
import { addConstructs } from "../property/constructs.js";
import { generate } from "../property/generate.js";
import type { Case } from "../property/trial.js";
import type { Tally } from "./truth.js";

const run = (made: Case): History => historyOf(made.mission, simulate(made).trace);

const withScript = (made: Case, action: string, change: object): Case => {
  const actions = new Map(made.scenario.actions);
  return {
    ...made,
    scenario: { ...made.scenario, actions: actions.set(action, { ...actions.get(action)!, ...change }) },
  };
};

/** Less than any two chains of work differ by, as long as no two actions take equally long. */
const LONGER_MS = 0.01;
const MESSAGES_S = 0.3;

/** On a radio with no delay, so that every wait has a reason. Half have a robot killed. */
export function timedCase(seed: number): Case {
  const dice = new RandomSource(seed);
  const [sunny, isKilled] = [dice.chance(0.6), dice.chance(0.5)];
  const shape = { agents: [3, 6] as [number, number], mostSteps: 5, sunny, forFaults: isKilled };
  let made: Case = { ...generate(dice, shape), seed, sunny };
  if (dice.chance(0.5)) made.constructs = addConstructs(made, dice, isKilled);
  for (const [action, { takesMs }] of made.scenario.actions)
    made = withScript(made, action, { takesMs: takesMs + dice.int(1, 2000) / 10 });
  const kill = { kind: "kill", agent: dice.pick([...made.mission.agents.keys()]), atMs: dice.int(1, 3000) + 0.05 };
  return { ...made, scenario: { ...made.scenario, faults: isKilled ? [kill as any] : [] } };
}

export function faultOfPath(made: Case, tally: Tally): string | undefined {
  const history = run(made);
  if (!history.finish) return;
  const [path, endT] = [criticalPath(history), history.finish.t];
  const told = path
    .map(
      (it) =>
        `${it.step} ${it.startT}-${it.endT}${it.cutShort ? " cut" : ""} waits ${it.waitS}/${it.delayS} ${it.waitedFor?.kind ?? ""}`,
    )
    .join("\n");
  tally("paths");
  const lengthS = path.reduce((sum, link) => sum + link.waitS + link.endT - link.startT, 0);
  if (Math.abs(lengthS - endT) > MESSAGES_S) return `it is ${lengthS} s long, in a mission of ${endT} s:\n${told}`;
  const idle = path.find(({ waitS, delayS, waitedFor }) => waitS - delayS > MESSAGES_S && !waitedFor);
  if (idle) return `nothing accounts for the wait before ${idle.step}:\n${told}`;
  if (path.some(({ status }) => status === "lost")) tally("paths through a loss");

  // Work before a loss or a sighting led up to it, but did not set its time.
  const isLoose = ({ waitS, delayS }) => waitS - delayS > 1e-6;
  const isTight = Math.abs(lengthS - endT) < 1e-6;
  const from = Math.max(0, path.findLastIndex(isLoose), path.findLastIndex(({ cutShort }) => cutShort) + 1);
  const onPath = (links) => new Set(links.map(({ step }) => actionOf(step)));
  const [critical, all] = [onPath(isTight ? path.slice(from) : []), onPath(path)];
  for (const action of new Set(history.attempts().flatMap(({ start }) => start?.action ?? []))) {
    const { takesMs } = made.scenario.actions.get(action) ?? {};
    if (takesMs === undefined || (!critical.has(action) && (all.has(action) || made.scenario.faults.length > 0)))
      continue;
    const grows = run(withScript(made, action, { takesMs: takesMs + LONGER_MS })).finish!.t - endT > LONGER_MS / 2000;
    if (grows !== critical.has(action))
      return `a longer ${action} makes the mission ${grows ? "" : "no "}longer:\n${told}`;
    tally(grows ? "steps on a path" : "steps off a path");
  }
}

/** Something in a scenario that a mission might fail by. */
interface Mishap {
  readonly name: string;
  add(made: Case): Case;
  isNamedBy(origin: Origin): boolean;
}

/** A mission that succeeds, and up to three mishaps for it. */
export function mishapCase(seed: number): { made: Case; mishaps: Mishap[] } {
  const dice = new RandomSource(seed);
  const made: Case = {
    ...generate(dice, { agents: [4, 6], mostSteps: 5, sunny: true, forFaults: false }),
    seed,
    sunny: true,
  };
  if (dice.chance(0.4)) made.constructs = addConstructs(made, dice, false);
  made.scenario = { ...made.scenario, radio: { ...made.scenario.radio, delayMs: 20 } };
  const failures = dice.some([...made.scenario.actions.keys()], dice.int(0, 2)).map((action) => ({
    name: `${action} fails`,
    add: (base) => withScript(base, action, { result: "failure" }),
    isNamedBy: ({ cause }) => cause.kind === "ended" && cause.action === action && cause.result === "failure",
  }));
  const faults = dice.some([...made.mission.agents.keys()], dice.int(1, 2)).map((agent, index) => {
    // With only one lost for good, the rest can always decide.
    const fault = {
      kind: index > 0 ? "unable" : dice.pick(["kill", "crash", "unable"]),
      agent,
      atMs: dice.int(200, 3000),
    };
    return {
      name: `${fault.kind} ${agent} at ${fault.atMs} ms`,
      add: (base) => ({ ...base, scenario: { ...base.scenario, faults: [...base.scenario.faults, fault] } }),
      isNamedBy: ({ cause }) => ["killed", "crashed", "fault"].includes(cause.kind) && cause.agent === agent,
    };
  });
  return { made, mishaps: [...failures, ...faults] };
}

export const withMishaps = (made: Case, mishaps: readonly Mishap[]): Case =>
  mishaps.reduce((base, { add }) => add(base), made);

export function faultOfCause({ made, mishaps }: ReturnType<typeof mishapCase>, tally: Tally): string | undefined {
  const history = run(withMishaps(made, mishaps));
  if (history.finish?.result !== "failure" || run(made).finish?.result !== "success") return;
  const origins = originsOf(history);
  const told = `of ${mishaps.map(({ name }) => name).join(", ")}: ${origins.map(({ step, cause }) => `${step.path} by ${JSON.stringify(cause)}`).join(", ")}`;
  const named = mishaps.filter((mishap) => origins.some(mishap.isNamedBy));
  if (named.length === 0) return `it names none ${told}`;
  const without = new Map(
    mishaps.map((gone) => [
      gone,
      run(
        withMishaps(
          made,
          mishaps.filter((it) => it !== gone),
        ),
      ),
    ]),
  );
  for (const mishap of named) {
    const { step } = origins.find(mishap.isNamedBy)!;
    const again = originsOf(without.get(mishap)!).find(
      (origin) => origin.step.path === step.path && origin.step.status === step.status,
    );
    // A step may have had two reasons to fail, of which the other now shows.
    if (
      again &&
      without.get(mishap)!.finish?.result === "failure" &&
      !mishaps.some((it) => it !== mishap && it.isNamedBy(again))
    )
      return `${step.path} fails all the same without "${mishap.name}", ${told}`;
    tally(mishap.name.endsWith("fails") ? "failed steps" : "lost robots");
  }
  const decisive = mishaps.filter((mishap) => without.get(mishap)!.finish?.result === "success");
  if (decisive.length === 0) return;
  tally("failures that one mishap decides");
  if (!named.some((mishap) => decisive.includes(mishap))) return `it misses "${decisive[0]!.name}", ${told}`;
}
