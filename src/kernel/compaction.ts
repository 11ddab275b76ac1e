/** Makes a journal shorter without changing what a restart would recall from it. */
import { lineage, stepPath } from "../protocol/paths.js";
import { keyOf, type LedgerRecord } from "../protocol/records.js";
import { deleteWhere } from "./context.js";
import { decodeJournal, encodeEntry, type Entry, type EntryOf } from "./journal.js";

/** An entry supersedes any earlier one with the same key. `path` is the plan or step that it is about. */
function subjectOf(entry: Entry, position: number): { key: string; path?: string } {
  switch (entry.kind) {
    case "view":
      return { key: keyOf(entry.record), path: keyOf(entry.record) };
    case "whistle":
      return { key: entry.plan, path: entry.plan };
    case "finding":
      return { key: stepPath(entry.plan, entry.finding.step), path: stepPath(entry.plan, entry.finding.step) };
    case "begun":
      return { key: entry.goal.step, path: entry.goal.step };
    case "ended":
      return { key: entry.step, path: entry.step };
    case "belief":
      return { key: entry.fact };
    case "watch":
      return { key: `${entry.fact}/${entry.agent}` };
    case "order":
      return { key: entry.order.id };
    case "past":
    case "event":
    case "filing":
      return { key: String(position) };
    default:
      return { key: "" };
  }
}

export function compact(journal: readonly Uint8Array[]): Uint8Array[] {
  const kept = new Map<string, { readonly entry: Entry; readonly path?: string }>();
  const records = new Map<string, LedgerRecord>();
  let ledger: EntryOf<"ledger"> | undefined;
  decodeJournal(journal).forEach((entry, position) => {
    if (entry.kind === "ledger") {
      ledger = entry;
      if (entry.whole) records.clear();
      for (const record of entry.records) records.set(keyOf(record), record);
    } else if (entry.kind === "forgot") {
      const paths = new Set(entry.paths);
      if (entry.as === "voter") deleteWhere(records, (key) => paths.has(key));
      else deleteWhere(kept, (key) => lineage(kept.get(key)?.path ?? "").some((path) => paths.has(path)));
    } else {
      const { key, path } = subjectOf(entry, position);
      kept.delete(`${entry.kind} ${key}`);
      kept.set(`${entry.kind} ${key}`, { entry, path });
    }
  });
  const filed = kept.get("filed ")?.entry;
  const entries = [...kept.values()]
    .map(({ entry }) => entry)
    .filter((entry) => entry.kind !== "filing" || filed?.kind !== "filed" || entry.filing.serial > filed.serial);
  if (ledger) entries.push({ ...ledger, whole: true, records: [...records.values()] });
  return entries.map(encodeEntry);
}
