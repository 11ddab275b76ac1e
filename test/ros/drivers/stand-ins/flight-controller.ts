/** PX4, as far as an outside computer can tell. Its local frame is east, north and up. */
import { capped, type Craft, minus, plus, size, TICK_S, times, type Vector, wrap } from "./craft.js";

export const SITE = { lat: 47.397742, lon: 8.545594 };
const RAD = Math.PI / 180;

/** By the radii of the WGS84 ellipsoid at the site. */
export function onEarth([east, north]: number[]) {
  const w2 = 1 - 0.00669438 * Math.sin(SITE.lat * RAD) ** 2;
  const [meridian, normal] = [(6378137 * (1 - 0.00669438)) / w2 ** 1.5, 6378137 / Math.sqrt(w2)];
  return { lat: SITE.lat + north / meridian / RAD, lon: SITE.lon + east / (normal * Math.cos(SITE.lat * RAD)) / RAD };
}

const DEGREE_M = 6371000 * RAD;

export class FlightController {
  /** Where it was switched on. Its satellite altitude is 7 m out, and its barometer has drifted by 2 m since. */
  reference;
  private driftM = 2;
  zResets = { count: 0, lastUpM: 0 };
  /** Since it was armed. */
  hasFlown = false;
  private setpoint: { velocity: Vector; place?: { at: Vector; yaw: number } } | undefined;
  private silentS = Infinity;
  private groundedS = 0;
  private pilotS = 0;

  constructor(readonly craft: Craft) {
    this.reference = { ...onEarth(craft.at), alt: 495 };
    craft.mode = "POSCTL";
  }

  get local(): Vector {
    const { lat, lon } = onEarth(this.craft.at);
    const east = (lon - this.reference.lon) * DEGREE_M * Math.cos(lat * RAD);
    return [east, (lat - this.reference.lat) * DEGREE_M, this.craft.at[2] + this.driftM];
  }

  /** The estimator takes a new origin, 20 m east and 5 m up. The autopilot moves the setpoint that it holds. */
  moveOrigin(): void {
    const before = this.local;
    this.reference = { ...onEarth(plus(this.craft.at, [20, 0, 0])), alt: this.reference.alt + 5 };
    this.driftM -= 5;
    this.zResets = { count: this.zResets.count + 1, lastUpM: -5 };
    const place = this.setpoint?.place;
    if (place) place.at = plus(place.at, minus(this.local, before));
  }

  pilot(on: boolean): void {
    [this.craft.piloted, this.pilotS] = [on, 0];
    if (on) this.craft.mode = "POSCTL";
    else this.select("OFFBOARD");
  }

  heartbeat(): void {
    this.silentS = 0;
  }

  steer(velocity: Vector, place?: { at: Vector; yaw: number }): void {
    if (this.craft.mode === "OFFBOARD") this.setpoint = { velocity, place };
  }

  select(mode: string): void {
    const { craft } = this;
    // A command may already be on its way when the pilot takes over.
    if (craft.piloted && this.pilotS > 1) craft.fault("fought the pilot");
    if (mode === "OFFBOARD" && craft.armed && this.silentS > 1) return;
    if (!["OFFBOARD", "AUTO.LAND", "AUTO.LOITER"].includes(mode)) craft.fault(`the mode "${mode}"`);
    if (mode !== craft.mode) [craft.mode, this.setpoint] = [mode, undefined];
  }

  arm(on: boolean, magic: number): void {
    const { craft } = this;
    const unready = craft.refusing || craft.mode === "AUTO.LAND" || (craft.mode === "OFFBOARD" && this.silentS > 1);
    if (on === craft.armed || (on ? unready : !craft.grounded && magic !== 21196)) return;
    [craft.armed, this.groundedS, this.hasFlown] = [on, 0, false];
  }

  tick(): void {
    const { craft, setpoint } = this;
    this.silentS += TICK_S;
    this.pilotS += TICK_S;
    if (craft.mode === "OFFBOARD" && craft.armed && this.silentS > 1) {
      craft.fault("left Offboard, as the stream stopped");
      craft.mode = "POSCTL";
    }
    let wish: Vector = [0, 0, 0];
    if (craft.mode === "AUTO.LAND") wish = [0, 0, -1.5];
    else if (setpoint && craft.mode === "OFFBOARD") {
      const { velocity, place = { at: this.local, yaw: craft.yaw } } = setpoint;
      // Its own top speed is far above the fleet file's.
      wish = capped(plus(velocity, times(minus(place.at, this.local), 0.95)), 12);
      craft.yaw += wrap(place.yaw - craft.yaw) / 4;
    }
    this.groundedS = craft.grounded ? this.groundedS + TICK_S : 0;
    const spooling = craft.grounded && !this.hasFlown && this.groundedS < 1;
    craft.fly(spooling || (craft.grounded && wish[2] <= 0) ? [0, 0, 0] : wish);
    this.hasFlown ||= !craft.grounded;
    if (craft.grounded && this.groundedS > (this.hasFlown ? 1 : 10)) craft.armed = false;
    if (!Number.isFinite(size(craft.at))) craft.fault("a setpoint that is not a number");
  }
}
