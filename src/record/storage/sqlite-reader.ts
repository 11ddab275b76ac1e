/** The messages of a `.db3` file, which `ros2 bag record` writes by default on Humble. */
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type * as Sqlite from "node-sqlite3-wasm";
import { BagError } from "../error.js";
import { installed, schemaOf, shipped } from "../ros/definitions.js";
import { type Channel, isLatched, type Reading, type Stored } from "./model.js";

export const isSqlite = (start: Buffer): boolean => start.toString("latin1").startsWith("SQLite format 3\0");

export function* readSqlite(path: string, reading: Reading): Generator<Stored> {
  // Loading it compiles WebAssembly, which no other bag should wait for.
  const { Database } = createRequire(import.meta.url)("node-sqlite3-wasm") as typeof Sqlite;
  let database: Sqlite.Database | undefined;
  let query: Sqlite.Statement | undefined;
  // The library locks a file by making a folder beside it, and a bag's own folder may be read-only or shared.
  const aside = mkdtempSync(join(tmpdir(), "muster-"));
  try {
    symlinkSync(resolve(path), join(aside, "bag"));
    database = new Database(join(aside, "bag"), { readOnly: true });
    // Without this, a file that was written with a write-ahead log does not open.
    database.exec("PRAGMA locking_mode = EXCLUSIVE");
    const channels = channelsOf(database, reading);
    const wanted = [...channels.keys()].join();
    query = database.prepare(
      `SELECT topic_id, timestamp / 1000 AS us, data FROM messages WHERE +topic_id IN (${wanted}) ORDER BY timestamp`,
    );
    for (const { topic_id, us, data } of query.iterate()) {
      yield { channel: channels.get(Number(topic_id))!, timeUs: Number(us), cdr: data as Uint8Array };
    }
  } catch (cause) {
    throw new BagError(`${path} cannot be read as a rosbag2 database: ${(cause as Error).message}.`, { cause });
  } finally {
    query?.finalize();
    database?.close();
    rmSync(aside, { recursive: true });
  }
}

function channelsOf(database: Sqlite.Database, reading: Reading): Map<number, Channel> {
  const schemaFor = schemasOf(database);
  const channels = database
    .all("SELECT * FROM topics WHERE serialization_format = 'cdr'")
    .map(({ id, name, type, offered_qos_profiles: profiles }): [number, Channel] => [
      Number(id),
      {
        topic: name as string,
        type: type as string,
        schema: schemaFor(type as string) ?? "",
        latched: isLatched((profiles as string | undefined) ?? ""),
      },
    ]);
  return new Map(channels.filter(([, channel]) => reading.wants(channel)));
}

/** Definitions are stored from Iron on. A file without them holds Humble's types, whatever is installed where it is read. */
function schemasOf(database: Sqlite.Database): (type: string) => string | undefined {
  if (!database.get("SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'"))
    return (type) => schemaOf(type, (name) => shipped(name) ?? installed(name));
  const rows = database.all("SELECT * FROM message_definitions WHERE encoding = 'ros2msg'");
  const schemas = new Map(rows.map((row) => [row.topic_type, row.encoded_message_definition as string]));
  return (type) => schemas.get(type);
}
