/** An SSH server of the test's own, on loopback, which stands for several robots. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { freePort } from "../radio/mosquitto.js";

const [SSHD, SSH] = ["/usr/sbin/sshd", "/usr/bin/ssh"];
export const hasSshd = existsSync(SSHD) && existsSync(SSH);

/** Each host's home is the folder of its name in `folder`. With `env`, every other name leads here too, and is refused. */
export async function startSshd(folder: string, hosts: string[]) {
  const at = (name: string) => join(folder, "ssh", name);
  const write = (name: string, lines: string[]) => writeFileSync(at(name), `${lines.join("\n")}\n`, { mode: 0o700 });
  const keyFor = (name: string) => {
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(`${name}.key`)]);
    return readFileSync(at(`${name}.key.pub`), "utf8").trim();
  };
  mkdirSync(at(""));
  const port = await freePort();
  const login = (host: string) =>
    `cd ${join(folder, host)} && echo \\"$SSH_ORIGINAL_COMMAND\\" >> ${at("calls")} && eval \\"$SSH_ORIGINAL_COMMAND\\"`;
  write(
    "authorized",
    hosts.map((host) => `restrict,command="${login(host)}" ${keyFor(host)}`),
  );
  write("known", [`lab ${keyFor("server")}`]);
  write("server", [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${at("server.key")}`,
    `AuthorizedKeysFile ${at("authorized")}`,
    "AuthenticationMethods publickey",
    "StrictModes no",
    "PidFile none",
  ]);
  write("client", [
    ...hosts.flatMap((host) => [`Host ${host}`, `IdentityFile ${at(`${host}.key`)}`]),
    "Host *",
    `HostName 127.0.0.1\nPort ${port}`,
    `HostKeyAlias lab\nUserKnownHostsFile ${at("known")}`,
    "IdentityFile none\nIdentityAgent none",
  ]);
  // The client looks for its settings in the user's real home, whatever HOME says.
  write("ssh", ["#!/bin/sh", `exec ${SSH} -F ${at("client")} "$@"`]);
  // As root it needs the folder that its service would make.
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });

  const server = spawn(SSHD, ["-D", "-e", "-f", at("server")], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  const stop = async () => void (server.kill(), await exited);
  onTestFinished(stop);
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  await vi.waitUntil(() => log.includes("Server listening"), 30_000);
  const env = { PATH: `${at("")}:${process.env.PATH}`, HOME: folder };
  return { env, stop, calls: () => readFileSync(at("calls"), "utf8") };
}
