/** `muster pause`, `resume`, `abort`, `lost`, `release` and `cut-motors`, which need only the fleet file. */
import type { Command } from "commander";
import type { Control } from "../../operator/control.js";
import type { Outcome } from "../../operator/outcome.js";
import { InputError } from "../../runtime/errors.js";
import { loadFleet, loadFleetToReach } from "../../runtime/load-fleet.js";
import { type OperatorOptions, operate, tellOutcome, tellWaiting, withTeam } from "../operator/session.js";

export function define(command: Command): void {
  const verb = command.name() as "pause" | "resume" | "abort" | "lost" | "release" | "cut-motors";
  // These can set vehicles going, so they need a sound fleet file. A stop must get through without one.
  const read = verb === "resume" || verb === "lost" || verb === "release" ? loadFleet : loadFleetToReach;
  const give = (options: OperatorOptions, send: (control: Control) => Promise<Outcome>) =>
    operate(read(options.fleet), options, async (control) => tellOutcome(await send(control), options));
  if (verb === "lost") {
    withTeam(command, ["muster lost Kestrel --fleet lab.yaml"])
      .argument("<robot>", "an agent that you know has stopped for good")
      .action((robot: string, options: OperatorOptions) =>
        give(options, (control) => control.declareLost(robot.normalize())),
      );
  } else if (verb === "release") {
    withTeam(command, ["muster release Kestrel --fleet lab.yaml"])
      .argument("<robot>", "a vehicle that you have looked over, and that nobody is steering")
      .action((robot: string, options: OperatorOptions) =>
        give(options, (control) => control.release(robot.normalize())),
      );
  } else if (verb === "resume") {
    withTeam(command, ["muster resume --fleet lab.yaml"]).action((options: OperatorOptions) =>
      give(options, (control) => control.resume()),
    );
  } else if (verb === "cut-motors") {
    withTeam(command, ["muster cut-motors Kestrel --fleet lab.yaml", "muster cut-motors --all --fleet lab.yaml"])
      .argument("[robot]", "whose motors to cut")
      .option("--all", "cut those of every vehicle")
      .action((robot: string | undefined, options: OperatorOptions & { all?: boolean }) => {
        if ((robot === undefined) === !options.all) {
          throw new InputError(
            "Name one robot, or give --all. A drone whose motors are cut falls: `muster abort` lands it.",
          );
        }
        return give(options, (control) => control.cutMotors(robot?.normalize()));
      });
  } else {
    withTeam(command, [`muster ${verb} --fleet lab.yaml`], "who is at rest and who is not, as JSON").action(
      (options: OperatorOptions) => give(options, (control) => control.stop(verb, { meanwhile: tellWaiting() })),
    );
  }
}
