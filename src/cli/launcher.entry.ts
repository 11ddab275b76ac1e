/**
 * Starts the bundled `muster` command with the bytecode that V8 made when that command last ran, which nearly halves
 * its start-up. Node.js 20 can do this only for a script. Where the package's folder is read-only, nothing is kept.
 */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";

const CHECK_BYTES = 4;
const EXIT_WRONG_INPUT = 2;
const words = process.argv.slice(2);
const filename = join(import.meta.dirname, "cli.cjs");
const source = readFileSync(filename);
const cache = join(import.meta.dirname, "bytecode", /^[a-z]+$/.exec(words[0] ?? "")?.[0] ?? "muster");

/** V8 checks neither that bytecode is whole nor that it is of this source. */
const checkOf = (bytecode: Buffer): number => crc32(bytecode, crc32(source));

function recall(): Buffer | undefined {
  try {
    const kept = readFileSync(cache);
    const bytecode = kept.subarray(CHECK_BYTES);
    return kept.readUInt32BE() === checkOf(bytecode) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function keep(status: number): void {
  // Only a run that did the command's work has compiled what the next one will need.
  if (status === EXIT_WRONG_INPUT || words.includes("--help") || words.includes("-h")) return;
  try {
    mkdirSync(dirname(cache), { recursive: true });
    const [check, bytecode] = [Buffer.alloc(CHECK_BYTES), script.createCachedData()];
    check.writeUInt32BE(checkOf(bytecode));
    writeFileSync(`${cache}.${process.pid}`, Buffer.concat([check, bytecode]));
    renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // The next start is then as slow as this one.
  }
}

const cachedData = recall();
const script = new Script(source.toString(), { filename, cachedData });
// Only at the exit, since it takes long enough to delay a live vehicle's guard.
if (!cachedData || script.cachedDataRejected) process.once("exit", keep);
const start = script.runInThisContext() as (...loaders: unknown[]) => void;
start(createRequire(import.meta.url), (name: string) => import(name), import.meta.url);
