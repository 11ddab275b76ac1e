import { randomBytes } from "node:crypto";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import mqtt from "mqtt";
import { describe, expect, it, onTestFinished } from "vitest";
import { MAX_PACKET_BYTES } from "../../src/protocol/packet.js";
import { hasMosquitto } from "../radio/mosquitto.js";
import { jsonLines } from "../support/cli.js";
import { openLab, until } from "./lab.js";

async function statusOf(lab) {
  const status = lab.muster(["status", "--fleet", "fleet.yaml", "--json"]);
  await status.exited;
  return Object.fromEntries(jsonLines(status.stdout).map((row) => [row.robot, row]));
}

describe.skipIf(!hasMosquitto)("a team of processes (needs mosquitto)", { timeout: 120_000 }, () => {
  it("finishes when a working agent is killed and restarted, and repeats nothing that was done", async () => {
    const lab = await openLab({ blackout: "3s" });
    lab.startAll();
    const victim = await lab.hauler();
    await lab.kill(victim);
    lab.start(victim);
    await lab.conclude();
    expect(lab.all({ kind: "started", action: "Survey" })).toHaveLength(1);
    expect(lab.all({ kind: "ended", action: "Haul", result: "success" })).toHaveLength(1);
  });

  it("finishes without a leader that is killed, and tells it the verdict when it is restarted", async () => {
    const lab = await openLab();
    lab.startAll();
    await lab.hauler();
    const { agent: leader } = lab.all({ kind: "elected" }).at(-1) ?? { agent: "r1" };
    await lab.kill(leader);
    await lab.seen({ kind: "finished" });
    lab.start(leader);
    await lab.conclude();
  });

  it("carries on from its journals when every agent is killed at once", async () => {
    const lab = await openLab({ blackout: "3s" });
    lab.startAll();
    await lab.hauler();
    await Promise.all(lab.names.map(lab.kill));
    lab.startAll();
    await lab.conclude();
    expect(lab.all({ kind: "ended", action: "Survey", result: "success" })).toHaveLength(1);
  });

  it("works on beside a second copy of an agent with another journal, which status shows", async () => {
    const lab = await openLab({ haul: "10min", blackout: "3s" });
    lab.startAll();
    const hauler = await lab.hauler();
    lab.muster([...lab.command(hauler), "--journal", "other"]);
    await lab.seen({ kind: "refused", from: hauler });
    expect((await statusOf(lab))[hauler]).toMatchObject({
      step: "Supply/Haul",
      trouble: expect.stringContaining("2 copies of its agent"),
    });
    await sleep(5000);
    expect([...lab.all({ kind: "given-up", member: hauler }), ...lab.all({ kind: "suspended" })]).toEqual([]);
  });

  it("shows in status the robot whose recipes differ", async () => {
    const lab = await openLab({ haul: "10min" });
    for (const name of ["r1", "r2"]) lab.start(name);
    await lab.seen({ kind: "given-up", member: "r3" });
    appendFileSync(join(lab.folder, "relief.recipe"), "Survey := 1s\n");
    lab.start("r3");
    await lab.seen({ kind: "refused", from: "r3" });
    const { r1, r2, r3 } = await statusOf(lab);
    expect(r3.trouble).toMatch(/its recipes, mission or fleet differ/);
    for (const { trouble = "" } of [r1, r2]) expect(trouble).not.toMatch(/differ/);
  });

  it("holds while the broker is down, and finishes when it is back", async () => {
    const lab = await openLab({ haul: "4s" });
    lab.startAll();
    const agent = await lab.hauler();
    await lab.broker.kill();
    await lab.seen({ kind: "suspended", action: "Haul", agent });
    await lab.broker.start();
    await lab.conclude();
    expect(lab.latest(agent).stderr).toMatch(/cannot use the broker[^]*connected to the broker/);
  });

  it("replaces an agent that is frozen, which does not go on with its step when it thaws", async () => {
    const lab = await openLab({ haul: "4s" });
    lab.startAll();
    const frozen = await lab.hauler();
    lab.latest(frozen).child.kill("SIGSTOP");
    lab.note(frozen, "paused");
    await until(() => lab.all({ kind: "started", action: "Haul" }).some(({ agent }) => agent !== frozen));
    lab.latest(frozen).child.kill("SIGCONT");
    // Its scripted vehicle was frozen with it, so the pause lasts until the process has run again.
    await lab.seen({ kind: "suspended", action: "Haul", agent: frozen });
    lab.note(frozen, "unpaused");
    await lab.conclude();
    expect(lab.all({ kind: "ended", action: "Haul", result: "success" })).toHaveLength(1);
  });

  it("is not swayed by truncated, oversized or random bytes on the radio", async () => {
    const lab = await openLab({ blackout: "3s" });
    const noise = await mqtt.connectAsync(lab.broker.url, { protocolVersion: 5 });
    onTestFinished(() => noise.endAsync(true));
    let [spoilt, lastTopic] = [0, ""];
    noise.on("message", (topic, packet) => {
      const flipped = Buffer.from(packet);
      flipped[spoilt % packet.length] ^= 1 << (spoilt % 8);
      for (const bad of [packet.subarray(0, spoilt % packet.length), flipped, randomBytes(spoilt)])
        noise.publish(topic, bad);
      [spoilt, lastTopic] = [spoilt + 1, topic];
    });
    await noise.subscribeAsync("muster/#", { qos: 0, nl: true });
    lab.startAll();
    await lab.hauler();
    noise.publish(lastTopic, Buffer.alloc(MAX_PACKET_BYTES + 1));
    await lab.conclude();
    expect(
      lab
        .all({ kind: "started" })
        .map(({ action }) => action)
        .sort(),
    ).toEqual(["Clear", "Haul", "Report", "Survey"]);
    for (const agent of lab.names) expect(lab.all({ kind: "refused", agent })).not.toEqual([]);
  });
});
