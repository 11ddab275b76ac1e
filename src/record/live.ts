/** Records one process of a live team in a bag of its own. Nothing that goes wrong here reaches the flight. */
import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { Clock } from "../agent/ports.js";
import type { Manifest, Process } from "./format.js";
import { FLUSH_MS, type Outlet, Recorder } from "./recorder.js";
import type { BagWriter } from "./storage/bag-writer.js";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";
/** Waking costs a process as much as flushing does, so it flushes this much early if it is awake anyway. */
const EARLY_MS = 150;

export interface LiveOptions {
  readonly manifest: Omit<Manifest, "process">;
  readonly process: Pick<Process, "of" | "name">;
  /** Called once the process is sure to run, so that one which cannot start leaves no bag. */
  readonly openBag: () => BagWriter | undefined;
  readonly warn: (text: string) => void;
}

export class LiveRecording {
  private recorder: Recorder | undefined;
  private readonly bag: BagWriter | undefined;
  private flushing: NodeJS.Timeout | undefined;
  private waitingSinceMs = 0;
  private nowUs: number;

  /** `echo` is given everything too, for a live graph. */
  constructor(
    private readonly options: LiveOptions,
    private readonly clock: Clock,
    echo?: Outlet,
  ) {
    const bag = (this.bag = options.openBag());
    const outlets: Outlet[] = [bag, echo].filter((outlet) => outlet !== undefined);
    const outlet: Outlet = {
      open: (channel) => echo?.open?.(channel),
      add: (channel, timeUs, cdr) => outlets.forEach((each) => each.add(channel, timeUs, cdr)),
      flush: () => bag?.flush(),
    };
    this.nowUs = Math.round(clock.now() * 1000);
    const manifest = { ...options.manifest, process: { ...options.process, ...steadyClockOf(clock) } };
    if (outlets.length === 0) return;
    try {
      this.recorder = new Recorder(outlet, manifest, () => this.nowUs);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Whether it is being written to a disk. */
  get stored(): boolean {
    return this.bag !== undefined;
  }

  /** What `record` records bears the time `atMs`. */
  use(record: (recorder: Recorder) => void, atMs = this.clock.now()): void {
    this.attempt(record, atMs);
    if (!this.recorder) return;
    if (!this.flushing) {
      this.flushing = setTimeout(() => this.flush(), FLUSH_MS).unref();
      this.waitingSinceMs = atMs;
    } else if (atMs - this.waitingSinceMs > FLUSH_MS - EARLY_MS) {
      this.waitingSinceMs = Infinity;
      setImmediate(() => this.flush());
    }
  }

  async close(): Promise<void> {
    this.flush();
    this.recorder = undefined;
    await this.bag?.close();
  }

  private flush(): void {
    clearTimeout(this.flushing);
    this.flushing = undefined;
    this.attempt((recorder) => recorder.flush(), this.clock.now());
  }

  private attempt(record: (recorder: Recorder) => void, atMs: number): void {
    if (!this.recorder) return;
    this.nowUs = Math.max(this.nowUs, Math.round(atMs * 1000));
    try {
      record(this.recorder);
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.recorder = undefined;
    this.options.warn(`The recording has stopped: ${String(error)}.`);
  }
}

/** Processes of one boot of one machine share a steady clock, even where the wall clock was set between their starts. */
function steadyClockOf(clock: Clock): Pick<Process, "machine" | "steadyZeroUs"> {
  const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID) : randomUUID();
  // A delay between the two readings can only make their difference smaller.
  const differences = Array.from({ length: 5 }, () => clock.now() * 1000 - Number(process.hrtime.bigint()) / 1000);
  const machine = createHash("sha256").update(boot).digest("hex").slice(0, 16);
  return { machine, steadyZeroUs: Math.round(Math.max(...differences)) };
}
