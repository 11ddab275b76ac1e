/** The site and its vehicles as markers. A vehicle's markers are fixed to its frame, so they are recorded only once. */
import { type Flat, indexOf } from "../geometry/barriers.js";
import { floorOf, laneLines, wallLines } from "../geometry/floor-plan.js";
import type { Area, Fleet, Point, Solid, Vehicle } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import { SITE_FRAME } from "./format.js";
import type { Recorder } from "./recorder.js";
import { token } from "./ros/names.js";

const SHAPE = { sphere: 2, cylinder: 3, line: 4, lines: 5, text: 9 };
const GREY = { r: 0.6, g: 0.6, b: 0.6, a: 1 };
const RED = { r: 0.85, g: 0.25, b: 0.2, a: 1 };
const GREEN = { r: 0.2, g: 0.65, b: 0.35, a: 1 };
const BLUE = { r: 0.2, g: 0.5, b: 0.9, a: 1 };

/** Apart from the frames of the vehicle's own stack, so that playing a bag cannot mislead one. */
export const vehicleFrame = (vehicle: AgentName): string => `muster/${token(vehicle)}`;

const cube = (size: number) => ({ x: size, y: size, z: size });
const at = (position: object) => ({ position, orientation: { w: 1 } });
const label = (text: string, position: object) => ({ type: SHAPE.text, text, pose: at(position), scale: cube(0.4) });

function outline({ corners }: Area, color: object) {
  return { type: SHAPE.line, points: [...corners, corners[0]], scale: { x: 0.05 }, color };
}

function strokes(lines: readonly (readonly Flat[])[], widthM: number, color: object) {
  const points = lines.flatMap((line) => line.slice(1).flatMap((to, i) => [line[i], to]));
  return { type: SHAPE.lines, points, scale: { x: widthM }, color };
}

function edgesOf({ corners, bottomM, topM }: Solid): Point[][] {
  const [bottom = [], top = []] = [bottomM, topM].map((z) => [...corners, corners[0]!].map((it) => ({ ...it, z })));
  return [bottom, top, ...corners.map((_, i) => [bottom[i]!, top[i]!])];
}

function siteMarkers(fleet: Fleet): object[] {
  const { vehicles, places, things } = fleet;
  const { walls, solids, lanes } = floorOf(fleet);
  const bounds = [...vehicles.values()].map(({ bounds }) => bounds);
  return [
    ...[...new Set(bounds.flatMap(({ fence }) => fence ?? []))].map((fence) => outline(fence, GREY)),
    ...[...new Set(bounds.flatMap(({ keepOut }) => keepOut))].map((area) => outline(area, RED)),
    ...walls.map((map) => strokes(wallLines(map), 0.05, GREY)),
    ...(solids.length > 0 ? [strokes(solids.flatMap(edgesOf), 0.03, GREY)] : []),
    ...lanes.map((graph) => strokes(laneLines(graph), 0.03, GREEN)),
    ...[...places.values()].map((place) => label(place.name, place)),
    ...things.map((thing) => ({ type: SHAPE.sphere, pose: at(thing), scale: cube(0.6), color: RED })),
  ];
}

function vehicleMarkers({ name, shape: { radiusM, heightM } }: Vehicle): object[] {
  const scale = { x: 2 * radiusM, y: 2 * radiusM, z: heightM };
  return [{ type: SHAPE.cylinder, scale, color: BLUE }, label(name, { z: heightM + 0.3 })];
}

export function recordMarkers(recorder: Recorder, fleet: Fleet): void {
  const groups = [...fleet.vehicles.values()]
    .filter(({ kind }) => kind !== "station")
    .map((vehicle): [string, object[]] => [vehicleFrame(vehicle.name), vehicleMarkers(vehicle)]);
  const markers = [[SITE_FRAME, siteMarkers(fleet)] as const, ...groups].flatMap(([frame, group]) =>
    completed(frame, frame, group),
  );
  recorder.topic("markers")(() => ({ markers }));
}

/** The site, and the name over one vehicle, whose description gives its shape. */
export function labelledSite(fleet: Fleet, vehicle: Vehicle): object[] {
  const frame = vehicleFrame(vehicle.name);
  return [
    ...completed(SITE_FRAME, SITE_FRAME, siteMarkers(fleet)),
    ...completed(frame, frame, vehicleMarkers(vehicle).slice(1)),
  ];
}

/** Where a viewer's camera should look, and from how far, to take in the site. */
export function framing({ vehicles, places }: Fleet): { centre: Flat; distanceM: number } {
  const spots = [
    ...places.values(),
    ...[...vehicles.values()].flatMap(({ home, bounds }) => [home, ...(bounds.fence?.corners ?? [])]),
  ];
  const { minX = 0, minY = 0, maxX = 0, maxY = 0 } = indexOf(spots.map((spot) => [spot])) ?? {};
  return {
    centre: { x: (minX + maxX) / 2, y: (minY + maxY) / 2 },
    distanceM: Math.round(10 + 1.3 * Math.max(maxX - minX, maxY - minY)),
  };
}

/** For a live view, which needs no TF. A vehicle that is not seen again fades from it. */
export function liveMarkers(
  fleet: Fleet,
  seen: readonly { name: AgentName; pose: Point; duty: string; unfit?: string }[],
): object[] {
  const vehicles = seen.flatMap(({ name, pose, duty, unfit }) => {
    const vehicle = fleet.vehicles.get(name);
    if (!vehicle) return [];
    const [shape] = vehicleMarkers(vehicle);
    const group = [
      { ...shape, pose: at(pose), ...(unfit && { color: RED }) },
      label(`${name}: ${duty}`, { ...pose, z: pose.z + vehicle.shape.heightM + 0.3 }),
    ];
    return completed(
      SITE_FRAME,
      vehicleFrame(name),
      group.map((marker) => ({ ...marker, lifetime: { sec: 2 } })),
    );
  });
  return [...completed(SITE_FRAME, SITE_FRAME, siteMarkers(fleet)), ...vehicles];
}

function completed(frame_id: string, ns: string, group: readonly object[]): object[] {
  // A stamp of zero means the frame's latest place.
  return group.map((marker, id) => ({
    header: { frame_id },
    ns,
    id,
    pose: at({}),
    color: GREY,
    frame_locked: true,
    ...marker,
  }));
}
