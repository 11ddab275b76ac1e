/** Each robot's work against time: a lane for each, for the page and for figures. */
import { useContext } from "preact/hooks";
import { formatTime } from "../analysis/narration/phrases.js";
import type { Period, RobotState } from "../trace/history.js";
import { fitted, multiples, pickable, px, roundStep, type Selectable } from "./drawing.js";
import { Colours, hueOf, wordFor } from "./palette.js";
import { wordsFor } from "./wording.js";

export interface TimeScale {
  readonly widthPx: number;
  readonly startT: number;
  readonly endT: number;
}

/** What lies outside the scale is at its ends. */
export function xAt(t: number, { widthPx, startT, endT }: TimeScale): number {
  return px(Math.max(0, Math.min((t - startT) / (endT - startT), 1)) * widthPx);
}

export const AXIS_PX = 22;
const TICK_PX = 72;
const STEPS_S = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600];

function ticks({ widthPx, startT, endT }: TimeScale): number[] {
  const leastS = ((endT - startT) * TICK_PX) / Math.max(widthPx, TICK_PX);
  const stepS = (leastS > 0.5 && STEPS_S.find((step) => step >= leastS)) || roundStep(leastS);
  return multiples(stepS, startT, endT);
}

export function TimeAxis(scale: TimeScale) {
  const { soft, line } = useContext(Colours);
  return (
    <g font-size={11} fill={soft}>
      {ticks(scale).map((t) => {
        const x = xAt(t, scale);
        return (
          <g key={t}>
            <path d={`M${x} ${AXIS_PX - 16}v16`} stroke={line} />
            <text x={x + 4} y={AXIS_PX - 7}>
              {x < scale.widthPx - 34 && formatTime(t).replace(/\.?0{1,2}$/, "")}
            </text>
          </g>
        );
      })}
    </g>
  );
}

export function TimeGrid({ heightPx, ...scale }: TimeScale & { heightPx: number }) {
  const lines = ticks(scale).map((t) => `M${xAt(t, scale)} 0v${heightPx}`);
  return <path d={lines.join("")} stroke={useContext(Colours).grid} />;
}

interface LaneProps extends TimeScale, Selectable {
  readonly robot: RobotState;
  readonly heightPx: number;
  /** Steps to underline. */
  readonly critical?: ReadonlySet<string>;
}

/** What has not ended is drawn to the end of the scale. */
export function Lane(props: LaneProps) {
  const { robot, heightPx, startT, endT, selection, critical } = props;
  const colours = useContext(Colours);
  const xOf = (t: number) => xAt(t, props);
  const isShown = ({ fromT, toT = endT }: Period) => toT >= startT && fromT <= endT;
  const boxOf = ({ fromT, toT = endT }: Period) => ({ x: xOf(fromT), width: px(Math.max(xOf(toT) - xOf(fromT), 1.5)) });
  const [y, height, fontPx] = heightPx > 22 ? [4, heightPx - 8, 11] : [2, heightPx - 4, 10];
  const label = (text: string, { x, width }: { x: number; width: number }, fill: string) => (
    <text x={x + 6} y={heightPx / 2 + fontPx * 0.36} font-size={fontPx} font-weight={500} fill={fill}>
      {fitted(text, width - 11, fontPx, 500)}
    </text>
  );
  return (
    <g>
      {onePerPixel(
        robot.outages.filter(isShown),
        ({ fromT }) => xOf(fromT),
        ({ event }) => event.kind,
      ).map((outage) => {
        const box = boxOf(outage);
        const { text } = wordsFor(outage.event);
        return (
          <g {...pickable(props, { event: outage.event }, `${robot.name} ${text}`)}>
            <title>{`${robot.name} ${text} at ${formatTime(outage.fromT)}`}</title>
            <rect {...box} y={1} height={heightPx - 2} fill={colours.red} fill-opacity={0.09} />
            <path d={`M${box.x} 1v${heightPx - 2}`} stroke={colours.red} stroke-width={2} />
          </g>
        );
      })}
      {onePerPixel(
        robot.spans.filter(isShown),
        ({ fromT, toT = endT }) => xOf((fromT + toT) / 2),
        ({ status }) => status,
      ).map((span) => {
        const { step, action, status, fromT, toT } = span;
        const [box, colour, chosen] = [boxOf(span), colours[hueOf(status)], selection?.step === step];
        const title = `${action} on ${robot.name}, ${wordFor(status)}`;
        const held = status === "suspended";
        return (
          <g {...pickable(props, { step }, title)}>
            <title>{`${title}: ${formatTime(fromT)}${toT === undefined ? " onwards" : ` to ${formatTime(toT)}`}`}</title>
            {held ? (
              <path
                d={`M${box.x} ${heightPx - 1.5}h${box.width}`}
                stroke={colour}
                stroke-width={2}
                stroke-dasharray="3 2"
              />
            ) : (
              <rect
                {...{ ...box, y, height }}
                rx={3}
                fill={colour}
                fill-opacity={0.2}
                stroke={chosen ? colours.ink : colour}
                stroke-width={chosen ? 2 : 1}
                stroke-opacity={chosen ? 1 : 0.7}
                stroke-dasharray={status === "lost" ? "3 2" : undefined}
              />
            )}
            {!held && status !== "lost" && critical?.has(step) && (
              <path d={`M${box.x} ${y + height}h${box.width}`} stroke={colours.violet} stroke-width={2.5} />
            )}
            {!held && label(action, box, colours.ink)}
          </g>
        );
      })}
      {onePerPixel(
        robot.marks.filter(({ t }) => t >= startT && t <= endT),
        ({ t }) => xOf(t) / 3,
        ({ kind }) => kind,
      ).map((event) => {
        const { text, hue } = wordsFor(event);
        return (
          <g {...pickable(props, { event }, `${event.agent} ${text}`)}>
            <title>{`${event.agent} ${text} at ${formatTime(event.t)}`}</title>
            <path d={`M${xOf(event.t)} 0.5l4.5 4.5l-4.5 4.5l-4.5-4.5z`} fill={colours[hue]} stroke={colours.card} />
          </g>
        );
      })}
    </g>
  );
}

/** However long the mission, a lane has no more shapes of one kind than it has pixels. */
function onePerPixel<Item>(items: readonly Item[], xOf: (item: Item) => number, kindOf: (item: Item) => string) {
  return [...new Map(items.map((item) => [`${Math.round(xOf(item))}${kindOf(item)}`, item])).values()];
}
