/** Everything that one agent can say to another. */
import * as z from "zod";
import { casting, count, fact, ledgerRecord, name, names, order, outcome, verdict } from "./records.js";

const message = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** A message with an `id` is repeated until acknowledged. The others are repeated until answered, or not at all. */
const id = count.optional();
/** A clock reading that is passed on untouched, to be compared on the clock that it came from. */
const stamp = z.number();

/** What an agent says that it can do, with costs, and which of the mission's recipes are not in its library. */
const profile = z.object({ can: z.array(z.tuple([name, z.number()])), lacks: names });
const bid = profile.extend({
  /** How many of its other roles could need it at the same time. */
  busy: count,
  /** Groups that it believes capable of an action. */
  groups: z.array(z.tuple([name, names])),
});

const draft = z.object({
  plan: name,
  recipe: name,
  roles: z.array(casting),
  /** The parent role's tenure, which is the authority to establish a sub-plan. */
  tenure: count,
});

/** The leader's word on the team lease: it lasts from `backed`, on the leader's clock, for `leaseMs`. */
const lease = { term: count, round: count, team: count, backed: stamp.nullable(), leaseMs: z.number() };

export const anyMessage = z.discriminatedUnion("type", [
  // The link.
  message("ack", { to: name, incarnation: count, ids: z.array(count) }),
  message("manifest", { recipes: z.array(z.tuple([name, count])), reply: z.boolean() }),
  message("over", { result: verdict, because: z.string(), incarnation: count.optional() }),

  // Who is in the team.
  message("beacon", { ...lease, syncs: z.array(z.tuple([name, stamp, stamp])) }),
  message("hello", {
    term: count,
    /** The leader's stamp on the last thing heard from it, which shows that the link works both ways. */
    heard: stamp.nullable(),
    through: count,
    ordered: z.boolean(),
    /** Counts changes to `ordered` and `profile`. */
    edition: count,
    profile: profile.optional(),
  }),
  message("welcome", {
    ...lease,
    hello: z.object({ incarnation: count, sent: stamp, received: stamp, edition: count }),
    seat: count,
    through: count,
    records: z.array(ledgerRecord),
  }),
  message("sync", {}),
  message("orders", { orders: z.array(order) }),
  message("lapses", {
    term: count,
    serial: count,
    team: count,
    silent: z.array(z.object({ agent: name, seat: count, ring: count })),
  }),
  message("noted", { term: count, serial: count, team: count }),

  // The ledger.
  /** `against` names a leader whose ring neighbours have both reported it silent. */
  message("canvass", { term: count, lastTerm: count, lastIndex: count, against: name.optional() }),
  message("ballot", { term: count, granted: z.boolean() }),
  message("append", { term: count, base: count, index: count, records: z.array(ledgerRecord) }),
  message("stored", { term: count, index: count, echo: stamp }),
  message("view", { id, record: ledgerRecord }),

  // Establishing a plan.
  message("invite", { plan: name }),
  message("bid", { plan: name, bid }),
  message("propose", { round: count, draft, busy: z.array(z.tuple([name, count])) }),
  message("answer", { plan: name, round: count, veto: bid.optional() }),

  // Carrying it out.
  message("whistle", { id, plan: name, atMs: z.number() }),
  message("report", { id, plan: name, fact }),
  message("event", { event: name, atMs: z.number() }),

  // Requests to the mission's leader, repeated until the sender sees them committed.
  message("enact", { draft }),
  message("conclude", { plan: name, tenure: count, outcome, because: z.string(), atMs: z.number() }),
  message("deposit", { plan: name, fact }),
  message("launch", { plan: name, step: name, tenure: count, nonce: stamp }),
  message("raise", { event: name, atMs: z.number() }),
  message("file", { orders: z.array(order) }),
  message("alarm", { plan: name }),
  message("resign", { plan: name, role: count, tenure: count, unable: names, because: z.string() }),

  // Repair.
  message("inquiry", { plan: name, version: count }),
  message("testimony", { plan: name, version: count, facts: z.array(fact), busy: count }),
]);

/** Neighbour, its stamp, how long ago that came, and the lease granted from it. */
const echo = z.tuple([name, stamp, z.number(), z.number()]);
/** The heartbeat. A tuple, because it is nearly all of the traffic. */
export const pulse = z.tuple([
  count.describe("beat: counts regular heartbeats, so that gaps show loss"),
  count.describe("seat"),
  count.describe("ring: the oldest version of the ring from which it still holds a lease"),
  count.describe("term of the leader that it follows, or zero"),
  z.number().describe("the lease that it asks for, in milliseconds"),
  z.boolean().describe("probe: whether it wants an answer at once"),
  z.array(echo),
]);

export type Message = z.infer<typeof anyMessage>;
export type MessageOf<Type extends Message["type"]> = Extract<Message, { type: Type }>;
export type Pulse = z.infer<typeof pulse>;
export type Profile = z.infer<typeof profile>;
export type Bid = z.infer<typeof bid>;
export type Draft = z.infer<typeof draft>;
