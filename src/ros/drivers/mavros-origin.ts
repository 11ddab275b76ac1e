/** Where MAVROS says that an autopilot's local frame begins. */
import type { LatLon } from "../../language/fleet/geodesy.js";

export interface GeoPoint {
  readonly latitude: number;
  readonly longitude: number;
  readonly altitude: number;
}

const WGS84 = { equatorM: 6_378_137, eccentricity2: 0.00669437999014 };
const degrees = (radians: number) => (radians * 180) / Math.PI;

/** Up to release 2.7, the three fields hold earth-centred metres. */
export function originOf({ latitude: x, longitude: y, altitude: z }: GeoPoint): LatLon & { altitudeM: number } {
  if (Math.hypot(x, y, z) < 1e6) return { latDeg: x, lonDeg: y, altitudeM: z };
  const { equatorM, eccentricity2 } = WGS84;
  const fromAxisM = Math.hypot(x, y);
  const normalM = (lat: number) => equatorM / Math.sqrt(1 - eccentricity2 * Math.sin(lat) ** 2);
  let lat = Math.atan2(z, fromAxisM);
  // Each round removes over 99% of what is left of the error.
  for (let round = 0; round < 6; round++) lat = Math.atan2(z + eccentricity2 * normalM(lat) * Math.sin(lat), fromAxisM);
  const altitudeM = fromAxisM * Math.cos(lat) + z * Math.sin(lat) - equatorM ** 2 / normalM(lat);
  return { latDeg: degrees(lat), lonDeg: degrees(Math.atan2(y, x)), altitudeM };
}
