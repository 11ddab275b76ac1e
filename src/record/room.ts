/** Whether a disk can hold what a process will record in one mission, at the rate at which it records now. */
import { type StatsFs, statfs, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Clock } from "../agent/ports.js";
import type { Vehicle } from "../model/fleet.js";
import { type DiskCheck, sizeOf } from "../operator/disks.js";
import { RESERVE_BYTES } from "./storage/bag-writer.js";

const HOUR_MS = 3_600_000;
/** What a recording must leave free, and as much again for the journals. */
const SPARE_BYTES = 2 * RESERVE_BYTES;
/** A process that waits to start records less than it will at work, which is about this. */
const LEAST_BYTES_PER_MS = 15e6 / HOUR_MS;
/** What MCAP adds to each message, with its entry in the index. */
const RECORD_BYTES = 47;
/** The rate is taken over one or two of these, and the free space is looked at once in each. */
const WINDOW_MS = 5000;

interface Mark {
  readonly atMs: number;
  readonly bytes: number;
}

/** Some network and virtual file systems say that they have no blocks at all. */
const freeIn = ({ bavail, bsize, blocks }: StatsFs) => (blocks > 0 ? bavail * bsize : undefined);

export class Room {
  private readonly missionMs: number;
  private readonly diskId: string = "";
  private bytes = 0;
  private marks: readonly [older: Mark, newer: Mark];
  private freeBytes: number | undefined;
  private looking = false;

  /** A mission is taken to last as long as the vehicle's battery, or an hour for what does not move. */
  constructor(
    private readonly bag: string,
    machine: string,
    private readonly vehicle: Vehicle | undefined,
    private readonly clock: Clock,
  ) {
    this.missionMs = vehicle && vehicle.kind !== "station" ? vehicle.battery.lastsMs : HOUR_MS;
    const start = { atMs: clock.now(), bytes: 0 };
    this.marks = [start, start];
    try {
      this.diskId = `${machine} ${statSync(bag).dev}`;
      this.freeBytes = freeIn(statfsSync(bag));
    } catch {
      // The check then says that the disk does not tell.
    }
  }

  count(messageBytes: number): void {
    this.bytes += messageBytes + RECORD_BYTES;
  }

  /** To be called as the bag is written, so that no timer has to wake the process. */
  keepUp(): void {
    const atMs = this.clock.now();
    if (atMs - this.marks[1].atMs < WINDOW_MS) return;
    this.marks = [this.marks[1], { atMs, bytes: this.bytes }];
    this.look();
  }

  /** Goes by the last look at the disk, and takes another, since a disk that stalls must not hold up a guard. */
  check(): DiskCheck {
    this.look();
    const [what, folder, { freeBytes, missionMs }] = ["recording", dirname(this.bag), this];
    if (freeBytes === undefined) return { what, verdict: "warning", detail: `${folder} does not say how much is free` };
    const [since] = this.marks;
    const rate = (this.bytes - since.bytes) / Math.max(this.clock.now() - since.atMs, 1000);
    const bytes = Math.max(rate, LEAST_BYTES_PER_MS) * missionMs;
    const needed = SPARE_BYTES + bytes;
    const disk = { id: this.diskId, roomBytes: freeBytes - SPARE_BYTES, bytes };
    const sizes = `${sizeOf(freeBytes)} free, and ${Math.ceil(missionMs / 60_000)} min need ${sizeOf(needed)}`;
    if (freeBytes >= needed) return { what, verdict: "ok", detail: sizes, disk };
    const fewer = this.vehicle?.recorded.length ? ", list fewer topics under `record`" : "";
    const remedy = `free ${sizeOf(needed - freeBytes)} in ${folder}${fewer}, or name another disk with --record FOLDER`;
    return { what, verdict: "failed", detail: `${sizes}: ${remedy}`, disk };
  }

  private look(): void {
    if (this.looking) return;
    this.looking = true;
    statfs(this.bag, (error, space) => {
      this.looking = false;
      this.freeBytes = error ? undefined : freeIn(space);
    });
  }
}
