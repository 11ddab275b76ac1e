/** Which messages go ahead of the rest, however busy the link is. */
import type { Message } from "../../protocol/messages.js";
import type { LedgerRecord } from "../../protocol/records.js";

const onlyTeam = (records: readonly LedgerRecord[] = []): boolean => records.every(({ kind }) => kind === "team");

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
      return onlyTeam(message.records);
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
