/** The report on paper: each drawing whole, and cut only between its rows where it is longer than a page. */
import { isRecurrent, titleOf } from "../../protocol/paths.js";
import type { History } from "../../trace/history.js";
import { textWidthPx } from "../drawing.js";
import { KEY_PX, MapFigure, statusesIn, TimelineKey } from "../figures.js";
import { isUnfolded, type Layout, layOut, type Rectangle } from "../plan-layout.js";
import { PlanGraph } from "../plan.js";
import { AXIS_PX, Lane, TimeAxis, TimeGrid } from "../timeline.js";
import { isNews } from "../wording.js";
import { hasMap } from "./map-panel.js";
import { Card, EventRow, Unlisted, type Viewed } from "./parts.js";

/** Drawings are made this wide, and scaled to the paper. */
const WIDTH_PX = 800;
const MAP_HEIGHT_PX = 560;
/** At that width, a strip this high fits on a page either way round. */
const STRIP_PX = 480;
const LANE_PX = 26;
const MARGIN_PX = 4;
const MOST_EVENTS = 10_000;

export function Drawings({ viewing, critical }: Viewed & { critical: ReadonlySet<string> }) {
  const { whole: history, site, tracks, stints, run } = viewing;
  return (
    <>
      {hasMap({ viewing }) && (
        <Card name="Map">
          <svg viewBox={`0 0 ${WIDTH_PX} ${MAP_HEIGHT_PX}`}>
            <MapFigure {...{ site, history, tracks, stints }} t={run.t} widthPx={WIDTH_PX} heightPx={MAP_HEIGHT_PX} />
          </svg>
        </Card>
      )}
      {plansToPrint(history).map((plan) => (
        <Plan history={history} plan={plan} />
      ))}
      <Timeline viewing={viewing} critical={critical} />
    </>
  );
}

/** The goal's, and each that is folded in the one above. A plan that is one of a series stays folded. */
function plansToPrint(history: History): string[] {
  const plans = [history.mission.goal];
  for (const plan of plans) {
    const steps = isUnfolded(history, plan) ? [] : history.children.get(plan)!;
    plans.push(...steps.filter((step) => history.children.get(step)?.length && !isRecurrent(step)));
  }
  return plans;
}

function Plan({ history, plan }: { history: History; plan: string }) {
  const [down, across] = [true, false].map((down) => layOut(history, plan, down)) as [Layout, Layout];
  const layout = down.width > WIDTH_PX && across.width < down.width ? across : down;
  const width = Math.max(layout.width + 2 * MARGIN_PX, WIDTH_PX);
  return (
    <Card name="Plan" title={`Plan of ${titleOf(plan)}`}>
      {stripsOf(layout, (STRIP_PX * width) / WIDTH_PX).map(([top, bottom]) => (
        <svg viewBox={`${(layout.width - width) / 2} ${top} ${width} ${bottom - top}`}>
          <PlanGraph {...{ history, layout }} inView={({ y, height }: Rectangle) => y < bottom && y + height > top} />
        </svg>
      ))}
      {layout.undrawn > 0 && <p class="hint">{layout.undrawn} arrows are too many to draw.</p>}
    </Card>
  );
}

/** The top and bottom of each. No cut goes through a box. */
function stripsOf({ boxes, height }: Layout, tallest: number): [number, number][] {
  const strips: [number, number][] = [];
  let [top, reached] = [-MARGIN_PX, 0];
  for (const box of boxes.toSorted((a, b) => a.y - b.y)) {
    if (reached > 0 && box.y > reached && box.y + box.height > top + tallest) {
      strips.push([top, (reached + box.y) / 2]);
      top = (reached + box.y) / 2;
    }
    reached = Math.max(reached, box.y + box.height);
  }
  return [...strips, [top, height + MARGIN_PX]];
}

function Timeline({ viewing: { whole, run }, critical }: Viewed & { critical: ReadonlySet<string> }) {
  const robots = [...whole.robots.values()];
  const gutterPx = Math.min(12 + Math.max(...robots.map(({ name }) => textWidthPx(name, 12))), WIDTH_PX / 2);
  const scale = { widthPx: WIDTH_PX - gutterPx - MARGIN_PX, startT: 0, endT: Math.max(run.t, 0.001) };
  const statuses = statusesIn(whole);
  const viewBox = (heightPx: number) => `${-gutterPx} 0 ${WIDTH_PX} ${heightPx}`;
  // A table's heading is printed again on each page.
  return (
    <Card name="Timeline">
      <table>
        <thead>
          <tr>
            <th>
              <svg viewBox={viewBox(AXIS_PX)}>
                <TimeAxis {...scale} />
              </svg>
            </th>
          </tr>
        </thead>
        <tbody>
          {robots.map((robot) => (
            <tr>
              <td>
                <svg viewBox={viewBox(LANE_PX)}>
                  <text x={-10} y={17} font-size={12} text-anchor="end">
                    {robot.name}
                  </text>
                  <TimeGrid {...scale} heightPx={LANE_PX} />
                  <Lane {...scale} {...{ robot, critical }} heightPx={LANE_PX} />
                </svg>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <svg viewBox={`-1 -8 ${Math.max(WIDTH_PX, statuses.length * KEY_PX.width)} ${KEY_PX.height + 8}`} font-size={12}>
        <TimelineKey statuses={statuses} />
      </svg>
    </Card>
  );
}

/** The oldest first. */
export function AllEvents({ viewing }: Viewed) {
  const events = viewing.whole.events.filter((event) => isNews(event, viewing.whole));
  return (
    <Card name="Events">
      {events.slice(0, MOST_EVENTS).map((event) => (
        <EventRow viewing={viewing} event={event} />
      ))}
      <Unlisted count={events.length - MOST_EVENTS} noun="event" />
    </Card>
  );
}
