/** From pixels and scans to where things are. Nothing here knows where the fleet file has put them. */
import { rotated } from "../../geometry/frames.js";
import { between } from "../../geometry/shapes.js";
import type { Point } from "../../model/fleet.js";
import type { GazeboCamera, GazeboLidar, Mount } from "../../model/gazebo.js";
import type { Colour } from "./things.js";
import type { Truth } from "./truth.js";

/** In `rgb8`. */
export interface Image {
  readonly width: number;
  readonly height: number;
  readonly step: number;
  readonly data: Uint8Array;
}

export interface Scan {
  readonly angle_min: number;
  readonly angle_increment: number;
  readonly ranges: ArrayLike<number>;
}

/** Pixels of one colour that touch. Its middle is in pixels from the image's top left corner. */
export interface Blob {
  readonly column: number;
  readonly row: number;
  /** If it is cut by the image's edge, its middle is not the thing's. */
  readonly whole: boolean;
}

/** How far a channel may be from full, or from nothing. */
const TOLERANCE = 60;
const LEAST_PIXELS = 3;

export function blobsIn({ width, height, step, data }: Image, colour: Colour): Blob[] {
  const left = new Set<number>();
  const [red, green, blue] = colour;
  const near = (at: number, level: number) => Math.abs(data[at]! - 255 * level) <= TOLERANCE;
  for (let row = 0; row < height; row++) {
    for (let column = 0, at = row * step; column < width; column++, at += 3)
      if (near(at, red) && near(at + 1, green) && near(at + 2, blue)) left.add(row * width + column);
  }
  const blobs: Blob[] = [];
  for (const seed of left) {
    const pixels = [seed];
    left.delete(seed);
    let [columns, rows, whole] = [0, 0, true];
    for (const pixel of pixels) {
      const [column, row] = [pixel % width, Math.floor(pixel / width)];
      [columns, rows] = [columns + column + 0.5, rows + row + 0.5];
      whole &&= column > 0 && row > 0 && column < width - 1 && row < height - 1;
      for (let across = Math.max(0, column - 1); across <= Math.min(width - 1, column + 1); across++) {
        for (const down of [row - 1, row, row + 1])
          if (left.delete(down * width + across)) pixels.push(down * width + across);
      }
    }
    if (pixels.length >= LEAST_PIXELS)
      blobs.push({ column: columns / pixels.length, row: rows / pixels.length, whole });
  }
  return blobs;
}

/** `from` is where the sensor is mounted, and `by` is from there, both in the vehicle's own axes. */
function inSite({ position, orientation }: Truth, [x, y, z]: Mount, by: Point = { x: 0, y: 0, z: 0 }): Point {
  const turned = rotated({ x: x + by.x, y: y + by.y, z: z + by.z }, orientation);
  return { x: position.x + turned.x, y: position.y + turned.y, z: position.z + turned.z };
}

/** Where the line of sight through a pixel comes down to the height `z`, if it does. */
export function sighted(camera: GazeboCamera, pose: Truth, { column, row }: Blob, z: number): Point | undefined {
  const { width, height, fovRad, pitchRad, at } = camera;
  const focalLength = width / 2 / Math.tan(fovRad / 2);
  const [left, up] = [(width / 2 - column) / focalLength, (height / 2 - row) / focalLength];
  const [cos, sin] = [Math.cos(pitchRad), Math.sin(pitchRad)];
  const [eye, ahead] = [inSite(pose, at), inSite(pose, at, { x: cos + up * sin, y: left, z: up * cos - sin })];
  return eye.z > z && ahead.z < eye.z ? between(eye, ahead, (eye.z - z) / (eye.z - ahead.z)) : undefined;
}

/** The points that its beams have hit. */
export function returnsOf({ at }: GazeboLidar, pose: Truth, { angle_min, angle_increment, ranges }: Scan): Point[] {
  return Array.from(ranges).flatMap((rangeM, index) => {
    const angle = angle_min + index * angle_increment;
    return Number.isFinite(rangeM)
      ? inSite(pose, at, { x: rangeM * Math.cos(angle), y: rangeM * Math.sin(angle), z: 0 })
      : [];
  });
}
