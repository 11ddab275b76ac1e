/** What drivers need to turn their stacks' poses into the site's, and back. */
import { type Altitude, type LatLon, toHeight, toMetres } from "../language/fleet/geodesy.js";
import type { Frame, Origin } from "../language/fleet/model.js";
import { Unable } from "./driver.js";

export { fromSite, quaternionOf, toSite, turned, wrapRad, yawOf } from "../language/fleet/frames.js";

/** The frame of an estimator that says where on Earth its own origin is. Ask again whenever it resets. */
export function frameAt(site: Origin, own: LatLon & { readonly altitude: Altitude }, axes: Frame["axes"]): Frame {
  const z = toHeight(site, own.altitude);
  if (z === undefined) throw new Unable(`the fleet's origin has no "${own.altitude.datum}" altitude`);
  return { origin: { ...toMetres(site, own), z, yawRad: 0 }, axes, metresPerUnit: 1 };
}
