/** The physical side of the embedded world: any fleet's vehicles, simulated, under the same guards as in the lab. */
import { distinctUntilKeyChanged, filter, map, merge, type Observable, Subject } from "rxjs";
import type { Clock } from "../../agent/ports.js";
import { every } from "../../agent/timers.js";
import { FlightCheck, type FlightReport } from "../../analysis/promises/flight.js";
import { distanceM, STILL } from "../../geometry/shapes.js";
import { touched } from "../../geometry/solids.js";
import { roundMs, thingsAt } from "../../geometry/things.js";
import type { GuardStatus } from "../../guard/guard.js";
import type { Goal } from "../../kernel/io.js";
import { timingOf } from "../../language/fleet/index.js";
import type { Fleet, Monitor, Point, Vehicle } from "../../model/fleet.js";
import { append } from "../../model/graph.js";
import type { AgentName } from "../../model/mission.js";
import type { OperatorCommand } from "../../model/operator-commands.js";
import type { Scenario } from "../../model/scenario.js";
import { addressees, type Beacon, type BeaconLink } from "../../motion/beacon.js";
import { readingOf } from "../../motion/simulated-sensors.js";
import type { Contact, Incident } from "../../protocol/trace.js";
import type { SimulatedRadio } from "../radio.js";
import type { Field, FieldFault, Scene, SimulatedBody } from "../run.js";
import { GuardedVehicle } from "./guarded-vehicle.js";
import { CONTROL_PERIOD_MS } from "./stack.js";
import { SAMPLE_PERIOD_MS, VehicleModel, type Usage } from "./vehicle-model.js";

export interface FieldOptions {
  /** The actions that the scenario scripts, which the fleet's bindings then leave alone. */
  readonly scripted?: { has(action: string): boolean };
  /** How long a beacon takes from one vehicle to another, or nothing if it is lost. By default, as the radio has it. */
  readonly beaconDelayMs?: (from: AgentName, to: AgentName) => number | undefined;
}

/** At the desk a vehicle passes through what it runs into. */
function contactsOf({ vehicle, moved$ }: VehicleModel): Observable<Contact> {
  return moved$.pipe(
    map((at) => ({ at, name: touched(vehicle, at)?.name })),
    distinctUntilKeyChanged("name"),
    filter(({ name }) => name !== undefined),
    map(({ at: { x, y, z }, name }) => ({ kind: "contact", with: name!, x, y, z })),
  );
}

