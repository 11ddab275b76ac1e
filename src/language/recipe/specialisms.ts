/** `ACTION Specific IS General`: an agent that can do the one may take a step of the other. */
import { reachable } from "../../model/graph.js";
import type { AgentSpec } from "../../model/mission.js";
import { quote } from "../../model/names.js";
import { aType, fits } from "../../model/types.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Word } from "../source.js";
import type { Fields, Signature } from "./fields.js";
import type { Declaration } from "./syntax.js";

export class Specialisms {
  private readonly generals = new Map<string, Word>();

  /** A specific action that declares no values gets those of its general one, in `actions`. */
  constructor(
    declarations: readonly Declaration[],
    actions: Map<string, Signature>,
    private readonly problems: Problems,
  ) {
    for (const { name, general } of declarations) {
      const earlier = this.generals.get(name.text)?.text;
      if (!general || earlier === general.text) continue;
      if (earlier !== undefined)
        problems.error(general.span, "duplicate", `${quote(name.text)} is already a kind of ${quote(earlier)}.`);
      else if (this.lineage(general.text).includes(name.text))
        problems.error(general.span, "cycle", `${quote(name.text)} would be a kind of itself.`);
      else this.generals.set(name.text, general);
    }
    const signatureOf = (action: string) => this.lineage(action).flatMap((each) => actions.get(each) ?? [])[0];
    for (const [specific, general] of this.generals) {
      const [own, inherited] = [actions.get(specific), signatureOf(general.text)];
      if (own) this.compare(specific, own, general, inherited);
      else if (inherited) actions.set(specific, inherited);
    }
  }

  /** With the general actions that it cannot do as such. Its cheapest specific action stands in for each. */
  equip<Agent extends Pick<AgentSpec, "can" | "performs">>(agent: Agent): Agent {
    if (this.generals.size === 0) return agent;
    const performs = new Map<string, string>();
    for (const [own] of [...agent.can].sort(([, a], [, b]) => a - b))
      for (const general of this.lineage(own))
        if (!agent.can.has(general) && !performs.has(general)) performs.set(general, own);
    return performs.size > 0 ? { ...agent, performs } : agent;
  }

  /** `known` holds every action that something else speaks of. */
  check(actions: () => ReadonlySet<string>): void {
    if (this.generals.size === 0) return;
    const known = actions();
    for (const { text, span } of this.generals.values()) {
      if (known.has(text) || this.generals.has(text)) continue;
      this.problems.error(span, "unknown-action", `No recipe uses ${quote(text)}.`, didYouMean(text, known));
    }
  }

  /** The action, and then ever more general ones. */
  private lineage(action: string): string[] {
    return [...reachable([action], (each) => (this.generals.has(each) ? [this.generals.get(each)!.text] : []))];
  }

  /** It must make do with what a step gives the general action, and give back all that the step is owed. */
  private compare(specific: string, own: Signature, general: Word, theirs: Signature | undefined): void {
    const none: Fields = new Map();
    const { takes = none, gives = none } = theirs ?? {};
    const sides = [
      [specific, "takes", own.takes, general.text, takes],
      [general.text, "gives", gives, specific, own.gives],
    ] as const;
    for (const [first, verb, wanted, second, supplied] of sides) {
      for (const [name, { type }] of wanted) {
        const supply = supplied.get(name)?.type;
        if (supply && fits(supply, type)) continue;
        const message = `${quote(first)} ${verb} ${quote(name)}, ${aType(type)}, and ${quote(second)} ${supply ? `${verb} ${aType(supply)}` : "does not"}.`;
        const advice = "A more specific action takes no more than the general one, and gives no less.";
        this.problems.error(general.span, "signature-conflict", message, advice);
      }
    }
  }
}
