/** PX4 or ArduPilot Copter, as far as an outside computer can tell. Its local frame is east, north and up. */
import { capped, type Craft, minus, plus, size, TICK_S, times, type Vector, wrap } from "./craft.js";

export const SITE = { lat: 47.397742, lon: 8.545594 };
const RAD = Math.PI / 180;

/** By the radii of the WGS84 ellipsoid at the site. */
export function onEarth([east, north]: number[]) {
  const w2 = 1 - 0.00669438 * Math.sin(SITE.lat * RAD) ** 2;
  const [meridian, normal] = [(6378137 * (1 - 0.00669438)) / w2 ** 1.5, 6378137 / Math.sqrt(w2)];
  return { lat: SITE.lat + north / meridian / RAD, lon: SITE.lon + east / (normal * Math.cos(SITE.lat * RAD)) / RAD };
}

const MODES = {
  px4: { guided: "OFFBOARD", land: "AUTO.LAND", manual: "POSCTL", sphereM: 6371000 },
  ardupilot: { guided: "GUIDED", land: "LAND", manual: "LOITER", sphereM: 6378100 },
};

export class FlightController {
  readonly names;
  /** Where it was switched on. Its satellite altitude is 7 m out, and its barometer has drifted by 2 m since. */
  reference;
  private driftM = 2;
  zResets = { count: 0, lastUpM: 0 };
  private setpoint: { at: Vector; velocity: Vector; yaw: number } | undefined;
  private climb: number | undefined;
  private stream = { forS: 0, silentS: Infinity };
  private groundedS = 0;
  private hasFlown = false;
  private pilotS = 0;

  constructor(
    readonly craft: Craft,
    readonly firmware: keyof typeof MODES,
  ) {
    this.names = MODES[firmware];
    this.reference = { ...onEarth(craft.at), alt: 495 };
    craft.mode = this.names.manual;
  }

  get local(): Vector {
    const { lat, lon } = onEarth(this.craft.at);
    const degreeM = this.names.sphereM * RAD;
    const east = (lon - this.reference.lon) * degreeM * Math.cos(lat * RAD);
    return [east, (lat - this.reference.lat) * degreeM, this.craft.at[2] + this.driftM];
  }

  get landed(): boolean {
    return this.craft.grounded;
  }

  /** The estimator takes a new origin, 20 m east and 5 m up. The autopilot moves the setpoint that it holds. */
  moveOrigin(): void {
    const before = this.local;
    this.reference = { ...onEarth(plus(this.craft.at, [20, 0, 0])), alt: this.reference.alt + 5 };
    this.driftM -= 5;
    this.zResets = { count: this.zResets.count + 1, lastUpM: -5 };
    if (this.setpoint) this.setpoint.at = plus(this.setpoint.at, minus(this.local, before));
  }

  pilot(on: boolean): void {
    const { craft, names } = this;
    [craft.piloted, this.pilotS] = [on, 0];
    if (on) craft.mode = names.manual;
    else this.select(names.guided);
  }

  heartbeat(): void {
    this.stream = { forS: this.stream.silentS > 0.5 ? 0 : this.stream.forS, silentS: 0 };
  }

  steer(at: Vector, velocity: Vector, yaw: number): void {
    if (this.craft.mode !== this.names.guided) return;
    if (this.firmware === "ardupilot" && this.landed) return this.craft.fault("a target that ends the take-off");
    [this.setpoint, this.climb] = [{ at, velocity, yaw }, undefined];
  }

  select(mode: string): boolean {
    const { craft, names, stream } = this;
    // A command may already be on its way when the pilot takes over.
    if (craft.piloted && this.pilotS > 1) craft.fault("fought the pilot");
    if (mode === "OFFBOARD" && (stream.silentS > 0.5 || stream.forS < 0.4)) return false;
    if (![names.guided, names.land, "AUTO.LOITER"].includes(mode)) craft.fault(`the mode "${mode}"`);
    if (mode !== craft.mode) [craft.mode, this.setpoint, this.climb] = [mode, undefined, undefined];
    return true;
  }

  arm(on: boolean, magic: number): boolean {
    const { craft } = this;
    if (on ? craft.refusing || craft.mode === this.names.land : !this.landed && magic !== 21196) return false;
    [craft.armed, this.groundedS, this.hasFlown] = [on, 0, false];
    return true;
  }

  takeOff(byM: number): boolean {
    if (!this.craft.armed || !this.landed || this.craft.mode !== "GUIDED") return false;
    [this.climb, this.setpoint] = [byM, undefined];
    return true;
  }

  tick(): void {
    const { craft, stream, setpoint } = this;
    [stream.forS, stream.silentS, this.pilotS] = [stream.forS, stream.silentS, this.pilotS].map((s) => s + TICK_S);
    if (craft.mode === "OFFBOARD" && craft.armed && stream.silentS > 1) {
      craft.fault("left Offboard, as the stream stopped");
      craft.mode = "POSCTL";
    }
    let wish: Vector = [0, 0, 0];
    if (craft.mode === this.names.land) wish = [0, 0, -1.5];
    else if (this.climb !== undefined) wish = capped([0, 0, this.climb - craft.at[2]], 2.5);
    else if (setpoint && craft.mode === this.names.guided) {
      // Its own top speed is far above the fleet file's.
      wish = capped(plus(setpoint.velocity, times(minus(setpoint.at, this.local), 0.95)), 12);
      craft.yaw += wrap(setpoint.yaw - craft.yaw) / 4;
    }
    this.groundedS = this.landed ? this.groundedS + TICK_S : 0;
    const spooling = this.landed && !this.hasFlown && this.groundedS < 1;
    craft.fly(spooling || (this.landed && wish[2] <= 0) ? [0, 0, 0] : wish);
    this.hasFlown ||= !this.landed;
    if (this.landed && this.groundedS > (this.hasFlown ? 1 : 10)) craft.armed = false;
    if (!Number.isFinite(size(craft.at))) craft.fault("a setpoint that is not a number");
  }
}
