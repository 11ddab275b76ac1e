/**
 * `muster report` on a bag of 1 GB: `npm run script -- test/console/measure-report.ts`.
 * The bag is a survey by 100 drones, repeated end to end with its times moved on.
 */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { TYPES } from "../../src/record/format.js";
import { readMessages } from "../../src/record/storage/bag-reader.js";
import { BagWriter } from "../../src/record/storage/bag-writer.js";
import { MUSTER, survey } from "./support.js";

/** These begin with a stamp, whose seconds follow the four bytes that open any CDR message. */
const STAMPED: string[] = [TYPES.trace, TYPES.inputs, TYPES.pose, TYPES.battery, TYPES.path, TYPES.progress];
const USAGE = "data:text/javascript,process.on('exit',()=>console.log(JSON.stringify(process.resourceUsage())))";

const cwd = mkdtempSync(join(tmpdir(), "muster-"));
const muster = (...args: string[]) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", USAGE, MUSTER, ...args], { cwd });
  if (status !== 0) throw new Error(String(stderr));
  return JSON.parse(String(stdout).trim().split("\n").at(-1)!);
};
const sizeOf = (...path: string[]) => statSync(join(cwd, ...path)).size;

try {
  for (const [name, text] of Object.entries(survey(10, 10))) writeFileSync(join(cwd, name), text);
  muster("run", "--fleet", "fleet.yaml", "--record", "once");
  const messages = Array.from(readMessages(join(cwd, "once"), { wants: () => true, note: console.log }), (message) => ({
    ...message,
    cdr: Buffer.from(message.cdr),
  }));
  const lengthS = Math.ceil((messages.at(-1)!.timeUs - messages[0].timeUs) / 1e6) + 1;
  const writer = new BagWriter(join(cwd, "large"), { warn: console.log });
  for (let round = 0; sizeOf("large", "large_0.mcap") < 1e9; round++) {
    for (const { channel, timeUs, cdr } of messages) {
      if (round > 0 && channel.type === TYPES.manifest) continue;
      if (round > 0 && STAMPED.includes(channel.type)) cdr.writeInt32LE(cdr.readInt32LE(4) + lengthS, 4);
      writer.add(channel, timeUs + round * lengthS * 1e6, cdr);
    }
  }
  await writer.close();
  for (const bag of ["once", "large"]) {
    const beganMs = performance.now();
    const { maxRSS, userCPUTime, systemCPUTime } = muster("report", bag);
    const figures = {
      "bag MB": sizeOf(bag, `${bag}_0.mcap`) / 1e6,
      "wall s": (performance.now() - beganMs) / 1000,
      "CPU s": (userCPUTime + systemCPUTime) / 1e6,
      "peak MB": maxRSS / 1000,
      "page MB": sizeOf(`${bag}.html`) / 1e6,
      load: loadavg()[0],
    };
    console.log(
      Object.entries(figures)
        .map(([name, value]) => `${name} ${value.toFixed(1)}`)
        .join(", "),
    );
  }
} finally {
  rmSync(cwd, { recursive: true });
}
