/** Which mission, run and incarnation this agent is, and so whose packets it refuses. */
import { LIMITS } from "../../model/limits.js";
import type { AgentName, Mission } from "../../model/mission.js";
import { digest } from "../../protocol/digest.js";
import type { Packet } from "../../protocol/packet.js";
import { compareNames, obtain, type Context } from "../context.js";
import { JOURNAL_VERSION, JournalError, type Ending } from "../journal.js";
import { recipeIndexOf } from "../recipe-index.js";

interface Digests {
  readonly mission: number;
  readonly recipes: number;
  readonly each: [string, number][];
}

/** The present members. */
export interface Team {
  has(agent: AgentName): boolean;
}

const digests = new WeakMap<Mission, Digests>();

/** Capabilities are left out, since each agent is the judge of its own. */
function digestsOf(mission: Mission): Digests {
  return obtain(digests, mission, () => {
    const each = [...mission.recipes].map(([name, recipe]): [string, number] => [name, digest(recipe)]);
    each.sort(([a], [b]) => compareNames(a, b));
    const { goal, args, leader, patienceMs, reactions, resources, facts, communication } = mission;
    const agents = recipeIndexOf(mission).founders.map(({ name }) => name);
    const accepts = mission.accepts ? [mission.accepts] : [];
    return {
      mission: digest([goal, args, leader, patienceMs, reactions, resources, facts, communication, agents, ...accepts]),
      recipes: digest(each),
      each,
    };
  });
}

export class Identity {
  readonly digests: Digests;
  readonly incarnation: number;
  /** Zero until a leader has welcomed this agent to a run. */
  run: number;
  /** Earlier runs, and how they ended if this agent saw that. */
  readonly past = new Map<number, Ending | undefined>();
  /** Each teammate's latest incarnation, and whether one of that name has been heard from within a run. */
  private readonly incarnations = new Map<AgentName, { readonly incarnation: number; readonly joined: boolean }>();

  constructor(private readonly context: Context) {
    this.digests = digestsOf(context.mission);
    const { mission, recipes } = this.digests;
    const boot = context.recall("life").at(-1);
    if (boot && boot.agent !== context.self) throw new JournalError(`the journal is ${boot.agent}'s`);
    if (boot && (boot.mission !== mission || boot.recipes !== recipes)) {
      throw new JournalError("the journal is of an unfinished run of another mission, or of other recipes");
    }
    for (const { run, ending } of context.recall("past")) if (run !== 0) this.past.set(run, ending);
    // The clock keeps incarnations in order even where the journal is new.
    const earlier = context.recall("life", "past").map((entry) => entry.incarnation);
    this.incarnation = Math.max(Math.floor(context.nowMs / 1000), 0, ...earlier) + 1;
    this.run = context.recall("run").at(-1)?.run ?? 0;
    const { self: agent } = context;
    context.write({ kind: "life", version: JOURNAL_VERSION, agent, mission, recipes, incarnation: this.incarnation });
  }

  /** A name for a run that this agent begins. */
  newRun(): number {
    return digest([this.context.self, this.incarnation, this.context.bootMs, [...this.past.keys()]]) || 1;
  }

  join(run: number): void {
    if (this.run !== 0) return;
    this.run = run;
    this.context.write({ kind: "run", run });
  }

  objection(packet: Packet, team: Team | undefined): string | undefined {
    if (packet.mission !== this.digests.mission) return "it is running another mission";
    if (this.incarnations.size >= LIMITS.agents && !this.incarnations.has(packet.from))
      return `a team has at most ${LIMITS.agents} agents`;
    if (packet.recipes !== this.digests.recipes) return "its recipes differ from this agent's";
    if (this.past.has(packet.run)) return "it is in an earlier run of this mission";
    if (packet.run !== this.run && packet.run !== 0 && this.run !== 0) return "it is in another run of this mission";
    return this.checkIncarnation(packet, team);
  }

  /** A restart remembers its run. One that does not has another journal, and must not displace a copy that works. */
  private checkIncarnation({ from, incarnation, run }: Packet, team: Team | undefined): string | undefined {
    const known = this.incarnations.get(from) ?? { incarnation: 0, joined: false };
    const joined = run !== 0;
    if (incarnation < known.incarnation && (known.joined || !joined))
      return "the packet is from before its restart, or from a second copy of it (if so, stop that one)";
    if (incarnation > known.incarnation && known.joined && !joined && team?.has(from))
      return "it has another journal than the agent of that name that is in the team";
    if (incarnation !== known.incarnation || (joined && !known.joined))
      this.incarnations.set(from, { incarnation, joined: joined || known.joined });
    return undefined;
  }

  /** Names the recipes that differ from those in a teammate's manifest. */
  differences(theirs: readonly (readonly [string, number])[]): string {
    const ours = new Map(this.digests.each);
    const other = new Map(theirs);
    const differing = [...new Set([...ours.keys(), ...other.keys()])].filter(
      (name) => ours.get(name) !== other.get(name),
    );
    return `its recipe ${differing.slice(0, 5).join(", ")} differs from this agent's`;
  }
}
