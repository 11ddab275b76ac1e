/** A journal on disk, held by one process at a time. */
import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { tryLock } from "fs-native-extensions";
import { InputError } from "../../model/errors.js";
import type { Clock, Journal } from "../ports.js";
import { BEGINNING, type Contents, type End, decode, encodeFrame, encodeHeader } from "./format.js";

/** Nothing is written that would take a journal past this, so a longer file is none of Muster's. */
export const MAX_JOURNAL_BYTES = 512 * 2 ** 20;
const TOO_LARGE = `a journal has at most ${MAX_JOURNAL_BYTES / 2 ** 20} MiB`;

function fitting(next: ReturnType<typeof encodeFrame>): typeof next {
  if (next.end.bytes > MAX_JOURNAL_BYTES) throw new Error(TOO_LARGE);
  return next;
}

/** Holds the lock on a journal's path from construction until `close`, whether or not a journal is there yet. */
export class JournalFile {
  private readonly descriptors: number[] = [];

  constructor(
    readonly path: string,
    taken = "this agent is already running",
  ) {
    this.descriptors.push(lock(`${path}.lock`, `${path} is in use: ${taken}`));
  }

  get oversized(): boolean {
    return (fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > MAX_JOURNAL_BYTES;
  }

  /** Absent when there is no file. */
  load(): Contents | undefined {
    if (this.oversized) throw new InputError(`${this.path} is too large: ${TOO_LARGE}. --fresh sets it aside.`);
    return fs.existsSync(this.path) ? decode(fs.readFileSync(this.path)) : undefined;
  }

  /** Begins a new journal, and keeps the old one beside it. A power cut leaves either at `path`, never neither. */
  replace(entries: readonly Uint8Array[], nowMs: number): Contents {
    if (fs.existsSync(this.path)) {
      const stamp = new Date(nowMs).toISOString().replaceAll(/[-:]/g, "");
      let kept = `${this.path}.${stamp}`;
      while (fs.existsSync(kept)) kept += "+";
      fs.copyFileSync(this.path, kept);
      fs.appendFileSync(kept, "", { flush: true });
      flushFolder(dirname(this.path));
    }
    return this.rewrite(entries, nowMs);
  }

  /** As `replace`, and keeps nothing. An earlier appender must not be used again. */
  rewrite(entries: readonly Uint8Array[], nowMs: number): Contents {
    const { frame, end } = fitting(encodeFrame(BEGINNING, entries, nowMs));
    fs.writeFileSync(`${this.path}.new`, Buffer.concat([encodeHeader(end.bytes), frame]), { flush: true });
    fs.renameSync(`${this.path}.new`, this.path);
    flushFolder(dirname(this.path));
    return { entries, writtenMs: nowMs, end };
  }

  /** Cuts off any torn tail, and gives the function that appends after `end`. */
  appender(end: End, clock: Pick<Clock, "now">): Journal["append"] {
    for (const earlier of this.descriptors.splice(1)) fs.closeSync(earlier);
    const descriptor = fs.openSync(this.path, "r+");
    this.descriptors.push(descriptor);
    const flush = () => {
      fs.fdatasyncSync(descriptor);
      // Written after the flush, so it never claims too much. It reaches the disk with the next flush, or sooner.
      writeAll(descriptor, encodeHeader(end.bytes), 0);
    };
    fs.ftruncateSync(descriptor, end.bytes);
    flush();

    let failure: Error | undefined;
    return (entries) => {
      if (!this.descriptors.includes(descriptor)) throw new Error(`${this.path} is closed`);
      // After a failed flush Linux forgets the unwritten pages, so a later flush that succeeds proves nothing.
      if (failure) throw failure;
      try {
        const next = fitting(encodeFrame(end, entries, clock.now()));
        writeAll(descriptor, next.frame, end.bytes);
        end = next.end;
        flush();
      } catch (cause) {
        failure = unwritable(this.path, cause);
        throw failure;
      }
    };
  }

  close(): void {
    for (const descriptor of this.descriptors.splice(0).reverse()) fs.closeSync(descriptor);
  }
}

export const unwritable = (path: string, cause: unknown): InputError =>
  new InputError(`cannot write to ${path}: ${(cause as Error).message}`, { cause });

/** The operating system holds the lock until the descriptor is closed: a frozen process keeps it, a killed one does not. */
export function lock(path: string, taken: string): number {
  makeFolder(dirname(path));
  const descriptor = fs.openSync(path, "a");
  if (tryLock(descriptor)) return descriptor;
  fs.closeSync(descriptor);
  throw new InputError(`${taken}. Stop the other process first.`);
}

function writeAll(descriptor: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length;) {
    done += fs.writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

/** A file survives a power cut only if the folders that lead to it do. */
export function makeFolder(folder: string): void {
  // The climb ends only on an absolute path, since "." is its own parent.
  const path = resolve(folder);
  const first = fs.mkdirSync(path, { recursive: true });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) flushFolder(dirname(made));
}

export function flushFolder(folder: string): void {
  // Windows cannot flush a folder, and its file system logs such changes itself.
  if (process.platform === "win32") return;
  const descriptor = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
