/** All that the evaluator takes from a run: the choices that the meaning of a mission leaves to the team. */
import { nameOf } from "../../../src/protocol/paths.js";
import type { Run } from "../trial.js";

export const ms = (t: number) => Math.round(t * 1e6) / 1e3;

export function allocationOf(run: Run) {
  return {
    /** Each plan's recipe and who holds its steps. */
    plans: new Map<string, any>(run.events("established").map((event) => [event.plan, event])),
    /** Who was given each instance of a repeated step, in order. */
    allotments: run.trace.flatMap((event: any) => {
      const moved = event.kind === "reassigned" ? event.steps.map((step) => ({ step, to: event.to[0] })) : [];
      const given = event.kind === "allotted" ? event.instances : moved;
      return given.map(({ step, to }, place) => ({
        atMs: ms(event.t),
        path: `${event.plan}/${nameOf(step)}`,
        to,
        place,
      }));
    }),
    /** The order in which steps began, for where the language leaves it open. */
    turns: new Map<string, number>(run.events("started").map(({ step }, turn) => [step, turn])),
    /** When each step won its resources. */
    acquiredMs: new Map<string, number>(run.events("acquired").map(({ step, t }) => [step, ms(t)])),
  };
}

export type Allocation = ReturnType<typeof allocationOf>;
