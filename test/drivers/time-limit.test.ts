import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, it } from "vitest";
import { timeLimit } from "../../src/ros/time-limit.js";

it("ends a wait although garbage is collected meanwhile", async () => {
  setFlagsFromString("--expose-gc");
  setTimeout(() => runInNewContext("gc")(), 10);
  const waiting = sleep(20_000, undefined, { signal: timeLimit(500, new AbortController().signal) });
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
});
