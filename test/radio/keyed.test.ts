import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { Subject } from "rxjs";
import { describe, expect, it } from "vitest";
import { KeyedRadio, otherKeyNotice } from "../../src/radio/keyed.js";
import { Seal } from "../../src/radio/seal.js";
import { text } from "./contract.js";

const KEY = Buffer.alloc(32, 7);

/** A link whose every packet the test may record, drop or deliver again. Each leg takes 10 ms. */
class Air {
  nowMs = 0;
  flying = [];
  recording = [];
  inboxes = new Map();

  /** Switches an agent on, or restarts it. Its clock has nothing in common with any other. */
  start(self, { key = KEY, team = "team", rate = 1, members = ["a", "b"] } = {}) {
    const packets$ = new Subject();
    const flyingBefore = this.flying.length;
    this.inboxes.set(self, packets$);
    const send = (to, bytes) => this.flying.push(...to.map((name) => ({ to: name, bytes })));
    const [heard, notices, offsetMs] = [[], [], 1e7 * (this.recording.length % 5)];
    const radio = new KeyedRadio(
      { packets$, send },
      key,
      { team, self, members },
      otherKeyNotice({}, (notice) => notices.push(notice)),
      () => offsetMs + this.nowMs * rate,
    );
    radio.packets$.subscribe((bytes) => heard.push(text(bytes)));
    // Its greeting is lost, so that each test shows first contact for itself.
    this.flying.length = Math.min(this.flying.length, flyingBefore);
    this.nowMs += 100;
    return { heard, notices, say: (to, words) => radio.send([to], Buffer.from(words)) };
  }

  deliver({ to, bytes }) {
    this.inboxes.get(to)?.next(bytes);
  }

  leg() {
    this.nowMs += 10;
    for (const packet of this.flying.splice(0)) {
      this.recording.push(packet);
      this.deliver(packet);
    }
  }

  /** Gives the number of legs that it took. */
  settle() {
    let legs = 0;
    for (; this.flying.length > 0; legs++) this.leg();
    return legs;
  }

  replayAll() {
    this.nowMs += 100;
    this.flying.push(...this.recording.splice(0));
    this.settle();
  }
}

function acquainted() {
  const air = new Air();
  const [a, b] = [air.start("a"), air.start("b")];
  a.say("b", "hello");
  air.settle();
  return { air, a, b };
}

