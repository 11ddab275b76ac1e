/** How long actions have taken before and who has broken them off, from the `steps.csv` that `muster export` writes. */
import { type CsvError, parse } from "csv-parse/sync";
import type { Problems } from "./diagnostics.js";
import { append } from "./graph.js";
import type { AgentName, TrackRecord } from "./model.js";
import { amountOf } from "./recipe/amounts.js";
import type { Source } from "./source.js";
import { DURATION_MS } from "./units.js";

type Row = { record: Record<string, string | undefined>; info: { lines: number } };

export interface Experience {
  readonly responsesMs: ReadonlyMap<string, readonly number[]>;
  readonly trackRecords: ReadonlyMap<AgentName, TrackRecord>;
}

/** Only steps that ran to their end are timed: a cancelled one says nothing of how long it would have taken. */
export function readResponses(source: Source, problems: Problems): Experience {
  const responsesMs = new Map<string, number[]>();
  const trackRecords = new Map<AgentName, TrackRecord>();
  const spanOf = (line: number) => source.span(source.lineStart(line), source.lineStart(line + 1));
  // People put a title above the table, and Excel may put a line that names the separator.
  const headerLine = source.position(Math.max(0, source.text.search(/\bstart_s\b/i))).line;
  // Where the decimal mark is a comma, spreadsheets save with semicolons.
  const delimiter = /[;\t]/.exec(source.line(headerLine).trim())?.[0] ?? ",";
  let rows: Row[];
  try {
    const columns = (header: string[]) => header.map((column) => column.toLowerCase());
    rows = parse(source.text, {
      columns,
      delimiter,
      from_line: headerLine,
      info: true,
      trim: true,
      skip_records_with_empty_values: true,
      skip_empty_lines: true,
    });
  } catch (error) {
    problems.error(spanOf(Number((error as CsvError).lines ?? 1)), "syntax", `${(error as Error).message}.`);
    return { responsesMs, trackRecords };
  }
  for (const { record, info } of rows) {
    const { action, agent, start_s: start, end_s: end, suspended_s: suspended, result = "success" } = record;
    if (action === undefined || start === undefined || end === undefined) {
      const message = 'Expected the columns "action", "start_s" and "end_s".';
      problems.error(spanOf(headerLine), "missing-key", message, "Use the steps.csv of muster export.");
      break;
    }
    const [performed, unable] = [/^(success|failure)$/i.test(result), /^unable$/i.test(result)];
    if (agent && start !== "" && (performed || unable)) {
      const { kept = 0, missed = 0 } = trackRecords.get(agent) ?? {};
      trackRecords.set(agent, { kept: kept + Number(performed), missed: missed + Number(unable) });
    }
    if (start === "" || end === "" || !performed) continue;
    const [startMs, endMs, suspendedMs] = [start, end, suspended || "0"].map((cell) => {
      const text = delimiter === "," ? cell : cell.replace(",", ".");
      return amountOf({ text, span: spanOf(info.lines) }, DURATION_MS, problems) ?? NaN;
    }) as [number, number, number];
    const ms = Math.round(endMs - startMs - suspendedMs);
    if (ms >= 0) append(responsesMs, action, ms);
    else if (ms < 0) problems.error(spanOf(info.lines), "bad-value", "This step ends before it starts.");
  }
  return { responsesMs, trackRecords };
}
