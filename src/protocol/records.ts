/**
 * The records that the team agrees on. Each is replaced whole, and its `version` is the place in the ledger at which
 * it was written. A field named `atMs` is a reading of the holder's clock, and is converted as it crosses the radio.
 */
import * as z from "zod";

export const name = z.string();
export const names = z.array(name);
export const count = z.int().nonnegative();
export const verdict = z.enum(["success", "failure"]);
export const outcome = z.enum(["success", "failure", "dropped", "unneeded"]);

/** Voters. A quorum is a majority of them, or exactly half with the anchor. */
const council = z.object({ voters: names, anchor: name });

/** An operator's command. `lifts` names the pauses that a resume ends. */
export const order = z.object({
  id: z.string(),
  verb: z.enum(["start", "pause", "resume", "abort", "lost"]),
  agent: name.optional(),
  lifts: names,
});

/** Says only how the team differs from the mission's list of agents, so that it stays small. */
const teamRecord = z.object({
  kind: z.literal("team"),
  version: count,
  run: count,
  absent: z.array(z.object({ agent: name, because: z.string() })),
  /** The version at which an agent was last admitted. Zero if not listed. */
  seats: z.array(z.tuple([name, count])),
  /** The version at which an agent's ring neighbours last changed. Zero if not listed. */
  rings: z.array(z.tuple([name, count])),
  /** Two while the voters are being replaced. A quorum is then needed in both. */
  councils: z.array(council).min(1).max(2),
  /** The team lease. It only ever grows, so that a new leader knows how long an old one's leases can last. */
  leaseMs: z.number(),
  events: z.array(z.object({ event: name, atMs: z.number() })),
  orders: z.array(order),
});

/** Who has a role. The holder performs its basic steps, and leads `team` through its `joint` ones. */
export const casting = z.object({ holder: name.optional(), team: names, joint: names, why: z.string() });

const roleRecord = casting.extend({
  /** `fenced`: nobody works on it or accepts reports of it, while the leader collects what is known of it. */
  state: z.enum(["held", "fenced", "vacant", "done"]),
  /** The version at which the holder got it. A report counts only under the current tenure. */
  tenure: count,
  /** Present once the role has had to move: when, why, from whom, and which steps that agent could no longer do. */
  moved: z
    .object({ version: count, atMs: z.number(), from: name.optional(), unable: names, because: z.string() })
    .optional(),
});

const result = z.object({ step: name, outcome, atMs: z.number(), by: name.optional() });

const planRecord = z.object({
  kind: z.literal("plan"),
  version: count,
  id: name,
  /** The plan whose end also ends this one. */
  parent: name.optional(),
  leader: name,
  /** All who have ever had a part in it. Empty for the mission's plan, which is everybody's. */
  members: names,
  /** Where each step on its path stands in its `SUBACTIONS`. */
  order: z.array(count),
  /** Whether the mission's success can depend on it. */
  needed: z.boolean(),
  /** Absent while a reaction's team is still forming. */
  recipe: name.optional(),
  /** In the order of the recipe's roles. */
  roles: z.array(roleRecord),
  /** Outcomes that stand whoever is lost. The rest are known only to performers and their dependents. */
  results: z.array(result),
  /** Autonomous steps that may be under way. */
  launches: z.array(z.object({ step: name, nonce: z.number(), atMs: z.number() })),
  /** Paths of this plan or its steps that must fail, because a reaction did. */
  doomed: names,
  /** Recipes that were given up. The current one is among them while its roles are being stood down. */
  abandoned: names,
  end: z
    .object({ outcome: z.enum([...outcome.options, "cancelled"]), because: z.string(), atMs: z.number() })
    .optional(),
});

export const ledgerRecord = z.discriminatedUnion("kind", [teamRecord, planRecord]);

/** An outcome as its performer reports it. */
export const fact = z.object({ step: name, outcome, atMs: z.number(), tenure: count, by: name });

export type Order = z.infer<typeof order>;
export type Council = z.infer<typeof council>;
export type TeamRecord = z.infer<typeof teamRecord>;
export type Casting = z.infer<typeof casting>;
export type RoleRecord = z.infer<typeof roleRecord>;
export type Result = z.infer<typeof result>;
export type PlanRecord = z.infer<typeof planRecord>;
export type LedgerRecord = z.infer<typeof ledgerRecord>;
export type Fact = z.infer<typeof fact>;
