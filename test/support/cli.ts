/** The `muster` command as users run it. `npm test` bundles it first; by hand, `npm run build` does. */
import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { dedent, ROOT } from "./compile.js";

export const MUSTER = join(ROOT, "bin/muster.js");

export function muster(args: string[], options: SpawnSyncOptions = {}) {
  const settings = { cwd: ROOT, maxBuffer: 2 ** 28, timeout: 100_000, ...options, encoding: "utf8" as const };
  const { status, stdout, stderr } = spawnSync(process.execPath, [MUSTER, ...args], settings);
  return { status, stdout, stderr };
}

export function jsonLines(text: string): any[] {
  return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}

/** A folder that holds these files and goes when the test ends. */
export function scratch(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "muster-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? dedent(content) : content);
  }
  return folder;
}
