/** Outdoor tracks as GeoJSON: a feature for each vehicle. */
import { toLatLon } from "../../geometry/geodesy.js";
import type { Origin } from "../../model/fleet.js";
import type { AgentName } from "../../model/mission.js";
import type { Entry } from "../../record/bag.js";

/** A vehicle that has moved less than this adds no point. */
const STEP_M = 0.05;

type Track = Record<"t" | "x" | "y" | "z", number[]>;

/** The text in pieces. `times_s` and `heights_m`, above the origin, have an element for each position. */
export function* tracksGeoJson(entries: Iterable<Entry>, origin: Origin): Generator<string> {
  const tracks = new Map<AgentName, Track>();
  for (const entry of entries) {
    if (entry.kind !== "pose" || !Number.isFinite(entry.x + entry.y + entry.z)) continue;
    const track = tracks.get(entry.agent) ?? { t: [], x: [], y: [], z: [] };
    tracks.set(entry.agent, track);
    if (Math.hypot(entry.x - track.x.at(-1)!, entry.y - track.y.at(-1)!, entry.z - track.z.at(-1)!) < STEP_M) continue;
    for (const key of ["t", "x", "y", "z"] as const) track[key].push(entry[key]);
  }
  yield '{"type":"FeatureCollection","features":[';
  for (const [index, [vehicle, track]] of [...tracks].entries()) {
    yield `${index > 0 ? "," : ""}\n${JSON.stringify(featureOf(vehicle, track, origin))}`;
  }
  yield "\n]}\n";
}

function featureOf(vehicle: AgentName, { t, x, y, z }: Track, origin: Origin): object {
  const fixed = (value: number, places: number) => Number(value.toFixed(places));
  // GeoJSON counts altitude from the ellipsoid and from nothing else.
  const groundM = origin.altitudeM.ellipsoid;
  const line = t.map((_, at) => {
    const { latDeg, lonDeg } = toLatLon(origin, { x: x[at]!, y: y[at]! });
    return [fixed(lonDeg, 8), fixed(latDeg, 8), ...(groundM === undefined ? [] : [fixed(groundM + z[at]!, 3)])];
  });
  return {
    type: "Feature",
    properties: { vehicle, times_s: t, heights_m: z.map((height) => fixed(height, 3)) },
    geometry: line.length > 1 ? { type: "LineString", coordinates: line } : { type: "Point", coordinates: line[0] },
  };
}
