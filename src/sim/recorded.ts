/** Records a run of the embedded world. The recording changes nothing in the run. */
import type { Clock } from "../agent/ports.js";
import { thingsAt } from "../geometry/things.js";
import type { Sources } from "../language/sources.js";
import type { Fleet } from "../model/fleet.js";
import type { AgentName } from "../model/mission.js";
import { readingOf } from "../motion/simulated-sensors.js";
import { recordMarkers, vehicleFrame } from "../record/markers.js";
import { FLUSH_MS, type Outlet, Recorder } from "../record/recorder.js";
import { within } from "../record/ros/names.js";
import { VehicleRecorder } from "../record/vehicle-recorder.js";
import { EmbeddedField } from "./field/field.js";
import { settingsOf, type RunOptions } from "./run.js";

/** In simulated time. A run that is slower than that is flushed by the wall clock. */
const BATCH_MS = 2000;
/** The wall clock is read only once in so many inputs. */
const INPUTS_PER_GLANCE = 32;

export interface Recorded {
  /** To run in place of those that were given. The trace then goes only to the bag and to their `onEvent`. */
  readonly options: RunOptions;
  /** To call once the run is over. */
  flush(): void;
}

export function recorded(options: RunOptions, outlet: Outlet, sources: Sources): Recorded {
  const { fleet } = options;
  const beganUs = Math.floor(Date.now() / 1000) * 1e6;
  let clock: Clock | undefined;
  const nowMs = () => clock?.now() ?? 0;
  const manifest = {
    team: fleet?.team ?? "team",
    world: "embedded",
    sources,
    compiled: { mission: options.mission, fleet },
    settings: settingsOf(options),
    seed: options.seed,
  } as const;
  const recorder = new Recorder(outlet, manifest, () => beganUs + Math.round(nowMs() * 1000));
  const lookers = new Map<AgentName, () => void>();
  let [inputs, flushedMs, flushedWallMs] = [0, 0, performance.now()];
  const flush = () => {
    recorder.flush();
    [flushedMs, flushedWallMs] = [nowMs(), performance.now()];
  };

  return {
    flush() {
      for (const look of lookers.values()) look();
      flush();
    },
    options: {
      ...options,
      field(worldClock) {
        const field = options.field?.(worldClock);
        clock = worldClock;
        if (fleet && field instanceof EmbeddedField) watchField(recorder, fleet, field, lookers);
        return field;
      },
      onEvent(event) {
        options.onEvent?.(event);
        recorder.event(event);
        // The input that brought the verdict was seen before the vehicle was told of it, and is the last.
        if (event.kind === "finished") lookers.get(event.agent)?.();
      },
      tap(agent, input, agentMs, effects) {
        options.tap?.(agent, input, agentMs, effects);
        const slow = ++inputs % INPUTS_PER_GLANCE === 0 && performance.now() - flushedWallMs > FLUSH_MS;
        if (slow || nowMs() - flushedMs > BATCH_MS) flush();
        recorder.step(agent, input, agentMs, effects);
        lookers.get(agent)?.();
      },
    },
  };
}

/** Fills `lookers` with a function for each vehicle that records what it is doing. */
function watchField(recorder: Recorder, fleet: Fleet, field: EmbeddedField, lookers: Map<AgentName, () => void>): void {
  recordMarkers(recorder, fleet);
  /** A guard knows of a touchdown only after the last motion, and once the mission is over its agent has no more inputs. */
  const touchingDown = new Set<AgentName>();
  for (const [name, model] of field.models) {
    const { vehicle } = model;
    if (vehicle.kind === "station") continue;
    const witness = new VehicleRecorder(recorder, vehicle);
    const sensors = vehicle.sensors.map((sensor) => ({
      sensor,
      publish: recorder.publisher(within(vehicle.namespace, { name: sensor.topic }).name, sensor.type),
    }));
    const look = () => {
      const status = field.status(name);
      if (status) witness.status({ ...status, pose: undefined }, field.route(name));
      if (status?.airborne && !model.working) touchingDown.add(name);
      else touchingDown.delete(name);
    };
    // Asking a moving vehicle where it is at any other moment would change the rounding of its motion.
    lookers.set(name, () => model.working || look());
    model.moved$.subscribe((at) => {
      witness.pose(model.truth());
      look();
      for (const other of touchingDown) if (other !== name) lookers.get(other)!();
      for (const { sensor, publish } of sensors) {
        const reading = readingOf(sensor, at, thingsAt(fleet.things, model.truth().atMs));
        publish((stamp) => ({ header: { stamp, frame_id: vehicleFrame(name) }, ...reading }));
      }
    });
  }
}
