/** What a map lays over the ground: what has been swept, and the places of a step or of a form. */
import { useContext, useId } from "preact/hooks";
import type { Area } from "../model/fleet.js";
import { passesOf, swathWidthM } from "../trace/coverage.js";
import type { Places } from "../trace/places.js";
import type { Spot, Stint } from "../trace/run-model.js";
import type { Tracks } from "../trace/tracks.js";
import { type Camera, lineThrough, project } from "./camera.js";
import { px } from "./drawing.js";
import { Colours } from "./palette.js";

/** A longer list of places is drawn in small dots. */
const MOST_NUMBERED = 20;

const outlineOf = ({ corners, holes = [] }: Pick<Area, "corners" | "holes">, camera: Camera) =>
  [corners, ...holes].map((ring) => `${lineThrough(ring, camera)}z`).join("");

/** Each area that a sweep has begun on, with the ground that had been covered by `t`. */
export function Swept(props: { stints: readonly Stint[]; tracks: Tracks; t: number; camera: Camera }) {
  const { stints, tracks, t, camera } = props;
  const [colours, id] = [useContext(Colours), useId()];
  const begun = stints
    .filter(({ fromT }) => fromT <= t)
    .map((stint) => ({ stint, outline: outlineOf(stint.area, camera) }));
  return (
    <g fill="none" stroke={colours.green} stroke-linecap="square" stroke-linejoin="bevel" opacity={0.25}>
      {[...new Set(begun.map(({ outline }) => outline))].map((outline, index) => (
        <g clip-path={`url(#${id}-${index})`}>
          <clipPath id={`${id}-${index}`}>
            <path d={outline} clip-rule="evenodd" />
          </clipPath>
          {begun
            .filter((each) => each.outline === outline)
            .map(({ stint }) => (
              <path
                data-swept={stint.agent}
                d={joined(passesOf(stint, tracks, t))
                  .map((line) => lineThrough(line, camera))
                  .join("")}
                stroke-width={px(swathWidthM(stint) * camera.pxPerM)}
              />
            ))}
        </g>
      ))}
    </g>
  );
}

function joined(passes: readonly { from: Spot; to: Spot }[]): Spot[][] {
  const lines: Spot[][] = [];
  for (const { from, to } of passes) {
    if (lines.at(-1)?.at(-1) === from) lines.at(-1)!.push(to);
    else lines.push([from, to]);
  }
  return lines;
}

/** Spots are numbered in their order. */
export function Marks({ places: { spots, areas }, camera }: { places: Places; camera: Camera }) {
  const { violet, card } = useContext(Colours);
  const isNumbered = spots.length <= MOST_NUMBERED;
  return (
    <g fill={violet} font-size={10} font-weight={600} text-anchor="middle">
      {areas.map((area) => (
        <path
          data-mark
          d={outlineOf(area, camera)}
          fill-rule="evenodd"
          fill-opacity={0.12}
          stroke={violet}
          stroke-width={2}
        />
      ))}
      {spots.map((spot, index) => {
        const { x, y } = project(spot, camera);
        return (
          <g data-mark transform={`translate(${x} ${y})`}>
            <circle r={isNumbered ? 7.5 : 3} stroke={card} />
            {isNumbered && spots.length > 1 && (
              <text y={3.5} fill={card}>
                {index + 1}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}
