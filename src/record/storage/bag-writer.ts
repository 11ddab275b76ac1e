/** A new rosbag2 folder. Once it has begun, nothing that befalls the disk reaches the caller but a warning. */
import * as fs from "node:fs";
import { basename, join, resolve } from "node:path";
import { BagError } from "../error.js";
import { McapWriter, qosOf } from "./mcap-writer.js";
import type { Channel } from "./model.js";

export const METADATA_FILE = "metadata.yaml";
const CHUNK_BYTES = 1024 * 1024;
/** Left free for the journal, without which the agent must stop its vehicle. */
export const RESERVE_BYTES = 64 * 1024 * 1024;
/** The most that waits in memory for a slow disk. */
const BACKLOG_BYTES = 128 * 1024 * 1024;
/** How often the free space is looked at, in flushes. It is also looked at after each chunk's worth. */
const FLUSHES_PER_LOOK = 30;

export interface BagOptions {
  /** Told once if the recording stops early. */
  readonly warn: (text: string) => void;
  /** Writes from another thread, so that a disk which stalls holds up no vehicle. */
  readonly background?: boolean;
}

type Done = (error?: Error | null) => void;
type Job = (done: Done) => void;

export class BagWriter {
  private readonly mcap = new McapWriter();
  private readonly file: string;
  private readonly descriptor: number;
  /** The first is under way. */
  private readonly jobs: Job[] = [];
  private onIdle: (() => void) | undefined;
  private syncing: Promise<void> | undefined;
  private unsynced = false;
  private backlogBytes = 0;
  private describedTopics = -1;
  private unlooked = Infinity;
  private accepting = true;
  private failed = false;
  private closed = false;

  constructor(
    readonly folder: string,
    private readonly options: BagOptions,
  ) {
    this.file = `${basename(resolve(folder))}_0.mcap`;
    try {
      fs.mkdirSync(folder, { recursive: true });
      if (fs.readdirSync(folder).length > 0) throw new Error("it is not empty, and a bag is never overwritten");
      this.descriptor = fs.openSync(join(folder, this.file), "wx");
    } catch (cause) {
      throw new BagError(`Cannot record in ${folder}: ${(cause as Error).message}.`, { cause });
    }
    this.put(this.mcap.begin());
  }

  /** Whether everything that it was given is in the bag, or on its way there. */
  get whole(): boolean {
    return this.accepting;
  }

  add(channel: Channel, timeUs: number, cdr: Uint8Array): void {
    if (!this.accepting || this.closed) return;
    this.mcap.add(channel, timeUs, cdr);
    if (this.mcap.pendingBytes >= CHUNK_BYTES) this.flush();
  }

  /** What has been added then outlives the process. */
  flush(): void {
    if (!this.accepting || this.closed || this.mcap.pendingBytes === 0) return;
    const bytes = this.mcap.take();
    this.put(bytes);
    // A player finds the topics of a bag that was cut off only in its metadata.
    if (this.describedTopics < this.mcap.channels.size) this.describe();
    if (this.backlogBytes > BACKLOG_BYTES) this.stop("the disk cannot keep up");
    this.unlooked += Math.max(bytes.length / CHUNK_BYTES, 1 / FLUSHES_PER_LOOK);
    if (this.unlooked >= 1) this.lookAtSpace();
  }

  /** Unless it writes in the background, the bag is complete as soon as this returns. */
  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    if (this.mcap.pendingBytes > 0) this.put(this.mcap.take());
    this.put(this.mcap.finish());
    this.describe();
    if (this.jobs.length > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
    while (this.syncing) await this.syncing;
    fs.closeSync(this.descriptor);
  }

  private stop(cause: string): void {
    if (this.accepting) this.options.warn(`The recording in ${this.folder} has stopped: ${cause}.`);
    this.accepting = false;
  }

  /** Does a piece of work on the disk after those before it, unless one of them has failed. */
  private perform(now: () => void, later: Job): void {
    if (this.failed) return;
    if (this.options.background) {
      if (this.jobs.push(later) === 1) later(this.next);
      return;
    }
    try {
      now();
    } catch (error) {
      this.fail(error as Error);
    }
  }

  private readonly next = (error?: Error | null): void => {
    if (error) this.fail(error);
    else this.jobs.shift();
    if (this.jobs.length > 0) this.jobs[0]!(this.next);
    else this.onIdle?.();
  };

  private fail(error: NodeJS.ErrnoException): void {
    this.failed = true;
    this.jobs.length = 0;
    this.stop(error.code === "ENOSPC" ? "the disk is full" : error.message);
  }

  private put(bytes: Uint8Array): void {
    if (this.options.background) this.backlogBytes += bytes.length;
    this.perform(
      () => fs.writeFileSync(this.descriptor, bytes),
      (done) => this.write(bytes, 0, done),
    );
  }

  private write(bytes: Uint8Array, from: number, done: Done): void {
    fs.write(this.descriptor, bytes, from, bytes.length - from, null, (error, count) => {
      if (!error && from + count < bytes.length) return this.write(bytes, from + count, done);
      this.backlogBytes -= bytes.length;
      if (!error) this.sync();
      done(error);
    });
  }

  /** A robot that crashes loses its power. Writes do not wait for this, and a disk that cannot do it still has them. */
  private sync(): void {
    this.unsynced = this.syncing !== undefined;
    this.syncing ??= new Promise((resolve) =>
      fs.fdatasync(this.descriptor, () => {
        this.syncing = undefined;
        if (this.unsynced) this.sync();
        resolve();
      }),
    );
  }

  private lookAtSpace(): void {
    this.unlooked = 0;
    const judge = ({ bavail, bsize, blocks }: fs.StatsFs) => {
      // Some network and virtual file systems say that they have no blocks at all.
      if (blocks > 0 && bavail * bsize < RESERVE_BYTES) this.stop("the disk is nearly full");
    };
    this.perform(
      () => judge(fs.statfsSync(this.folder)),
      (done) =>
        fs.statfs(this.folder, (error, space) => {
          if (!error) judge(space);
          done(error);
        }),
    );
  }

  private describe(): void {
    this.describedTopics = this.mcap.channels.size;
    const [path, text] = [join(this.folder, METADATA_FILE), metadataOf(this.mcap, this.file)];
    const draft = `${path}.new`;
    this.perform(
      () => {
        fs.writeFileSync(draft, text);
        fs.renameSync(draft, path);
      },
      (done) => fs.writeFile(draft, text, (error) => (error ? done(error) : fs.rename(draft, path, done))),
    );
  }
}

/** Version 5, which Humble writes and later distributions read. */
function metadataOf({ channels, count, startNs, endNs }: McapWriter, file: string): string {
  const quoted = JSON.stringify;
  const span = [
    `starting_time: { nanoseconds_since_epoch: ${startNs} }`,
    `duration: { nanoseconds: ${endNs - startNs} }`,
    `message_count: ${count}`,
  ];
  const topics = [...channels.values()].map(
    ({ channel, count }) =>
      `{ message_count: ${count}, topic_metadata: { name: ${quoted(channel.topic)}, type: ${quoted(channel.type)}, ` +
      `serialization_format: cdr, offered_qos_profiles: ${quoted(qosOf(channel))} } }`,
  );
  return `rosbag2_bagfile_information:
  version: 5
  storage_identifier: mcap
  ${span.join("\n  ")}
  compression_format: ""
  compression_mode: ""
  relative_file_paths: [${quoted(file)}]
  files: [{ path: ${quoted(file)}, ${span.join(", ")} }]
  topics_with_message_count: [
    ${topics.join(",\n    ")}
   ]
`;
}
