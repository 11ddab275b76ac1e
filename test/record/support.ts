/** Bags for tests: made by the command, and changed message by message. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { TYPES } from "../../src/record/format.js";
import { encoderOf } from "../../src/record/ros/cdr.js";
import { packSteps, unpackSteps } from "../../src/record/steps.js";
import { decode, readMessages } from "../../src/record/storage/bag-reader.js";
import { BagWriter } from "../../src/record/storage/bag-writer.js";
import { muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

export const river = (file: string) => join(ROOT, "recipes/river_crossing", file);
export const RIVER = [river("mission.yaml"), "--fleet", river("fleet.yaml")];
export const SCOUT_LOST = [
  ...[river("spare.mission.yaml"), "--fleet", river("fleet.yaml")],
  ...["--scenario", river("scout-lost.scenario.yaml")],
];

/** The files of the bags that many tests start from, each recorded once. */
const shared = new Map<string[], [string, Buffer][] | undefined>([
  [RIVER, undefined],
  [SCOUT_LOST, undefined],
]);

/** Runs a mission, and gives its bag's folder, which the test may change. */
export function record(args: string[], cwd = scratch()): string {
  const bag = join(cwd, "bag");
  if (shared.get(args)) {
    mkdirSync(bag);
    for (const [name, bytes] of shared.get(args)) writeFileSync(join(bag, name), bytes);
    return bag;
  }
  const { stderr } = muster(["run", ...args, "--record", "bag"], { cwd });
  expect(stderr).not.toMatch(/error|fault/i);
  if (shared.has(args))
    shared.set(
      args,
      readdirSync(bag).map((name) => [name, readFileSync(join(bag, name))]),
    );
  return bag;
}

export const mcapOf = (bag: string) =>
  join(
    bag,
    readdirSync(bag).find((name) => name.endsWith(".mcap")),
  );

export const messagesIn = (bag: string) => [...readMessages(bag, { wants: () => true, note() {} })];

/** A copy in which `change` has had each message of one type. It may alter it, or give false to drop it. */
export function edited(bag: string, type: string, change: (message: any) => unknown): string {
  const folder = join(scratch(), "edited");
  const out = new BagWriter(folder, { warn: expect.unreachable });
  for (const message of messagesIn(bag)) {
    const { channel, timeUs, cdr } = message;
    const fields = channel.type === type && decode<object>(message);
    if (!fields) out.add(channel, timeUs, cdr);
    else if (change(fields) !== false) out.add(channel, timeUs, encoderOf(channel.schema)(fields));
  }
  void out.close();
  return folder;
}

/** A copy in which `change` has had each input. */
export const withInputs = (bag: string, change: (input: any, agent: string) => void) =>
  edited(bag, TYPES.inputs, (log) => {
    const steps = unpackSteps(log.steps, 0);
    for (const { input } of steps) change(input, log.agent);
    log.steps = packSteps(steps, 0);
  });

export function expectRefusal({ status, stderr }, cause: RegExp) {
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(status).toBe(2);
}
