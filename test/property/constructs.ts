/** Works the rest of the language into a generated mission, a few constructs at a time so that a failure is easy to read. */
import { actionOf } from "../../src/protocol/paths.js";
import type { RandomSource } from "../../src/sim/stress/random.js";

const literal = (value) => ({ kind: "literal", value });
const parameter = (name) => ({ kind: "parameter", name });
const after = (step, on = "success") => ({ kind: "step", step, on, delayMs: 0 });
const event = (name) => ({ kind: "event", event: name, delayMs: 0 });
const wait = (delayMs) => ({ kind: "whistle", delayMs });
const alsoAfter = (step, leaf) => (step.start = step.start ? { kind: "all", parts: [step.start, leaf] } : leaf);

/** A mission and scenario being changed in place. */
class Draft {
  /** Steps that have been given a series or data, which do not mix with more of either. */
  private readonly taken = new Set();
  private count = 0;
  readonly names: string[];

  constructor(
    readonly mission,
    readonly scenario,
    readonly dice: RandomSource,
    readonly forFaults: boolean,
    /** Whether it is still bound to succeed if there is someone for every step. */
    public sunny: boolean,
  ) {
    this.names = [...mission.agents.keys()];
    mission.facts = new Map();
    scenario.facts = [];
  }

  name = (stem: string) => `${stem}x${++this.count}`;
  isBasic = (step) => this.scenario.actions.has(actionOf(step.name));
  recipes = (): any[] => [...this.mission.recipes.values()];
  recipesFor = (step) => this.recipes().filter(({ achieves }) => achieves.includes(actionOf(step.name)));
  recipeOf = (step) => this.recipes().find(({ steps }) => steps.includes(step));
  script = (step) => this.scenario.actions.get(actionOf(step.name));
  able = (step) => this.names.filter((name) => this.mission.agents.get(name).can.has(actionOf(step.name)));
  alone = (step) => this.recipeOf(step).roles.some(({ steps }) => `${steps}` === step.name);
  /** An odd number of quarter seconds, which few other things fall on. */
  oddMs = (most = 8) => 250 + 500 * this.dice.int(0, most);

  steps(count: number, fits = (_step) => true): any[] {
    const free = this.recipes().flatMap(({ steps }) =>
      steps.filter((step) => !step.cleanup && !step.series && fits(step)),
    );
    return this.dice.some(free, count);
  }

  take(fits = (_step) => true): any[] {
    const steps = this.steps(1, (step) => !this.taken.has(step) && fits(step));
    for (const step of steps) this.taken.add(step);
    return steps;
  }

  /** A basic step that somebody can do. */
  newStep(stem: string, more = {}) {
    const name = this.name(stem);
    this.scenario.actions.set(name, { takesMs: this.dice.pick([500, 1000, 2000]), result: "success", raises: [] });
    const able = this.dice.some(this.names, this.dice.int(1, this.names.length));
    for (const agent of able) this.mission.agents.get(agent).can.set(name, 1);
    this.mission.agents.get(able[0]).beliefs.agents.set(name, able);
    return { name, ...more };
  }

  append(recipe, step) {
    recipe.steps.push(step);
    recipe.roles.push({ name: step.name, steps: [step.name] });
    return step;
  }

  newRecipe(action: string, more = {}) {
    const step = this.newStep("A");
    const recipe = {
      name: this.name("Way"),
      achieves: [action],
      steps: [],
      roles: [],
      succeedWhen: after(step.name),
      ...more,
    };
    this.append(recipe, step);
    this.mission.recipes.set(recipe.name, recipe);
    this.mission.agents.get(this.names[0]).library.add(recipe.name);
    return recipe;
  }

  /** Seen by one robot. Under faults that robot may be lost, so nothing may wait for it alone. */
  newEvent(stem: string) {
    const name = this.name(stem);
    this.scenario.events.push({ event: name, atMs: this.oddMs(12), by: this.dice.pick(this.names) });
    return event(name);
  }

