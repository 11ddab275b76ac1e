/** The page's timeline and map as SVG files, for a paper. */
import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import { historyOf } from "../trace/history.js";
import { type RunModel, unpackMission } from "../trace/run-model.js";
import { Tracks } from "../trace/tracks.js";
import { LETTER_WIDTH, withoutControls } from "./drawing.js";
import { MapFigure, statusesIn, TimelineKey } from "./figures.js";
import { FONT, LIGHT } from "./palette.js";
import { AXIS_PX, Lane, TimeAxis, TimeGrid } from "./timeline.js";

const WIDTH_PX = 900;
const MAP_HEIGHT_PX = 700;
const LANE_PX = 26;

export function timelineSvg(runModel: RunModel): string {
  const history = historyOf(unpackMission(runModel.mission), runModel.events);
  const robots = [...history.robots.values()];
  const gutterPx = Math.ceil(20 + 12 * LETTER_WIDTH * Math.max(...robots.map(({ name }) => name.length)));
  const scale = { widthPx: WIDTH_PX, startT: 0, endT: Math.max(runModel.events.at(-1)?.t ?? 0, 0.001) };
  const lanesPx = robots.length * LANE_PX;
  return figure(
    `What each robot did in ${history.mission.goal}`,
    [gutterPx + WIDTH_PX + 10, AXIS_PX + lanesPx + 30],
    <g transform={`translate(${gutterPx} 0)`} font-size={12} fill={LIGHT.ink}>
      <TimeAxis {...scale} />
      <g transform={`translate(0 ${AXIS_PX})`}>
        <TimeGrid {...scale} heightPx={lanesPx} />
        {robots.map((robot, row) => (
          <g transform={`translate(0 ${row * LANE_PX})`}>
            <text x={-10} y={17} text-anchor="end">
              {robot.name}
            </text>
            <Lane {...scale} robot={robot} heightPx={LANE_PX} />
          </g>
        ))}
        <g transform={`translate(0 ${lanesPx + 10})`}>
          <TimelineKey statuses={statusesIn(history)} />
        </g>
      </g>
    </g>,
  );
}

export function tracksSvg({ mission, site, events, samples, stints = [], endT }: RunModel): string {
  const history = historyOf(unpackMission(mission), events);
  const tracks = new Tracks(history.robots.size, samples);
  return figure(
    `Where each vehicle went in ${history.mission.goal}`,
    [WIDTH_PX, MAP_HEIGHT_PX],
    <MapFigure {...{ site, history, tracks, stints }} t={endT} widthPx={WIDTH_PX} heightPx={MAP_HEIGHT_PX} />,
  );
}

export function figure(title: string, [width, height]: [number, number], drawing: ComponentChildren): string {
  const svg = renderToString(
    <svg
      xmlns="http://www.w3.org/2000/svg"
      {...{ width, height }}
      viewBox={`0 0 ${width} ${height}`}
      font-family={FONT}
    >
      <title>{title}</title>
      <rect {...{ width, height }} fill={LIGHT.card} />
      {drawing}
    </svg>,
  );
  // Preact writes an empty attribute as its bare name, which XML does not allow.
  const xml = svg.replace(/<\w+(?: [\w:-]+(?:="[^"]*")?)+/g, (tag) =>
    tag.replace(/( [\w:-]+)(="[^"]*")?/g, (whole, name: string, value?: string) => (value ? whole : `${name}=""`)),
  );
  return `${withoutControls(xml)}\n`;
}
