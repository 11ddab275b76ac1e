import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

it("starts a command from kept bytecode, unless that is damaged, stale or cannot be kept", () => {
  const folder = scratch();
  copyFileSync(join(ROOT, "dist/cli.js"), join(folder, "cli.mjs"));
  const bundle = (word) => writeFileSync(join(folder, "cli.cjs"), `(function () { console.log("${word}"); })`);
  const said = () => spawnSync(process.execPath, [join(folder, "cli.mjs"), "check"], { encoding: "utf8" }).stdout;
  const cache = join(folder, "bytecode/check");

  bundle("old");
  expect(said()).toBe("old\n");
  const { ino } = statSync(cache);
  expect([said(), statSync(cache).ino]).toEqual(["old\n", ino]);

  bundle("new");
  expect(said()).toBe("new\n");
  writeFileSync(cache, readFileSync(cache).fill(0, 64));
  expect(said()).toBe("new\n");

  rmSync(join(folder, "bytecode"), { recursive: true });
  writeFileSync(join(folder, "bytecode"), "");
  expect(said()).toBe("new\n");
});
