/** Failing scenarios on the disk. */
import { accessSync, constants, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { printScenario } from "../../language/scenario/print.js";
import type { Failure } from "../../sim/stress/stress.js";
import { attempt } from "../errors.js";

/** Refuses a folder that could not be written, before the runs and not after them. Creates nothing. */
export function prepareFolder(folder: string): void {
  let nearest = resolve(folder);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  attempt(`write to ${folder}`, () => accessSync(nearest + sep, constants.W_OK));
}

/** Gives the file's path. A different file of the same name is kept. */
export function saveScenario(folder: string, { cause, seed, scenario }: Failure): string {
  const text = `# With --seed ${seed}: ${cause}\n${printScenario(scenario)}`;
  return attempt(`write to ${folder}`, () => {
    mkdirSync(folder, { recursive: true });
    for (let copy = 1; ; copy++) {
      const file = join(folder, `failed-${seed}${copy > 1 ? `-${copy}` : ""}.scenario.yaml`);
      if (!existsSync(file)) writeFileSync(file, text, { flag: "wx" });
      if (readFileSync(file, "utf8") === text) return file;
    }
  });
}
