// Makes a checkout ready to run: installs what is missing, then bundles. It may import no package.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { requireNodeVersion } from "../bin/node-version.js";

requireNodeVersion();
process.chdir(join(import.meta.dirname, ".."));
const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});
const { packages } = readJson("package-lock.json");
const { dependencies, devDependencies } = packages[""];
const isInstalled = (name) =>
  readJson(`node_modules/${name}/package.json`).version === packages[`node_modules/${name}`].version;

if (Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  void import("./build.js");
} else {
  console.error("Installing Muster's dependencies...");
  // Installing runs `prepare`, which bundles. Standard output stays clear for the command that follows.
  const install = [existsSync("node_modules") ? "install" : "ci", "--include=dev", "--no-audit", "--no-fund"];
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...install], { stdio: ["ignore", 2, 2] });
  process.exitCode = status === 0 ? 0 : 1;
}
