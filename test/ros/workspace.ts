/**
 * Builds ros_ws from a copy of the checkout, takes the copy away, and sources what was installed for every test.
 * With MUSTER_TEST_SOURCED set, it builds nothing, and the tests run the package `muster` that is already sourced.
 */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "../..");
const SOURCES = ["package.json", "tsconfig.json", "bin", "src", "tools", "launch", "recipes", "sim", "ros_ws/src"];

export default function setup() {
  if (!process.env.ROS_DISTRO || process.env.MUSTER_TEST_SOURCED) return;
  // Kept between runs, since compiling rclnodejs takes minutes.
  const workspace = join(tmpdir(), `muster-ros-${createHash("sha256").update(ROOT).digest("hex").slice(0, 8)}`);
  const copy = join(workspace, "src", "muster");
  rmSync(copy, { recursive: true, force: true });
  mkdirSync(copy, { recursive: true, mode: 0o700 });
  for (const path of SOURCES) cpSync(join(ROOT, path), join(copy, path), { recursive: true, preserveTimestamps: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  execFileSync("colcon", ["build"], { cwd: workspace, stdio: "inherit" });
  rmSync(copy, { recursive: true });

  const sourced = execFileSync("bash", ["-c", "source install/setup.bash && env -0"], { cwd: workspace });
  for (const entry of sourced.toString().split("\0")) {
    const [name, ...value] = entry.split("=");
    if (/PATH$/.test(name)) process.env[name] = value.join("=");
  }
}