describe("a team key", () => {
  it("loses nothing at first contact, and costs no extra leg after it", () => {
    const air = new Air();
    const [a, b] = [air.start("a"), air.start("b")];
    a.say("b", "one");
    a.say("b", "two");
    air.settle();
    b.say("a", "three");
    expect(air.settle()).toBe(1);
    expect([a.heard, b.heard]).toEqual([["three"], ["one", "two"]]);
  });

  it("adds 23 bytes", () => {
    const { air, a } = acquainted();
    a.say("b", "x".repeat(90));
    expect(air.flying[0].bytes.length).toBe(90 + 23);
  });

  it("tells apart two members whose names have the same hash", () => {
    const members = ["r1623", "r8000", "b"];
    const air = new Air();
    const [one, two, b] = members.map((name) => air.start(name, { members }));
    one.say("b", "one");
    two.say("b", "two");
    air.settle();
    expect(b.heard).toEqual(["one", "two"]);
  });

  it("lets through a teammate whose mission lists other agents, so that the kernel can say so", () => {
    const air = new Air();
    const [a, b] = [air.start("a", { members: ["z", "b", "a"] }), air.start("b")];
    a.say("b", "one");
    air.settle();
    expect(b.heard).toEqual(["one"]);
  });

  it("opens the stored sample of envelope version 1", () => {
    const seal = new Seal(KEY, { team: "team", members: ["a", "b"] });
    const envelope = { kind: "data", from: "a", incarnation: "010000000000", stampUs: 2, payload: Buffer.from("hi") };
    expect(seal.open(Buffer.from("b001000000000002000000000043be6869ccfd61a2c2b1c10c", "hex"))).toEqual(envelope);
  });

  it("delivers reordered packets, and each repeated one once", () => {
    const { air, a, b } = acquainted();
    for (const word of ["one", "two", "three"]) a.say("b", word);
    air.flying.reverse();
    air.settle();
    air.replayAll();
    expect(b.heard).toEqual(["hello", "three", "two", "one"]);
  });

  it("drops repeats of packets that it no longer lists", () => {
    const { air, a, b } = acquainted();
    for (let count = 0; count < 1000; count++) a.say("b", `${count}`);
    air.settle();
    air.replayAll();
    expect(b.heard.length).toBe(1001);
  });

  it("drops recordings after the receiver restarts, and then hears the sender again", () => {
    const { air, a } = acquainted();
    const b = air.start("b");
    air.replayAll();
    a.say("b", "new");
    air.settle();
    air.replayAll();
    expect(b.heard).toEqual(["new"]);
  });

  it("drops a recording of a whole earlier run, with the sender on or off", () => {
    const { air } = acquainted();
    air.inboxes.delete("a");
    const b = air.start("b");
    air.replayAll();
    const a = air.start("a");
    air.replayAll();
    a.say("b", "new");
    air.settle();
    expect(b.heard).toEqual(["new"]);
  });

  it("challenges again when a challenge is lost", () => {
    const air = new Air();
    const [a, b] = [air.start("a"), air.start("b")];
    a.say("b", "one");
    air.leg();
    air.flying.length = 0;
    air.nowMs += 60;
    a.say("b", "two");
    air.settle();
    expect(b.heard).toEqual(["one", "two"]);
  });

  it.each([
    ["another key", { key: randomBytes(32) }],
    ["the same key in another team", { team: "other" }],
  ])("answers nothing to %s, and says so once", (_, options) => {
    const air = new Air();
    const [a, b] = [air.start("a", options), air.start("b")];
    a.say("b", "one");
    a.say("b", "two");
    expect(air.settle()).toBe(1);
    expect(b).toMatchObject({ heard: [], notices: [expect.stringContaining("same key")] });
  });

  it("drops a packet that is changed in any bit, cut short or lengthened, and still takes the real one", () => {
    const { air, a, b } = acquainted();
    a.say("b", "genuine");
    const [{ bytes }] = air.flying;
    for (let bit = 0; bit < bytes.length * 8; bit++) {
      const changed = Buffer.from(bytes);
      changed[bit >> 3] ^= 1 << (bit % 8);
      for (const bad of [changed, bytes.subarray(0, bit >> 3), Buffer.concat([bytes, Buffer.alloc(bit + 1)])]) {
        air.deliver({ to: "b", bytes: bad });
      }
    }
    expect(b.heard).toEqual(["hello"]);
    air.settle();
    expect(b.heard).toEqual(["hello", "genuine"]);
  });

  it("never delivers a packet twice, through any restarts, losses, delays and repeats, and always recovers", () => {
    const move = fc.tuple(
      fc.constantFrom("say", "say", "leg", "leg", "leg", "lose", "repeat", "wait", "a", "b"),
      fc.nat(),
    );
    const property = fc.property(fc.array(move, { maxLength: 200, size: "max" }), (moves) => {
      const air = new Air();
      const lives = { a: [air.start("a")], b: [air.start("b")] };
      moves.forEach(([kind, number], index) => {
        if (kind === "say") lives.a.at(-1).say("b", `${index}`);
        else if (kind === "leg") air.leg();
        else if (kind === "lose") air.recording.push(...air.flying.splice(number % 3, 1));
        else if (kind === "repeat")
          air.recording.slice(number % (air.recording.length || 1)).forEach((old) => air.deliver(old));
        else if (kind === "wait") air.nowMs += number % 6000;
        else lives[kind].push(air.start(kind, { rate: 1 + (number % 2) / 100 }));
      });
      air.replayAll();
      for (let tries = 0; tries < 3; tries++) {
        air.nowMs += 60;
        lives.a.at(-1).say("b", `last ${tries}`);
        air.settle();
      }
      const heard = lives.b.flatMap((life) => life.heard);
      expect(heard).toEqual([...new Set(heard)]);
      expect(heard.at(-1)).toBe("last 2");
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  }, 60_000);
});
