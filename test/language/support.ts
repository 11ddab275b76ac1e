import type { Compiled } from "../../src/language/compile.js";
import { tryInline } from "../support/compile.js";

export const TEAM = { goal: "Goal", agents: { r1: { can: ["A", "B", "C", "D"] } } };

/** Each problem as `file:line:column severity code: message suggestion`. */
export function found({ diagnostics }: Compiled): string[] {
  return diagnostics.map(({ file, line, column, severity, code, message, suggestion }) =>
    `${file}:${line}:${column} ${severity} ${code}: ${message} ${suggestion ?? ""}`.trim(),
  );
}

export const recipeProblems = (recipes: string, mission: object = TEAM) => found(tryInline({ recipes, mission }));