export class EmbeddedField implements Field {
  readonly models = new Map<AgentName, VehicleModel>();
  /** Every beacon, as it is sent. */
  readonly sent$ = new Subject<Beacon>();
  private readonly guardedVehicles = new Map<AgentName, GuardedVehicle>();
  private radio: Pick<SimulatedRadio, "claimDelayMs" | "jammed"> | undefined;
  private check: FlightCheck | undefined;
  private readonly inboxes = new Map<AgentName, Subject<Beacon>>();

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
    private readonly options: FieldOptions = {},
  ) {
    for (const vehicle of fleet.vehicles.values()) {
      this.models.set(vehicle.name, new VehicleModel(vehicle, clock));
      this.inboxes.set(vehicle.name, new Subject());
    }
  }

  body(agent: AgentName, scripted: SimulatedBody, note: (incident: Incident) => void): SimulatedBody {
    const model = this.models.get(agent);
    if (!model) return scripted;
    const { fleet, clock } = this;
    const { vehicle } = model;
    const topic = (monitor: Monitor) => this.topic(model, monitor);
    const guarded = new GuardedVehicle(model, {
      fleet,
      vehicle,
      clock,
      note,
      beacons: this.link(vehicle),
      quietTopics: true,
      topic,
    });
    this.guardedVehicles.set(agent, guarded);
    if (vehicle.bounds.solids) contactsOf(model).subscribe(note);
    const drives = (action: string) => vehicle.actions.has(action) && !this.options.scripted?.has(action);
    const route = (verb: "start" | "suspend" | "resume" | "cancel" | "adopt") => (goal: Goal) =>
      (drives(goal.action) ? guarded : scripted)[verb](goal);
    return {
      drives,
      start: route("start"),
      suspend: route("suspend"),
      resume: route("resume"),
      cancel: route("cancel"),
      adopt: route("adopt"),
      lease: (forMs) => {
        scripted.lease(forMs);
        guarded.lease(forMs);
      },
      greet: () => guarded.greet(),
      stand: vehicle.kind === "station" ? undefined : (standing) => guarded.stand(standing),
      park: () => guarded.park(),
      land: () => guarded.land(),
      kill: () => {
        scripted.kill();
        guarded.kill();
      },
      reports$: merge(scripted.reports$, guarded.reports$),
    };
  }

  tune(radio: Pick<SimulatedRadio, "claimDelayMs" | "jammed">): void {
    this.radio = radio;
  }

  inflict(fault: FieldFault): (() => void) | undefined {
    if (fault.kind !== "wind") return this.guardedVehicles.get(fault.agent)?.inflict(fault);
    const blow = (wind: Point) => this.models.forEach((model) => model.blow(wind));
    blow(fault.drift);
    return () => blow(STILL);
  }

  obey(command: OperatorCommand): void {
    this.check?.hear(command.verb, this.clock.now());
    for (const guarded of this.guardedVehicles.values()) guarded.obey(command);
  }

  inspect(): () => FlightReport {
    const check = (this.check = new FlightCheck(this.fleet));
    const see = () =>
      check.see(this.clock.now(), (agent) => this.guardedVehicles.get(agent)!.truth(), this.radio?.jammed ?? false);
    const watch = () => {
      see();
      this.clock.at(this.clock.now() + CONTROL_PERIOD_MS, watch);
    };
    this.clock.at(this.clock.now(), watch);
    return () => check.report();
  }

  distanceM(a: AgentName, b: AgentName): number | undefined {
    const [one, other] = [this.models.get(a), this.models.get(b)];
    return one && other && distanceM(one.truth(), other.truth());
  }

  busy(): boolean {
    if (this.fleet.things.some((thing) => this.clock.now() < roundMs(thing))) return true;
    return [...this.guardedVehicles.values()].some(({ model, guard }) => {
      if (!guard) return false;
      const { goal, unfit, waitsForEvent, recharging, duty } = guard.status();
      if (recharging && (duty === "queuing" || duty === "charging")) return true;
      return model.working || (goal !== undefined && !waitsForEvent) || (unfit !== undefined && model.charging);
    });
  }

  /** What each vehicle has used so far. */
  usage(): Map<AgentName, Usage> {
    return new Map([...this.models].map(([agent, model]) => [agent, model.usage()]));
  }

  /** Nothing while the vehicle is dead. */
  status(agent: AgentName): GuardStatus | undefined {
    return this.guardedVehicles.get(agent)?.guard?.status();
  }

  route(agent: AgentName): readonly Point[] | undefined {
    return this.guardedVehicles.get(agent)?.guard?.route();
  }

  /** Only simulated sensors publish at the desk, and they never fall silent. */
  private topic(model: VehicleModel, monitor: Monitor): Observable<unknown> | undefined {
    const sensor = model.vehicle.sensors.find(({ topic }) => topic === monitor.topic);
    if (!sensor || monitor.when.kind === "silent") return undefined;
    const { clock, fleet } = this;
    const sensed = fleet.things.filter(({ kind }) => kind === sensor.senses);
    // A vehicle that stands still takes no samples of its own, and sees things pass all the same.
    const standing$ = every(clock, SAMPLE_PERIOD_MS).pipe(
      filter(() => !model.working),
      map(() => model.moved$.value),
    );
    const samples$ = sensed.some(({ moves }) => moves) ? merge(model.moved$, standing$) : model.moved$;
    return samples$.pipe(map((at) => readingOf(sensor, at, thingsAt(sensed, clock.now()))));
  }

  private link({ name }: Vehicle): BeaconLink {
    const { clock, inboxes } = this;
    const { beaconDelayMs = (from, to) => (this.radio ? this.radio.claimDelayMs(from, to) : 20) } = this.options;
    const everybody = [...inboxes.keys()];
    const send = (beacon: Beacon) => {
      this.sent$.next(beacon);
      // One event for all who hear it at the same moment, rather than one each.
      const hearers = new Map<number, AgentName[]>();
      for (const to of addressees(beacon, everybody)) {
        const delayMs = beaconDelayMs(name, to);
        if (delayMs !== undefined) append(hearers, delayMs, to);
      }
      for (const [delayMs, names] of hearers) {
        clock.at(clock.now() + delayMs, () => names.forEach((to) => inboxes.get(to)!.next(beacon)));
      }
    };
    return { send, beacons$: inboxes.get(name)! };
  }
}

/** What a fleet adds to a run of the embedded world. */
export function fleetOptions(
  fleet: Fleet | undefined,
  scenario: Scenario,
): Pick<Scene, "fleet" | "field" | "timing" | "vehicles"> {
  if (!fleet) return {};
  return {
    fleet,
    timing: timingOf(fleet),
    vehicles: [...fleet.vehicles.values()].filter(({ kind }) => kind !== "station"),
    field: (clock) => new EmbeddedField(fleet, clock, { scripted: scenario.actions }),
  };
}
