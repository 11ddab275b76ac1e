/** A broker of the test's own. */
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

/** Debian keeps mosquitto and nft where an ordinary user's path does not look. */
export const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
export const has = (program) => !spawnSync(program, ["--help"], { env }).error;
export const hasMosquitto = has("mosquitto");

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Writes NAME.crt and NAME.key: a certificate for 127.0.0.1 that is its own authority. */
export function makeCertificate(folder, name) {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`.split(" ");
  execFileSync("openssl", [...request, "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key], {
    stdio: "ignore",
  });
  return { cert, key };
}

/** `login` is a user name and a password. `prefix` is a command to run the broker under, in which `host` is local. */
export async function startBroker({ tls = false, clientCa, login, host = "127.0.0.1", prefix = [] } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "muster-broker-"));
  const port = await freePort();
  const lines = [`user ${userInfo().username}`, "set_tcp_nodelay true", `listener ${port} ${host}`];
  const certificate = tls ? makeCertificate(folder, "broker") : undefined;
  if (certificate) lines.push(`certfile ${certificate.cert}`, `keyfile ${certificate.key}`);
  if (clientCa) lines.push(`cafile ${clientCa}`, "require_certificate true");
  if (login) execFileSync("mosquitto_passwd", ["-b", "-c", join(folder, "passwords"), ...login], { env });
  lines.push(login ? `password_file ${join(folder, "passwords")}` : "allow_anonymous true");
  writeFileSync(join(folder, "mosquitto.conf"), `${lines.join("\n")}\n`);

  let child;
  let log = "";
  const broker = {
    host,
    port,
    url: `${tls ? "mqtts" : "mqtt"}://${host}:${port}`,
    ca: certificate?.cert,
    start() {
      const [program, ...args] = [...prefix, "mosquitto", "-c", join(folder, "mosquitto.conf")];
      child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
      log = "";
      return new Promise((resolve, reject) => {
        child.stderr.on("data", (chunk) => / running/.test((log += chunk)) && resolve(undefined));
        child.on("exit", () => reject(new Error(`mosquitto did not start:\n${log}`)));
      });
    },
    log: () => log,
    signal: (name) => child.kill(name),
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
    async remove() {
      await broker.kill();
      rmSync(folder, { recursive: true });
    },
  };
  await broker.start();
  return broker;
}
