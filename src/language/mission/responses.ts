/** How long actions have taken before and who has broken them off, from the `steps.csv` that `muster export` writes. */
import { type CsvError, parse } from "csv-parse/sync";
import { append } from "../../model/graph.js";
import type { AgentName, TrackRecord } from "../../model/mission.js";
import { listOf, quote, similar } from "../../model/names.js";
import { DURATION_MS } from "../../model/units.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import { amountOf } from "../recipe/amounts.js";
import type { Source, Span } from "../source.js";

export interface Experience {
  readonly responsesMs: ReadonlyMap<string, readonly number[]>;
  readonly trackRecords: ReadonlyMap<AgentName, TrackRecord>;
}

/** The mission's names, by the column that holds them. */
export type KnownNames = Readonly<Record<"action" | "agent", ReadonlySet<string>>>;

const NEEDED_COLUMNS = ["action", "start_s", "end_s"];
const COLUMNS = [...NEEDED_COLUMNS, "agent", "suspended_s", "result"];
const RESULTS = ["success", "failure", "unable", "cancelled", "dropped", "unneeded", "lost", "unfinished"];

/** Only steps that ran to their end are timed: a cancelled one says nothing of how long it would have taken. */
export function readResponses(source: Source, known: KnownNames, problems: Problems): Experience {
  const responsesMs = new Map<string, number[]>();
  const trackRecords = new Map<AgentName, TrackRecord>();
  const { rows, hasDecimalCommas } = readTable(source, problems);
  const strangers = new Set<string>();
  /** The file may come from another mission or another team, so a name that is not known here is no error. */
  const checkName = (column: keyof KnownNames, name: string, line: number) => {
    if (known[column].has(name) || strangers.has(`${column} ${name}`)) return;
    strangers.add(`${column} ${name}`);
    const lost = column === "action" ? "its times are" : "its track record is";
    const message = `${quote(name)} is not an ${column} of this mission, so ${lost} not used.`;
    problems.warning(spanOf(source, line, name), `unknown-${column}`, message, didYouMean(name, known[column]));
  };
  for (const { record, info } of rows) {
    const { action = "", agent, start_s: start, end_s: end, suspended_s: suspended, result: written = "" } = record;
    const result = written.toLowerCase() || "success";
    if (!RESULTS.includes(result)) {
      const advice = didYouMean(result, RESULTS, `Use ${listOf(RESULTS.map(quote), "or", Infinity)}.`);
      problems.error(spanOf(source, info.lines, written), "bad-value", `${quote(written)} is not a result.`, advice);
    }
    const [performed, unable] = [result === "success" || result === "failure", result === "unable"];
    if (agent && start && (performed || unable)) {
      checkName("agent", agent, info.lines);
      const { kept = 0, missed = 0 } = trackRecords.get(agent) ?? {};
      trackRecords.set(agent, { kept: kept + Number(performed), missed: missed + Number(unable) });
    }
    if (!start || !end || !performed) continue;
    checkName("action", action, info.lines);
    const span = spanOf(source, info.lines);
    const [startMs, endMs, suspendedMs] = [start, end, suspended || "0"].map(
      (cell) =>
        amountOf({ text: hasDecimalCommas ? cell.replace(",", ".") : cell, span }, DURATION_MS, problems) ?? NaN,
    ) as [number, number, number];
    const ms = Math.round(endMs - startMs - suspendedMs);
    if (ms >= 0) append(responsesMs, action, ms);
    else if (ms < 0) problems.error(span, "bad-value", "This step ends before it starts.");
  }
  return { responsesMs, trackRecords };
}

type Row = { record: Record<string, string | undefined>; info: { lines: number } };

/** A table that has a fault has no rows. */
function readTable(source: Source, problems: Problems): { rows: Row[]; hasDecimalCommas?: boolean } {
  // People put a title above the table, and Excel may put a line that names the separator.
  const headerLine = source.position(Math.max(0, source.text.search(/\b(start|end)_s\b/i))).line;
  // Where the decimal mark is a comma, spreadsheets save with semicolons.
  const delimiter = /[;\t]/.exec(source.line(headerLine).trim())?.[0] ?? ",";
  const errorsBefore = problems.errorCount;
  try {
    const rows: Row[] = parse(source.text, {
      columns: (header: string[]) => checkColumns(header, (cell) => spanOf(source, headerLine, cell), problems),
      delimiter,
      from_line: headerLine,
      info: true,
      trim: true,
      skip_records_with_empty_values: true,
      skip_empty_lines: true,
    });
    return { rows: problems.errorCount > errorsBefore ? [] : rows, hasDecimalCommas: delimiter !== "," };
  } catch (error) {
    problems.error(spanOf(source, Number((error as CsvError).lines ?? 1)), "syntax", `${(error as Error).message}.`);
    return { rows: [] };
  }
}

/** Gives their names. Other columns are the user's own, unless they look like one that is missing. */
function checkColumns(header: readonly string[], at: (cell?: string) => Span, problems: Problems): string[] {
  const columns = header.map((cell) => cell.toLowerCase());
  const missing = new Set(COLUMNS.filter((column) => !columns.includes(column)));
  for (const cell of header) {
    const meant = COLUMNS.includes(cell.toLowerCase()) ? undefined : similar(cell, missing);
    if (meant === undefined) continue;
    missing.delete(meant);
    problems.error(at(cell), "unknown-key", `${quote(cell)} is not a column.`, `Did you mean ${quote(meant)}?`);
  }
  if (NEEDED_COLUMNS.some((column) => missing.has(column))) {
    const message = `Expected the columns ${listOf(NEEDED_COLUMNS.map(quote))}.`;
    problems.error(at(), "missing-key", message, "Use the steps.csv of muster export.");
  }
  return columns;
}

/** Of the cell that holds this text, or else of the whole line. */
function spanOf(source: Source, line: number, cell?: string): Span {
  const start = source.lineStart(line);
  const found = [...source.line(line).matchAll(/[^,;\t" ][^,;\t"]*/g)].find(([text]) => text.trim() === cell);
  if (!found) return source.span(start, source.lineStart(line + 1));
  return source.span(start + found.index, start + found.index + cell!.length);
}
