/** Records one process of a live team in a bag of its own. Nothing that goes wrong here reaches the flight. */
import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { Clock } from "../agent/ports.js";
import type { Effect, Input } from "../kernel/io.js";
import type { AgentName } from "../model/mission.js";
import type { Check } from "../motion/driver.js";
import { type Manifest, type Process, TYPES } from "./format.js";
import { FLUSH_MS, type Outlet, Recorder } from "./recorder.js";
import { Room } from "./room.js";
import type { BagWriter } from "./storage/bag-writer.js";

const BOOT_ID = "/proc/sys/kernel/random/boot_id";

export interface LiveOptions {
  readonly manifest: Omit<Manifest, "process">;
  readonly process: Pick<Process, "of" | "name">;
  /** Where its bag belongs. Absent if it only publishes for other recorders. */
  readonly folder?: string;
  /** Called once the process is sure to run, so that one which cannot start leaves no bag. */
  readonly openBag: () => BagWriter | undefined;
  readonly warn: (text: string) => void;
}

export class LiveRecording {
  private recorder: Recorder | undefined;
  private readonly bag: BagWriter | undefined;
  private readonly room: Room | undefined;
  private flushing: NodeJS.Timeout | undefined;
  /** By when what has been recorded must be flushed. */
  private dueMs = Infinity;
  /** The bag's clock, which never goes back. */
  private nowMs: number;

  /** `echo` is given everything too, for a live graph. */
  constructor(
    private readonly options: LiveOptions,
    private readonly clock: Clock,
    echo?: Outlet,
  ) {
    const bag = (this.bag = options.openBag());
    const steady = steadyClockOf(clock);
    const vehicle = options.manifest.compiled.fleet?.vehicles.get(options.process.name);
    this.room = bag && new Room(bag.folder, steady.machine, vehicle, clock);
    const outlet = bag ? metered(bag, this.room!, echo) : echo;
    this.nowMs = clock.now();
    const manifest = { ...options.manifest, process: { ...options.process, ...steady } };
    if (!outlet) return;
    try {
      this.recorder = new Recorder(outlet, manifest, () => Math.round(this.nowMs * 1000));
    } catch (error) {
      this.fail(error);
    }
  }

  /** Whether it is being written to a disk. */
  get stored(): boolean {
    return this.bag !== undefined;
  }

  /** For preflight: whether the disk can hold the recording of a mission. It never waits for the disk. */
  inspect(): Check[] {
    const { folder } = this.options;
    const failed = (detail: string): Check[] => [{ what: "recording", verdict: "failed", detail }];
    const instead = "or start it with --record FOLDER or --no-record";
    if (!this.bag || !this.room)
      return folder === undefined ? [] : failed(`cannot write in ${folder}: mend that and restart it, ${instead}`);
    if (!this.recorder || !this.bag.whole)
      return failed(`it has stopped: free space in ${folder ?? this.bag.folder} and restart it, ${instead}`);
    return [this.room.check()];
  }

  /** What `record` records bears the time `atMs`. */
  use(record: (recorder: Recorder) => void, atMs = this.clock.now()): void {
    if (!this.recorder) return;
    this.advance(atMs);
    this.arm(atMs);
    try {
      record(this.recorder);
    } catch (error) {
      this.fail(error);
    }
  }

  /**
   * For the agent's host. Waking costs a process as much as flushing does, so upkeep sets no timer: it is flushed at the
   * last heartbeat before it is due. A decision is never held up by a flush.
   */
  tapOf(agent: AgentName): (input: Input, nowMs: number, effects: readonly Effect[]) => void {
    const noted = this.recorder?.notedOf(agent);
    // When the kernel has asked to be woken.
    let wakeMs = Infinity;
    return (input, nowMs, effects) => {
      if (!noted || !this.recorder) return;
      const { kind } = input;
      if (kind === "wake") wakeMs = Infinity;
      let isUpkeep = kind === "packet" || kind === "wake";
      for (let index = 0; index < effects.length; index++) {
        const effect = effects[index]!;
        if (effect.kind === "wake") wakeMs = effect.atMs;
        else if (effect.kind !== "send" && effect.kind !== "lease") isUpkeep = false;
      }
      if (!isUpkeep) return this.decided(agent, input, nowMs, effects);
      if (noted.push({ timeUs: Math.round(nowMs * 1000), nowMs, input, effects }) === 1) this.advance(nowMs);
      const { dueMs } = this;
      if (wakeMs > dueMs || nowMs > dueMs) this.flush(nowMs);
    };
  }

  async close(): Promise<void> {
    this.flush();
    this.recorder = undefined;
    await this.bag?.close();
  }

  private decided(agent: AgentName, input: Input, nowMs: number, effects: readonly Effect[]): void {
    this.use((recorder) => recorder.step(agent, input, nowMs, effects), nowMs);
  }

  private advance(atMs: number): void {
    if (atMs > this.nowMs) this.nowMs = atMs;
    if (atMs + FLUSH_MS < this.dueMs) this.dueMs = atMs + FLUSH_MS;
  }

  private arm(nowMs: number): void {
    this.flushing ??= setTimeout(() => this.flush(), Math.ceil(this.dueMs - nowMs)).unref();
  }

  private flush(atMs = this.clock.now()): void {
    if (this.flushing) clearTimeout(this.flushing);
    this.flushing = undefined;
    this.advance(atMs);
    this.dueMs = Infinity;
    try {
      this.recorder?.flush();
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.recorder = undefined;
    this.options.warn(`The recording has stopped: ${String(error)}.`);
  }
}

function metered(bag: Outlet, room: Room, echo: Outlet | undefined): Outlet {
  return {
    open: (channel) => echo?.open?.(channel),
    add(channel, timeUs, cdr) {
      bag.add(channel, timeUs, cdr);
      // The manifest and the markers are said once, and are no guide to what will follow.
      if (channel.type !== TYPES.manifest && channel.type !== TYPES.markers) room.count(cdr.length);
      echo?.add(channel, timeUs, cdr);
    },
    flush() {
      bag.flush();
      room.keepUp();
    },
  };
}

/** Processes of one boot of one machine share a steady clock, even where the wall clock was set between their starts. */
function steadyClockOf(clock: Clock): Pick<Process, "machine" | "steadyZeroUs"> {
  const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID) : randomUUID();
  // A delay between the two readings can only make their difference smaller.
  const differences = Array.from({ length: 5 }, () => clock.now() * 1000 - Number(process.hrtime.bigint()) / 1000);
  const machine = createHash("sha256").update(boot).digest("hex").slice(0, 16);
  return { machine, steadyZeroUs: Math.round(Math.max(...differences)) };
}
