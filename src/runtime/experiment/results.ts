/** An experiment's folder. A journal holds the finished runs, and the tables and the plot are made from it. */
import { appendFileSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { JournalFile } from "../../agent/journal/file.js";
import { csvHeader, csvLine } from "../../analysis/export/csv.js";
import { counted } from "../../model/names.js";
import type { Run } from "../../sim/experiment/design.js";
import type { Measures } from "../../sim/experiment/measure.js";
import { type Cell, COSTS, FACTORS, QUANTITIES, type Row } from "../../sim/experiment/summary.js";
import { InputError } from "../errors.js";

export const OUTPUTS = { runs: "runs.csv", summary: "summary.csv", plot: "plot.svg" };
const JOURNAL = "runs.journal";
const COLUMNS = [...FACTORS, "seed", "result", ...COSTS] as const;
const ENDS = ["mean", "low", "high"] as const;

const lineOf = (row: Row): string => csvLine(COLUMNS.map((column) => row[column]));

export class Results {
  private readonly done = new Map<string, Measures>();
  private readonly journal: JournalFile;
  private readonly append: (entries: Uint8Array[]) => void;

  /** `runs` are the design's, by key. With `fresh`, an earlier journal is set aside. */
  constructor(
    private readonly folder: string,
    private readonly runs: ReadonlyMap<string, Run>,
    fresh: boolean,
  ) {
    const foreign = Object.values(OUTPUTS).find((name) => existsSync(join(folder, name)));
    if (foreign && !fresh && !existsSync(join(folder, JOURNAL))) {
      const advice = "Give another --out, or --fresh to replace it.";
      throw new InputError(`${join(folder, foreign)} exists, and there is no ${JOURNAL} beside it. ${advice}`);
    }
    this.journal = new JournalFile(join(folder, JOURNAL), "another experiment is writing there");
    const kept = fresh ? undefined : this.journal.load();
    for (const entry of kept?.entries ?? [])
      this.done.set(...(JSON.parse(Buffer.from(entry).toString()) as [string, Measures]));
    const stale = [...this.done.keys()].filter((key) => !runs.has(key)).length;
    if (stale > 0) {
      throw new InputError(
        `${folder} holds ${counted(stale, "run")} that this experiment would not make: its design, its files or ` +
          "Muster has changed. Give another --out, or --fresh to start again.",
      );
    }
    const { end } = kept ?? this.journal.replace([], Date.now());
    this.append = this.journal.appender(end, Date);
    for (const name of [OUTPUTS.summary, OUTPUTS.plot]) rmSync(join(folder, name), { force: true });
    this.writeRuns();
  }

  pending(): (Run & { key: string })[] {
    return [...this.runs].flatMap(([key, run]) => (this.done.has(key) ? [] : { ...run, key }));
  }

  /** In the design's order. */
  rows(): Row[] {
    return [...this.runs].flatMap(([key, run]) => (this.done.has(key) ? { ...run, ...this.done.get(key)! } : []));
  }

  add(key: string, measures: Measures): void {
    this.append([Buffer.from(JSON.stringify([key, measures]))]);
    this.done.set(key, measures);
    appendFileSync(join(this.folder, OUTPUTS.runs), lineOf({ ...this.runs.get(key)!, ...measures }));
  }

  conclude(cells: readonly Cell[], plot: string): void {
    const columns = [...FACTORS, "runs", ...QUANTITIES.flatMap((name) => ENDS.map((end) => `${name}_${end}`))];
    const lines = cells.map((cell) => {
      const numbers = QUANTITIES.flatMap((name) => ENDS.map((end) => Number(cell[name]?.[end]?.toPrecision(6))));
      return csvLine([...FACTORS.map((factor) => cell[factor]), cell.runs, ...numbers]);
    });
    this.writeRuns();
    this.write(OUTPUTS.summary, csvHeader(columns) + lines.join(""));
    this.write(OUTPUTS.plot, plot);
    this.journal.close();
  }

  private writeRuns(): void {
    this.write(OUTPUTS.runs, csvHeader(COLUMNS) + this.rows().map(lineOf).join(""));
  }

  private write(name: string, text: string): void {
    writeFileSync(join(this.folder, `.${name}`), text);
    renameSync(join(this.folder, `.${name}`), join(this.folder, name));
  }
}