  /** A fact that changes a few times, and is true in the end. */
  newFact() {
    const { dice } = this;
    const fact = this.name("Fact");
    this.mission.facts.set(fact, dice.chance(0.5) ? { initially: dice.chance(0.5) } : {});
    for (const name of this.forFaults ? this.names : dice.some(this.names, dice.int(1, 2))) {
      (this.mission.agents.get(name).observes ??= new Set()).add(fact);
    }
    let atMs = this.oddMs(3);
    for (let left = dice.int(0, 2); left >= 0; left--, atMs += 500 * dice.int(1, 4)) {
      this.scenario.facts.push({ atMs, fact, is: left % 2 === 0 });
    }
    return fact;
  }

  until() {
    const parts = [this.newEvent("Enough"), wait(this.oddMs(12))];
    return this.forFaults ? { kind: "any", parts } : this.dice.pick(parts);
  }

  /** Turns a step into a plan of instances. */
  series(fits, make: (step) => any) {
    for (const step of this.take((step) => this.alone(step) && !step.args && fits(step))) {
      const item: any = { name: actionOf(step.name) };
      for (const key of ["needs", "makes", "uses", "deadlineMs", "autonomousMs"]) {
        if (key in step) item[key] = step[key];
        delete step[key];
      }
      const { args, ...series } = make(step);
      step.series = { ...series, item: { ...item, ...(args && this.isBasic(step) && { args }) } };
    }
  }
}

const anyStep = () => true;

