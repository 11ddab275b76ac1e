import { once } from "node:events";
import { type Command, InvalidArgumentError } from "commander";
import { share } from "rxjs";
import { rosName } from "../../model/drivers.js";
import { isBusy } from "../../operator/roll-call.js";
import { watch } from "../../operator/watch.js";
import { openControlNode } from "../../ros/control-node.js";
import { teamNamespace } from "../../ros/graph.js";
import { InputError } from "../../runtime/errors.js";
import { EXIT, print, printableLine, printJson } from "../../runtime/output.js";
import { follow } from "../operator/follow.js";
import { type OperatorOptions, loadMission, operate, withMission, withTeam } from "../operator/session.js";
import { wholeNumber } from "../options.js";
import { untilStopped } from "../stopping.js";

const JOY = "/joy";
/** What Crazyswarm2's teleop, which its launch file starts unasked, does with these buttons. */
const TELEOP: Readonly<Record<number, string>> = { 1: "cut all motors", 3: "arm and disarm", 6: "land", 7: "take off" };
/** X on an Xbox pad, across from the button that cuts motors. */
const ABORT_BUTTON = 2;

interface Options extends OperatorOptions {
  readonly joy: string;
  readonly abortButton: number;
}

export function define(command: Command): void {
  withMission(
    withTeam(
      command,
      ["muster control mission.yaml --fleet lab.yaml --abort-button 0"],
      "each message as a JSON object",
    ),
  )
    .option("--joy <topic>", "the gamepad's sensor_msgs/msg/Joy topic", topicName, JOY)
    .option("--abort-button <number>", "the button that aborts, counting from 0", wholeNumber(0, 255), ABORT_BUTTON)
    .action((path: string, options: Options) => untilStopped((stopped) => serve(path, options, stopped)));
}

function topicName(text: string): string {
  const { error } = rosName.safeParse(text);
  if (error) throw new InvalidArgumentError(error.issues[0]!.message);
  return text;
}

function serve(path: string, options: Options, stopped: AbortSignal): Promise<void> {
  const { mission, fleet } = loadMission(path, options);
  const say = (text: string) => (options.json ? printJson({ message: text }) : print(`${printableLine(text)}\n`));
  const taken = TELEOP[options.abortButton];
  const hasTeleop = [...fleet.vehicles.values()].some(({ driver }) => driver.name === "crazyswarm2");
  if (taken && hasTeleop && options.joy === JOY) {
    throw new InputError(
      `Crazyswarm2's teleop uses button ${options.abortButton} of ${JOY} to ${taken}. Leave out --abort-button, and button ${ABORT_BUTTON} aborts.`,
    );
  }
  return operate(fleet, options, async (control) => {
    const news$ = watch(control.caller, control.team).pipe(share());
    const gamepad = { topic: options.joy, button: options.abortButton };
    const node = await openControlNode({ control, mission, news$, gamepad, say });
    // A team that has gone silent is taken to be as it was last seen.
    let busy = false;
    news$.subscribe(({ robots }) => {
      const states = robots.flatMap(({ agents, guards }) => [...agents, ...guards]).map(({ state }) => state);
      if (states.length > 0) busy = states.some(isBusy);
    });
    say(
      `The operator's services are under ${teamNamespace(control.team.fleet.team)}. Ctrl-C aborts a mission under way.`,
    );
    if (!stopped.aborted) await once(stopped, "abort");
    const status = busy ? await follow(control, mission, news$, stopped, options.json) : EXIT.success;
    await node.close();
    return status;
  });
}
