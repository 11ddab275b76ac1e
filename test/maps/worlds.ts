/** SDF made in code, and a fleet in it. */
import { missionFor } from "../field/rig.js";
import { tryInline } from "../support/compile.js";

export const box = (size: string) => `<box><size>${size}</size></box>`;
export const cylinder = (radius: number, length: number) =>
  `<cylinder><radius>${radius}</radius><length>${length}</length></cylinder>`;
export const link = (geometry: string, more = "", name = "link") =>
  `<link name="${name}">${more}<collision name="collision"><geometry>${geometry}</geometry></collision></link>`;
export const fixed = (name: string, pose: string, geometry: string) =>
  `<model name="${name}"><static>true</static><pose>${pose}</pose>${link(geometry)}</model>`;
export const sdf = (content: string) => `<?xml version="1.0"?>\n<sdf version="1.9">\n${content}\n</sdf>`;

export const DRONE = { kind: "drone", home: [0, 0] };
export const ROVER = { kind: "rover", home: [0, 0] };

/** By default it has one drone, V, that stands well away. */
export function inWorld(content: string, settings = {}, files = {}) {
  const { fleet, diagnostics } = tryInline({
    ...missionFor({ world: "world.sdf", vehicles: { V: { ...DRONE, home: [-50, -50] } }, ...settings }),
    files: { "world.sdf": sdf(`<world name="w">\n${content}\n</world>`), ...files },
  });
  const vehicle = fleet?.vehicles.get("V");
  const extent = (values: number[]) => [Math.min(...values), Math.max(...values)].map((it) => +it.toFixed(2) + 0);
  const extents = (vehicle?.bounds.solids ?? []).map(({ name, corners, bottomM, topM }) => [
    name,
    [...extent(corners.map(({ x }) => x)), ...extent(corners.map(({ y }) => y)), ...extent([bottomM, topM])],
  ]);
  const problems = diagnostics.map(({ severity, message }) => `${severity}: ${message}`);
  /** `extents` has the least and the greatest x, y and z of each solid. */
  return { fleet, vehicle, diagnostics, problems, extents: Object.fromEntries(extents) };
}
