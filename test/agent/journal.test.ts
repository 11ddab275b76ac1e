import { copyFileSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { decode } from "../../src/agent/journal/format.js";
import { openRun } from "../../src/agent/journal/run.js";
import { JOURNAL_VERSION, decodeJournal, encodeEntry } from "../../src/kernel/journal.js";
import { InputError } from "../../src/model/errors.js";
import { simulate } from "../../src/sim/simulate.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";
import { SAMPLE } from "./sample-journal.js";

const life = { kind: "life", version: JOURNAL_VERSION, agent: "rover", mission: 1, recipes: 2, incarnation: 3 };
const joined = { kind: "run", run: 77 };
const vote = (term) => ({ kind: "vote", term, candidate: "scout" });
const ending = { result: "success", because: "all done" };

const newPath = () => join(scratch(), "state", "rover.journal");

/** One life of an agent: gives what it found, and appends each batch. */
function live(path, batches = [], options = {}) {
  const run = openRun({ path, world: "rehearsal", ...options });
  const found = decodeJournal(run.journal.read());
  for (const batch of batches) run.journal.append(batch.map(encodeEntry));
  run.close();
  return { ...run, found };
}

/** What a real kernel has written by the time that its first step starts. */
function firstEntries() {
  const { mission, scenario } = compileInline({
    recipes: "R => Goal\nSUBACTIONS: Drive\nSUCCEED_WHEN: Drive",
    mission: { goal: "Goal", agents: { rover: { can: ["Drive"] } } },
  });
  const effects = [];
  simulate({ mission, scenario, seed: 1, tap: (_agent, _input, _nowMs, more) => effects.push(...more) });
  const before = effects.slice(
    0,
    effects.findIndex(({ kind }) => kind === "start"),
  );
  return decodeJournal(before.flatMap(({ entry }) => (entry ? [entry] : [])));
}

/** The file as it stood before a last append, and that append's bytes. */
function interrupted(path) {
  live(path, [[life, joined], [vote(1)]]);
  const before = readFileSync(path);
  live(path, [[vote(2), vote(3)]]);
  return { before, frame: readFileSync(path).subarray(before.length) };
}

describe("a journal", { timeout: 60_000 }, () => {
  it("gives a later life all that earlier ones wrote, and the same origin", () => {
    const path = newPath();
    const first = live(path, [[life, joined], [vote(1)]]);
    live(path, [[vote(2)]]);
    expect(first).toMatchObject({ rejoined: false, found: [] });
    expect(live(path)).toMatchObject({
      rejoined: true,
      originMs: first.originMs,
      found: [life, joined, vote(1), vote(2)],
    });
  });

  it("keeps none of an append that a power cut tore at any byte, and can be written to again", () => {
    const path = newPath();
    const { before, frame } = interrupted(path);
    for (let kept = 0; kept < frame.length; kept++) {
      const hole = Buffer.alloc(frame.length - kept, kept % 2 ? 0 : 0xff);
      for (const tail of [[frame.subarray(0, kept)], [frame.subarray(0, kept), hole]]) {
        writeFileSync(path, Buffer.concat([before, ...tail]));
        expect(live(path, [[vote(9)]]).found).toEqual([life, joined, vote(1)]);
        expect(decodeJournal(decode(readFileSync(path)).entries.slice(1)).at(-1)).toEqual(vote(9));
      }
    }
  });

  it("keeps all of an append that reached the disk just before a power cut", () => {
    const path = newPath();
    const { before, frame } = interrupted(path);
    writeFileSync(path, Buffer.concat([before, frame]));
    expect(live(path).found).toEqual([life, joined, vote(1), vote(2), vote(3)]);
  });

  it("cuts off random bytes after its end", () => {
    const path = newPath();
    const { before } = interrupted(path);
    const property = fc.property(fc.uint8Array({ maxLength: 500, size: "max" }), (noise) => {
      writeFileSync(path, Buffer.concat([before, noise]));
      expect(live(path).found).toEqual([life, joined, vote(1)]);
      expect(statSync(path).size).toBe(before.length);
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it("is refused, and left as it is, if any bit is flipped or any byte is missing, even in its last record", () => {
    const path = newPath();
    interrupted(path);
    const whole = readFileSync(path);
    for (let at = 0; at < whole.length; at++) {
      const flipped = Buffer.from(whole);
      flipped[at] ^= 1 << (at % 8);
      for (const damaged of [
        flipped,
        whole.subarray(0, at),
        Buffer.from(whole).fill(0, Math.min(at, whole.length - 2)),
      ]) {
        writeFileSync(path, damaged);
        expect(() => live(path)).toThrow(/is damaged: .*--fresh/);
        expect(readFileSync(path).equals(damaged)).toBe(true);
      }
    }
  });

  it.each([
    ["an empty file", () => Buffer.alloc(0), /only 0 bytes long/],
    [
      "another kind of file",
      () => Buffer.from("goal: Patrol\nrecipes: [patrol.recipe]\n"),
      /does not begin as a journal/,
    ],
    ["a later format", (whole) => whole.fill(2, 8, 9), /format is version 2, and this Muster reads version 1/],
    ["a file cut short", (whole) => whole.subarray(0, 100), /bytes were written and only 100 are left/],
    ["a changed record", (whole) => whole.fill(0xee, 40, 41), /record at byte 24 of \d+ fails its checksum/],
  ])("says what is wrong with %s, and sets it aside on request", (_, spoil, cause) => {
    const path = newPath();
    interrupted(path);
    writeFileSync(path, spoil(readFileSync(path)));
    expect(() => live(path)).toThrow(cause);
    expect(live(path, [], { fresh: true }).rejoined).toBe(false);
  });

  it("still shuns the run of a damaged journal that was set aside", () => {
    const path = newPath();
    interrupted(path);
    writeFileSync(path, readFileSync(path).subarray(0, -1));
    expect(live(path, [], { fresh: true }).found).toMatchObject([{ kind: "past", run: 77 }]);
  });

  it.each([
    ["a finished run", [[life, joined], [{ kind: "finished", ending }]], {}, { ending }],
    ["an abandoned run", [[life, joined], [vote(1)]], { fresh: true }, {}],
  ])("begins anew after %s, remembers it, and keeps its file", (_, batches, options, remembered) => {
    const path = newPath();
    live(path, batches);
    const old = readFileSync(path);
    expect(live(path, [], options)).toMatchObject({
      rejoined: false,
      found: [{ kind: "past", run: 77, ...remembered }],
    });
    const kept = readdirSync(dirname(path)).filter((name) => /journal\.\d/.test(name));
    expect(kept.map((name) => readFileSync(join(dirname(path), name)))).toEqual([old]);
  });

  it("does not let a real vehicle carry on from a rehearsal", () => {
    const path = newPath();
    live(path, [[life, joined]]);
    expect(() => live(path, [], { world: "real" })).toThrow(/unfinished rehearsal run, and this is a real one/);
  });

  describe("of a real run", () => {
    const underWay = firstEntries();
    const real = { world: "real" };
    const pass = (ms) => vi.advanceTimersByTime(ms);
    beforeEach(() => void vi.useFakeTimers({ toFake: ["performance", "setInterval", "clearInterval"] }));
    afterEach(() => void vi.useRealTimers());

    it("is not taken up after a long absence unless a person says so", () => {
      const path = newPath();
      live(path, [underWay], real);
      pass(11 * 60_000);
      expect(() => live(path, [], real)).toThrow(/was under way.*--rejoin.*--fresh/);
      expect(live(path, [], { ...real, rejoin: true }).rejoined).toBe(true);
    });

    it("is not taken up, however soon, by an agent that a person stopped", () => {
      const path = newPath();
      const run = openRun({ path, ...real });
      run.journal.append(underWay.map(encodeEntry));
      run.leave();
      run.close();
      expect(() => live(path, [], real)).toThrow(/--rejoin/);
      live(path, [], { ...real, rejoin: true });
      expect(live(path, [], real).rejoined).toBe(true);
    });

    it("is taken up after a short absence, however long the agent had nothing to write", () => {
      const path = newPath();
      const run = openRun({ path, ...real });
      run.journal.append(underWay.map(encodeEntry));
      pass(30 * 60_000);
      run.close();
      pass(5 * 60_000);
      expect(live(path, [], real)).toMatchObject({ rejoined: true, found: underWay });
    });

    it("is taken up after any absence if the order had not been given", () => {
      const path = newPath();
      live(path, [[life, joined]], real);
      pass(24 * 3_600_000);
      expect(live(path, [], real).rejoined).toBe(true);
    });
  });

  it("is held by one agent at a time", () => {
    const path = newPath();
    const holder = openRun({ path, world: "real" });
    expect(() => openRun({ path, world: "real", fresh: true })).toThrow(/already running/);
    holder.close();
    expect(() => holder.journal.append([encodeEntry(life)])).toThrow(/closed/);
    expect(live(path, [], { world: "real" }).rejoined).toBe(true);
  });

  it("says so when its folder cannot be made", () => {
    const file = join(scratch(), "file");
    writeFileSync(file, "");
    expect(() => live(join(file, "rover.journal"))).toThrow(InputError);
  });

  it("keeps the clock from running backwards when the robot boots into the past", () => {
    const path = newPath();
    const { originMs } = live(path, [[life]]);
    const wall = vi.spyOn(performance, "timeOrigin", "get").mockReturnValue(0);
    const { clock } = live(path);
    wall.mockRestore();
    expect(clock.now()).toBeGreaterThan(originMs);
  });

  it.each([1, 2])("opens the stored sample of format version %i", (version) => {
    const path = join(scratch(), "rover.journal");
    copyFileSync(new URL(`version-${version}.journal`, import.meta.url), path);
    expect(live(path).found).toEqual([{ ...SAMPLE[0], version }, ...SAMPLE.slice(1)]);
  });

  it("replaces its entries, appends after them, and keeps its origin and no copy", () => {
    const path = newPath();
    const { originMs } = live(path, [[life, joined], [vote(1)], [vote(2)]]);
    const run = openRun({ path, world: "rehearsal" });
    run.journal.replace([life, vote(2)].map(encodeEntry));
    run.journal.append([encodeEntry(vote(3))]);
    expect(decodeJournal(run.journal.read())).toEqual([life, vote(2), vote(3)]);
    run.close();
    expect(() => run.journal.replace([])).toThrow("closed");
    expect(live(path)).toMatchObject({ found: [life, vote(2), vote(3)], originMs, rejoined: true });
    expect(readdirSync(dirname(path)).toSorted()).toEqual(["rover.journal", "rover.journal.lock"]);
  });

  it("keeps its old entries and takes no more if they cannot be replaced", () => {
    const path = newPath();
    live(path, [[life, joined]]);
    const run = openRun({ path, world: "rehearsal" });
    mkdirSync(`${path}.new`);
    expect(() => run.journal.replace([encodeEntry(life)])).toThrow(InputError);
    expect(() => run.journal.append([encodeEntry(vote(1))])).toThrow(InputError);
    run.close();
    expect(live(path).found).toEqual([life, joined]);
  });
});
