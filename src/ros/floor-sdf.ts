/** A Gazebo world's models for the walls of a fleet's floor maps, and for its keep-out zones. */
import type { Flat } from "../geometry/barriers.js";
import { floorOf } from "../geometry/floor-plan.js";
import { contains, groundDistanceM } from "../geometry/shapes.js";
import type { Area, Fleet } from "../model/fleet.js";

/** No thicker than a usual map's pixel, so that it does not stand out of the far side of a thin wall. */
const THICKNESS_M = 0.05;
const LOWEST_M = 2;
const PAINT_M = 0.01;
const [GREY, RED] = ["0.7 0.7 0.68 1", "0.85 0.25 0.2 1"];

/** The name of the model of the maps' walls, and how those of the keep-out zones begin. */
const [WALLS, ZONE] = ["walls", "keep_out"];

/** A side is solid on its right, unless it is `centred`. */
type Side = { readonly a: Flat; readonly b: Flat; readonly centred?: boolean };

const sidesOf = (ring: Area["corners"]): Side[] => ring.map((b, i) => ({ a: ring.at(i - 1)!, b }));
const fixed = (...values: number[]) => values.map((value) => +value.toFixed(4)).join(" ");

function model(name: string, sides: readonly Side[], heightM: number, colour: string): string {
  const parts = sides.flatMap(({ a, b, centred }, i) => {
    const lengthM = groundDistanceM(a, b);
    if (lengthM < 1e-3) return [];
    const right = centred ? 0 : THICKNESS_M / 2 / lengthM;
    const [x, y] = [(a.x + b.x) / 2 + (b.y - a.y) * right, (a.y + b.y) / 2 - (b.x - a.x) * right];
    const pose = `<pose>${fixed(x, y, heightM / 2, 0, 0, Math.atan2(b.y - a.y, b.x - a.x))}</pose>`;
    const box = `${pose}<geometry><box><size>${fixed(lengthM, THICKNESS_M, heightM)}</size></box></geometry>`;
    const material = `<material><ambient>${colour}</ambient><diffuse>${colour}</diffuse></material>`;
    const visual = `<visual name="visual_${i}">${box}${material}</visual>`;
    return heightM > PAINT_M ? [`<collision name="collision_${i}">${box}</collision>`, visual] : [visual];
  });
  return `<model name="${name}"><static>true</static><link name="link">\n${parts.join("\n")}\n</link></model>\n`;
}

/**
 * Nothing for a fleet that has a world of its own. A zone is only painted on the ground if some vehicle may enter it,
 * or if it holds a thing that must be seen.
 */
export function floorModels(fleet: Fleet): string {
  if (fleet.gazeboWorld !== undefined) return "";
  const movers = [...fleet.vehicles.values()].filter(({ kind }) => kind !== "station");
  const heightM = Math.max(LOWEST_M, ...movers.map(({ cruiseM }) => cruiseM + 1));
  const walls = floorOf(fleet).walls.flatMap(({ outlines, lines }) => [
    ...outlines.flatMap(sidesOf),
    ...lines.flatMap((line) => line.slice(1).map((b, i) => ({ a: line[i]!, b, centred: true }))),
  ]);
  const zones = [...new Set(movers.flatMap(({ bounds }) => bounds.keepOut))].map((zone, i) => {
    const isSolid =
      movers.every(({ bounds }) => bounds.keepOut.includes(zone)) && !fleet.things.some((it) => contains(zone, it));
    const name = `${ZONE}_${i + 1}${/^\w+$/.test(zone.name) ? `_${zone.name}` : ""}`;
    return model(name, sidesOf(zone.corners.toReversed()), isSolid ? heightM : PAINT_M, RED);
  });
  return [...(walls.length > 0 ? [model(WALLS, walls, heightM, GREY)] : []), ...zones].join("");
}
