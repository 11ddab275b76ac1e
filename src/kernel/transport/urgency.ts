/** Which messages go ahead of the rest, however busy the link is. */
import { lengthOf } from "../../protocol/deltas.js";
import type { Message } from "../../protocol/messages.js";
import type { LedgerRecord } from "../../protocol/records.js";

/** A ledger of this many records, roles and results is under a kilobyte. */
const MOST_ITEMS_BRIEF = 6;

const onlyTeam = (records: readonly LedgerRecord[] = []): boolean => records.every(({ kind }) => kind === "team");

const isBrief = (records: readonly LedgerRecord[]): boolean =>
  records.reduce((items, record) => items + 1 + lengthOf(record), 0) <= MOST_ITEMS_BRIEF;

/** What keeps the team together, or stops it. None of it grows with the mission's plans. */
export function isUrgent(message: Message): boolean {
  switch (message.type) {
    case "ack":
    case "manifest":
    case "over":
    case "beacon":
    case "hello":
    case "sync":
    case "suspicions":
    case "noted":
    case "requestVote":
    case "appended":
    case "orders":
    case "file":
      return true;
    case "vote":
      return onlyTeam(message.told);
    case "append":
      // An elected leader can do nothing until the voters have its ledger.
      return onlyTeam(message.records) || (message.term > 1 && message.base === 0 && isBrief(message.records));
    case "welcome":
      return !message.again && onlyTeam(message.records);
    case "view":
      return message.record.kind === "team";
    default:
      return false;
  }
}

/** A message that is made afresh for each repeat has a subject, so that repeats do not queue behind one another. */
export function subjectOf(message: Message): string | undefined {
  switch (message.type) {
    case "append":
    case "welcome":
    case "vote":
    case "filed":
      return message.type;
    case "testimony":
    case "bid":
    case "answer":
      return `${message.type} ${message.plan}`;
    default:
      return undefined;
  }
}
