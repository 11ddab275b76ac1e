/** What Muster is measured against. Each reacts at once, with no tick and no processing time, on the same link. */
import FlatQueue from "flatqueue";
import type { Recipe } from "../../src/model/mission.js";
import type { RadioModel } from "../../src/model/scenario.js";
import type { RandomSource } from "../../src/sim/stress/random.js";

class Link {
  nowMs = 0;
  private readonly queue = new FlatQueue<() => void>();

  constructor(
    private readonly radio: Pick<RadioModel, "delayMs" | "jitterMs">,
    private readonly dice: RandomSource,
  ) {}

  after(ms: number, then: () => void) {
    this.queue.push(then, this.nowMs + ms);
  }

  send(arrive: () => void) {
    this.after(this.radio.delayMs + (this.dice.int(0, 1000) / 1000) * this.radio.jitterMs, arrive);
  }

  run() {
    while (this.queue.length > 0) {
      this.nowMs = this.queue.peekValue()!;
      this.queue.pop()!();
    }
  }
}

const leaves = (condition) => (!condition ? [] : condition.parts ? condition.parts.flatMap(leaves) : [condition]);

/** A coordinator off the robots, which commands each step and is told each result. Every step succeeds. */
export function centralCoordinator(recipe: Recipe, takesMs: number, radio, dice: RandomSource) {
  const link = new Link(radio, dice);
  const [startedMs, endedMs] = [new Map<string, number>(), new Map<string, number>()];
  const waitsFor = new Map(
    recipe.steps.map(({ name, start }) => [name, new Set(leaves(start).map(({ step }) => step))]),
  );
  let messages = 0;
  const send = (arrive: () => void) => (messages++, link.send(arrive));
  const commandWhatIsDue = () => {
    for (const [step, earlier] of waitsFor) {
      if (earlier.size > 0) continue;
      waitsFor.delete(step);
      send(() => perform(step));
    }
  };
  const perform = (step: string) => {
    startedMs.set(step, link.nowMs);
    link.after(takesMs, () => {
      endedMs.set(step, link.nowMs);
      send(() => {
        for (const earlier of waitsFor.values()) earlier.delete(step);
        commandWhatIsDue();
      });
    });
  };
  commandWhatIsDue();
  link.run();
  return { startedMs, endedMs, messages };
}

/** MIST's establishment. Each round is closed as soon as everybody has answered. */
const MIST_ROUNDS = [
  ["request to join", "confirm joining"],
  ["announce the team", "propose a recipe"],
  ["announce the recipe", "like the recipe"],
  ["confirm the recipe", "propose roles"],
  ["announce the roles", "accept the roles"],
];

/** From the order until a member hears that everybody accepts the roles, and may start. */
export function mistEstablishmentMs(members: number, radio, dice: RandomSource): number {
  const link = new Link(radio, dice);
  const round = (index: number) => {
    if (index === MIST_ROUNDS.length) return link.send(() => {});
    let answers = 0;
    for (let i = 0; i < members; i++) link.send(() => link.send(() => ++answers === members && round(index + 1)));
  };
  round(0);
  link.run();
  return link.nowMs;
}
