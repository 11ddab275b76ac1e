import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import mqtt from "mqtt";
import { describe, expect, it, onTestFinished } from "vitest";
import { mqttRadio } from "../../src/radio/mqtt.js";
import { MAX_PACKET_BYTES } from "../../src/radio/station.js";
import { scratch } from "../support/cli.js";
import { listenTo, soon, stationsOf } from "./contract.js";
import { hasMosquitto, makeCertificate, startBroker } from "./mosquitto.js";

async function brokerWith(options) {
  const broker = await startBroker(options);
  onTestFinished(() => broker.remove());
  return broker;
}

const pem = (file) => readFileSync(file, "utf8");

async function tuneIn({ host, port }, station, settings = {}) {
  const notices = [];
  return { notices, ...listenTo(await mqttRadio({ host, port, ...settings }, station, (text) => notices.push(text))) };
}

const pairOn = (broker, settings) => Promise.all(stationsOf(["a", "b"]).map((each) => tuneIn(broker, each, settings)));

async function plainClient(broker) {
  const client = await mqtt.connectAsync(broker.url);
  onTestFinished(() => client.endAsync(true));
  return client;
}

const backOn = (...radios) => soon(() => radios.forEach(({ notices }) => expect(notices.at(-1)).toMatch(/^connected/)));

describe.skipIf(!hasMosquitto)("the MQTT radio (needs mosquitto)", { timeout: 60_000 }, () => {
  it("publishes a multicast once", async () => {
    const broker = await brokerWith();
    const members = Array.from({ length: 100 }, (_, index) => `r${index}`);
    const sender = await tuneIn(broker, { team: "lab", self: "r0", members });
    const [client, topics] = [await plainClient(broker), []];
    client.on("message", (topic) => topics.push(topic));
    await client.subscribeAsync("#");
    sender.say(["r1", "r99"], "heartbeat");
    sender.say(members.slice(1), "lease");
    await soon(() => expect(topics).toEqual(["muster/lab/r1/r99", "muster/lab/@all"]));
  });

  it("hears nothing of another team, of what was retained, or of an oversized packet", async () => {
    const broker = await brokerWith();
    const client = await plainClient(broker);
    await client.publishAsync("muster/lab/b", "retained", { retain: true, qos: 1 });
    const b = await tuneIn(broker, { team: "lab", self: "b", members: ["a", "b"] });
    client.publish("muster/other/b", "another team's");
    client.publish("muster/lab/b", Buffer.alloc(MAX_PACKET_BYTES + 1));
    client.publish("muster/lab/b", Buffer.alloc(MAX_PACKET_BYTES * 2));
    client.publish("muster/lab/b", "live");
    await soon(() => expect(b.heard.length).toBeGreaterThan(0));
    expect(b).toMatchObject({ heard: ["live"], notices: [] });
  });

  it("waits for a broker that is not up yet, and never sends what it was given meanwhile", async () => {
    const broker = await brokerWith();
    await broker.kill();
    const [a, b] = await pairOn(broker);
    a.say(["b"], "stale");
    await sleep(700);
    await broker.start();
    await backOn(a, b);
    a.say(["b"], "fresh");
    await soon(() => expect(b.heard).toEqual(["fresh"]));
    expect(a.notices).toEqual([
      expect.stringMatching(/ECONNREFUSED.*trying again/),
      expect.stringMatching(/^connected/),
    ]);
  });

  it("gives up a connection that has gone silent, without hoarding, and makes another", async () => {
    const broker = await brokerWith();
    const [a, b] = await pairOn(broker);
    broker.signal("SIGSTOP");
    for (let count = 0; count < 200; count++) a.radio.send(["b"], new Uint8Array(500_000));
    expect(a.radio.client.stream.writableLength).toBeLessThan(5e6);
    await soon(() => [a, b].forEach(({ notices }) => expect(notices[0]).toMatch(/gone silent/)));
    broker.signal("SIGCONT");
    await backOn(a, b);
    a.say(["b"], "fresh");
    await soon(() => expect(b.heard.at(-1) === "fresh").toBe(true));
  });

  it("keeps a connection on which nobody has anything to say", async () => {
    const [a] = await pairOn(await brokerWith());
    await sleep(4500);
    expect(a.notices).toEqual([]);
  });

  it("works over TLS with a password and a client certificate, and names each way of getting them wrong", async () => {
    const own = makeCertificate(scratch(), "robot");
    const broker = await brokerWith({ tls: true, clientCa: own.cert, login: ["lab", "hunter2"] });
    const tls = { ca: pem(broker.ca), cert: pem(own.cert), key: pem(own.key) };
    const right = { tls, username: "lab", password: "hunter2" };
    const [a, b] = await pairOn(broker, right);
    a.say(["b"], "private");
    await soon(() => expect(b.heard).toEqual(["private"]));

    const attempt = (wrong) => tuneIn(broker, stationsOf(["c"])[0], { ...right, ...wrong });
    await expect(attempt({ password: "hunter3" })).rejects.toThrow(
      /^cannot use the broker at [\d.:]+ .*Not authorized$/,
    );
    await expect(attempt({ tls: { ...tls, ca: undefined } })).rejects.toThrow(/self-signed certificate/);
    await expect(attempt({ tls: { ...tls, ca: tls.cert } })).rejects.toThrow(/self-signed certificate/);
  });
});
