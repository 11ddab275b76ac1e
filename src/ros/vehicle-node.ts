/** The ROS 2 node of one vehicle: its action server and its guard, in a process apart from its agent's. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { NEVER, firstValueFrom, race } from "rxjs";
import { realClock } from "../agent/clock.js";
import type { Fleet, Vehicle } from "../language/fleet/model.js";
import { type Tuning, robotsChannel } from "../operator/channel.js";
import { guardDuties } from "../operator/guard.js";
import { Responder } from "../operator/responder.js";
import { bothLinks, brokerBeacons, ddsBeacons } from "../radio/beacons.js";
import type { LiveOptions } from "../record/live.js";
import { Guard } from "../guard/guard.js";
import { BodyServer } from "./body-server.js";
import { rosCaller } from "./calls.js";
import { installedInterfaces } from "./definitions.js";
import { needsOf, stackOf } from "./drivers/index.js";
import { GazeboClock } from "./gazebo/clock.js";
import { LAND, PARK } from "./graph.js";
import { inspector } from "./inspection.js";
import { requireTypes } from "./needs.js";
import { RosNode } from "./node.js";
import { DdsRadio } from "./radio.js";
import { VehicleRecording } from "./recording.js";
import { sensorTopic } from "./sensor-topic.js";
import { tracePublisher } from "./trace.js";

/** Lets DDS deliver the last command, and repeat it if need be, before its publisher goes. */
const FLUSH_MS = 200;

interface Line extends Pick<Tuning, "connection" | "notice"> {
  readonly edition: string;
  readonly onIncident?: (incident: object) => void;
}

/** Serves the vehicle until `stopped` aborts, then lands or stops it. */
export async function serveVehicle(
  fleet: Fleet,
  vehicle: Vehicle,
  stopped: AbortSignal,
  { connection, edition, notice, onIncident }: Line,
  record?: LiveOptions,
): Promise<void> {
  const node = await RosNode.open({ name: "muster_vehicle", namespace: vehicle.namespace, domain: vehicle.rosDomain });
  let recording: VehicleRecording | undefined;
  const radios: ({ close(): Promise<void> } | undefined)[] = [];
  try {
    const interfaces = installedInterfaces();
    const needs = needsOf(vehicle, interfaces);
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
    const call = rosCaller(node, vehicle, interfaces);
    const gazebo = vehicle.driver.name === "simulated" ? new GazeboClock(node) : undefined;
    const wall = realClock();
    const clock = gazebo ?? wall;
    const driver = stackOf(vehicle, interfaces)?.open({ node, vehicle, clock, origin: fleet.origin });
    await gazebo?.started(stopped);
    if (stopped.aborted) return;
    recording = record && new VehicleRecording(node, fleet, vehicle, record, wall);
    const [beacons, publishTrace] = [
      bothLinks(
        ddsBeacons(fleet, vehicle, connection, (station) => new DdsRadio(node, station)),
        afar,
      ),
      tracePublisher(node, fleet.team, vehicle.name),
    ];
    const body = new Guard({
      fleet,
      vehicle,
      clock,
      leaseClock: wall,
      driver,
      beacons: recording?.overhear(beacons) ?? beacons,
      call,
      topic: ({ topic, type }) => node.listen({ ...sensorTopic(vehicle, topic, type), direct: true }),
      note(incident) {
        publishTrace(incident);
        recording?.note(incident);
        onIncident?.({ time: Date.now() / 1000, agent: vehicle.name, ...incident });
        responder.note({ t: 0, agent: vehicle.name, ...incident });
      },
    });
    const stack = inspector(node, vehicle.namespace, needs);
    const responder: Responder = new Responder(
      operators,
      guardDuties({ vehicle, body, driver, edition, stopped, nowMs: () => clock.now(), stack }),
    );
    recording?.follow(body);
    // Should this process crash, its last command must not be one to keep going.
    process.once("uncaughtExceptionMonitor", () => driver?.release("nobody"));
    const server = new BodyServer(node, body);
    node.serve(LAND, async () => {
      body.land();
      await firstValueFrom(body.park(), { defaultValue: undefined });
      return { success: true, message: "" };
    });
    node.serve(PARK, () => {
      body.park();
      return { success: true, message: "" };
    });

    await once(stopped, "abort");
    const landing$ = body.shutDown();
    await firstValueFrom(race(landing$, gazebo?.stopped() ?? NEVER), { defaultValue: undefined });
    body.close();
    await sleep(FLUSH_MS);
    server.close();
  } finally {
    await recording?.close();
    for (const radio of radios) await radio?.close();
    await node.close();
  }
}