const CONSTRUCTS: Record<string, (draft: Draft, dice: RandomSource) => void> = {
  least(draft, dice) {
    for (const { steps, succeedWhen } of draft.recipes()) {
      for (const condition of [succeedWhen, ...steps.map(({ start }) => start)]) {
        if (!(condition?.parts?.length > 2)) continue;
        Object.assign(condition, { kind: "any", least: dice.int(2, condition.parts.length - 1) });
        draft.sunny = false;
      }
    }
  },

  data(draft, dice) {
    for (const giver of draft.take(draft.isBasic)) {
      const recipe = draft.recipeOf(giver);
      draft.script(giver).outputs = { n: dice.int(1, 3) };
      const output = (name) => ({ kind: "output", step: giver.name, name });
      const x = draft.sunny || dice.chance(0.8) ? output("n") : output("absent");
      const fallback = { kind: "call", name: "or", args: [output("n"), literal(9)] };
      const test = { kind: "call", name: ">", args: [output("n"), literal(1)] };
      const takers = [
        draft.newStep("A", { start: after(giver.name), args: { x } }),
        draft.newStep("A", { start: after(giver.name, "stop"), args: { x: fallback } }),
        draft.newStep("A", { start: { ...after(giver.name), test } }),
      ].map((step) => draft.append(recipe, step));
      recipe.succeedWhen = {
        kind: "all",
        parts: [recipe.succeedWhen, ...takers.map(({ name }) => after(name, "stop"))],
      };
    }
  },

  /** From the goal's argument, down through a sub-plan, and back up as its output. */
  parameters(draft, dice) {
    draft.mission.args = { height: dice.int(1, 9) };
    const [goal] = draft.recipesFor({ name: "Goal" });
    const joint = draft.append(goal, { name: draft.name("J"), args: { h: parameter("height") } });
    const inner = draft.newRecipe(joint.name);
    const [step] = inner.steps;
    step.args = { x: parameter("h") };
    draft.script(step).outputs = { n: dice.int(1, 9) };
    inner.returns = { total: { kind: "output", step: step.name, name: "n" } };
    const seen = draft.name("Seen");
    draft.scenario.events.push({ event: seen, atMs: draft.oddMs(), payload: { what: "cairn" } });
    const args = {
      x: { kind: "output", step: joint.name, name: "total" },
      y: { kind: "payload", event: seen, name: "what" },
    };
    const last = draft.append(
      goal,
      draft.newStep("A", { start: { kind: "all", parts: [after(joint.name), event(seen)] }, args }),
    );
    goal.succeedWhen = { kind: "all", parts: [goal.succeedWhen, after(last.name)] };
  },

  label(draft) {
    for (const step of draft.steps(
      1,
      (step) => draft.isBasic(step) && !step.args && draft.script(step).raises.length === 0,
    )) {
      const recipe = draft.recipeOf(step);
      if (draft.mission.reactions.some(({ during }) => during === step.name)) return;
      const again = draft.append(recipe, {
        name: `${actionOf(step.name)}#${draft.name("Again")}`,
        start: after(step.name, "stop"),
      });
      recipe.succeedWhen = { kind: "all", parts: [recipe.succeedWhen, after(again.name, "stop")] };
    }
  },

  needs(draft, dice) {
    const fact = draft.newFact();
    for (const step of draft.steps(dice.int(1, 3))) step.needs = [{ fact, is: true }];
  },

  makes(draft) {
    for (const maker of draft.take()) {
      const claim = { fact: draft.name("Made"), is: true };
      draft.mission.facts.set(claim.fact, {});
      maker.makes = [claim];
      draft.append(draft.dice.pick(draft.recipes()), draft.newStep("A", { needs: [claim] }));
    }
  },

  onlyIf(draft, dice) {
    const fact = draft.newFact();
    for (const step of draft.steps(2)) step.onlyIf = [{ fact, is: dice.chance(0.7) }];
    draft.sunny = false;
  },

  belief(draft, dice) {
    const leaf = { kind: "belief", fact: draft.newFact(), is: true, delayMs: dice.pick([0, 500]) };
    for (const step of draft.steps(2)) alsoAfter(step, leaf);
  },

  guardedRecipe(draft) {
    // `muster check` refuses a recipe that does not return what another for its action does.
    const returning = [...draft.mission.recipes.values()].flatMap(({ achieves, returns }) => (returns ? achieves : []));
    for (const step of draft.take((step) => !draft.isBasic(step) && !returning.includes(actionOf(step.name)))) {
      draft.newRecipe(actionOf(step.name), { onlyIf: [{ fact: draft.newFact(), is: true }] });
    }
  },

  /** Never one inside another, which could deadlock and is refused by `muster check`. */
  uses(draft, dice) {
    const resource = draft.name("Pad");
    draft.mission.resources = new Map([[resource, dice.pick([1, 1, 2])]]);
    const ordinary = (step) => !step.autonomousMs && !draft.recipeOf(step).achieves.includes("React");
    const atTop = (step) => draft.recipeOf(step).achieves.includes("Goal");
    const fits = dice.chance(0.7) || draft.mission.reactions.length > 0 ? draft.isBasic : atTop;
    for (const step of draft.steps(dice.int(2, 5), (step) => ordinary(step) && fits(step))) step.uses = [resource];
  },

  deadline(draft, dice) {
    for (const step of draft.steps(dice.int(1, 2))) step.deadlineMs = draft.oddMs(6);
    draft.sunny = false;
  },

  priority(draft, dice) {
    for (const step of draft.steps(dice.int(1, 4))) step.priority = dice.int(1, 3);
  },

  critical(draft, dice) {
    for (const step of draft.steps(dice.int(1, 3))) step.critical = true;
  },

  /** What is worth waiting for is a matter of estimates, so without faults it is worth any wait. */
  optional(draft) {
    for (const step of draft.steps(2, draft.isBasic)) {
      step.worthMs = draft.forFaults ? draft.oddMs() : 1e7;
      (draft.mission.responsesMs ??= new Map()).set(actionOf(step.name), [500, 1000, 8000]);
    }
    draft.sunny &&= !draft.forFaults;
  },

  eligible(draft, dice) {
    for (const step of draft.steps(
      3,
      (step) => draft.isBasic(step) && draft.alone(step) && draft.able(step).length > 1,
    )) {
      step.requires = [{ from: dice.some(draft.able(step), draft.able(step).length - 1) }];
    }
  },

  cleanup(draft, dice) {
    for (const recipe of dice.some(draft.recipes(), dice.int(1, 3))) {
      const first = draft.append(recipe, draft.newStep("Tidy", { cleanup: true }));
      if (dice.chance(0.3)) draft.script(first).result = "failure";
      if (dice.chance(0.4)) draft.append(recipe, draft.newStep("Tidy", { cleanup: true, start: after(first.name) }));
    }
  },

  ending(draft, dice) {
    const key = dice.pick(["achievedWhen", "unachievableWhen", "irrelevantWhen"]);
    dice.pick(draft.recipes())[key] = draft.newEvent("News");
    draft.sunny = false;
  },

  settings(draft, dice) {
    draft.mission.allocator = dice.pick(["auction", "greedy", "random"]);
    draft.mission.communication = { selective: dice.chance(0.5), cost: 1 };
  },

  reactEach(draft, dice) {
    const when = draft.name("Alarm");
    for (const seer of draft.take((step) => draft.isBasic(step) && draft.script(step).takesMs >= 1000)) {
      if (draft.recipeOf(seer).achieves.includes("React")) return;
      const raises = [250, 500, 750].map((afterMs) => ({
        event: when,
        afterMs,
        payload: { what: dice.pick(["fox", "owl"]) },
      }));
      draft.script(seer).raises.push(...raises);
      const action = draft.name("React");
      draft.newRecipe(action).steps[0].args = { x: parameter("what") };
      draft.mission.reactions.push({ when, during: "Goal", do: action, each: true, priority: dice.int(0, 1) });
    }
  },

  // The series come last, since they take over what a step has been given so far.
  each(draft, dice) {
    const list = Array.from({ length: dice.int(0, 5) }, (_, i) => 10 + i);
    const least = list.length > 1 && dice.chance(0.3) ? { least: dice.int(1, list.length) } : {};
    draft.series(anyStep, () => ({
      kind: "each",
      variable: "i",
      over: { list: literal(list) },
      args: { x: parameter("i") },
      ...least,
    }));
  },

  sightings(draft, dice) {
    const name = draft.name("Spotted");
    draft.mission.sameWithinM = new Map([[name, 5]]);
    for (let count = dice.int(1, 4), atMs = 0; count > 0; count--) {
      const payload = { at: { kind: "place", x: dice.pick([0, 1, 100, 200]), y: 0, z: 0 } };
      draft.scenario.events.push({
        event: name,
        atMs: (atMs += 500 * dice.int(1, 3)),
        by: dice.pick(draft.names),
        payload,
      });
    }
    const args = { x: parameter("thing.at") };
    draft.series(anyStep, () => ({
      kind: "each",
      variable: "thing",
      over: { event: name },
      until: draft.until(),
      args,
    }));
  },

  repeat(draft, dice) {
    draft.series(anyStep, (step) => {
      // A plan may be over in no time, so only a basic step is repeated without a count.
      const bound = draft.isBasic(step) && dice.chance(0.5) ? { until: draft.until() } : { times: dice.int(1, 3) };
      return { kind: "repeat", ...bound, ...(dice.chance(0.3) && { everyMs: 1500 }) };
    });
  },

  retry(draft, dice) {
    draft.series(anyStep, (step) => {
      const times = dice.int(1, 2);
      if (draft.isBasic(step)) draft.script(step).first = Array(dice.int(0, draft.sunny ? times : 3)).fill("failure");
      // Another step of the same action may meet those failures, and it has no second attempt.
      const steps = [...draft.mission.recipes.values()].flatMap((recipe) => recipe.steps);
      if (steps.filter(({ name }) => actionOf(name) === actionOf(step.name)).length > 1) draft.sunny = false;
      return { kind: "retry", times };
    });
  },

  crew(draft, dice) {
    const fits = (step) => draft.isBasic(step) && !step.uses && !step.requires && draft.able(step).length > 1;
    draft.series(fits, (step) => {
      const size = dice.int(2, Math.min(3, draft.able(step).length));
      return { kind: "crew", size, together: dice.chance(0.6), args: { x: parameter("member") } };
    });
  },
};

export const CONSTRUCT_NAMES = Object.keys(CONSTRUCTS);

/** Changes `made`, and names what it added. */
export function addConstructs(
  made: { mission; scenario; sunny: boolean },
  dice: RandomSource,
  forFaults: boolean,
): string[] {
  const chosen = dice.some(CONSTRUCT_NAMES, dice.pick([1, 1, 2, 3]));
  const names = CONSTRUCT_NAMES.filter((name) => chosen.includes(name));
  const draft = new Draft(made.mission, made.scenario, dice, forFaults, made.sunny);
  for (const name of names) CONSTRUCTS[name](draft, dice);
  made.sunny = draft.sunny;
  return names;
}
