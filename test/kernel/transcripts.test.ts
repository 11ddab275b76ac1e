/** Each rule of docs/protocol.md, message by message. `vitest -u` rewrites the transcripts: read the diff. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/compile.js";
import { play } from "./transcript.js";

const FOLDER = join(import.meta.dirname, "transcripts");
const FILES = readdirSync(FOLDER);

describe("the protocol", () => {
  it.each(FILES)("keeps to %s", async (file) => {
    await expect(play(readFileSync(join(FOLDER, file), "utf8"))).toMatchFileSnapshot(join(FOLDER, file));
  });

  it("has a transcript for each rule of its specification", () => {
    const rules = readFileSync(join(ROOT, "docs/protocol.md"), "utf8").match(/(?<=^- \*\*)[A-Z]\d/gm);
    expect(new Set(FILES.map((file) => file.split("-")[0]))).toEqual(new Set(rules));
  });
});
