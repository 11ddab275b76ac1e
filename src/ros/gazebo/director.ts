/** Sees a mission through in Gazebo: gives the order once all are ready, and waits for the verdict and the landings. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Observable, Subject, filter, merge, map, take } from "rxjs";
import { distanceM } from "../../geometry/shapes.js";
import type { Fleet, Vehicle } from "../../model/fleet.js";
import type { AgentName, Mission } from "../../model/mission.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { agentNamespace } from "../agent-node.js";
import { RosUnavailable } from "../ament.js";
import { DIAGNOSTICS, LEVEL, type Status } from "../diagnostics.js";
import { START, STATE, teamNamespace, within } from "../graph.js";
import { LATEST, RosNode, discovered } from "../node.js";
import { type Odometry, odometry } from "../odometry.js";
import { teamTrace, wallMs } from "../trace.js";
import { isDetected } from "./detector.js";
import { computeSensors, fitFailsafe } from "./equipment.js";
import { modelled } from "./fleet.js";
import { publishFrames } from "./frames.js";
import { moveThings, shadow } from "./puppets.js";
import { handlesOf } from "./topics.js";

const POLL_MS = 200;
/** Dozens of processes start at once, perhaps on two cores. */
const READY_MS = 180_000;
const REMINDER_MS = 30_000;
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

/** Is told now and then what is not ready yet. */
export type Tell = (unready: readonly string[]) => void;

export class Director {
  /** The team's events from the order on, with `t` counted from it. */
  readonly trace$: Observable<TraceEvent>;
  readonly sightings$: Observable<Sighting>;
  private readonly statuses = new Map<AgentName, Status>();
  private readonly latest = new Map<Vehicle, { pose: Odometry; stillAt: Odometry }>();
  /** A complaint for each topic that must speak before the order is given, and has not. */
  private readonly unheard = new Set<string>();
  /** As at the desk, the team starts without a vehicle that will be fit once it has charged itself. */
  private readonly recharging = new Map<AgentName, boolean>();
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
    publishFrames(node, fleet);
    moveThings(node, fleet);
    const sightings = modelled(fleet).map((vehicle) =>
      this.equip(vehicle).pipe(map((pose) => ({ ...pose, vehicle: vehicle.name, t: wallMs() / 1000 - this.orderedS }))),
    );
    this.sightings$ = merge(...sightings).pipe(filter(({ t }) => t >= 0));
  }

  /** `inspect` gives what else is not ready, and takes its time over that. */
  async untilReady(stopped: AbortSignal, tell: Tell, inspect?: () => Promise<string[]>): Promise<void> {
    const overdueMs = performance.now() + READY_MS;
    let remindMs = performance.now() + REMINDER_MS;
    for (;;) {
      const [overdue, remind] = [performance.now() > overdueMs, performance.now() > remindMs];
      const unready = this.unready();
      if (inspect && (unready.length === 0 || overdue || remind)) unready.push(...(await inspect()));
      if (unready.length === 0) return;
      if (overdue) throw new RosUnavailable(["The team did not get ready.", ...unready].join("\n  "));
      if (remind) {
        tell(unready);
        remindMs += REMINDER_MS;
      }
      await sleep(POLL_MS, undefined, { signal: stopped });
    }
  }

  async giveOrder(stopped: AbortSignal): Promise<void> {
    const { leader } = this.mission;
    const start = this.node.client(within(agentNamespace(this.fleet, leader), START));
    await discovered(start.available, stopped);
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
        .filter(([{ kind, home, shape, gazebo }, { pose, stillAt }]) => {
          const hovering = kind === "drone" && pose.z > home.z + Math.max(0.3, gazebo ? shape.heightM : 0);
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
    const { node, fleet } = this;
    const poses$ = odometry(node, handlesOf(vehicle).truth);
    computeSensors(node, vehicle, poses$, fleet.things);
    node
      .listen(within(vehicle.namespace, STATE))
      .subscribe((state) => this.recharging.set(vehicle.name, state.recharging));
    const follows = vehicle.gazebo?.ownPhysics;
    if (follows) shadow(node, fleet, vehicle);
    else fitFailsafe(node, vehicle, poses$);
    this.expect(poses$, `${vehicle.name}: Gazebo gives no pose of its model`);
    for (const { topic: name, type, by } of vehicle.sensors.filter(isDetected)) {
      const readings$ = node.listen(within(vehicle.namespace, { name, type, qos: LATEST, raw: true }));
      this.expect(readings$, `${vehicle.name}: its ${by} gives nothing for ${name}`);
    }
    // A stack's estimate of its pose never quite rests.
    const stillM = follows ? 0.2 : 0.02;
    poses$.subscribe((pose) => {
      const stillAt = this.latest.get(vehicle)?.stillAt ?? pose;
      this.latest.set(vehicle, { pose, stillAt: distanceM(pose, stillAt) < stillM ? stillAt : pose });
    });
    return poses$;
  }

  private expect(messages$: Observable<unknown>, complaint: string): void {
    this.unheard.add(complaint);
    messages$.pipe(take(1)).subscribe(() => this.unheard.delete(complaint));
  }

  private unready(): string[] {
    const agents = [...this.mission.agents.keys()].flatMap((agent) => {
      const status = this.statuses.get(agent);
      const isReady = status && (status.level === LEVEL.ok || this.recharging.get(agent));
      return isReady ? [] : [`${agent}: ${status?.message ?? "its agent has not started"}`];
    });
    return [...agents, ...this.unheard];
  }
}
