/** Sends setpoints to MAVROS, and watches whether it keeps up with them. */
import { debounceTime, Subject } from "rxjs";
import type { Qos, Service, Topic } from "../node.js";
import { STREAM_MS } from "./autopilot.js";
import type { DriverContext } from "./context.js";
import type { Firmware } from "./mavros-readiness.js";
import { ignore, serviceClient } from "./motion.js";
import { poll } from "./watch.js";

/** As MAVROS subscribes. */
export const SETPOINT_QUEUE: Qos = { depth: 5, reliable: false };
/** Which parts of a target the autopilot is to ignore. */
export const IGNORE = { position: 7, velocity: 56, acceleration: 448, yaw: 1024, turn: 2048 };
const IGNORE_ALL = Object.values(IGNORE).reduce((mask, bits) => mask | bits);
const LOCAL_FRAME = 1;
/** Marks this process's setpoints. MAVROS does not read it. */
const HEADER = { frame_id: `muster_${process.pid}` };
const PING_MS = 200;
/** Half of the time that PX4 waits for a setpoint. */
const LATE_MS = 500;
/** A backlog comes in waves, so MAVROS has caught up only once it has been prompt for this long. */
const CATCH_UP_MS = 2000;

export interface PositionTarget {
  readonly header: typeof HEADER;
  readonly type_mask: number;
  readonly [field: string]: unknown;
}

/** Whether another process is steering by it. */
export const isRival = ({ header, type_mask }: PositionTarget): boolean =>
  header.frame_id !== HEADER.frame_id && type_mask !== IGNORE_ALL;

/**
 * MAVROS's setpoint plugin can be deaf for seconds while poses and commands flow. A request to one of the plugin's own
 * services waits its turn with the setpoints, so it serves as a `ping`.
 */
export class SetpointSender {
  private readonly publish: (ignored: number, fields?: object) => void;
  private readonly sent$ = new Subject<void>();
  private pingedAtMs: number | undefined;
  private lateAtMs = -Infinity;

  constructor(
    context: DriverContext,
    names: { target: Topic<PositionTarget>; ping: Service<object, unknown> },
    firmware: Firmware,
  ) {
    const targets = context.node.publisher(names.target);
    this.publish = (ignored, fields) =>
      targets.publish({ header: HEADER, coordinate_frame: LOCAL_FRAME, type_mask: ignored | IGNORE.turn, ...fields });
    const ping = serviceClient(context, names.ping);
    poll(context.node, PING_MS, async () => {
      if (this.pingedAtMs !== undefined || !ping.available()) return;
      this.pingedAtMs = performance.now();
      await ping({ names: [] }).catch(ignore);
      if (this.overdue) this.expectBacklog();
      this.pingedAtMs = undefined;
    });
    if (firmware === "px4") this.sent$.pipe(debounceTime(2 * STREAM_MS)).subscribe(() => this.withdraw());
  }

  /** Whether a setpoint would be held up now, or soon may be. */
  get behind(): boolean {
    return this.overdue || performance.now() < this.lateAtMs + CATCH_UP_MS;
  }

  expectBacklog(): void {
    this.lateAtMs = performance.now();
  }

  send(ignored: number, fields: object): void {
    this.publish(ignored, fields);
    this.sent$.next();
  }

  private get overdue(): boolean {
    return performance.now() - (this.pingedAtMs ?? Infinity) > LATE_MS;
  }

  /**
   * PX4 dates a MAVLink setpoint by its arrival, and its offboard-loss failsafe lasts only until one arrives. So when the
   * stream has ended, those that still wait in MAVROS are pushed out of its queue by empty ones, which PX4 rejects.
   */
  private withdraw(): void {
    if (this.overdue) for (let pushed = 0; pushed < SETPOINT_QUEUE.depth; pushed++) this.publish(IGNORE_ALL);
  }
}
