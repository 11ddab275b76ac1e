/** The physical side of the embedded world: any fleet's vehicles, simulated, under the same bodies as in the lab. */
import { map, merge, type Observable, Subject } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import type { Goal, Report } from "../../kernel/io.js";
import { distanceM } from "../../language/fleet/geometry.js";
import type { Fleet, Monitor, Vehicle } from "../../language/fleet/model.js";
import { append } from "../../language/graph.js";
import type { AgentName } from "../../language/model.js";
import type { Incident } from "../../protocol/trace.js";
import type { Beacon, BeaconLink } from "../../vehicles/beacon.js";
import { type GuardStatus, Guard } from "../../guard/guard.js";
import { readingOf } from "../../vehicles/sensing.js";
import { velocityDriver } from "../../vehicles/velocity-driver.js";
import type { Field, SimulatedBody } from "../run.js";
import { Machine, type Usage } from "./machine.js";

export interface FieldOptions {
  /** The actions that the scenario scripts, which the fleet's bindings then leave alone. */
  readonly scripted?: { has(action: string): boolean };
  /** How long a beacon takes from one vehicle to another, or nothing if it is lost. 20 ms by default. */
  readonly beaconDelayMs?: (from: AgentName, to: AgentName) => number | undefined;
}

const CONTROL_PERIOD_MS = 100;

export class EmbeddedField implements Field {
  readonly machines = new Map<AgentName, Machine>();
  /** Every beacon, as it is sent. */
  readonly sent$ = new Subject<Beacon>();
  private readonly bodies = new Map<AgentName, Guard>();
  private readonly inboxes = new Map<AgentName, Subject<Beacon>>();

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
    private readonly options: FieldOptions = {},
  ) {
    for (const vehicle of fleet.vehicles.values()) {
      this.machines.set(vehicle.name, new Machine(vehicle, clock));
      this.inboxes.set(vehicle.name, new Subject());
    }
  }

  body(agent: AgentName, scripted: SimulatedBody, note: (incident: Incident) => void): SimulatedBody {
    const machine = this.machines.get(agent);
    if (!machine) return scripted;
    const reports = new Subject<Report>();
    const powerUp = () => {
      const body = this.build(machine, note);
      this.bodies.set(agent, body);
      body.reports$.subscribe((report) => reports.next(report));
      return body;
    };
    const live = () => this.bodies.get(agent) ?? powerUp();
    powerUp();
    const drives = (action: string) => machine.vehicle.actions.has(action) && !this.options.scripted?.has(action);
    const route = (verb: "start" | "suspend" | "resume" | "cancel" | "adopt") => (goal: Goal) =>
      (drives(goal.action) ? live() : scripted)[verb](goal);
    return {
      drives,
      start: route("start"),
      suspend: route("suspend"),
      resume: route("resume"),
      cancel: route("cancel"),
      adopt: route("adopt"),
      lease: (forMs) => {
        scripted.lease(forMs);
        live().lease(forMs);
      },
      greet: () => live().greet(),
      stand: (standing) => live().stand(standing),
      park: () => void this.bodies.get(agent)?.park(),
      land: () => this.bodies.get(agent)?.land(),
      kill: () => {
        scripted.kill();
        this.bodies.get(agent)?.close();
        this.bodies.delete(agent);
        machine.stopDead();
      },
      reports$: merge(scripted.reports$, reports),
    };
  }

  distanceM(a: AgentName, b: AgentName): number {
    const [one, other] = [this.machines.get(a), this.machines.get(b)];
    return one && other ? distanceM(one.truth(), other.truth()) : 0;
  }

  busy(): boolean {
    return [...this.bodies].some(([agent, body]) => {
      const machine = this.machines.get(agent)!;
      const { goal, unfit, waitsForEvent } = body.status();
      return machine.working || (goal !== undefined && !waitsForEvent) || (unfit !== undefined && machine.charging);
    });
  }

  /** What each vehicle has used so far. */
  usage(): Map<AgentName, Usage> {
    return new Map([...this.machines].map(([agent, machine]) => [agent, machine.usage()]));
  }

  /** Nothing while the vehicle is dead. */
  status(agent: AgentName): GuardStatus | undefined {
    return this.bodies.get(agent)?.status();
  }

  private build(machine: Machine, note: (incident: Incident) => void): Guard {
    const { fleet, clock } = this;
    const { vehicle } = machine;
    return new Guard({
      fleet,
      vehicle,
      clock,
      note,
      driver: vehicle.kind === "station" ? undefined : velocityDriver(vehicle, clock, machine, CONTROL_PERIOD_MS),
      beacons: this.link(vehicle),
      quietTopics: true,
      topic: (monitor) => this.topic(machine, monitor),
    });
  }

  /** Only simulated sensors publish at the desk, and they never fall silent. */
  private topic(machine: Machine, monitor: Monitor): Observable<unknown> | undefined {
    const sensor = machine.vehicle.sensors.find(({ topic }) => topic === monitor.topic);
    if (!sensor || monitor.when.kind === "silent") return undefined;
    return machine.moved$.pipe(map((at) => readingOf(sensor, at, this.fleet.things)));
  }

  private link({ name }: Vehicle): BeaconLink {
    const { clock, inboxes } = this;
    const { beaconDelayMs = () => 20 } = this.options;
    const send = (beacon: Beacon) => {
      this.sent$.next(beacon);
      // One event for all who hear it at the same moment, rather than one each.
      const hearers = new Map<number, AgentName[]>();
      for (const to of beacon.answers ? [beacon.answers.to] : inboxes.keys()) {
        const delayMs = to === name ? undefined : beaconDelayMs(name, to);
        if (delayMs !== undefined) append(hearers, delayMs, to);
      }
      for (const [delayMs, names] of hearers) {
        clock.at(clock.now() + delayMs, () => names.forEach((to) => inboxes.get(to)!.next(beacon)));
      }
    };
    return { send, beacons$: inboxes.get(name)! };
  }
}
