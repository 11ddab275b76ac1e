import { isDeepStrictEqual } from "node:util";
import type { Command } from "commander";
import { formatTime } from "../../analysis/narration/phrases.js";
import { sentence } from "../../analysis/why/words.js";
import type { Effect, Input } from "../../kernel/io.js";
import { counted, listOf } from "../../model/names.js";
import { type Bag, openBag } from "../../record/bag.js";
import { VERSION } from "../../record/format.js";
import { packetOf } from "../../record/parts.js";
import { type Difference, type Replay, replay } from "../../record/replay.js";
import { replayMonitors } from "../../runtime/bags/monitors.js";
import { EXIT, print, printable, printJson, printLines, printNotes } from "../../runtime/output.js";
import { withExamples } from "../options.js";

interface Options {
  readonly monitors?: string;
  readonly mission?: string;
  readonly json?: boolean;
}

const MOST_CHARACTERS = 600;

export function define(command: Command): void {
  withExamples(command, ["muster replay flight", "muster replay flight --monitors edited.fleet.yaml"])
    .argument("<bag>", "a bag's folder, or its file")
    .option("--monitors <fleet>", "instead, say which events this fleet file's monitors raise on the bag's topics")
    .option("--mission <file>", "with --monitors, the mission of a bag that has none in it")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExit status: 0 the same, 1 different, 2 wrong input, 3 the bag lacks some inputs.")
    .action((path: string, { monitors, mission, json }: Options) => {
      if (monitors !== undefined) return reportMonitors(replayMonitors(path, monitors, mission), json);
      if (mission !== undefined) command.error("error: --mission goes with --monitors", { exitCode: EXIT.wrongInput });
      report(openBag(path), json);
    });
}

function report(bag: Bag, json: boolean | undefined): void {
  const result = replay(bag);
  const whole = result.gaps.length === 0 && result.inputs > 0;
  process.exitCode = result.first ? EXIT.failure : whole ? EXIT.success : EXIT.noVerdict;
  printNotes(bag);
  if (json) return printJson({ same: !result.first && whole, version: VERSION, ...JSON.parse(asJson(result)) });
  const lines = [...(result.first ? differences(result.first, result) : [sameness(result)]), ...gaps(result)];
  printLines(lines.map(printable));
}

function reportMonitors({ rows, notes }: ReturnType<typeof replayMonitors>, json: boolean | undefined): void {
  printNotes({ notes });
  if (json) return rows.forEach(printJson);
  const when = (reports: (typeof rows)[number]["raised"]) =>
    listOf(reports.map(({ t, is }) => `${is === undefined ? "" : `${is ?? "unknown"} `}at ${formatTime(t)}`)) ||
    "never";
  for (const { agent, event, topic, messages, raised, raisedBefore } of rows) {
    const was = raisedBefore && (isDeepStrictEqual(raised, raisedBefore) ? "unchanged" : `was ${when(raisedBefore)}`);
    const basis = messages > 0 ? `${counted(messages, "message")} of ${topic}` : `the bag has nothing on ${topic}`;
    print(printable(`${agent}  ${event}: ${when(raised)}${was ? `; ${was}` : ""} (${basis})\n`));
  }
}

function sameness({ inputs, decisions, agents }: Replay): string {
  if (inputs === 0) return "Nothing could be replayed: the bag has no kernel's inputs from its start.";
  const from = `${counted(inputs, "input")} to ${counted(agents, "agent")}`;
  return `The same: ${from} led again to the ${counted(decisions, "decision")} recorded, and to every message.`;
}

function differences(first: Difference, { firstDecision, versions }: Replay): string[] {
  const lines = firstDecision
    ? describe("The first decision that differs", firstDecision)
    : ["Every decision is the same, but something else differs."];
  if (first !== firstDecision) lines.push(...describe("The first difference of any kind", first));
  const others = versions.filter((version) => version !== VERSION);
  if (others.length > 0) lines.push(`The versions differ: ${listOf(others)} recorded it, and ${VERSION} replayed it.`);
  return lines;
}

function describe(title: string, { t, agent, number, input, recorded, replayed, failure }: Difference): string[] {
  const words = (effect: Effect | undefined) =>
    effect?.kind === "trace" ? sentence({ t, agent, ...effect.decision }) : effect ? fields(effect) : "nothing more";
  // Two decisions may differ only in what their sentences leave out.
  const say = (effect: Effect | undefined) =>
    effect && words(recorded) === words(replayed) ? fields(effect) : words(effect);
  return [
    `${title} is ${agent}'s, at ${formatTime(t)}, on its input ${number}:`,
    `  input     ${fields(input)}`,
    `  recorded  ${say(recorded)}`,
    `  replayed  ${failure === undefined ? say(replayed) : `the kernel failed: ${failure}`}`,
  ];
}

function gaps({ gaps }: Replay): string[] {
  const advice = "`ros2 bag record` must be running before the agents start.";
  const lines = gaps.map(
    ({ agent, t }) => `${agent} was not replayed from ${formatTime(t)}: inputs before then are missing.`,
  );
  return lines.length > 0 ? [...lines, advice] : [];
}

/** Packets are shown by what they say, and other bytes by their number. */
function asJson(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, plain: unknown) {
    const raw = this[key];
    if (!(raw instanceof Uint8Array)) return plain;
    const packet = packetOf(raw);
    return packet ? { from: packet.from, messages: packet.messages, pulse: packet.pulse } : counted(raw.length, "byte");
  });
}

function fields({ kind, ...rest }: Input | Effect): string {
  const text = Object.keys(rest).length > 0 ? `${kind} ${asJson(rest)}` : kind;
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}...` : text;
}
