/** Each step that lost its robot, with how long the repair took, and then the faults and decisions behind them. */
import { formatTime } from "../../analysis/narration/phrases.js";
import { fullTitleOf } from "../../analysis/why/words.js";
import type { Repair } from "../../trace/repairs.js";
import { durationWords } from "../wording.js";
import { Card, EventRow, Unlisted, type Viewed } from "./parts.js";

const KINDS = new Set(
  "killed crashed restarted paused fault healed guarded given-up joined reassigned unfilled".split(" "),
);

function outcomeOf({ outcome, from, to }: Repair): string {
  return {
    "handed-over": `${from} to ${to}`,
    resumed: `${from} again`,
    unfilled: `${from} to nobody`,
    cancelled: `${from}, then called off`,
    open: `${from}, not repaired`,
  }[outcome];
}

export function Repairs({ viewing, most }: Viewed & { most: number }) {
  const { repairs } = viewing.whole;
  const events = viewing.whole.events.filter(
    (event) =>
      KINDS.has(event.kind) ||
      (event.kind === "elected" && event.term > 1) ||
      (event.kind === "ended" && event.result === "unable"),
  );
  return (
    <Card name="Repairs" title="Faults and repairs">
      <div class="scroll">
        {repairs.length > 0 && (
          <table>
            <thead>
              <tr>
                <th>Step</th>
                <th>Went from</th>
                <th class="number">Lost at</th>
                <th class="number">Took</th>
              </tr>
            </thead>
            <tbody>
              {repairs.slice(0, most).map((repair) => (
                <tr>
                  <td>
                    <button onClick={() => viewing.select({ step: repair.step })}>{fullTitleOf(repair.step)}</button>
                  </td>
                  <td>{outcomeOf(repair)}</td>
                  <td class="number">{formatTime(repair.fromT)}</td>
                  <td class="number">{repair.toT === undefined ? "–" : durationWords(repair.toT - repair.fromT)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
        {repairs.some(({ cause }) => cause.kind === "given-up") && (
          <p class="hint">
            Where no recording shows what befell a robot, its loss counts from when the team gave it up.
          </p>
        )}
        <Unlisted count={repairs.length - most} noun="repair" />
        {events.length === 0 && <p class="hint">No robot was lost or became unable, so nothing needed repair.</p>}
        {events.slice(0, most).map((event) => (
          <EventRow viewing={viewing} event={event} />
        ))}
        <Unlisted count={events.length - most} noun="event" />
      </div>
    </Card>
  );
}
