/** What every radio must do. */
import { randomBytes } from "node:crypto";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { Radio } from "../../src/agent/ports.js";
import { MAX_PACKET_BYTES, type Station } from "../../src/radio/station.js";

/** Opens one radio for each station, in order, and resolves once they can all hear each other. */
export type Connect = (stations: Station[]) => Promise<Radio[]>;

export const soon = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 });
export const text = (bytes) => Buffer.from(bytes).toString("latin1");

/** A team that no other test shares. `outsiders` have radios but are not members. */
export function stationsOf(members, outsiders = []) {
  const team = `t${randomBytes(4).toString("hex")}`;
  return [...members, ...outsiders].map((self) => ({ team, self, members }));
}

/** Keeps all that a radio hears, and closes it after the test. */
export function listenTo(radio) {
  const heard = [];
  radio.packets$.subscribe((bytes) => heard.push(text(bytes)));
  onTestFinished(() => radio.close());
  return { radio, heard, say: (to, words) => radio.send(to, Buffer.from(words, "latin1")) };
}

export function radioContract(name: string, connect: Connect, { skip = false } = {}) {
  const open = async (members, outsiders = []) => (await connect(stationsOf(members, outsiders))).map(listenTo);

  /** Radios keep one sender's order on a quiet link, so once a last packet is in, any stray one would be too. */
  async function flush(sender, listeners: Record<string, { heard: string[] }>) {
    for (const to of Object.keys(listeners)) sender.say([to], "over");
    for (const { heard } of Object.values(listeners)) {
      await soon(() => expect(heard.at(-1)).toBe("over"));
      heard.pop();
    }
  }

  describe.skipIf(skip)(`${name} radio`, { timeout: 60_000 }, () => {
    it("delivers a packet to its addressee and to nobody else", async () => {
      const [a, b, c] = await open(["a", "b", "c"]);
      a.say(["b"], "for b");
      await flush(a, { b, c });
      expect([a.heard, b.heard, c.heard]).toEqual([[], ["for b"], []]);
    });

    it("delivers a multicast once to each addressee, whether to few, most or all", async () => {
      const names = Array.from({ length: 10 }, (_, index) => `r${index}`);
      const [sender, ...rest] = await open(names);
      sender.say(names.slice(1, 3), "few");
      sender.say(names.slice(1, 9), "most");
      sender.say(names.slice(1), "all");
      // A packet for everybody may take another route, and be overtaken.
      await soon(() => expect(rest.every(({ heard }) => heard.includes("all"))).toBe(true));
      await flush(sender, Object.fromEntries(rest.map((each, index) => [names[index + 1], each])));
      expect(rest.map(({ heard }) => heard.toSorted().join())).toEqual([
        ...Array(2).fill("all,few,most"),
        ...Array(6).fill("all,most"),
        "all",
      ]);
      expect(sender.heard).toEqual([]);
    });

    it("keeps apart names that differ in case or accents, or that hold wildcards", async () => {
      const names = ["a", "A", "é", "a/A", "+", "#", "@all", "a b"];
      const [sender, ...rest] = await open(["sender", ...names]);
      names.forEach((to, index) => sender.say([to], `${index}`));
      await flush(sender, Object.fromEntries(rest.map((each, index) => [names[index], each])));
      expect(rest.map(({ heard }) => heard)).toEqual(names.map((_, index) => [`${index}`]));
    });

    it("carries packets to and from a station that is not a member", async () => {
      const [a, b, desk] = await open(["a", "b"], ["desk"]);
      desk.say(["a", "b"], "abort");
      await soon(() => expect([a.heard, b.heard]).toEqual([["abort"], ["abort"]]));
      a.say(["desk"], "done");
      await soon(() => expect(desk.heard).toEqual(["done"]));
    });

    it("carries any bytes unchanged, from one to 200 kB", async () => {
      const [a, b] = await open(["a", "b"]);
      const packets = [
        Buffer.from([0]),
        Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
        randomBytes(200_000),
      ];
      // A view into the middle of a larger buffer, as codecs give.
      for (const packet of packets) a.radio.send(["b"], new Uint8Array([7, ...packet, 7]).subarray(1, -1));
      await soon(() => expect(b.heard.length).toBe(3));
      expect(b.heard.every((heard, index) => heard === text(packets[index]))).toBe(true);
    });

    it("drops an oversized packet, or one for nobody, and carries on", async () => {
      const [a, b] = await open(["a", "b"]);
      a.radio.send(["b"], new Uint8Array(MAX_PACKET_BYTES + 1));
      a.say([], "for nobody");
      a.say(["stranger"], "for a stranger");
      await flush(a, { b });
      expect(b.heard.length).toBe(0);
    });

    it("falls silent once closed, and sending is still safe", async () => {
      const [a, b, c] = await open(["a", "b", "c"]);
      await b.radio.close();
      b.say(["c"], "from the closed");
      a.say(["b"], "to the closed");
      await flush(a, { c });
      expect([b.heard, c.heard]).toEqual([[], []]);
    });
  });
}
