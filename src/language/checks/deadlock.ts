/**
 * Deadlock over resources. A step takes all its resources at once, so it waits while holding one only when a step
 * within it, or a reaction or an urgent mission that suspends it, needs another.
 */
import { append, components, cycleIn, formatWay, reachable } from "../../model/graph.js";
import type { Step } from "../../model/mission.js";
import { actionIn, quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import type { WrittenRecipe } from "../recipe/compile.js";
import { mustSucceed } from "../recipe/logic.js";
import { nestOf } from "../recipe/series.js";
import type { Repertoire } from "./repertoire.js";

/** The action `do` may suspend whatever is within `during`. */
export interface Interruption {
  readonly title: string;
  readonly during: string;
  readonly do: string;
}

interface Holder {
  readonly written: WrittenRecipe;
  readonly step: Step;
  readonly action: string;
  readonly uses: readonly string[];
}

/** While `holder` has `held`, `waiter` may need `wanted`. */
interface Wait {
  readonly holder: Holder;
  readonly held: string;
  readonly waiter: Holder;
  readonly wanted: string;
  readonly reaction?: Interruption;
}

export function checkDeadlock(
  repertoire: Repertoire,
  units: ReadonlyMap<string, number>,
  reactions: readonly Interruption[],
  problems: Problems,
): void {
  const waits = new Map<string, Wait[]>();
  for (const wait of waitsOf(repertoire, reactions)) append(waits, wait.held, wait);
  const describe = ({ holder, held, waiter, wanted, reaction }: Wait) =>
    `${quote(holder.step.name)} holds ${quote(held)} while ${quote(waiter.step.name)}, ${
      reaction ? `in ${reaction.title}` : "within it"
    }, waits for ${held === wanted ? "it" : quote(wanted)}`;
  function report(cycle: readonly Wait[], advice: string): void {
    const { written, step } = cycle[0]!.waiter;
    const isExclusive = cycle.every(({ held }) => units.get(held) === 1);
    const outcome = isExclusive ? "This can deadlock" : "This deadlocks if every unit is held in that way";
    const message = `${outcome}: ${cycle.length > 3 ? formatWay(cycle.map(({ held }) => held)) : cycle.map(describe).join(", and ")}.`;
    problems.add(isExclusive ? "error" : "warning", written.stepSpans.get(step.name)!, "deadlock", message, advice);
  }

  for (const [resource, from] of waits) {
    const own = from.find(({ wanted }) => wanted === resource);
    if (own) report([own], `Take "USES ${resource}" off one of the two.`);
  }
  const next = (resource: string) =>
    new Set(
      waits
        .get(resource)
        ?.map(({ wanted }) => wanted)
        .filter((wanted) => wanted !== resource),
    );
  for (const group of components(waits.keys(), next)) {
    const way = cycleIn(group, next);
    if (!way) continue;
    const choices = way
      .slice(1)
      .map((wanted, index) => waits.get(way[index]!)!.filter((wait) => wait.wanted === wanted));
    const cycle = group.length > 2 ? choices.map(([wait]) => wait!) : concurrentPair(choices[0]!, choices[1]!);
    if (cycle) report(cycle, "Take the resources in the same order everywhere, or all in one USES.");
  }
}

function waitsOf(repertoire: Repertoire, reactions: readonly Interruption[]): Wait[] {
  const holders = repertoire.recipes.flatMap((written) =>
    written.recipe.steps.flatMap((step): Holder[] => {
      const { uses } = nestOf(step).at(-1)!;
      return uses ? [{ written, step, action: actionIn(step.name), uses }] : [];
    }),
  );
  if (holders.length === 0) return [];
  const byAction = new Map<string, Holder[]>();
  for (const holder of holders) for (const action of holder.written.recipe.achieves) append(byAction, action, holder);
  const below = (action: string) => reachable([action], (inner) => repertoire.stepsFor(inner));
  /** One for each resource is enough to show a wait. */
  const wantsIn = (actions: ReadonlySet<string>) =>
    new Map(
      [...actions]
        .flatMap((action) => byAction.get(action) ?? [])
        .flatMap((waiter) => waiter.uses.map((wanted) => [wanted, waiter] as const)),
    );
  const interruptions = reactions.map((reaction) => ({
    reaction,
    scope: below(reaction.during),
    wants: wantsIn(below(reaction.do)),
  }));

  return holders.flatMap((holder) => {
    const inside = below(holder.action);
    const suspending = interruptions.filter(
      ({ reaction, scope }) => scope.has(holder.action) || inside.has(reaction.during),
    );
    return [{ reaction: undefined, wants: wantsIn(inside) }, ...suspending].flatMap(({ reaction, wants }) =>
      holder.uses.flatMap((held) => [...wants].map(([wanted, waiter]) => ({ holder, held, waiter, wanted, reaction }))),
    );
  });
}

/** Two holders cannot block each other if one starts only after the other has succeeded. */
function concurrentPair(there: readonly Wait[], back: readonly Wait[]): Wait[] | undefined {
  function follows({ written, step }: Holder, earlier: Holder): boolean {
    if (written !== earlier.written) return false;
    const starts = new Map(written.recipe.steps.map(({ name, start }) => [name, start]));
    return reachable([step.name], (name) => mustSucceed(starts.get(name))).has(earlier.step.name);
  }
  for (const a of there) {
    const b = back.find(({ holder }) => !follows(holder, a.holder) && !follows(a.holder, holder));
    if (b) return [a, b];
  }
  return undefined;
}
