import { Observable } from "rxjs";
import type { Report } from "../kernel/io.js";
import type { AgentName } from "../model/mission.js";
import type { Scenario } from "../model/scenario.js";
import type { Clock } from "./ports.js";

/**
 * The scenario's events that this agent perceives, counted from `originMs`. Those already past come at once, since an
 * event stays true. Each process has its own origin, so none is marked as one that every teammate perceives.
 */
export function scriptedEvents(
  scenario: Scenario,
  self: AgentName,
  clock: Clock,
  originMs: number,
): Observable<Report> {
  return new Observable((subscriber) => {
    for (const [occurrence, { atMs, event, payload, by = self }] of scenario.events.entries()) {
      const percept = { kind: "percept", event, occurrence, ...(payload && { payload }) } as const;
      if (by === self) subscriber.add(clock.at(originMs + atMs, () => subscriber.next(percept)));
    }
  });
}
