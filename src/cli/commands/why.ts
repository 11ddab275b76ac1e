import type { Command } from "commander";
import { formatTime } from "../../analysis/narrate-phrases.js";
import { type Reason, stepsNamed, why } from "../../analysis/why.js";
import type { Mission } from "../../language/model.js";
import { listOf, quote, similar } from "../../language/names.js";
import { actionOf } from "../../protocol/paths.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { openBag } from "../../record/bag.js";
import { InputError } from "../errors.js";
import { withExamples } from "../habits.js";
import { paintFor, print, printable, printJson, printNotes } from "../output.js";

/** Beyond this many steps of one name, the user is asked to choose. */
const MOST_STEPS = 3;

export function define(command: Command): void {
  withExamples(command, ["muster why flight Scouting", "muster why flight BackupScouting/SweepingNorth --json"])
    .argument("<bag>", "a bag's folder, or its file")
    .argument("[step]", "a step's name, or the end of its path (default: the mission's goal)")
    .option("--json", "print the reasons, one JSON object a line")
    .action(answer);
}

function answer(path: string, name: string | undefined, { json }: { json?: boolean }): void {
  const bag = openBag(path);
  const trace: TraceEvent[] = [];
  for (const entry of bag.read(["event"])) if ("event" in entry && entry.event.kind !== "sent") trace.push(entry.event);
  printNotes(bag);
  const reasons = reasonsFor(bag.mission, trace, name?.normalize() ?? bag.mission.goal);
  if (json) return reasons.forEach(printJson);
  const paint = paintFor("stdout");
  const lineOf = ({ depth, text, t }: Reason, index: number) => {
    if (depth === 0) return `${index === 0 ? "" : "\n"}${paint("bold", printable(text))}\n`;
    const time = paint("dim", (t === undefined ? "" : formatTime(t)).padStart(10));
    return `${time}${"  ".repeat(depth)}${printable(text)}\n`;
  };
  print(reasons.map(lineOf).join(""));
}

function reasonsFor(mission: Mission, trace: readonly TraceEvent[], name: string, asked = new Set<string>()): Reason[] {
  const paths = stepsNamed(mission, trace, name);
  if (paths.length > MOST_STEPS) throw new InputError(`${quote(name)} may be ${listOf(paths, "or")}. Name one.`);
  if (paths.length > 0) return paths.flatMap((path) => why(mission, trace, path));

  asked.add(name);
  const recipes = [...mission.recipes.values()];
  const recipe = recipes.find(({ steps }) => steps.some((step) => step.name === name || actionOf(step.name) === name));
  const reaction = mission.reactions.find((each) => each.do === name);
  if (reaction) {
    const perceived = trace.some((event) => event.kind === "perceived" && event.event === reaction.when);
    const cause = perceived ? `was not perceived by an agent at work within ${reaction.during}` : "was never perceived";
    return [{ depth: 0, text: `${name} never began. It is the reaction to ${reaction.when}, which ${cause}.` }];
  }
  if (!recipe) {
    const names = [mission.goal, ...recipes.flatMap(({ steps }) => steps.map((step) => step.name))];
    const meant = similar(name, names, 1);
    const advice = meant === undefined ? `It has ${listOf([...new Set(names)])}.` : `Did you mean ${quote(meant)}?`;
    throw new InputError(`The mission has no step ${quote(name)}. ${advice}`);
  }
  const text = `${name} never started. It is a step of the recipe ${recipe.name}, which no team took up.`;
  const above = recipe.achieves.find((action) => !asked.has(action) && stepsNamed(mission, trace, action).length > 0);
  const fired = recipe.achieves.find((action) => mission.reactions.some((each) => each.do === action));
  const next = above ?? fired;
  return [{ depth: 0, text }, ...(next === undefined ? [] : reasonsFor(mission, trace, next, asked))];
}
