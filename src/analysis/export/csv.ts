/** A recording as tidy tables: one observation a row, one variable a column, and units in the columns' names. */
import { stringify } from "csv-stringify/sync";
import { toLatLon } from "../../geometry/geodesy.js";
import type { Origin } from "../../model/fleet.js";
import type { Mission } from "../../model/mission.js";
import type { Entry } from "../../record/bag.js";
import { History } from "../../trace/history.js";
import type { Attempt } from "../../trace/robots.js";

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

/** A row for each attempt at a basic step, and for each that ended without starting, in the order of their ends. */
function steps(mission: Mission): Table {
  const history = new History(mission);
  const rowOf = ({ step, action, agent, start, end, suspendedS }: Attempt): Cell[] => {
    const { result = end ? "lost" : "unfinished", because, outputs } = end?.kind === "ended" ? end : {};
    const idleS = start && end && rounded(suspendedS, 6);
    return [step, action, agent, start?.t, end?.t, idleS, result, because, jsonOf(start?.args), jsonOf(outputs)];
  };
  const byEnd = ({ end: a }: Attempt, { end: b }: Attempt) =>
    a && b ? (history.index.precedes(a, b) ? -1 : Number(a !== b)) : Number(!a) - Number(!b);
  return {
    name: "steps",
    columns: ["step", "action", "agent", "start_s", "end_s", "suspended_s", "result", "because", "args", "outputs"],
    rows(entry) {
      if (entry.kind === "event" && entry.event.kind !== "sent") history.note(entry.event);
      return [];
    },
    rest: () =>
      history
        .attempts()
        .filter(({ start, end }) => start ?? end?.kind === "ended")
        .sort(byEnd)
        .map(rowOf),
  };
}

export function tables(mission: Mission, origin: Origin | undefined): Table[] {
  return [EVENTS, steps(mission), MESSAGES, poses(origin), BATTERIES];
}
