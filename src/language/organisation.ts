/** Who may take what: the groups, attributes and kinds of capability that a mission states apart from its recipes. */
import { didYouMean, type Problems } from "./diagnostics.js";
import { evaluate } from "./evaluate.js";
import { reachable } from "./graph.js";
import type { MissionFile } from "./mission-file.js";
import type { AgentName } from "./model.js";
import { listOf, quote } from "./names.js";
import type { Formulas, Typed } from "./recipe/formulas.js";
import type { Clause } from "./recipe/syntax.js";
import type { Word } from "./source.js";
import type { Team } from "./team.js";
import { aType, fits, MEASURES, quantityOf, type Type, TYPES } from "./types.js";
import { readAmount } from "./units.js";
import type { Value } from "./value.js";
import type { YamlFile } from "./yaml.js";

type Members = ReadonlySet<AgentName>;

export class Organisation {
  private readonly attributeTypes = new Map<string, Typed>();
  private readonly attributes = new Map<AgentName, Map<string, Value>>();
  private readonly groupMembers = new Map<string, Members>();
  /** A role's clause is asked for once for each of its steps. */
  private readonly clauseMembers = new Map<Clause, Members | undefined>();

  constructor(
    private readonly file: YamlFile<MissionFile>,
    private readonly team: Team,
    private readonly formulas: Formulas,
    private readonly problems: Problems,
  ) {
    const { agents, groups, assign } = file.partial;
    for (const [agent, { has }] of agents ?? []) {
      for (const [name, written] of Array.isArray(has) ? has.map((flag) => [flag, true] as const) : has)
        this.noteAttribute(agent, name, written);
    }
    if (!team.complete) return;
    for (const [group, members] of groups ?? []) {
      if (team.agents.has(group))
        problems.error(file.keyAt("groups", group), "duplicate", `${quote(group)} is already the name of an agent.`);
      for (const [index, member] of members.entries()) this.checkGroup(file.word(member, "groups", group, index));
    }
    for (const [subject, group] of assign ?? []) this.checkGroup(file.word(group, "assign", subject));
  }

  isOneAtATime(action: string): boolean {
    return this.file.partial.sharing?.get(action) === "one-at-a-time";
  }

  /** How many agents an action takes, if it can only be done jointly. */
  jointSize(action: string): number | undefined {
    const sharing = this.file.partial.sharing?.get(action);
    return typeof sharing === "object" ? sharing.jointly : undefined;
  }

  /** The agents that meet every FROM and WITH, and every assignment of `subjects`. Undefined if nothing narrows them. */
  eligible(clauses: readonly Clause[], subjects: readonly string[], step: Word): AgentName[] | undefined {
    const { assign } = this.file.partial;
    if (!this.team.complete || (clauses.length === 0 && !assign?.size)) return undefined;
    const assigned = [...new Set(subjects)].flatMap((subject) => assign?.get(subject) ?? []);
    const named = clauses.filter(({ kind }) => kind === "from").map((clause) => this.meeting(clause));
    const groups = [...assigned.map((group) => this.membersOf(group)), ...named].filter(
      (members) => members !== undefined,
    );
    const tested = clauses.filter(({ kind }) => kind === "with").flatMap((clause) => this.meeting(clause) ?? []);
    if (groups.length + tested.length === 0) return undefined;
    const inGroups = [...this.team.agents.keys()].filter((agent) => groups.every((members) => members.has(agent)));
    if (inGroups.length === 0 && groups.length > 1) {
      const names = [
        ...assigned,
        ...clauses.flatMap((clause) => (clause.kind === "from" ? clause.names.map(({ text }) => text) : [])),
      ];
      const message = `${quote(step.text)} is given to ${listOf(names.map(quote))}, which have no agent in common.`;
      this.problems.error(
        step.span,
        "ambiguous-responsibility",
        message,
        'Keep one of its FROM clauses and the mission\'s "assign".',
      );
      return undefined;
    }
    return inGroups.filter((agent) => tested.every((members) => members.has(agent)));
  }

  /** Undefined for a clause with an error. */
  private meeting(clause: Clause): Members | undefined {
    if (!this.clauseMembers.has(clause)) {
      const errorsBefore = this.problems.errorCount;
      const members = new Set(
        clause.kind === "with" ? this.passing(clause) : clause.kind === "from" ? this.within(clause.names) : [],
      );
      this.clauseMembers.set(clause, this.problems.errorCount === errorsBefore ? members : undefined);
    }
    return this.clauseMembers.get(clause);
  }

  private within(groups: readonly Word[]): AgentName[] {
    for (const group of groups) this.checkGroup(group);
    return groups.flatMap(({ text }) => [...(this.membersOf(text) ?? [])]);
  }

  private passing({ tests }: Extract<Clause, { kind: "with" }>): AgentName[] {
    const scope = {
      values: this.attributeTypes,
      advice: 'Say which agents have it, under their "has" in the mission file.',
    };
    const expressions = tests.map(
      (test) => this.formulas.compile(test, scope, TYPES.flag, "What follows WITH").expression,
    );
    return [...this.team.agents.keys()].filter((agent) => {
      // An agent that says nothing of a flag does not have the thing.
      const valueOf = (name: string) =>
        this.attributes.get(agent)?.get(name) ??
        (this.attributeTypes.get(name)?.type.kind === "flag" ? false : undefined);
      return expressions.every((expression) => evaluate(expression, ({ name }) => valueOf(name)) === true);
    });
  }

  /** Of a group, with the groups in it, or of one agent. */
  private membersOf(group: string): Members | undefined {
    const { groups } = this.file.partial;
    if (!this.groupMembers.has(group) && (groups?.has(group) || this.team.agents.has(group))) {
      this.groupMembers.set(
        group,
        reachable([group], (name) => groups?.get(name) ?? []),
      );
    }
    return this.groupMembers.get(group);
  }

  private checkGroup({ text, span }: Word): void {
    const { groups } = this.file.partial;
    if (groups?.has(text) || this.team.agents.has(text)) return;
    const advice = didYouMean(
      text,
      [...(groups?.keys() ?? []), ...this.team.agents.keys()],
      'Groups are under "groups" in the mission file.',
    );
    this.problems.error(span, "unknown-group", `${quote(text)} is neither a group nor an agent.`, advice);
  }

  private noteAttribute(agent: AgentName, name: string, written: string | number | boolean): void {
    const quantity = typeof written === "boolean" ? undefined : quantityOf(String(written));
    const amount = quantity && readAmount(String(written), MEASURES[quantity]);
    const isAmount = quantity && typeof amount === "number";
    const type: Type = isAmount ? TYPES[quantity] : typeof written === "boolean" ? TYPES.flag : TYPES.text;
    const earlier = this.attributeTypes.get(name)?.type;
    if (!earlier) this.attributeTypes.set(name, { type, expression: { kind: "parameter", name } });
    else if (!fits(type, earlier)) {
      const message = `${quote(name)} is ${aType(type)} here, but ${aType(earlier)} for an earlier agent.`;
      this.problems.error(this.file.at("agents", agent, "has", name), "wrong-type", message);
    }
    if (!this.attributes.has(agent)) this.attributes.set(agent, new Map());
    this.attributes.get(agent)!.set(name, isAmount ? amount : written);
  }
}
