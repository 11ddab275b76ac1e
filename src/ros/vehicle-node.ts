/** The ROS 2 node of one vehicle: its action server and its guard, in a process apart from its agent's. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { NEVER, firstValueFrom, race, Subscription } from "rxjs";
import { realClock } from "../agent/clock.js";
import { Guard, type GuardPorts } from "../guard/guard.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { Check, Driver } from "../motion/driver.js";
import { type Tuning, robotsChannel } from "../operator/channel.js";
import { guardEndpoint } from "../operator/guard.js";
import { Responder } from "../operator/responder.js";
import type { Incident } from "../protocol/trace.js";
import { bothLinks, brokerBeacons, ddsBeacons } from "../radio/beacons.js";
import type { Notice } from "../radio/station.js";
import type { LiveOptions } from "../record/live.js";
import { BodyServer } from "./body-server.js";
import { rosCaller } from "./calls.js";
import { contactsOf } from "./contacts.js";
import { installedInterfaces } from "./definitions.js";
import { needsOf, stackOf } from "./drivers/index.js";
import { runStackOn } from "./drivers/stack-time.js";
import { LAND, PARK } from "./graph.js";
import { guardLink } from "./guard-link.js";
import { inspector, rivalInspector } from "./inspection.js";
import { requireTypes } from "./needs.js";
import { RosNode, USE_SIM_TIME } from "./node.js";
import { offerParameters } from "./parameters.js";
import { DdsRadio } from "./radio.js";
import { VehicleRecording } from "./recording.js";
import { sensorTopic } from "./sensor-topic.js";
import { vehicleSettings } from "./settings.js";
import { SimulatedClock } from "./simulated-clock.js";
import { tracePublisher } from "./trace.js";
import { showVehicle } from "./vehicle-view.js";
import { type WatchdogConfig, Watchdog } from "./watchdog.js";

/** Lets DDS deliver the last command, and repeat it if need be, before its publisher goes. */
const FLUSH_MS = 200;
const CLOCK_MS = 5000;

interface VehicleOptions extends Pick<Tuning, "connection" | "notice"> {
  readonly edition: string;
  readonly onIncident?: (incident: object) => void;
  /** A real vehicle's guard has both of these. */
  readonly memory: (GuardPorts["memory"] & { inspect(): Check[] }) | undefined;
  readonly watchdogConfig: Pick<WatchdogConfig, "guardFile" | "hosted"> | undefined;
}

/** Nothing for a vehicle that moves in the wall's time. A stack's driver must not open before its clock has begun. */
async function simulatorClock(node: RosNode, fleet: Fleet, vehicle: Vehicle, stopped: AbortSignal, notice: Notice) {
  if (vehicle.driver.name === "simulated") return SimulatedClock.ofModel(node, vehicle);
  if (node.overrides.get(USE_SIM_TIME) !== true) return undefined;
  // Whoever stopped publishing the time would stop a real vehicle's guard.
  if (fleet.real)
    return void notice(`${USE_SIM_TIME} is ignored, since the fleet file does not say "simulated: true".`);
  const clock = SimulatedClock.ofTopic(node);
  const complaint = setTimeout(() => notice(`${vehicle.name} has ${USE_SIM_TIME}, and waits for /clock.`), CLOCK_MS);
  await clock.started(stopped);
  clearTimeout(complaint);
  runStackOn(clock);
  return clock;
}

