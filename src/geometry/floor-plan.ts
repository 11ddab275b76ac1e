/** Walls and lanes as lines to draw. */
import type { Fleet, Lanes, Solid, Walls } from "../model/fleet.js";
import type { Flat } from "./barriers.js";
import { groundDistanceM } from "./shapes.js";

const ARROW_M = 0.25;

/** The walls, solids and lanes of all the vehicles, each once. */
export function floorOf(fleet: Fleet | undefined): { walls: Walls[]; solids: Solid[]; lanes: Lanes[] } {
  const bounds = [...(fleet?.vehicles.values() ?? [])].map((vehicle) => vehicle.bounds);
  return {
    walls: [...new Set(bounds.flatMap(({ walls }) => walls ?? []))],
    solids: [...new Set(bounds.flatMap(({ solids }) => solids ?? []))],
    lanes: [...new Set(bounds.flatMap(({ lanes }) => lanes ?? []))],
  };
}

export const wallLines = ({ outlines, lines }: Walls): (readonly Flat[])[] => [
  ...outlines.map((outline) => [...outline, outline[0]!]),
  ...lines,
];

/** A line for each lane, and an arrowhead in the middle of each that goes only one way. */
export function laneLines({ vertices, edges }: Lanes): Flat[][] {
  const known = new Set(edges.map(String));
  return edges.flatMap(([from, to]) => {
    const [a, b] = [vertices[from]!, vertices[to]!];
    if (known.has(String([to, from]))) return from < to ? [[a, b]] : [];
    const share = Math.min(0.25, ARROW_M / groundDistanceM(a, b));
    const [x, y] = [(b.x - a.x) * share, (b.y - a.y) * share];
    const tip = { x: (a.x + b.x + x) / 2, y: (a.y + b.y + y) / 2 };
    const barb = (side: number) => ({ x: tip.x - x - side * y, y: tip.y - y + side * x });
    return [
      [a, b],
      [barb(0.6), tip, barb(-0.6)],
    ];
  });
}
