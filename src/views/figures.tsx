/** Whole drawings that stand still: for SVG files and for paper. */
import type { History, Status } from "../trace/history.js";
import type { Site, Stint } from "../trace/run-model.js";
import type { Tracks } from "../trace/tracks.js";
import { cameraFor } from "./camera.js";
import { groundLabels } from "./map-labels.js";
import { Swept } from "./map-marks.js";
import { Ground, Trails, Vehicles } from "./map.js";
import { hueOf, LIGHT, wordFor } from "./palette.js";

export const KEY_PX = { width: 110, height: 14 };

interface MapProps {
  readonly site: Site;
  readonly history: History;
  readonly tracks: Tracks;
  readonly stints: readonly Stint[];
  readonly t: number;
  readonly widthPx: number;
  readonly heightPx: number;
}

export function MapFigure({ widthPx, heightPx, stints, ...rest }: MapProps) {
  const camera = cameraFor(rest.site, rest.tracks, widthPx, heightPx);
  const moment = { ...rest, camera };
  return (
    <>
      <Ground {...moment} />
      <Swept {...moment} stints={stints} />
      <Trails {...moment} />
      <Vehicles {...moment} labels={groundLabels(rest.site, camera)} />
    </>
  );
}

export const statusesIn = ({ robots }: History): Status[] => [
  ...new Set([...robots.values()].flatMap(({ spans }) => spans.map(({ status }) => status))),
];

/** What the shapes of a timeline mean. */
export function TimelineKey({ statuses }: { statuses: readonly Status[] }) {
  return statuses.map((status, index) => (
    <g transform={`translate(${index * KEY_PX.width} 0)`}>
      <rect
        width={14}
        y={status === "suspended" ? 5 : 0}
        height={status === "suspended" ? 1 : 11}
        stroke-dasharray={status === "suspended" || status === "lost" ? "3 2" : undefined}
        rx={2}
        fill={LIGHT[hueOf(status)]}
        fill-opacity={0.2}
        stroke={LIGHT[hueOf(status)]}
      />
      <text x={20} y={10}>
        {wordFor(status)}
      </text>
    </g>
  ));
}
