/** Which part of the site a map shows, and where things are in the picture. */
import { wallLines } from "../geometry/floor-plan.js";
import type { Sample, Site, Spot } from "../trace/run-model.js";
import type { Tracks } from "../trace/tracks.js";
import { px } from "./drawing.js";

/** The middle of the picture in the site's frame, and the picture's size. */
export interface Camera extends Spot {
  readonly pxPerM: number;
  readonly widthPx: number;
  readonly heightPx: number;
}

const MARGIN_PX = 30;

export const isPlaced = (sample: Sample | undefined): sample is Sample & Spot =>
  Number.isFinite(sample?.x) && Number.isFinite(sample?.y);
export const movers = ({ vehicles }: Site) => vehicles.filter(({ kind }) => kind !== "station");

/** Shows the whole site, wherever its vehicles have been, and the `others`. */
export function cameraFor(
  site: Site,
  tracks: Tracks,
  widthPx: number,
  heightPx: number,
  others: readonly Spot[] = [],
): Camera {
  const spots: Spot[] = [
    ...[...site.fences, ...site.areas, ...(site.fences.length > 0 ? [] : site.keepOut)].flatMap(
      ({ corners }) => corners,
    ),
    ...(site.fences.length > 0 ? [] : (site.walls ?? []).flatMap(wallLines).flat()),
    ...(site.lanes ?? []).flatMap(({ vertices }) => vertices),
    ...site.places,
    ...site.things,
    ...others,
    ...movers(site).flatMap(({ name, home }) => [home, ...tracks.of(name).filter(isPlaced)]),
  ];
  let [west, east, south, north] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const { x, y } of spots.length > 0 ? spots : [{ x: 0, y: 0 }]) {
    [west, east, south, north] = [Math.min(west, x), Math.max(east, x), Math.min(south, y), Math.max(north, y)];
  }
  const fit = (sizePx: number, sizeM: number) => Math.max(sizePx - 2 * MARGIN_PX, 1) / Math.max(sizeM, 2);
  const pxPerM = Math.min(fit(widthPx, east - west), fit(heightPx, north - south));
  return { x: (west + east) / 2, y: (south + north) / 2, pxPerM, widthPx, heightPx };
}

export function project({ x, y }: Spot, camera: Camera): Spot {
  const { pxPerM, widthPx, heightPx } = camera;
  return { x: px(widthPx / 2 + (x - camera.x) * pxPerM), y: px(heightPx / 2 - (y - camera.y) * pxPerM) };
}

/** Where on the site a point of the picture is. */
export function unproject({ x, y }: Spot, camera: Camera): Spot {
  const { pxPerM, widthPx, heightPx } = camera;
  return { x: camera.x + (x - widthPx / 2) / pxPerM, y: camera.y - (y - heightPx / 2) / pxPerM };
}

export const isInPicture = ({ x, y }: Spot, { widthPx, heightPx }: Camera): boolean =>
  x >= 0 && x <= widthPx && y >= 0 && y <= heightPx;

/** An SVG path, without the spots that are too close to the last to be seen. */
export function lineThrough(spots: readonly Spot[], camera: Camera): string {
  let [path, last] = ["", { x: Infinity, y: Infinity }];
  for (const [index, spot] of spots.entries()) {
    const at = project(spot, camera);
    if (Math.abs(at.x - last.x) + Math.abs(at.y - last.y) < 2 && index < spots.length - 1) continue;
    path += `${path ? "L" : "M"}${at.x} ${at.y}`;
    last = at;
  }
  return path;
}
