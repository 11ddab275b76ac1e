/** A radio's settings and secrets, with their paths resolved. */
import type * as z from "zod";
import type { Vehicle } from "../../model/fleet.js";
import type { RadioSettings, Secret } from "../../model/radio.js";
import type { radio } from "./shared-keys.js";

/** From a path as written to where it leads. */
export type Resolve = (path: string) => string;

export const isLoopback = (host: string): boolean =>
  /^(localhost|::1|\[::1\]|127(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3})$/.test(host);

export const secretOf = (from: { file?: string; env?: string }, resolve: Resolve): Secret =>
  from.file === undefined ? { env: from.env! } : { file: resolve(from.file) };

export function radioOf(written: z.output<typeof radio>, resolve: Resolve): RadioSettings {
  const { mqtt, tls, username, password } = written;
  const teamKey = written.team_key && secretOf(written.team_key, resolve);
  if (mqtt === undefined) return { kind: "dds", teamKey };
  return {
    kind: "mqtt",
    url: mqtt,
    tls: tls && {
      ca: tls.ca && resolve(tls.ca),
      cert: tls.cert && resolve(tls.cert),
      key: tls.key && resolve(tls.key),
    },
    username: typeof username === "object" ? secretOf(username, resolve) : username,
    password: password && secretOf(password, resolve),
    teamKey,
  };
}

/** A real fleet always has a team key. */
export function withKey(radio: RadioSettings, vehicles: readonly Pick<Vehicle, "host">[]): RadioSettings {
  const hosts = new Set(vehicles.flatMap(({ host }) => (host === undefined || isLoopback(host) ? [] : host)));
  return { ...radio, teamKey: radio.teamKey ?? { hosts: [...hosts] } };
}

/** Every secret that a part of a fleet names, as written or as compiled. */
export function secretsIn(part: unknown): Secret[] {
  if (typeof part !== "object" || part === null) return [];
  const [only, more] = Object.entries(part);
  if (only && !more && ["env", "file"].includes(only[0]) && typeof only[1] === "string") return [part as Secret];
  const inner: [string, unknown][] =
    part instanceof Map ? [...part.values()].map((each) => ["", each]) : Object.entries(part);
  return inner.flatMap(([key, value]) => (key === "send" ? [] : secretsIn(value)));
}
