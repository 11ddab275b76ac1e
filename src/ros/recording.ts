/** What a vehicle's process records: where the vehicle is, what it does, and the topics that it watches. */
import { Subscription, interval, startWith } from "rxjs";
import type { Clock } from "../agent/ports.js";
import type { Guard } from "../guard/guard.js";
import type { Fleet, Vehicle } from "../model/fleet.js";
import type { Check } from "../motion/driver.js";
import type { Incident } from "../protocol/trace.js";
import { LiveRecording, type LiveOptions } from "../record/live.js";
import { recordMarkers } from "../record/markers.js";
import { installed, schemaOf } from "../record/ros/definitions.js";
import { SAMPLE_MS, VehicleRecorder } from "../record/vehicle-recorder.js";
import { echoOn } from "./echo.js";
import { within } from "./graph.js";
import type { RosNode } from "./node.js";
import { sensorTopic } from "./sensor-topic.js";

const DISCOVERY_MS = 1000;

export class VehicleRecording {
  private readonly live: LiveRecording;
  private readonly subscription = new Subscription();
  /** Topics under `record` that nothing has published yet. */
  private readonly awaited = new Set<string>();
  private witness: VehicleRecorder | undefined;

  constructor(
    private readonly node: RosNode,
    fleet: Fleet,
    private readonly vehicle: Vehicle,
    private readonly options: LiveOptions,
    clock: Clock,
  ) {
    this.live = new LiveRecording(options, clock, echoOn(node));
    this.live.use((recorder) => {
      this.witness = new VehicleRecorder(recorder, vehicle);
      if (this.live.stored) recordMarkers(recorder, fleet);
    });
    if (this.live.stored) this.copyTopics();
  }

  follow(body: Pick<Guard, "status" | "route">): void {
    this.subscription.add(
      interval(SAMPLE_MS).subscribe(() => this.live.use(() => this.witness!.status(body.status(), body.route()))),
    );
  }

  inspect(): Check[] {
    const detail = "nothing publishes it, so it is not being recorded";
    return [
      ...this.live.inspect(),
      ...Array.from(this.awaited, (what): Check => ({ what, verdict: "warning", detail })),
    ];
  }

  note(incident: Incident): void {
    this.live.use((recorder) => recorder.event({ t: 0, agent: this.vehicle.name, ...incident }));
  }

  close(): Promise<void> {
    this.subscription.unsubscribe();
    return this.live.close();
  }

  private copyTopics(): void {
    const { namespace, monitors, recorded } = this.vehicle;
    const full = (name: string) => within(namespace, { name }).name;
    const types = new Map(monitors.map(({ topic, type }) => [full(topic), type]));
    for (const [topic, type] of types) this.copy(topic, type);
    // A topic's type is known only once something publishes it.
    const { awaited } = this;
    for (const topic of recorded.map(full)) if (!types.has(topic)) awaited.add(topic);
    if (awaited.size === 0) return;
    const search = interval(DISCOVERY_MS).pipe(startWith(0));
    this.subscription.add(
      search.subscribe(() => {
        for (const [topic, type] of awaited.size > 0 ? this.node.topicTypes() : []) {
          if (awaited.delete(topic)) this.copy(topic, type);
        }
      }),
    );
    this.subscription.add(() => {
      for (const topic of awaited) this.options.warn(`Nothing published ${topic}, so it is not in the recording.`);
    });
  }

  private copy(topic: string, type: string): void {
    const refuse = (cause: unknown) => this.options.warn(`${topic} is not being recorded: ${String(cause)}.`);
    const schema = schemaOf(type, installed);
    if (schema === undefined) return refuse(`the definition of ${type} is not installed`);
    let copy: ((cdr: Uint8Array) => void) | undefined;
    this.subscription.add(
      this.node.listen({ ...sensorTopic<Buffer>(this.vehicle, topic, type), raw: true }).subscribe({
        next: (cdr) => this.live.use((recorder) => (copy ??= recorder.copier({ topic, type, schema }))(cdr)),
        error: refuse,
      }),
    );
  }
}
