/** What a call, or a command in a process of its own, takes. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../src/installation.js";
import { type Figure, quantile, short } from "./figures.js";

export const MUSTER = packagePath("bin", "muster.js");
const METER = `data:text/javascript,import{writeSync}from"node:fs";import{isMainThread}from"node:worker_threads";
  isMainThread&&process.on("exit",()=>writeSync(3,JSON.stringify(process.resourceUsage())))`;

export interface Times {
  readonly wallS: number;
  /** Of all threads, V8's compiler and collector included. */
  readonly processorS: number;
}

export function timed<Result>(work: () => Result): Times & { result: Result } {
  const [fromMs, usage] = [performance.now(), process.cpuUsage()];
  const result = work();
  const { user, system } = process.cpuUsage(usage);
  return { result, wallS: (performance.now() - fromMs) / 1000, processorS: (user + system) / 1e6 };
}

/** Runs `node` with these words. Throws unless it exits with `status`. */
export function metered(words: string[], cwd: string, status = 0) {
  const { wallS, result } = timed(() =>
    spawnSync(process.execPath, ["--import", METER, ...words], {
      cwd,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    }),
  );
  const { stdout, stderr, output } = result;
  if (result.status !== status) throw new Error(`${words.join(" ")} gave ${result.status}:\n${stderr.slice(0, 2000)}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(output[3]!);
  return { stdout, stderr, wallS, processorS: (userCPUTime + systemCPUTime) / 1e6, mb: maxRSS / 1024 };
}

export function between(values: readonly number[], unit = ""): string {
  const [least, median, most] = [0, 0.5, 1].map((q) => short(quantile(values, q)));
  return `${median}${unit}${values.length > 1 ? ` (${least} to ${most})` : ""}`;
}

export function inWords(runs: readonly (Times & { mb?: number })[]): string {
  const of = (key: string) => runs.map((run) => run[key]);
  const memory = runs[0].mb ? `, ${short(Math.max(...of("mb")))} MB` : "";
  return `${between(of("wallS"), " s")}, processor time ${between(of("processorS"), " s")}${memory}`;
}

/** Gives the figures that `measure` takes in a folder that holds these files. */
export async function* withFiles(
  files: Record<string, string | Buffer>,
  measure: (folder: string) => Iterable<Figure> | AsyncIterable<Figure>,
): AsyncIterable<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "muster-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    yield* measure(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
