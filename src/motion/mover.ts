/** All that moves one vehicle, put together. */
import { Router } from "../geometry/route.js";
import { lengthM } from "../geometry/shapes.js";
import type { Standing } from "../kernel/io.js";
import type { Point } from "../model/fleet.js";
import type { BeaconLink } from "./beacon.js";
import type { Driver } from "./driver.js";
import { Navigator } from "./navigator.js";
import type { PollPorts } from "./neighbourhood.js";
import { Scheduler, type SchedulerPorts } from "./schedule/scheduler.js";
import { Companions } from "./timed/companions.js";
import { Flights } from "./timed/flights.js";
import { Together } from "./timed/together.js";
import { Traffic } from "./traffic.js";
import type { Way } from "./way.js";

export interface MoverPorts extends PollPorts, Pick<SchedulerPorts, "working" | "inMission">, Pick<Way, "delayed"> {
  readonly driver: Driver;
  readonly beacons: BeaconLink;
  /** What its agent last said, though its lease may have lapsed since. */
  lastStanding(): Standing | undefined;
  /** The vehicle is about to move. */
  stirred(): void;
}

export class Mover {
  readonly router: Router;
  readonly traffic: Traffic;
  readonly navigator: Navigator;
  readonly flights: Flights;
  readonly companions: Companions;
  readonly together: Together;
  private readonly scheduler: Scheduler | undefined;
  private lastRoute: readonly Point[] = [];

  constructor(ports: MoverPorts) {
    const { fleet, vehicle, clock, driver, beacons } = ports;
    const position = () => {
      const fix = driver.pose();
      return fix && { x: fix.x, y: fix.y, z: vehicle.kind === "drone" ? fix.z : vehicle.home.z };
    };
    const located = () => this.navigator.fix() !== undefined;
    const yawRad = () => driver.pose()!.yawRad;
    const router = (this.router = new Router(vehicle));
    const traffic = (this.traffic = new Traffic({ ...ports, router, position, located }));
    const way = { ...ports, router, traffic };
    this.scheduler = vehicle.kind === "rover" ? new Scheduler({ ...way, yawRad }) : undefined;
    this.navigator = new Navigator(way, ports.stirred, this.scheduler);
    this.flights = new Flights(way, this.navigator);
    this.companions = new Companions({ self: vehicle.name, clock, beacons, position: () => this.navigator.fix() });
    this.together = new Together(this.flights, this.companions, fleet, ports.lastStanding);
  }

  /** Empty while it has nowhere to go. It is the same list for as long as the corners ahead are the same. */
  route(): readonly Point[] {
    const route = this.navigator.moving ? this.traffic.route : [];
    const now = lengthM(route) > 0 ? route : [];
    if (JSON.stringify(now.slice(1)) !== JSON.stringify(this.lastRoute.slice(1))) this.lastRoute = now;
    return this.lastRoute;
  }

  close(): void {
    this.scheduler?.close();
    this.traffic.close();
    this.companions.close();
  }
}
