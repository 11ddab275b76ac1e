/** Decides from an agent's journal whether it rejoins a run or begins the next. */
import { JournalError, abandon, afresh } from "../../kernel/journal.js";
import { realClock } from "../clock.js";
import type { Clock, Journal } from "../ports.js";
import { SetupError } from "../setup-error.js";
import { JournalFile } from "./file.js";
import type { Contents } from "./format.js";

export interface RunOptions {
  readonly path: string;
  /** What the agent drives. A step that was only rehearsed must never count as done by a real vehicle. */
  readonly world: "rehearsal" | "simulation" | "real";
  /** Abandon an unfinished run, or a damaged journal. */
  readonly fresh?: boolean;
}

/** Holds the journal's lock until it is closed. The first three fields are options of `runAgent`. */
export interface Run {
  readonly journal: Journal;
  readonly clock: Clock;
  /** When this agent first started in this run. */
  readonly originMs: number;
  readonly rejoined: boolean;
  close(): void;
}

/** The first entry of each file, which the kernel does not see. */
interface Label {
  readonly world: RunOptions["world"];
  readonly originMs: number;
}

export function openRun(options: RunOptions): Run {
  let file: JournalFile | undefined;
  try {
    file = new JournalFile(options.path);
    return runIn(file, options);
  } catch (error) {
    file?.close();
    if (error instanceof JournalError) throw unusable(options.path, error.message);
    if (error instanceof Error && "syscall" in error) {
      throw new SetupError(`cannot keep a journal at ${options.path}: ${error.message}`);
    }
    throw error;
  }
}

export function unusable(path: string, cause: string): SetupError {
  return new SetupError(`cannot carry on from ${path}: ${cause}. --fresh sets it aside and begins a new run.`);
}

function runIn(file: JournalFile, options: RunOptions): Run {
  const found = file.load();
  const clock = realClock(found?.writtenMs);
  const inherited = found ? inheritance(found, options) : [];
  const label: Label = { world: options.world, originMs: clock.now() };
  const contents =
    found && !inherited
      ? found
      : file.replace([Buffer.from(JSON.stringify(label)), ...(inherited ?? [])], label.originMs);
  return {
    journal: { read: () => (file.load()?.entries ?? []).slice(1), append: file.appender(contents.end, clock) },
    clock,
    originMs: labelOf(contents).originMs,
    rejoined: contents === found,
    close: () => file.close(),
  };
}

/** What the next run's journal starts with. Undefined if this run goes on. */
function inheritance(found: Contents, { path, world, fresh }: RunOptions): Uint8Array[] | undefined {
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
    throw new SetupError(
      `${path} is damaged: ${found.damage}. This agent may have forgotten a vote or a finished step, so it must stay ` +
        "out of its run, and its team carries on as if it were lost. Once that run is over, start it with --fresh.",
    );
  }
  const next = afresh(entries);
  const was = labelOf(found).world;
  if (!next && was !== world) throw unusable(path, `it is of an unfinished ${was} run, and this is a ${world} one`);
  return next;
}

function labelOf({ entries }: Contents): Label {
  return JSON.parse(new TextDecoder().decode(entries[0])) as Label;
}
