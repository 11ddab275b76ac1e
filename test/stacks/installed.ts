/** Finds each stack where its own manual installs it. A test whose stack is absent is skipped, with the reason. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import type { TestContext } from "vitest";
import { prefixOf } from "../../src/ros/ament.js";

export const onPath = (name: string): string | undefined =>
  [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

export function needProgram(test: TestContext, name: string): string {
  return onPath(name) ?? test.skip(`${name} is not on the PATH.`);
}

/** Gives the prefix under which the package is installed. */
export function needPackage(test: TestContext, name: string): string {
  return prefixOf(name) ?? test.skip(`The ROS 2 package ${name} is not sourced.`);
}

/** Gives the folder of PX4's build for simulation. */
export function needPx4(test: TestContext): string {
  const build = join(process.env.PX4_DIR ?? join(homedir(), "PX4-Autopilot"), "build/px4_sitl_default");
  test.skip(!existsSync(join(build, "bin/px4")), `PX4's simulator is not in ${build}. PX4_DIR names another checkout.`);
  return build;
}

export function needArduCopter(test: TestContext) {
  const checkout = process.env.ARDUPILOT_DIR ?? join(homedir(), "ardupilot");
  const program = join(checkout, "build/sitl/bin/arducopter");
  test.skip(!existsSync(program), `ArduCopter's simulator is not at ${program}. ARDUPILOT_DIR names another checkout.`);
  return { program, defaults: join(checkout, "Tools/autotest/default_params/copter.parm") };
}
