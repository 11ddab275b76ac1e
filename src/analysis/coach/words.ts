/** The role card and the debrief, for a person. */
import { counted, listOf } from "../../model/names.js";
import { labelOf } from "../../protocol/paths.js";
import { callOf, literalText } from "../graphs/words.js";
import { formatTime } from "../narration/phrases.js";
import type { Finding } from "./conduct.js";
import type { Role } from "./role.js";

export const span = (seconds: number): string => `${Number(seconds.toFixed(1))} s`;

const FAULTS: Readonly<Record<Finding["fault"], string>> = {
  late: "late",
  "out-of-order": "out of order",
  "not-passed-on": "not passed on",
  "needless-question": "needless question",
};

export function roleCard({ trainee, assignments, owed, wanted }: Role): string[] {
  const deeds = assignments.map(({ step, cue }) => {
    const { name, onlyIf = [], needs = [], uses = [], makes = [] } = step;
    const { args, repetitions } = callOf(step);
    const terms = [
      cue,
      args.length > 0 && `with ${listOf(args.map((arg) => arg.replace(/^(\S+) = \1$/, 'its plan\'s "$1"')))}`,
      onlyIf.length > 0 && `only if ${listOf(onlyIf.map(literalText))}`,
      needs.length > 0 && `once ${listOf(needs.map(literalText))}`,
      uses.length > 0 && `when you are granted ${listOf(uses)}`,
      ...repetitions,
      makes.length > 0 && `which makes ${listOf(makes.map(literalText))}`,
    ];
    return [`do ${labelOf(name)}`, terms.filter(Boolean).join(", ")] as const;
  });
  const rows = [
    ...new Map(deeds.map((row) => [row.join(), row])).values(),
    ...[...owed].map(
      ([fact, { to, unasked }]) =>
        [`tell ${fact}`, `for ${listOf(to)}, ${unasked ? "whenever you have news" : "once you are asked"}`] as const,
    ),
    ...[...wanted].map(([fact, { from, unasked }]) =>
      unasked
        ? ([`(${fact})`, `${listOf(from, "or")} will tell you`] as const)
        : ([`ask ${fact}`, `${listOf(from, "or")} will not tell you unless you ask`] as const),
    ),
  ];
  const width = Math.max(...rows.map(([move]) => move.length));
  return [`You are ${trainee}.`, ...rows.map(([move, terms]) => `  ${move.padEnd(width)}  ${terms}`)];
}

export function debriefInWords({ trainee }: Role, findings: readonly Finding[]): string[] {
  const width = Math.max(0, ...findings.map(({ fault }) => FAULTS[fault].length));
  return [
    `Debrief of ${trainee}: ${findings.length === 0 ? "no faults" : counted(findings.length, "fault")}.`,
    ...findings.map(
      ({ t, fault, message }) => `${formatTime(t).padStart(10)}  ${FAULTS[fault].padEnd(width)}  ${message}`,
    ),
  ];
}
