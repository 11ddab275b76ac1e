import type { Command } from "commander";
import { moveInWords, readScript, type TimedMove } from "../../analysis/coach/moves.js";
import { roleOf } from "../../analysis/coach/role.js";
import { debriefInWords, roleCard } from "../../analysis/coach/words.js";
import { formatTime } from "../../analysis/narration/phrases.js";
import { InputError } from "../../runtime/errors.js";
import { agentNamed, loadRehearsal, type WorldOptions } from "../../runtime/load.js";
import { EXIT, paintFor, printJson, printLines, write } from "../../runtime/output.js";
import { readChecked } from "../../runtime/read.js";
import { worldOf } from "../../runtime/world.js";
import { appendingTo } from "../../runtime/write.js";
import { Drill } from "../../sim/drill/drill.js";
import { duration, speedFactor, wholeNumber, withExamples, withWorld } from "../options.js";
import { attend } from "../train-keyboard.js";

interface Options extends WorldOptions {
  readonly as: string;
  readonly seed: number;
  readonly speed: number;
  readonly grace: number;
  readonly script?: string;
  readonly save?: string;
  readonly hints?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withExamples(withWorld(command), [
    "muster train recipes/launch_status --as Engines --scenario recipes/launch_status/holds.scenario.yaml",
    "muster train mission.yaml --as pilot --speed 2 --hints --save first-try.moves",
    "muster train mission.yaml --as pilot --script first-try.moves --json",
  ])
    .argument("<mission>", "a mission file, or its folder")
    .requiredOption("--as <agent>", "the agent whose place you take")
    .option("--speed <factor>", "simulated seconds to each real one", speedFactor(1000), 1)
    .option("--grace <time>", "how long you may take to act, in simulated time (default: 5s)", duration)
    .option("--hints", "say when each of your steps is due")
    .option("--script <file>", "play these timed moves at once, in place of the keyboard")
    .option("--save <file>", "write your moves to this new file, as a script")
    .option("--seed <number>", "the same seed and moves give the same drill", wholeNumber(0), 1)
    .option("--json", "print the debrief as JSON, and all else on standard error")
    .addHelpText("after", "\nExit status: 0 no faults, 1 faults, 2 wrong input.")
    .action(train);
}

async function train(missionPath: string, options: Options): Promise<void> {
  const { seed, hints, json, grace = 5000 } = options;
  const loaded = loadRehearsal(missionPath, options);
  const { mission } = loaded;
  const role = roleOf(mission, agentNamed(mission, options.as));
  if (role.steps.size + role.owed.size === 0)
    throw new InputError(`${role.trainee} has no step to do and no fact to tell, so there is nothing to practise.`);
  const script =
    options.script === undefined
      ? undefined
      : readChecked(options.script, (source, problems) => readScript(source, mission, role, problems));
  // Each move is written as it is made, so that none is lost however the drill ends.
  const append = options.save === undefined ? undefined : appendingTo(options.save);
  const save = (move: TimedMove) => append?.(`${moveInWords(move)}\n`);

  const stream = json ? "stderr" : "stdout";
  const paint = paintFor(stream);
  const say = (...lines: string[]) => write(stream, lines.map((line) => `${line}\n`).join(""));
  const width = Math.min(24, Math.max(8, ...Array.from(mission.agents.keys(), ({ length }) => length)));
  const drill = new Drill({
    world: { ...worldOf(loaded), seed },
    role,
    hints,
    show(t, who, text) {
      const line = `${(who ?? "You").padEnd(width)}  ${text}`;
      say(`${paint("dim", formatTime(t).padStart(10))}  ${who === undefined ? paint("bold", line) : line}`);
    },
  });
  const play = (move: TimedMove) => (save(move), drill.play(move));
  say(...roleCard(role), "");
  if (script) script.forEach(play);
  else await attend(drill, { mission, role, speed: options.speed, play, say });
  drill.runUntil(Infinity);
  // Where a stuck team gives up depends on how long somebody was at the keyboard.
  if (!script && !drill.verdict && !drill.quit) save({ verb: "quit", atMs: drill.nowT * 1000 });

  const findings = drill.debrief(grace);
  const { verdict, nowT: t } = drill;
  process.exitCode = findings.length === 0 ? EXIT.success : EXIT.failure;
  if (json) return printJson({ trainee: role.trainee, verdict: verdict ?? null, t, findings });
  const ending = verdict === "success" ? "succeeded" : verdict === "failure" ? "failed" : "had no verdict";
  printLines(["", `${mission.goal} ${ending} at ${formatTime(t)}.`, ...debriefInWords(role, findings)]);
}
