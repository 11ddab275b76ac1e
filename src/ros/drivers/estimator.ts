/** Between an autopilot's local frame, which begins wherever its estimator started, and the site's. */
import { fromSite, toSite } from "../../geometry/frames.js";
import { type LatLon, radians, toLatLon, toMetres } from "../../geometry/geodesy.js";
import { groundDistanceM } from "../../geometry/shapes.js";
import type { Origin, Point, Pose, Vehicle } from "../../model/fleet.js";
import type { Fix } from "../../motion/driver.js";
import { stackFrame } from "./context.js";

/** Autopilots lay their metres on a sphere, each of its own size. Against the true Earth that is up to 0.6% out. */
export const SPHERE_M = { px4: 6_371_000, ardupilot: 6_378_100 };

/** The ground is taken to be at home's height for this many of the vehicle's margins around its start or its home. */
const LEVEL_MARGINS = 4;

/** Indoors the local frame is where the fleet file puts it. Outdoors it is wherever the autopilot says that it is. */
export class Estimator {
  /** In the site's frame. */
  fix: Fix | undefined;
  private reference: LatLon | undefined;
  /** What turns the local height into the site's. */
  private liftM: number;
  private levelled = false;

  constructor(
    private readonly vehicle: Vehicle,
    private readonly site: Origin | undefined,
    private readonly sphereM: number,
  ) {
    this.liftM = vehicle.start.z;
  }

  /** Where on Earth the local origin is now. */
  refer(reference: LatLon | undefined): void {
    this.reference = reference;
  }

  /** The local height has jumped, and the vehicle has not. */
  jumped(upM: number): void {
    this.liftM -= upM;
  }

  /** Takes a local pose with axes east, north and up. */
  read(local: Fix, parked: boolean): void {
    const { vehicle, reference, site } = this;
    if (!vehicle.outdoors) return void (this.fix = { ...toSite(stackFrame(vehicle), local), atMs: local.atMs });
    if (!reference || !site) return;
    const latDeg = reference.latDeg + local.y / this.degreeM;
    const lonDeg = reference.lonDeg + local.x / this.eastDegreeM(reference);
    const flat = toMetres(site, { latDeg, lonDeg });
    // A satellite's altitude is metres out and a barometer drifts, but the ground's height is known.
    const near = (spot: Pose) => groundDistanceM(flat, spot) < LEVEL_MARGINS * vehicle.shape.marginM;
    const ground = [vehicle.start, vehicle.home].find(near) ?? (this.levelled ? undefined : vehicle.start);
    if (parked && ground) [this.liftM, this.levelled] = [ground.z - local.z, true];
    this.fix = { ...local, ...flat, z: local.z + this.liftM };
  }

  /** With axes east, north and up. Nothing while the autopilot does not know where it is. */
  toLocal(pose: Pose): Pose | undefined {
    const { vehicle, reference, site } = this;
    if (!vehicle.outdoors) return fromSite(stackFrame(vehicle), pose);
    if (!reference || !site) return undefined;
    const { latDeg, lonDeg } = toLatLon(site, pose);
    const x = (((lonDeg - reference.lonDeg + 540) % 360) - 180) * this.eastDegreeM(reference);
    return { x, y: (latDeg - reference.latDeg) * this.degreeM, z: pose.z - this.liftM, yawRad: pose.yawRad };
  }

  toLocalTarget({ pose, velocity, acceleration }: Target): Target | undefined {
    const local = this.toLocal(pose);
    if (!local) return undefined;
    const turned = ({ x, y, z }: Point) => {
      const tip = this.toLocal({ ...pose, x: pose.x + x, y: pose.y + y })!;
      return { x: tip.x - local.x, y: tip.y - local.y, z };
    };
    return { pose: local, velocity: turned(velocity), acceleration: turned(acceleration) };
  }

  private get degreeM(): number {
    return radians(this.sphereM);
  }

  private eastDegreeM({ latDeg }: LatLon): number {
    return this.degreeM * Math.cos(radians(latDeg));
  }
}

/** In the local frame, with axes east, north and up. */
export interface Target {
  readonly pose: Pose;
  readonly velocity: Point;
  readonly acceleration: Point;
}
