/** A recording as tidy tables: one observation a row, one variable a column, and units in the columns' names. */
import { stringify } from "csv-stringify/sync";
import { toLatLon } from "../../geometry/geodesy.js";
import type { Origin } from "../../model/fleet.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { Entry } from "../../record/bag.js";

type Cell = string | number | undefined;

export interface Table {
  readonly name: string;
  readonly columns: readonly string[];
  /** The rows that an entry completes. */
  rows(entry: Entry): Cell[][];
  /** Those that are left at the end. */
  rest?(): Cell[][];
}

const KEPT_CELLS = 10_000;
const textCells = new Map<string, string>();

/** A text that a spreadsheet would take for a formula gets an apostrophe. A negative number must not. */
function cellOf(value: Cell): string {
  if (typeof value !== "string") return Number.isFinite(value) ? String(value) : "";
  if (textCells.size > KEPT_CELLS) textCells.clear();
  if (!textCells.has(value)) {
    // Where the decimal mark is a comma, spreadsheets split cells at semicolons.
    const options = { escape_formulas: true, eof: false, quoted_match: /[;\t\r]/ };
    textCells.set(value, stringify([[value]], options));
  }
  return textCells.get(value)!;
}

export const csvLine = (cells: readonly Cell[]): string => `${cells.map(cellOf).join()}\r\n`;

/** Without the byte order mark, Excel reads names in the computer's old code page. */
export const csvHeader = (columns: readonly string[]): string => `\uFEFF${csvLine(columns)}`;

const rounded = (value: number, places: number) => Math.round(value * 10 ** places) / 10 ** places;
const jsonOf = (value: object | undefined) => (value && Object.keys(value).length > 0 ? JSON.stringify(value) : "");

const EVENTS: Table = {
  name: "events",
  columns: ["t_s", "agent", "kind", "action", "step", "result", "because", "details"],
  rows(entry) {
    if (entry.kind !== "event" || entry.event.kind === "sent") return [];
    const fields = entry.event as unknown as Record<string, string>;
    const { t, agent, kind, action, plan, step = plan, result, because, ...details } = fields;
    return [[t, agent, kind, action, step, result, because, jsonOf(details)]];
  },
};

const MESSAGES: Table = {
  name: "messages",
  columns: ["t_s", "from", "to", "recipients", "purpose", "bytes"],
  rows(entry) {
    if (entry.kind !== "event" || entry.event.kind !== "sent") return [];
    const { t, agent, to, purpose, bytes } = entry.event;
    return [[t, agent, to.join(" "), to.length, purpose, bytes]];
  },
};

const BATTERIES: Table = {
  name: "batteries",
  columns: ["t_s", "vehicle", "fraction"],
  rows: (entry) => (entry.kind === "battery" ? [[entry.t, entry.agent, entry.fraction]] : []),
};

function poses(origin: Origin | undefined): Table {
  return {
    name: "poses",
    columns: ["t_s", "vehicle", "x_m", "y_m", "z_m", "yaw_rad", ...(origin ? ["lat_deg", "lon_deg"] : [])],
    rows(entry) {
      if (entry.kind !== "pose") return [];
      const { t, agent, x, y, z, yawRad } = entry;
      const where = origin && toLatLon(origin, entry);
      const degrees = where ? [rounded(where.latDeg, 8), rounded(where.lonDeg, 8)] : [];
      return [[t, agent, ...[x, y, z, yawRad].map((value) => rounded(value, 4)), ...degrees]];
    },
  };
}

interface Attempt {
  readonly start: TraceEvent & { kind: "started" | "resumed" };
  suspendedS: number;
  suspendedAt?: number;
}

/** A row for each attempt at a basic step, and for each that ended without starting. */
function steps(): Table {
  const open = new Map<string, Attempt>();
  const keyOf = ({ agent, step }: { agent: string; step: string }) => `${agent}/${step}`;
  function close(attempt: Attempt, t: number | undefined, result: string, because?: string, outputs?: object): Cell[] {
    const { start, suspendedS, suspendedAt } = attempt;
    open.delete(keyOf(start));
    const idleS = t === undefined ? undefined : rounded(suspendedS + t - (suspendedAt ?? t), 6);
    const { step, action, agent, args } = start;
    return [step, action, agent, start.t, t, idleS, result, because, jsonOf(args), jsonOf(outputs)];
  }
  function note(event: TraceEvent): Cell[][] {
    if (event.kind === "killed") {
      const lost = [...open.values()].filter(({ start }) => start.agent === event.agent);
      return lost.map((attempt) => close(attempt, event.t, "lost"));
    }
    if (!("step" in event)) return [];
    const attempt = open.get(keyOf(event));
    if (event.kind === "ended") {
      const { step, action, agent, t, result, because, outputs } = event;
      if (attempt) return [close(attempt, t, result, because, outputs)];
      return [[step, action, agent, undefined, t, undefined, result, because, "", ""]];
    }
    if (event.kind === "started") {
      const earlier = attempt ? [close(attempt, undefined, "unfinished")] : [];
      open.set(keyOf(event), { start: event, suspendedS: 0 });
      return earlier;
    }
    if (attempt && (event.kind === "suspended" || event.kind === "guarded")) attempt.suspendedAt ??= event.t;
    if (attempt && event.kind === "resumed") {
      attempt.suspendedS += event.t - (attempt.suspendedAt ?? event.t);
      attempt.suspendedAt = undefined;
    }
    return [];
  }
  return {
    name: "steps",
    columns: ["step", "action", "agent", "start_s", "end_s", "suspended_s", "result", "because", "args", "outputs"],
    rows: (entry) => (entry.kind === "event" ? note(entry.event) : []),
    rest: () => [...open.values()].map((attempt) => close(attempt, undefined, "unfinished")),
  };
}

export function tables(origin: Origin | undefined): Table[] {
  return [EVENTS, steps(), MESSAGES, poses(origin), BATTERIES];
}