/** Serves the vehicle until `stopped` aborts, then lands or stops it. */
export async function serveVehicle(
  fleet: Fleet,
  vehicle: Vehicle,
  stopped: AbortSignal,
  { connection, edition, notice, onIncident, memory, watchdogConfig }: VehicleOptions,
  record?: LiveOptions,
): Promise<void> {
  const node = await RosNode.open({ name: "muster_vehicle", namespace: vehicle.namespace, domain: vehicle.rosDomain });
  const watching = new Subscription();
  let recording: VehicleRecording | undefined;
  const radios: ({ close(): Promise<void> } | undefined)[] = [];
  let [driver, guard, watchdog]: [Driver?, Guard?, Watchdog?] = [];
  let [server, responder]: [BodyServer?, Responder<"guard">?] = [];
  // Should this process crash, its last command must not be one to keep going.
  const letGo = () => {
    watchdog?.abandon();
    driver?.release("nobody");
  };
  process.once("uncaughtExceptionMonitor", letGo);
  try {
    const interfaces = installedInterfaces();
    const needs = await needsOf(vehicle, interfaces);
    requireTypes(needs, interfaces, vehicle.name);
    const operators = await robotsChannel({
      team: fleet.team,
      connection,
      notice,
      dds: (station) => new DdsRadio(node, station),
    });
    radios.push(operators);
    const afar = await brokerBeacons(fleet, vehicle, connection, () => undefined);
    radios.push(afar);
    const simulator = await simulatorClock(node, fleet, vehicle, stopped, notice);
    if (stopped.aborted) return;
    offerParameters(node, vehicleSettings(fleet, vehicle, simulator !== undefined), notice);
    const wall = realClock();
    const clock = simulator ?? wall;
    const stack = await stackOf(vehicle, interfaces);
    if (watchdogConfig && stack?.standBy) {
      watchdog = new Watchdog(
        { ...watchdogConfig, vehicle, origin: fleet.origin },
        {
          ours: () => guard?.status().takenOver === undefined,
          stopped() {
            if (!guard || guard.status().parked) return;
            notice(`${vehicle.name}'s guard was held up for too long, so its watchdog told the vehicle to stop.`);
            guard.steerAgain();
          },
        },
      );
    }
    const call = rosCaller(node, vehicle, interfaces, watchdog?.stops);
    driver = stack?.open({ node, vehicle, clock, origin: fleet.origin, watchdog: watchdog?.stops });
    await simulator?.started(stopped);
    if (stopped.aborted) return;
    recording = record && new VehicleRecording(node, fleet, vehicle, record, wall);
    const [beacons, publishTrace] = [
      bothLinks(
        ddsBeacons(fleet, vehicle, connection, (station) => new DdsRadio(node, station)),
        afar,
      ),
      tracePublisher(node, fleet.team, vehicle.name),
    ];
    const note = (incident: Incident) => {
      publishTrace(incident);
      recording?.note(incident);
      onIncident?.({ time: Date.now() / 1000, agent: vehicle.name, ...incident });
      responder?.note({ t: 0, agent: vehicle.name, ...incident });
    };
    const body = (guard = new Guard({
      fleet,
      vehicle,
      clock,
      leaseClock: wall,
      driver,
      beacons,
      call,
      memory,
      topic: ({ topic, type }) => node.listen({ ...sensorTopic(vehicle, topic, type), direct: true }),
      note,
    }));
    const unheard = (error: unknown) => notice(`${vehicle.name}'s contacts will not be reported: ${String(error)}`);
    if (!fleet.real) watching.add(contactsOf(node, fleet, vehicle, body).subscribe({ next: note, error: unheard }));
    const times = { nowMs: () => clock.now(), stampMs: () => simulator?.stampMs ?? Date.now() };
    watching.add(showVehicle(node, fleet, vehicle, { guard, ...times }));
    const [needsMet, rivals] = [inspector(node, vehicle.namespace, needs), rivalInspector(node, vehicle.namespace)];
    const checks = () => [
      ...needsMet(),
      ...rivals(),
      ...[watchdog, memory, recording].flatMap((it) => it?.inspect() ?? []),
    ];
    responder = new Responder(
      operators,
      guardEndpoint({ vehicle, guard, driver, edition, stopped, nowMs: () => clock.now(), checks }),
    );
    recording?.follow(body);
    const link = guardLink(fleet.team, connection.key);
    server = new BodyServer(node, link, body);
    // Anybody may land a vehicle. Parking flies a drone home, so it is open only as a start is.
    for (const service of new Set([link.land, LAND])) {
      node.serve(service, async () => {
        body.land();
        await firstValueFrom(body.park(), { defaultValue: undefined });
        return { success: true, message: "" };
      });
    }
    for (const service of new Set([link.park, ...(fleet.openServices ? [PARK] : [])])) {
      node.serve(service, () => {
        body.park();
        return { success: true, message: "" };
      });
    }

    await once(stopped, "abort");
    const landing$ = body.shutDown();
    await firstValueFrom(race(landing$, simulator?.stopped() ?? NEVER), { defaultValue: undefined });
  } finally {
    // After an error the vehicle may be moving, and heartbeats would keep its watchdog from stopping it.
    const dismissed = guard?.status().parked === false ? watchdog?.abandon() : watchdog?.dismiss();
    watching.unsubscribe();
    guard?.close();
    await Promise.all([dismissed, guard && sleep(FLUSH_MS)]);
    process.off("uncaughtExceptionMonitor", letGo);
    server?.close();
    await recording?.close();
    for (const radio of radios) await radio?.close();
    await node.close();
  }
}
