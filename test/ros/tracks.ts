import { readFileSync } from "node:fs";

export interface Sample {
  t: number;
  simS: number;
  x: number;
  y: number;
  z: number;
}

/** Each vehicle's poses, from the file that `poses:=` names. */
export function readTracks(path: string): Record<string, Sample[]> {
  const tracks = {};
  for (const row of readFileSync(path, "utf8").trim().split("\n").slice(1)) {
    const [t, simS, vehicle, x, y, z] = row.split(",");
    (tracks[vehicle] ??= []).push({ t: +t, simS: +simS, x: +x, y: +y, z: +z });
  }
  return tracks;
}
