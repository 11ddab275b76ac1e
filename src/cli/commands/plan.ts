import { type Command, InvalidArgumentError, Option } from "commander";
import { assign, currentPlan, propose } from "../../operator/planning.js";
import { NotReady, PAUSED, UNDER_WAY } from "../../operator/preflight.js";
import { Refused } from "../../operator/responder.js";
import { isBusy } from "../../operator/roll-call.js";
import { EXIT, print, printError, printJson } from "../../runtime/output.js";
import { type OperatorOptions, loadMission, operate, tellOutcome, withMission, withTeam } from "../operator/session.js";
import { planTable, preflightTable } from "../operator/tables.js";

type Assignment = readonly [role: string, agent: string];

interface Options extends OperatorOptions {
  readonly assign?: readonly Assignment[];
  readonly reject?: boolean;
}

export function define(command: Command): void {
  const examples = [
    "muster plan mission.yaml --fleet lab.yaml",
    "muster plan --assign Scout=Kestrel",
    "muster plan --reject",
  ];
  withMission(withTeam(command, examples, "each role as a JSON object"))
    .option("--assign <role=agent>", "give a role to this agent; give it once for each", assignments)
    .addOption(new Option("--reject", "end the run without starting it").conflicts("assign"))
    .action((path: string, options: Options) => plan(path, options));
}

function assignments(text: string, earlier: readonly Assignment[] = []): Assignment[] {
  const [role, agent, more] = text
    .normalize()
    .split("=")
    .map((part) => part.trim());
  if (!role || !agent || more !== undefined) throw new InvalidArgumentError("Expected ROLE=AGENT.");
  return [...earlier, [role, agent]];
}

function plan(path: string, options: Options): Promise<void> {
  const { mission, fleet } = loadMission(path, options);
  return operate(fleet, options, async (control) => {
    if (options.reject) {
      if ((await control.status()).answers.some(({ state }) => isBusy(state)))
        throw new Refused("The mission is already under way. `muster abort` stops it.");
      return tellOutcome(await control.stop("abort"), options);
    }
    let roles;
    let next = "Nothing has moved. `muster start` approves this plan; --assign changes it, and --reject ends it.";
    try {
      roles = await propose(control, mission);
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      if (!error.findings.some(({ detail }) => detail === UNDER_WAY || detail === PAUSED)) {
        (options.json ? printError : print)(preflightTable(error.findings));
        return EXIT.failure;
      }
      roles = await currentPlan(control, mission);
      next = "The mission is under way. --assign moves a role, and a step of it that has begun then begins again.";
    }
    for (const [role, agent] of options.assign ?? []) roles = await assign(control, mission, role, agent);
    if (options.json) roles.forEach(printJson);
    else print(`${planTable(roles)}\n${next}\n`);
    return EXIT.success;
  });
}
