import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { kernelDigest } from "../../tools/kernel-digest.js";

it("changes the version's digest with any code that the kernel imports, and with nothing else", async () => {
  const root = mkdtempSync(join(tmpdir(), "muster-digest-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync("src", join(root, "src"), { recursive: true });
  symlinkSync(realpathSync("node_modules"), join(root, "node_modules"));
  const after = (file: string, from: string, to: string) => {
    const text = readFileSync(join(root, file), "utf8");
    expect(text).toContain(from);
    writeFileSync(join(root, file), text.replace(from, to));
    return kernelDigest(root);
  };

  const first = await kernelDigest(root);
  expect(await after("src/model/evaluate.ts", "/** ", "/** Reworded. ")).toBe(first);
  expect(await after("src/sim/simulate.ts", "40_000", "50_000")).toBe(first);
  const second = await after("src/model/evaluate.ts", "!Number.isFinite", "Number.isNaN");
  const third = await after("src/model/functions.ts", "Math.min", "Math.max");
  expect(new Set([first, second, third]).size).toBe(3);
});
