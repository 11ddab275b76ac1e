/** Decides from an agent's journal whether it rejoins a run or begins the next. */
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { JournalError, abandon, afresh, decodeJournal } from "../../kernel/journal.js";
import { InputError } from "../../model/errors.js";
import { realClock } from "../clock.js";
import type { Clock, Journal } from "../ports.js";
import { JournalFile, unwritable } from "./file.js";
import type { Contents } from "./format.js";

/** What a team drives. A step that was only rehearsed must never count as done by a real vehicle. */
export type World = "rehearsal" | "simulation" | "real";

export interface RunOptions {
  readonly path: string;
  readonly world: World;
  /** Abandon an unfinished run, or a damaged journal. */
  readonly fresh?: boolean;
  /** Carry on with a real run, however long ago this agent left it. */
  readonly rejoin?: boolean;
}

/** After so long away, whoever switches a robot on no longer expects it to take up its mission. */
const LONGEST_ABSENCE_MS = 10 * 60_000;
/** How often a real agent appends nothing, to show how long it was there. */
const PRESENCE_MS = 60_000;

/** Holds the journal's lock until it is closed. The first three fields are options of `runAgent`. */
export interface Run {
  readonly journal: Journal;
  readonly clock: Clock;
  /** When this agent first started in this run. */
  readonly originMs: number;
  readonly rejoined: boolean;
  /** Notes that a person has stopped the agent, so that starting it again does not by itself move its vehicle. */
  leave(): void;
  close(): void;
}

/** The first entry of each file, which the kernel does not see. */
interface Label {
  readonly world: World;
  readonly originMs: number;
}

const leftMark = (path: string): string => `${path}.left`;

export function openRun(options: RunOptions): Run {
  let file: JournalFile | undefined;
  try {
    file = new JournalFile(options.path);
    return runIn(file, options);
  } catch (error) {
    file?.close();
    if (error instanceof JournalError) throw unusable(options.path, error.message);
    if (error instanceof Error && "syscall" in error) {
      throw new InputError(`cannot keep a journal at ${options.path}: ${error.message}`);
    }
    throw error;
  }
}

export function unusable(path: string, cause: string): InputError {
  return new InputError(`cannot carry on from ${path}: ${cause}. --fresh sets it aside and begins a new run.`);
}

function runIn(file: JournalFile, options: RunOptions): Run {
  const found = options.fresh && file.oversized ? undefined : file.load();
  const clock = realClock(found?.writtenMs);
  const inherited = found ? inheritance(found, options, clock.now()) : [];
  const label: Label = { world: options.world, originMs: clock.now() };
  const contents =
    found && !inherited
      ? found
      : file.replace([Buffer.from(JSON.stringify(label)), ...(inherited ?? [])], label.originMs);
  rmSync(leftMark(file.path), { force: true });
  let appender = file.appender(contents.end, clock);
  const append: Journal["append"] = (entries) => appender(entries);
  const replace = (entries: readonly Uint8Array[]) => {
    // An empty append fails if the journal is closed or has failed before.
    append([]);
    try {
      appender = file.appender(file.rewrite([contents.entries[0]!, ...entries], clock.now()).end, clock);
    } catch (cause) {
      // The old file may have been unlinked by now, so that what is added to it would be lost.
      appender = () => {
        throw unwritable(file.path, cause);
      };
      append([]);
    }
  };
  const present = () => {
    try {
      append([]);
    } catch {
      // The agent's next append fails in the same way, and that stops the vehicle.
    }
  };
  const presence = options.world === "real" ? setInterval(present, PRESENCE_MS).unref() : undefined;
  return {
    journal: { read: () => (file.load()?.entries ?? []).slice(1), append, replace },
    clock,
    originMs: labelOf(contents).originMs,
    rejoined: contents === found,
    leave: () => writeFileSync(leftMark(file.path), "", { flush: true }),
    close() {
      clearInterval(presence);
      file.close();
    },
  };
}

/** What the next run's journal starts with. Undefined if this run goes on. */
function inheritance(
  found: Contents,
  { path, world, fresh, rejoin }: RunOptions,
  nowMs: number,
): Uint8Array[] | undefined {
  const entries = found.entries.slice(1);
  if (fresh) {
    try {
      return abandon(entries);
    } catch (error) {
      // Another version wrote it, so its teammates speak another wire version and are refused anyway.
      if (error instanceof JournalError) return [];
      throw error;
    }
  }
  if (found.damage) {
    throw new InputError(
      `${path} is damaged: ${found.damage}. This agent may have forgotten a vote or a finished step, so it must stay ` +
        "out of its run, and its team carries on as if it were lost. Once that run is over, start it with --fresh.",
    );
  }
  const next = afresh(entries);
  if (next) return next;
  const was = labelOf(found).world;
  if (was !== world) throw unusable(path, `it is of an unfinished ${was} run, and this is a ${world} one`);
  const left = nowMs - found.writtenMs > LONGEST_ABSENCE_MS || existsSync(leftMark(path));
  if (world === "real" && !rejoin && left && underWay(entries)) {
    throw new InputError(
      `${path} is of a mission that was under way when this agent left it, at ` +
        `${new Date(found.writtenMs).toLocaleString()}. --rejoin carries on with it, and its vehicles may then move ` +
        "at once. --fresh abandons it.",
    );
  }
  return undefined;
}

/** Whether the agent has heard of any plan. Until then its team has only been waiting for the order. */
function underWay(entries: readonly Uint8Array[]): boolean {
  return decodeJournal(entries)
    .flatMap((entry) => (entry.kind === "ledger" ? entry.records : entry.kind === "view" ? [entry.record] : []))
    .some((record) => record.kind === "plan");
}

function labelOf({ entries }: Contents): Label {
  return JSON.parse(new TextDecoder().decode(entries[0])) as Label;
}
