/** Nothing here opens a socket: the settings are refused or accepted before any radio exists. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { newTeamKey } from "../../src/radio/secrets.js";
import { resolveRadio } from "../../src/radio/settings.js";
import { scratch } from "../support/cli.js";

const env = { KEY: newTeamKey(), PASSWORD: "hunter2", USER: "scout" };
const teamKey = { env: "KEY" };
const mqtt = (url, more = {}) => resolveRadio({ kind: "mqtt", url, ...more }, env);

function fileWith(content) {
  const file = join(scratch(), "secret");
  writeFileSync(file, content);
  return { file };
}

describe("radio settings", () => {
  it.each([
    ["mqtt://localhost", "localhost", 1883],
    ["MQTT://LocalHost:1884/", "localhost", 1884],
    ["mqtts://127.0.0.2", "127.0.0.2", 8883],
    ["mqtt://[::1]:5000", "::1", 5000],
  ])("take %s without a key", (url, host, port) => {
    expect(mqtt(url).broker).toMatchObject({ host, port });
  });

  it.each(["broker.invalid", "192.0.2.1", "[2001:db8::1]", "127.0.0.1.invalid", "localhost.invalid", "0.0.0.0"])(
    "refuse a broker at %s without a key, even over TLS, and take it with one",
    (host) => {
      expect(() => mqtt(`mqtt://${host}`)).toThrow(/not on this machine.*muster key/);
      expect(() => mqtt(`mqtts://${host}`)).toThrow(/not on this machine/);
      expect(mqtt(`mqtt://${host}`, { teamKey }).key).toHaveLength(32);
    },
  );

  it("read credentials from the environment or a file", () => {
    const password = fileWith("\uFEFF pass word \r\n");
    expect(mqtt("mqtt://localhost", { username: { env: "USER" }, password }).broker).toMatchObject({
      username: "scout",
      password: " pass word ",
    });
  });

  it("read a key as editors save it", () => {
    const saved = fileWith(`\uFEFF  ${env.KEY.toUpperCase()}\r\n\r\n`);
    expect(resolveRadio({ kind: "dds", teamKey: saved }, env).key).toEqual(Buffer.from(env.KEY, "hex"));
  });

  const login = { username: "scout", password: { env: "PASSWORD" } };
  it.each([
    [/unencrypted/, () => mqtt("mqtt://broker.invalid", { teamKey, ...login })],
    [/holds credentials/, () => mqtt("mqtt://scout:hunter2@localhost")],
    [/must be mqtt:/, () => mqtt("scout:hunter2@localhost")],
    [/must be mqtt:/, () => mqtt("mqtt://scout:hunter2")],
    [/not mqtts/, () => mqtt("mqtt://localhost", { tls: {} })],
    [/no `username`/, () => mqtt("mqtt://localhost", { password: login.password })],
    [/variable UNSET is not set/, () => mqtt("mqtt://localhost", { teamKey: { env: "UNSET" } })],
    [/secret is empty/, () => mqtt("mqtt://localhost", { teamKey: fileWith("\n") })],
    [/cannot read the team key.*ENOENT/, () => mqtt("mqtt://localhost", { teamKey: { file: "missing.key" } })],
    [/does not hold a team key/, () => mqtt("mqtt://localhost", { teamKey: fileWith("hunter2") })],
    [/does not hold a team key/, () => mqtt("mqtt://localhost", { teamKey: fileWith("hunter2".padEnd(64, "0")) })],
    [/takes PEM files/, () => mqtt("mqtts://localhost", { tls: { ca: fileWith("hunter2").file } })],
    [/both `cert` and `key`/, () => mqtt("mqtts://localhost", { tls: { key: fileWith("hunter2").file } })],
  ])("are refused with %s, and no secret is quoted", (cause, resolve) => {
    expect(resolve).toThrow(cause);
    expect(resolve).not.toThrow(/hunter2/);
  });
});
