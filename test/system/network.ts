/** Hosts in network namespaces of the test's own, on a bridge that leads nowhere else. */
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { env, has } from "../radio/mosquitto.js";

export const hasNamespaces =
  process.getuid?.() === 0 &&
  has("ip") &&
  spawnSync("unshare", ["--net", "nft", "list", "ruleset"], { env }).status === 0;

/** The first name is the hub, which holds the bridge. */
export function openNetwork([hub, ...hosts]) {
  const id = randomBytes(3).toString("hex");
  const namespace = (name) => `muster-${id}-${name}`;
  const address = (name) => `10.77.0.${[hub, ...hosts].indexOf(name) + 1}`;
  const prefix = (name) => ["ip", "netns", "exec", namespace(name)];
  const ip = (name, ...lines) =>
    execFileSync("ip", ["-n", namespace(name), "-batch", "-"], { env, input: lines.join("\n") });

  for (const name of [hub, ...hosts]) {
    execFileSync("ip", ["netns", "add", namespace(name)], { env });
    onTestFinished(() => void execFileSync("ip", ["netns", "delete", namespace(name)], { env }));
  }
  ip(hub, "link add air type bridge", `address add ${address(hub)}/24 dev air`, "link set air up");
  for (const name of hosts) {
    ip(
      hub,
      `link add name to-${name} type veth peer name wlan netns ${namespace(name)}`,
      `link set to-${name} master air up`,
    );
    ip(name, `address add ${address(name)}/24 dev wlan`, "link set wlan up");
  }

  /** Packets are dropped as they arrive, since a sender is told of a drop on its own side. */
  function filter(name, rule) {
    const input = `flush ruleset\ntable ip air { chain arrivals { type filter hook input priority 0; ${rule}; }; }`;
    execFileSync("ip", [...prefix(name).slice(1), "nft", "-f", "-"], { env, input });
  }

  return {
    address,
    prefix,
    lose(percent) {
      for (const name of [hub, ...hosts]) filter(name, `numgen random mod 100 < ${percent} counter drop`);
    },
    cut(names) {
      filter(hub, `ip saddr { ${names.map(address).join(", ")} } counter drop`);
      for (const name of names) filter(name, "counter drop");
    },
    heal() {
      for (const name of [hub, ...hosts]) filter(name, "accept");
    },
    /** How many packets the hub's present rule has dropped. */
    dropped: () =>
      Number(/packets (\d+)/.exec(execFileSync("ip", [...prefix(hub).slice(1), "nft", "list", "ruleset"], { env }))[1]),
  };
}
