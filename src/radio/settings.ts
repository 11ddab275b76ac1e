/** Turns a fleet's radio settings into what it takes to connect, refusing those that would expose the team. */
import { X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { isLoopback } from "../language/fleet/radio.js";
import { InputError } from "../model/errors.js";
import type { RadioSettings } from "../model/radio.js";
import type { Broker } from "./mqtt.js";
import { howToCopy, ownKey } from "./own-key.js";
import { type Environment, readSecret, readTeamKey } from "./secrets.js";

type MqttSettings = Extract<RadioSettings, { kind: "mqtt" }>;

export interface Connection {
  /** Absent for DDS. */
  readonly broker?: Broker;
  readonly key?: Uint8Array;
  /** Present if the key is this user's own: how to copy it, for when another machine does not seem to have it. */
  readonly keyAdvice?: string;
}

const PORTS = new Map([
  ["mqtt:", 1883],
  ["mqtts:", 8883],
]);

/** Reads files and the environment, makes the user's own key if that is due, and touches no network. */
export function resolveRadio(settings: RadioSettings, env: Environment): Connection {
  const { teamKey } = settings;
  const broker = settings.kind === "mqtt" ? resolveBroker(settings, env) : undefined;
  if (teamKey && "hosts" in teamKey) return { broker, key: ownKey(env), keyAdvice: howToCopy(teamKey.hosts, env) };
  return { broker, key: teamKey && readTeamKey(teamKey, env) };
}

/** A broker that is not `forTeam` carries only what a program says, which no team key signs. */
export function resolveBroker(settings: MqttSettings, env: Environment, forTeam = true): Broker {
  const { username, password } = settings;
  const { host, port, secure } = addressOf(settings.url);
  if (forTeam && !isLoopback(host) && !settings.teamKey) {
    throw new InputError(
      `the broker at ${host} is not on this machine, so anyone who reaches it could command the team. ` +
        "Make a key with `muster key` and name it as `team_key` under `radio` in the fleet file.",
    );
  }
  if (!isLoopback(host) && password && !secure) {
    throw new InputError(`the password would cross the network to ${host} unencrypted. Use an mqtts:// address.`);
  }
  if (settings.tls && !secure) throw new InputError("`tls` is set but the broker's address is not mqtts://");
  if (password && username === undefined) throw new InputError("the broker has a `password` but no `username`");
  return {
    host,
    port,
    tls: secure ? readTls(settings.tls ?? {}) : undefined,
    username: typeof username === "object" ? readSecret("broker's user name", username, env) : username,
    password: password && readSecret("broker's password", password, env),
  };
}

/** The text is never quoted, since people put passwords in it. */
function addressOf(text: string): { host: string; port: number; secure: boolean } {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const usualPort = url && PORTS.get(url.protocol);
  if (!usualPort || !url.hostname) {
    throw new InputError("the broker's address must be mqtt://HOST[:PORT] or mqtts://HOST[:PORT]");
  }
  if (url.username || url.password) {
    throw new InputError("the broker's address holds credentials. Give them as `username` and `password` instead.");
  }
  const host = url.hostname.toLowerCase().replace(/^\[(.*)\]$/, "$1");
  return { host, port: url.port ? Number(url.port) : usualPort, secure: url.protocol === "mqtts:" };
}

export function readTls(files: NonNullable<MqttSettings["tls"]>): Broker["tls"] {
  const read = (what: string, file?: string) => file && readSecret(what, { file }, {});
  const tls = {
    ca: read("certificate authority", files.ca),
    cert: read("client certificate", files.cert),
    key: read("client certificate's key", files.key),
  };
  if (!tls.cert !== !tls.key) throw new InputError("`tls` needs both `cert` and `key`, or neither");
  try {
    // OpenSSL passes over an authority that it cannot parse, and then blames the broker's certificate.
    if (tls.ca) new X509Certificate(tls.ca);
    createSecureContext(tls);
  } catch (cause) {
    const names = [files.ca, files.cert, files.key].filter(Boolean).join(", ");
    throw new InputError(`cannot use ${names} for TLS, which takes PEM files: ${(cause as Error).message}`);
  }
  return tls;
}
