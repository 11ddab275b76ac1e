/** Sees a mission through in Gazebo: gives the order once all are ready, and waits for the verdict and the landings. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Observable, Subject, filter, merge, map } from "rxjs";
import { distanceM } from "../../geometry/shapes.js";
import type { Fleet, Vehicle } from "../../model/fleet.js";
import type { AgentName, Mission } from "../../model/mission.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { agentNamespace } from "../agent-node.js";
import { RosUnavailable } from "../ament.js";
import { DIAGNOSTICS, LEVEL, type Status } from "../diagnostics.js";
import { ODOM } from "../drivers/twist.js";
import { START, teamNamespace, within } from "../graph.js";
import { RosNode, discovered } from "../node.js";
import { type Odometry, odometry } from "../odometry.js";
import { teamTrace, wallMs } from "../trace.js";
import { fitFailsafe, fitSensors } from "./equipment.js";
import { modelled } from "./fleet.js";

const POLL_MS = 200;
/** Dozens of processes start at once, perhaps on two cores. */
const READY_MS = 180_000;
/** Agents publish diagnostics every second, so after this long they have all gone. */
const DESERTED_MS = 30_000;
/** In simulated time, how long vehicles have to get home after the verdict, and to stay still once there. */
const HOMECOMING_MS = 120_000;
const STILL_MS = 1000;

export interface Sighting extends Odometry {
  readonly vehicle: AgentName;
  /** Seconds of wall time since the order, as in the trace. */
  readonly t: number;
}

export class Director {
  /** The team's events from the order on, with `t` counted from it. */
  readonly trace$: Observable<TraceEvent>;
  readonly sightings$: Observable<Sighting>;
  private readonly statuses = new Map<AgentName, Status>();
  private readonly latest = new Map<Vehicle, { pose: Odometry; stillAt: Odometry }>();
  private heardMs = 0;
  private orderedS = Infinity;
  private finished = false;

  static async open(mission: Mission, fleet: Fleet): Promise<Director> {
    const node = await RosNode.open({ name: "simulation", namespace: teamNamespace(fleet.team) });
    return new Director(node, mission, fleet);
  }

  private constructor(
    private readonly node: RosNode,
    private readonly mission: Mission,
    private readonly fleet: Fleet,
  ) {
    const trace$ = new Subject<TraceEvent>();
    this.trace$ = trace$;
    teamTrace(node, fleet.team).subscribe((event) => {
      if (event.t >= this.orderedS) trace$.next({ ...event, t: Math.round((event.t - this.orderedS) * 1e6) / 1e6 });
      if (event.kind === "finished") this.finished = true;
    });
    node.listen(DIAGNOSTICS).subscribe(({ status }) => {
      for (const each of status.filter(({ hardware_id }) => mission.agents.has(hardware_id))) {
        this.statuses.set(each.hardware_id, each);
        this.heardMs = performance.now();
      }
    });
    const sightings = modelled(fleet).map((vehicle) =>
      this.equip(vehicle).pipe(map((pose) => ({ ...pose, vehicle: vehicle.name, t: wallMs() / 1000 - this.orderedS }))),
    );
    this.sightings$ = merge(...sightings).pipe(filter(({ t }) => t >= 0));
  }

  async giveOrder(stopped: AbortSignal): Promise<void> {
    const { leader } = this.mission;
    const start = this.node.client(within(agentNamespace(this.fleet, leader), START));
    const overdueMs = performance.now() + READY_MS;
    await discovered(() => this.unready().length === 0 || performance.now() > overdueMs, stopped, POLL_MS);
    const unready = this.unready();
    if (unready.length > 0) throw new RosUnavailable(["The team did not get ready.", ...unready].join("\n  "));
    this.orderedS = wallMs() / 1000;
    while (!(await start({}, stopped)).success) await sleep(POLL_MS, undefined, { signal: stopped });
  }

  /** Resolves when some agent knows the verdict, or when no agent is left. */
  untilOver(stopped: AbortSignal): Promise<void> {
    return discovered(() => this.finished || performance.now() - this.heardMs > DESERTED_MS, stopped, POLL_MS);
  }

  /** Resolves to the vehicles that are still on the move when their time is up. */
  async untilParked(stopped: AbortSignal): Promise<AgentName[]> {
    const simulatedMs = () => Math.max(0, ...[...this.latest.values()].map(({ pose }) => pose.stampMs));
    const fromMs = simulatedMs();
    const moving = () =>
      [...this.latest]
        .filter(([{ kind, home }, { pose, stillAt }]) => {
          const hovering = kind === "drone" && pose.z > home.z + 0.3;
          return hovering || pose.stampMs - Math.max(stillAt.stampMs, fromMs) < STILL_MS;
        })
        .map(([{ name }]) => name);
    await discovered(() => moving().length === 0 || simulatedMs() - fromMs > HOMECOMING_MS, stopped, POLL_MS);
    return moving();
  }

  close(): Promise<void> {
    return this.node.close();
  }

  private equip(vehicle: Vehicle): Observable<Odometry> {
    const poses$ = odometry(this.node, within(vehicle.namespace, ODOM).name);
    fitSensors(this.node, vehicle, poses$, this.fleet.things);
    fitFailsafe(this.node, vehicle, poses$);
    poses$.subscribe((pose) => {
      const stillAt = this.latest.get(vehicle)?.stillAt ?? pose;
      this.latest.set(vehicle, { pose, stillAt: distanceM(pose, stillAt) < 0.02 ? stillAt : pose });
    });
    return poses$;
  }

  private unready(): string[] {
    return [...this.mission.agents.keys()].flatMap((agent) => {
      const status = this.statuses.get(agent);
      return status?.level === LEVEL.ok ? [] : [`${agent}: ${status?.message ?? "its agent has not started"}`];
    });
  }
}
