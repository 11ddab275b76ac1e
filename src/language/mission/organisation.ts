/** Who may take what: the groups, attributes and kinds of capability that a mission states apart from its recipes. */
import { meets } from "../../model/abilities.js";
import { append, reachable } from "../../model/graph.js";
import type { AgentName, AgentSpec, Requirement, Step } from "../../model/mission.js";
import { listOf, quote } from "../../model/names.js";
import { aType, fits, MEASURES, quantityOf, type Type, TYPES } from "../../model/types.js";
import { readAmount } from "../../model/units.js";
import type { Value } from "../../model/value.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Formulas, Typed } from "../recipe/formulas.js";
import type { Clause } from "../recipe/syntax.js";
import type { Word } from "../source.js";
import type { YamlFile } from "../yaml/schema.js";
import type { MissionFile } from "./file.js";
import type { Listing, Team } from "./team.js";

export class Organisation {
  /** The team, each with its attributes and groups. */
  readonly agents: readonly AgentSpec[];
  /** Of the groups that have one. */
  readonly leaders = new Map<string, AgentName>();
  private readonly groups: MissionFile["groups"];
  private readonly attributeTypes = new Map<string, Typed>();
  /** A role's clause is asked for once for each of its steps. */
  private readonly clauseTerms = new Map<Clause, readonly Requirement[]>();

  constructor(
    private readonly file: YamlFile<MissionFile>,
    private readonly team: Team,
    private readonly formulas: Formulas,
    private readonly problems: Problems,
  ) {
    const groups = (this.groups = file.partial.groups ?? new Map<string, string[]>());
    const memberships = new Map<string, string[]>();
    for (const [group, members] of groups) for (const member of members) append(memberships, member, group);
    const attributes = new Map([...team.listings].map(([name, listing]) => [name, this.attributesOf(listing)]));
    // An agent that says nothing of a flag does not have the thing.
    const flags = [...this.attributeTypes].flatMap(([name, { type }]) => (type.kind === "flag" ? [name] : []));
    this.agents = [...team.agents.values()].map((agent) => {
      const has = new Map([
        ...flags.map((flag): [string, Value] => [flag, false]),
        ...(attributes.get(agent.name) ?? []),
      ]);
      const own = memberships.get(agent.name) ?? team.listings.get(agent.name)?.entry.groups;
      return { ...agent, ...(has.size > 0 && { has: Object.fromEntries(has) }), ...(own && { groups: own }) };
    });
    if (!team.complete) return;
    for (const [group, members] of groups) {
      if (team.agents.has(group))
        problems.error(file.keyAt("groups", group), "duplicate", `${quote(group)} is already the name of an agent.`);
      for (const [index, member] of members.entries()) this.checkName(file.word(member, "groups", group, index));
    }
    for (const [subject, group] of file.partial.assign ?? []) this.checkName(file.word(group, "assign", subject));
    for (const [name, { entry, word }] of team.listings) {
      for (const [index, group] of entry.groups?.entries() ?? []) this.checkGroup(word(group, "groups", index));
      for (const [index, group] of entry.leads?.entries() ?? []) this.appoint(name, word(group, "leads", index));
    }
  }

  isOneAtATime(action: string): boolean {
    return this.file.partial.sharing?.get(action) === "one-at-a-time";
  }

  /** How many agents an action takes, if it can only be done jointly. */
  jointSize(action: string): number | undefined {
    const sharing = this.file.partial.sharing?.get(action);
    return typeof sharing === "object" ? sharing.jointly : undefined;
  }

  /** What every FROM and WITH asks of a step's agents, and every assignment of `subjects`. */
  requirements(clauses: readonly Clause[], subjects: readonly string[], step: Word): Requirement[] {
    const { assign } = this.file.partial;
    if (!this.team.complete || (clauses.length === 0 && !assign?.size)) return [];
    const assigned = [...new Set(subjects)].flatMap((subject) => assign?.get(subject) ?? []);
    const terms = [
      ...assigned.filter((name) => this.isKnown(name)).map((name) => ({ from: this.within([name]) })),
      ...clauses.flatMap((clause) => this.termsOf(clause)),
    ];
    const groups = terms.filter((term) => "from" in term);
    if (groups.length < 2 || this.agents.some((agent) => groups.every((term) => meets(agent, term)))) return terms;
    const names = [...assigned, ...namesFrom(clauses)];
    const message = `${quote(step.text)} is given to ${listOf(names.map(quote))}, which have no agent in common.`;
    const advice = 'Keep one of its FROM clauses and the mission\'s "assign".';
    this.problems.error(step.span, "ambiguous-responsibility", message, advice);
    return [];
  }

