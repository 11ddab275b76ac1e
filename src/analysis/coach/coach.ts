/**
 * Holds what a trainee did against their role's plan. The trainee's own agent ran beside them, so the trace has it
 * start each step at the moment when the plan called for it.
 */
import type { Mission } from "../../language/model.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { Conduct, Finding } from "./conduct.js";
import { needlessQuestions, unfoundedTellings, withheldFacts } from "./facts.js";
import type { Role } from "./role.js";
import { earlySteps, lateSteps } from "./steps.js";

export interface Exercise {
  readonly mission: Mission;
  readonly role: Role;
  readonly trace: readonly TraceEvent[];
  readonly conduct: Conduct;
  readonly endT: number;
  /** How long a person may take to act before it is late. */
  readonly graceS: number;
}

export function coach(exercise: Exercise): Finding[] {
  const checks = [earlySteps, lateSteps, unfoundedTellings, withheldFacts, needlessQuestions];
  return checks.flatMap((check) => [...check(exercise)]).sort((a, b) => a.t - b.t);
}
