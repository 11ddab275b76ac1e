/** Which of a world's shapes are in one vehicle's way. The rest are its ground, or are over a rover's head. */
import { contains } from "../../geometry/shapes.js";
import { footprintGapM } from "../../geometry/solids.js";
import type { Solid, Vehicle } from "../../model/fleet.js";
import { obtain, reachable } from "../../model/graph.js";
import { quote } from "../../model/names.js";
import type { WorldShape } from "./site.js";

/** What a rover's wheels get over. */
const STEP_M = 0.05;
/** The highest that a pad or a floor can be above a home that does not say so, and be what the vehicle stands on. */
const PAD_M = 0.3;
/** The highest thing that a drone counts as ground, if it clears it at its lowest. */
const LOW_M = 0.5;

const MOST_FACETS = 1000;

/** So that vehicles which meet the same faces share their bounds. */
const named = new WeakMap<object, Solid>();

const meets = (one: Solid, other: Solid) =>
  one.corners.some((to, i) => footprintGapM(other, one.corners.at(i - 1)!, to) < 2 * STEP_M);
const touch = (one: Solid, other: Solid) => meets(one, other) || contains(one, other.corners[0]!);

export function solidsFor(
  { name, kind, home, start, shape }: Pick<Vehicle, "name" | "kind" | "home" | "start" | "shape">,
  shapes: readonly WorldShape[],
): Solid[] {
  if (kind === "station") return [];
  const isRover = kind === "rover";
  const groundM = home.z + (isRover ? STEP_M : Math.min(LOW_M, shape.heightM + shape.marginM));
  const raised = shapes.filter(({ solid }) => solid.topM > groundM);
  const spotsOn = (solid: Solid) => [home, start].filter((spot) => contains(solid, spot));
  const isPad = ({ solid }: WorldShape) => spotsOn(solid).some(({ z }) => solid.topM <= z + PAD_M);
  const isRamp = ({ footM = Infinity }: WorldShape) => isRover && footM <= groundM;
  const levelsOf = ({ footM, solid }: WorldShape) => [footM ?? solid.topM, solid.topM];
  const continues = (from: WorldShape, to: WorldShape) =>
    to.footM !== undefined &&
    levelsOf(from).some((one) => levelsOf(to).some((other) => Math.abs(one - other) <= STEP_M)) &&
    touch(from.solid, to.solid);
  const ground = reachable(
    raised.filter((it) => isPad(it) || isRamp(it)),
    (from) => raised.filter((to) => continues(from, to)),
  );
  const isOverhead = (solid: Solid) =>
    solid.bottomM >= home.z + shape.heightM &&
    ![...ground].some(({ solid: under }) => solid.bottomM < under.topM + shape.heightM && touch(under, solid));

  const holdsIt = (solid: Omit<Solid, "name">) =>
    [home, start].some(
      (at) => solid.bottomM < at.z + shape.heightM + shape.marginM && contains({ name, ...solid }, at),
    );

  return raised.flatMap((it) => {
    const { solid, loose, facets, spot } = it;
    if (ground.has(it) || (isRover && isOverhead(solid))) return [];
    if (!loose || !holdsIt(solid)) return [solid];
    // It may be a room, whose faces are its walls.
    const faces = facets?.(isRover ? home.z + shape.heightM : Infinity).filter(({ topM }) => topM > groundM);
    if (faces && faces.length <= MOST_FACETS && !faces.some(holdsIt))
      return faces.map((face) => obtain(named, face, () => ({ name: solid.name, ...face })));
    const because = faces && faces.length > MOST_FACETS ? `, and it has more than ${MOST_FACETS} faces` : "";
    const message = `${quote(solid.name)} is not an obstacle to ${quote(name)}, which starts within its outline${because}.`;
    spot.warning("unread-shape", message, 'Give any walls as a floor map, and list it under the world\'s "leave_out".');
    return [];
  });
}