  /** Whoever performs the step leaves the groups that it is FROM. */
  transfer(group: Word, clauses: readonly Clause[]): Step["joins"] {
    if (this.team.complete) this.checkGroup(group);
    return { group: group.text, leaves: this.within(namesFrom(clauses)).filter((name) => this.groups.has(name)) };
  }

  /** None for a clause with an error. */
  private termsOf(clause: Clause): readonly Requirement[] {
    if (clause.kind !== "from" && clause.kind !== "with") return [];
    if (!this.clauseTerms.has(clause)) {
      const errorsBefore = this.problems.errorCount;
      if (clause.kind === "from") for (const name of clause.names) this.checkName(name);
      const terms = clause.kind === "with" ? this.tests(clause) : [{ from: this.within(namesFrom([clause])) }];
      this.clauseTerms.set(clause, this.problems.errorCount === errorsBefore ? terms : []);
    }
    return this.clauseTerms.get(clause)!;
  }

  private tests({ tests }: Extract<Clause, { kind: "with" }>): Requirement[] {
    const advice = 'Say which agents have it, under their "has" in the mission file.';
    const scope = { values: this.attributeTypes, advice };
    return tests.map((test) => ({
      test: this.formulas.compile(test, scope, TYPES.flag, "What follows WITH").expression,
    }));
  }

  /** These agents and groups, and the groups within them. */
  private within(names: readonly string[]): string[] {
    return [...reachable(names, (name) => this.groups.get(name)?.filter((member) => this.groups.has(member)) ?? [])];
  }

  private appoint(agent: AgentName, group: Word): void {
    const other = this.leaders.get(group.text);
    if (other === undefined) this.checkGroup(group);
    else this.problems.error(group.span, "duplicate", `${quote(other)} already leads ${quote(group.text)}.`);
    this.leaders.set(group.text, agent);
  }

  private isKnown(name: string): boolean {
    return this.groups.has(name) || this.team.agents.has(name);
  }

  private checkName(word: Word): void {
    if (!this.isKnown(word.text))
      this.refuse(word, "is neither a group nor an agent", [...this.groups.keys(), ...this.team.agents.keys()]);
  }

  private checkGroup(word: Word): void {
    if (!this.groups.has(word.text)) this.refuse(word, "is not a group", this.groups.keys());
  }

  private refuse({ text, span }: Word, complaint: string, known: Iterable<string>): void {
    const advice = didYouMean(text, known, 'Groups are under "groups" in the mission file.');
    this.problems.error(span, "unknown-group", `${quote(text)} ${complaint}.`, advice);
  }

  private attributesOf({ entry: { has }, word }: Listing): [string, Value][] {
    return (Array.isArray(has) ? has.map((flag) => [flag, true] as const) : [...has]).map(([name, written]) => {
      const quantity = typeof written === "boolean" ? undefined : quantityOf(String(written));
      const amount = quantity && readAmount(String(written), MEASURES[quantity]);
      const isAmount = quantity && typeof amount === "number";
      const type: Type = isAmount ? TYPES[quantity] : typeof written === "boolean" ? TYPES.flag : TYPES.text;
      const earlier = this.attributeTypes.get(name)?.type;
      if (!earlier) this.attributeTypes.set(name, { type, expression: { kind: "parameter", name } });
      else if (!fits(type, earlier)) {
        const message = `${quote(name)} is ${aType(type)} here, but ${aType(earlier)} for an earlier agent.`;
        this.problems.error(word(name, "has", name).span, "wrong-type", message);
      }
      return [name, isAmount ? amount : written];
    });
  }
}

const namesFrom = (clauses: readonly Clause[]): string[] =>
  clauses.flatMap((clause) => (clause.kind === "from" ? clause.names.map(({ text }) => text) : []));
