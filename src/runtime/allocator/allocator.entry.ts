/** Runs a user's allocator module as a program: the problem on standard input, the tours on standard output. */
import { Console } from "node:console";
import { register } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { entryPath } from "../../installation.js";
import { print, printError } from "../output.js";

const path = process.argv[2]!;
// What the module logs must not be taken for its answer.
globalThis.console = new Console(process.stderr);
try {
  if (/\.m?ts$/.test(path)) register(pathToFileURL(entryPath("typescript-hook")));
  const { default: allocate } = (await import(pathToFileURL(path).href)) as { default?: (problem: unknown) => unknown };
  if (typeof allocate !== "function") throw new Error("the module's default export is not a function");
  print(String(JSON.stringify(await allocate(await json(process.stdin)))));
  process.exit(0);
} catch (error) {
  const place = (error as Error | undefined)?.stack?.match(/file:\S*?([^/]+:\d+):\d+/)?.[1];
  const own = place && !place.startsWith("allocator.js") ? ` (${place})` : "";
  printError(`${String(error).split("\n")[0]}${own}\n`);
  process.exit(1);
}
