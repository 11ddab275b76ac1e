/** Between WGS84 and the site's frame, whose ground is the plane that touches the Earth at the origin. */
import type { Datum, Origin } from "./model.js";

export interface LatLon {
  readonly latDeg: number;
  readonly lonDeg: number;
}

export interface Altitude {
  readonly metres: number;
  readonly datum: Datum;
}

const EQUATOR_M = 6378137;
const FLATTENING = 1 / 298.257223563;
const ECCENTRICITY2 = FLATTENING * (2 - FLATTENING);

export const radians = (degrees: number): number => (degrees * Math.PI) / 180;

/** Earth-centred, with the x axis under the meridian `fromLonDeg`. */
function earthCentred({ latDeg, lonDeg }: LatLon, fromLonDeg: number, altitudeM: number) {
  const [lat, lon] = [radians(latDeg), radians(lonDeg - fromLonDeg)];
  const normalM = EQUATOR_M / Math.sqrt(1 - ECCENTRICITY2 * Math.sin(lat) ** 2);
  const fromAxisM = (normalM + altitudeM) * Math.cos(lat);
  const z = (normalM * (1 - ECCENTRICITY2) + altitudeM) * Math.sin(lat);
  return { x: fromAxisM * Math.cos(lon), y: fromAxisM * Math.sin(lon), z };
}

/** Metres east and north of the origin. */
export function toMetres(origin: Origin, where: LatLon): { x: number; y: number } {
  // For this purpose the datums are alike: 100 m of altitude stretches a kilometre by 16 mm.
  const altitudeM = origin.altitudeM.ellipsoid ?? origin.altitudeM.amsl ?? 0;
  const from = earthCentred(origin, origin.lonDeg, altitudeM);
  const to = earthCentred(where, origin.lonDeg, altitudeM);
  const lat = radians(origin.latDeg);
  return { x: to.y, y: (to.z - from.z) * Math.cos(lat) - (to.x - from.x) * Math.sin(lat) };
}

export function toLatLon(origin: Origin, { x, y }: { x: number; y: number }): LatLon {
  const metresPerDegree = radians(EQUATOR_M);
  let { latDeg, lonDeg } = origin;
  // Each round removes about 99% of what is left of the error.
  for (let round = 0; round < 6; round++) {
    const reached = toMetres(origin, { latDeg, lonDeg });
    lonDeg += (x - reached.x) / (metresPerDegree * Math.cos(radians(latDeg)));
    latDeg += (y - reached.y) / metresPerDegree;
  }
  return { latDeg, lonDeg: ((lonDeg + 540) % 360) - 180 };
}

/** Metres above the origin, or nothing if the origin's altitude is not known in that datum. */
export function toHeight(origin: Origin, { metres, datum }: Altitude): number | undefined {
  const groundM = origin.altitudeM[datum];
  return groundM === undefined ? undefined : metres - groundM;
}
