/**
 * Explores every order of deliveries for each fault, on all cores, or tells the story of one path.
 *
 *   npm run script -- test/property/explore.ts [PATTERN]
 *   npm run script -- test/property/explore.ts FAULT PATH
 */
import { isMainThread } from "node:worker_threads";
import { Pool, serve } from "../../src/sim/stress/pool.js";
import { explore, FAULTS, follow } from "./orderings.js";
import { eventText } from "./print.js";

const [fault, path] = process.argv.slice(2);
if (!isMainThread) serve(explore);
else if (path) {
  const { trace, problem } = follow(fault, path.split(",").map(Number))!;
  console.log([...trace.map(eventText), problem ?? "ok"].join("\n"));
  process.exitCode = problem ? 1 : 0;
} else {
  const pool = new Pool<string, ReturnType<typeof explore>>(new URL(import.meta.url), undefined);
  const tell = ({ states, endings, failures }, name: string) => {
    console.log([`${name}: ${states} states, ${endings} endings`, ...failures].join("\n"));
    if (failures.length > 0) process.exitCode = 1;
  };
  await pool.performAll(FAULTS.filter((name) => name.match(fault ?? "")).values(), tell).finally(() => pool.close());
}
