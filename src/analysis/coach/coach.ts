/**
 * Holds what a trainee did against their role's plan. The trainee's own agent ran beside them, so the trace has it
 * start each step at the moment when the plan called for it.
 */
import type { Exercise, Finding } from "./conduct.js";
import { needlessQuestions, unfoundedTellings, withheldFacts } from "./facts.js";
import { earlySteps, lateSteps } from "./steps.js";

export function coach(exercise: Exercise): Finding[] {
  const checks = [earlySteps, lateSteps, unfoundedTellings, withheldFacts, needlessQuestions];
  return checks.flatMap((check) => [...check(exercise)]).sort((a, b) => a.t - b.t);
}
