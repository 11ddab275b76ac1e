/** Between WGS84 and the site's frame, whose ground is the plane that touches the Earth at the origin. */
import type { Datum, Origin, Point } from "../model/fleet.js";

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
const degrees = (radians: number): number => (radians * 180) / Math.PI;

/** From the ellipsoid to the Earth's axis, along the vertical at this latitude. */
const normalM = (latRad: number): number => EQUATOR_M / Math.sqrt(1 - ECCENTRICITY2 * Math.sin(latRad) ** 2);

/** Earth-centred, with the x axis under the meridian `fromLonDeg`. */
function earthCentred({ latDeg, lonDeg }: LatLon, fromLonDeg: number, altitudeM: number) {
  const [lat, lon] = [radians(latDeg), radians(lonDeg - fromLonDeg)];
  const fromAxisM = (normalM(lat) + altitudeM) * Math.cos(lat);
  const z = (normalM(lat) * (1 - ECCENTRICITY2) + altitudeM) * Math.sin(lat);
  return { x: fromAxisM * Math.cos(lon), y: fromAxisM * Math.sin(lon), z };
}

/** From earth-centred metres. The altitude is above the ellipsoid. */
export function fromEarthCentred({ x, y, z }: Point): LatLon & { altitudeM: number } {
  const fromAxisM = Math.hypot(x, y);
  let lat = Math.atan2(z, fromAxisM);
  // Each round removes over 99% of what is left of the error.
  for (let round = 0; round < 6; round++) lat = Math.atan2(z + ECCENTRICITY2 * normalM(lat) * Math.sin(lat), fromAxisM);
  const altitudeM = fromAxisM * Math.cos(lat) + z * Math.sin(lat) - EQUATOR_M ** 2 / normalM(lat);
  return { latDeg: degrees(lat), lonDeg: degrees(Math.atan2(y, x)), altitudeM };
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
