import { describe, expect, it } from "vitest";
import { newTeamKey } from "../../src/radio/secrets.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { openLab, until } from "./lab.js";
import { hasNamespaces, openNetwork } from "./network.js";

async function labOnHosts(options) {
  const network = openNetwork(["hub", ...Array.from({ length: options.size }, (_, index) => `r${index + 1}`)]);
  const broker = { host: network.address("hub"), prefix: network.prefix("hub") };
  const lab = await openLab({ ...options, broker, radio: { team_key: { env: "TEAM_KEY" } } });
  const env = { TEAM_KEY: newTeamKey() };
  return { lab, network, start: () => lab.names.map((name) => lab.start(name, { env, prefix: network.prefix(name) })) };
}

const skip = !hasMosquitto || !hasNamespaces;

describe.skipIf(skip)("a team on separate hosts (needs root, nftables and mosquitto)", { timeout: 120_000 }, () => {
  it("finishes on a network that loses one packet in ten", async () => {
    const { lab, network, start } = await labOnHosts({ size: 3, blackout: "3s" });
    network.lose(10);
    start();
    await lab.conclude();
    expect(network.dropped()).toBeGreaterThan(0);
  });

  it("holds a robot that is cut off before another takes its step, and takes it back when the split heals", async () => {
    const { lab, network, start } = await labOnHosts({ size: 3, haul: "4s" });
    start();
    const cutOff = await lab.hauler();
    network.cut([cutOff]);
    const held = await lab.seen({ kind: "suspended", action: "Haul", agent: cutOff });
    const taken = await until(() => lab.all({ kind: "started", action: "Haul" }).find(({ agent }) => agent !== cutOff));
    expect(taken.time).toBeGreaterThan(held.time);
    network.heal();
    await lab.conclude();
  });

  it("decides nothing while no side has a majority, and finishes when the split heals", async () => {
    const { lab, network, start } = await labOnHosts({ size: 3, haul: "4s" });
    start();
    const hauler = await lab.hauler();
    const cutOff = [hauler, lab.names.find((name) => name !== hauler)];
    network.cut(cutOff);
    await lab.seen({ kind: "suspended", action: "Haul", agent: hauler });
    await until(() => cutOff.every((name) => lab.latest(name).stderr.includes("cannot use the broker")));
    expect(lab.all({ kind: "started", action: "Haul" })).toHaveLength(1);
    network.heal();
    await lab.conclude();
  });

  it("refuses a broker on another host without a team key", async () => {
    const { lab, network } = await labOnHosts({ size: 1 });
    lab.write("fleet.yaml", { radio: { mqtt: lab.broker.url } });
    const life = lab.muster(lab.command("r1"), { prefix: network.prefix("r1") });
    expect(await life.exited).toBe(2);
    expect(life.stderr).toMatch(/team_key/);
    expect(lab.broker.log()).not.toMatch(/New connection/);
  });
});
