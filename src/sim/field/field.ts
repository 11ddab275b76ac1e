/** The physical side of the embedded world: any fleet's vehicles, simulated, under the same guards as in the lab. */
import { map, merge, type Observable, Subject } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import { FlightCheck, type FlightReport } from "../../analysis/promises/flight.js";
import { distanceM, STILL } from "../../geometry/shapes.js";
import type { GuardStatus } from "../../guard/guard.js";
import type { Goal } from "../../kernel/io.js";
import type { Fleet, Monitor, Point, Vehicle } from "../../model/fleet.js";
import { append } from "../../model/graph.js";
import type { AgentName } from "../../model/mission.js";
import type { Beacon, BeaconLink } from "../../motion/beacon.js";
import { readingOf } from "../../motion/sensing.js";
import type { OperatorCommand } from "../../model/operator-commands.js";
import type { Incident } from "../../protocol/trace.js";
import type { Air } from "../air.js";
import type { Field, FieldFault, SimulatedBody } from "../run.js";
import { Machine, type Usage } from "./machine.js";
import { CONTROL_PERIOD_MS } from "./stack.js";
import { Unit } from "./unit.js";

export interface FieldOptions {
  /** The actions that the scenario scripts, which the fleet's bindings then leave alone. */
  readonly scripted?: { has(action: string): boolean };
  /** How long a beacon takes from one vehicle to another, or nothing if it is lost. By default, as the radio has it. */
  readonly beaconDelayMs?: (from: AgentName, to: AgentName) => number | undefined;
}

export class EmbeddedField implements Field {
  readonly machines = new Map<AgentName, Machine>();
  /** Every beacon, as it is sent. */
  readonly sent$ = new Subject<Beacon>();
  private readonly units = new Map<AgentName, Unit>();
  private air: Pick<Air, "claimDelayMs" | "jammed"> | undefined;
  private check: FlightCheck | undefined;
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
    const { fleet, clock } = this;
    const { vehicle } = machine;
    const topic = (monitor: Monitor) => this.topic(machine, monitor);
    const unit = new Unit(machine, {
      fleet,
      vehicle,
      clock,
      note,
      beacons: this.link(vehicle),
      quietTopics: true,
      topic,
    });
    this.units.set(agent, unit);
    const drives = (action: string) => vehicle.actions.has(action) && !this.options.scripted?.has(action);
    const route = (verb: "start" | "suspend" | "resume" | "cancel" | "adopt") => (goal: Goal) =>
      (drives(goal.action) ? unit : scripted)[verb](goal);
    return {
      drives,
      start: route("start"),
      suspend: route("suspend"),
      resume: route("resume"),
      cancel: route("cancel"),
      adopt: route("adopt"),
      lease: (forMs) => {
        scripted.lease(forMs);
        unit.lease(forMs);
      },
      greet: () => unit.greet(),
      stand: vehicle.kind === "station" ? undefined : (standing) => unit.stand(standing),
      park: () => unit.park(),
      land: () => unit.land(),
      kill: () => {
        scripted.kill();
        unit.kill();
      },
      reports$: merge(scripted.reports$, unit.reports$),
    };
  }

  tune(air: Pick<Air, "claimDelayMs" | "jammed">): void {
    this.air = air;
  }

  inflict(fault: FieldFault): (() => void) | undefined {
    if (fault.kind !== "wind") return this.units.get(fault.agent)?.inflict(fault);
    const blow = (wind: Point) => this.machines.forEach((machine) => machine.blow(wind));
    blow(fault.drift);
    return () => blow(STILL);
  }

  obey(command: OperatorCommand): void {
    this.check?.hear(command.verb, this.clock.now());
    for (const unit of this.units.values()) unit.obey(command);
  }

  inspect(): () => FlightReport {
    const check = (this.check = new FlightCheck(this.fleet));
    const see = () => check.see(this.clock.now(), (agent) => this.units.get(agent)!.truth(), this.air?.jammed ?? false);
    const watch = () => {
      see();
      this.clock.at(this.clock.now() + CONTROL_PERIOD_MS, watch);
    };
    this.clock.at(this.clock.now(), watch);
    return () => check.report();
  }

  distanceM(a: AgentName, b: AgentName): number | undefined {
    const [one, other] = [this.machines.get(a), this.machines.get(b)];
    return one && other && distanceM(one.truth(), other.truth());
  }

  busy(): boolean {
    return [...this.units.values()].some(({ machine, guard }) => {
      if (!guard) return false;
      const { goal, unfit, waitsForEvent } = guard.status();
      return machine.working || (goal !== undefined && !waitsForEvent) || (unfit !== undefined && machine.charging);
    });
  }

  /** What each vehicle has used so far. */
  usage(): Map<AgentName, Usage> {
    return new Map([...this.machines].map(([agent, machine]) => [agent, machine.usage()]));
  }

  /** Nothing while the vehicle is dead. */
  status(agent: AgentName): GuardStatus | undefined {
    return this.units.get(agent)?.guard?.status();
  }

  /** Only simulated sensors publish at the desk, and they never fall silent. */
  private topic(machine: Machine, monitor: Monitor): Observable<unknown> | undefined {
    const sensor = machine.vehicle.sensors.find(({ topic }) => topic === monitor.topic);
    if (!sensor || monitor.when.kind === "silent") return undefined;
    return machine.moved$.pipe(map((at) => readingOf(sensor, at, this.fleet.things)));
  }

  private link({ name }: Vehicle): BeaconLink {
    const { clock, inboxes } = this;
    const { beaconDelayMs = (from, to) => (this.air ? this.air.claimDelayMs(from, to) : 20) } = this.options;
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
