/** What an agent writes down before it acts, and all that it has after a restart. */
import * as z from "zod";
import { restore } from "../protocol/deltas.js";
import { filing } from "../protocol/messages.js";
import { packer } from "../protocol/packet.js";
import { lineage } from "../protocol/paths.js";
import {
  belief,
  count,
  finding,
  ledgerRecord,
  name,
  names,
  order,
  sighting,
  taggedBy,
  values,
  verdict,
  type LedgerRecord,
} from "../protocol/records.js";

/** Version 2 only adds deltas. So the entries of version 1 are read as they are, and a new incarnation follows them. */
export const JOURNAL_VERSION = 2;

const entry = taggedBy("kind");

const ending = z.object({ result: verdict, because: z.string() });
const goal = z.object({ id: name, action: name, step: name, args: values.optional() });

const anyEntry = z.discriminatedUnion("kind", [
  entry("life", { version: count, agent: name, mission: count, recipes: count, incarnation: count }),
  /** An earlier run, which this agent must never join again. */
  entry("past", { run: count, incarnation: count, ending: ending.optional() }),
  entry("run", { run: count }),
  entry("vote", { term: count, candidate: name.optional() }),
  entry("ledger", { term: count, index: count, whole: z.boolean(), records: z.array(ledgerRecord) }),
  entry("severed", {
    serial: count,
    peers: z.array(z.object({ agent: name, seat: count, ring: count, back: z.boolean() })),
  }),
  entry("seat", { seat: count, through: count }),
  entry("view", { record: ledgerRecord }),
  entry("whistle", { plan: name, atMs: z.number(), args: values.optional() }),
  entry("finding", { plan: name, finding }),
  entry("event", { sighting }),
  entry("belief", { fact: name, belief }),
  entry("watch", { fact: name, agent: name, on: z.boolean(), serial: z.number() }),
  entry("order", { order }),
  entry("filing", { filing }),
  entry("filed", { serial: count }),
  /** All that this agent knew of these plans and steps as a member, or as a voter, can go. */
  entry("forgot", { paths: names, steps: names, as: z.enum(["member", "voter"]) }),
  entry("begun", { goal, tenure: count }),
  /** The goal is over. With a result, the step was performed and is never performed here again. */
  entry("ended", { step: name, result: verdict.optional(), atMs: z.number(), outputs: values.optional() }),
  entry("passed", { step: name, goal: name, passed: count }),
  entry("standing", { groups: names, kept: count, missed: count }),
  entry("finished", { ending }),
]);

export type Entry = z.infer<typeof anyEntry>;
export type EntryOf<Kind extends Entry["kind"]> = Extract<Entry, { kind: Kind }>;
export type Ending = z.infer<typeof ending>;

/** A plan goes with all that is within it. The step that it performs is its parent's, and stays unless it is named. */
export interface Forgotten {
  readonly plan: (path: string) => boolean;
  readonly step: (path: string) => boolean;
}

export function forgotten(plans: readonly string[], steps: readonly string[]): Forgotten {
  const [planSet, stepSet] = [new Set(plans), new Set(steps)];
  return {
    plan: (path) => lineage(path).some((each) => planSet.has(each)),
    step: (path) => lineage(path).some((each) => (each === path ? stepSet : planSet).has(each)),
  };
}

/** The journal cannot be used. Its message says why. */
export class JournalError extends Error {}

/** `base` is the version of the record that the journal held before. */
export function restoreFromJournal(record: LedgerRecord, base: LedgerRecord | undefined): LedgerRecord {
  const whole = restore(record, base);
  if (!whole) throw new JournalError(`the journal changes a ${record.kind} record that it does not hold`);
  return whole;
}

export const encodeEntry = (value: Entry): Uint8Array => packer.pack(value);

export function decodeJournal(journal: readonly Uint8Array[]): Entry[] {
  return journal.map((bytes, index) => {
    let value: Entry;
    try {
      value = anyEntry.parse(packer.unpack(bytes));
    } catch {
      throw new JournalError(`entry ${index + 1} of the journal is not one that this version of Muster wrote`);
    }
    if (value.kind === "life" && (value.version < 1 || value.version > JOURNAL_VERSION)) {
      throw new JournalError(
        `the journal has format version ${value.version}, and this Muster reads 1 to ${JOURNAL_VERSION}`,
      );
    }
    return value;
  });
}

const PAST_RUNS_KEPT = 16;

/** The entries that the next run's journal starts with, whether or not this journal's run has finished. */
export function abandon(journal: readonly Uint8Array[]): Uint8Array[] {
  const entries = decodeJournal(journal);
  const last = <Kind extends Entry["kind"]>(kind: Kind) =>
    entries.findLast((each): each is EntryOf<Kind> => each.kind === kind);
  const past: Entry[] = entries.filter((each) => each.kind === "past");
  const boot = last("life");
  if (boot) {
    past.push({
      kind: "past",
      run: last("run")?.run ?? 0,
      incarnation: boot.incarnation,
      ending: last("finished")?.ending,
    });
  }
  return past.slice(-PAST_RUNS_KEPT).map(encodeEntry);
}

/** As `abandon` for a run that has finished. Undefined for one that has not, which the agent should rejoin. */
export const afresh = (journal: readonly Uint8Array[]): Uint8Array[] | undefined =>
  decodeJournal(journal).some((each) => each.kind === "finished") ? abandon(journal) : undefined;
