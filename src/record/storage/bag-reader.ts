/** The messages of any rosbag2 folder, or of one of its files. */
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { decompress as unzstd } from "fzstd";
import { BagError } from "../error.js";
import { decoderOf } from "../ros/cdr.js";
import { installed, schemaOf } from "../ros/definitions.js";
import { METADATA_FILE } from "./bag-writer.js";
import { isMcap, readMcap } from "./mcap-reader.js";
import type { Channel, Reading, Stored } from "./model.js";
import { isSqlite, readSqlite } from "./sqlite-reader.js";

const byNumber = new Intl.Collator("en", { numeric: true }).compare;

/** The files are found by their names, since a recorder that was killed has listed none in its metadata. */
function filesIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => /^[^.].*\.(mcap|db3)$/.test(name));
  return names.sort(byNumber).map((name) => join(folder, name));
}

/** The folder itself if it is a bag, and otherwise the bags directly in it. */
export function bagsIn(path: string): string[] {
  return attempt(path, () => {
    if (!statSync(path).isDirectory() || filesIn(path).length > 0) return [path];
    const inner = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return inner.map(({ name }) => join(path, name)).filter((folder) => filesIn(folder).length > 0);
  });
}

function attempt<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new BagError(`Cannot read ${path}: ${code === "ENOENT" ? "no such file or directory" : message}.`, { cause });
  }
}

function filesOf(path: string): string[] {
  if (basename(path) === METADATA_FILE) return filesOf(dirname(path));
  if (!statSync(path).isDirectory()) return [path];
  const files = filesIn(path);
  if (files.length > 0) return files;
  if (readdirSync(path).some((name) => name.endsWith(".zstd"))) {
    throw new Error("its files are compressed whole. Unpack them with `unzstd`");
  }
  if (bagsIn(path).length > 0) throw new Error("it is a folder of bags. Name one, or join them with `muster collect`");
  throw new Error("it holds no .mcap or .db3 file, so it is not a bag");
}

function readerOf(file: string): typeof readMcap {
  const start = Buffer.alloc(16);
  const descriptor = openSync(file, "r");
  const length = readSync(descriptor, start);
  closeSync(descriptor);
  if (isMcap(start)) return readMcap;
  if (isSqlite(start)) return readSqlite;
  if (start.includes("#ROSBAG")) throw new Error("it is a ROS 1 bag, and Muster reads those of ROS 2");
  throw new Error(length === 0 ? "it is empty" : "it is neither MCAP nor SQLite, so it is not a bag");
}

function compressesMessages(file: string): boolean {
  const path = join(dirname(file), METADATA_FILE);
  return existsSync(path) && /compression_mode: *"?message/i.test(readFileSync(path, "utf8"));
}

/** In the order in which they were recorded. */
export function* readMessages(path: string, reading: Reading): Generator<Stored> {
  for (const file of attempt(path, () => filesOf(path))) {
    const messages = attempt(file, () => readerOf(file))(file, reading);
    if (!attempt(file, () => compressesMessages(file))) yield* messages;
    else for (const message of messages) yield { ...message, cdr: attempt(file, () => unzstd(message.cdr)) };
  }
}

const decoders = new Map<string, ReturnType<typeof decoderOf>>();
const channelDecoders = new WeakMap<Channel, ReturnType<typeof decoderOf>>();

/** By the definition in the bag or, where it has none, by the one that is installed. */
export function decode<Message>({ channel, cdr }: Stored): Message {
  try {
    return (channelDecoders.get(channel) ?? decoderFor(channel))<Message>(cdr);
  } catch (cause) {
    throw new BagError(`Cannot decode ${channel.topic} as ${channel.type}: ${(cause as Error).message}.`, { cause });
  }
}

function decoderFor(channel: Channel) {
  const schema = channel.schema || schemaOf(channel.type, installed);
  if (!schema) throw new Error("the bag does not define that type. Source the ROS 2 workspace that has it");
  const decoder = decoders.get(schema) ?? decoderOf(schema);
  decoders.set(schema, decoder);
  channelDecoders.set(channel, decoder);
  return decoder;
}
