/** Where this copy of Muster is, whether it runs from source, from a checkout's bundle or as an installed package. */
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

let root: string | undefined;

/** A file or folder that ships in the package: `packagePath("recipes", "river_crossing")`. */
export function packagePath(...parts: string[]): string {
  root ??= dirname(createRequire(import.meta.url).resolve("muster-ros/package.json"));
  return join(root, ...parts);
}

/** The bundle of `NAME.entry.ts`, to start as a process or a worker. */
export function entryPath(name: string): string {
  return packagePath("dist", `${name}.js`);
}
