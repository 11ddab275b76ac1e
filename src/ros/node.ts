/** A ROS 2 node, with topics as observables and no call that can wait for ever. */
import { setTimeout as sleep } from "node:timers/promises";
import {
  BehaviorSubject,
  filter,
  firstValueFrom,
  map,
  Observable,
  type OperatorFunction,
  pipe,
  race,
  ReplaySubject,
  share,
  timer,
} from "rxjs";
import { decoderOf, encoderOf } from "../record/ros/cdr.js";
import { installed, schemaOf } from "../record/ros/definitions.js";
import { RosUnavailable } from "./ament.js";
import { type Rcl, type RclContext, type RclLifecycleNode, type RclNode, loadRcl } from "./rcl.js";

/** Data wakes the node at once, so this is not a delay: it is how often an idle node stirs, and how long it takes to close. */
const SPIN_MS = 500;

export const USE_SIM_TIME = "use_sim_time";

export interface Qos {
  readonly depth: number;
  readonly reliable: boolean;
  /** A late subscriber gets the last `depth` messages. */
  readonly latched?: boolean;
}

/** Matches every publisher, and never works through a backlog. */
export const LATEST: Qos = { depth: 1, reliable: false };
export const RELIABLE: Qos = { depth: 10, reliable: true };
export const LATCHED: Qos = { depth: 1, reliable: true, latched: true };

/** A name with its type, and the shape of its messages for the compiler. Relative names are in the node's namespace. */
export interface Topic<Message> {
  readonly name: string;
  readonly type: string;
  readonly qos: Qos;
  /** The messages are buffers of CDR. */
  readonly raw?: boolean;
  /** The messages are turned to and from CDR here, at a fraction of what rclnodejs takes. For topics that never rest. */
  readonly direct?: boolean;
  readonly shape?: Message;
}

export interface Service<Request, Response> {
  readonly name: string;
  readonly type: string;
  readonly shape?: [Request, Response];
}

/** A publisher or a subscriber of any node, with that node's name. */
export interface Endpoint extends Omit<Qos, "depth"> {
  readonly owner: string;
  readonly namespace: string;
  readonly type: string;
}

/** A vehicle's guard and its watchdog listen to much that they also publish, and are no part of its stack. */
export const isMusters = ({ owner }: Endpoint): boolean => /^muster_(vehicle|watchdog)$/.test(owner);

export interface Publisher<Message> {
  /** Never throws: a message that DDS will not take is lost, as it could be on the way. */
  publish(message: Message): void;
  subscribers(): number;
}

export interface NodeOptions {
  readonly name: string;
  readonly namespace?: string;
  /** By default, `ROS_DOMAIN_ID`. */
  readonly domain?: number | undefined;
  /** Makes it a managed node, which starts out active. */
  readonly lifecycle?: boolean;
}

/** Resolves once `found` holds, as DDS gives no event for that. Rejects when the signal aborts. */
export async function discovered(found: () => boolean, signal: AbortSignal, everyMs = 20): Promise<void> {
  signal.throwIfAborted();
  while (!found()) await sleep(everyMs, undefined, { signal });
}

/** DDS checks no raw message, so one that cannot be read is dropped here. */
export function readWith<Raw, Message>(read: (raw: Raw) => Message): OperatorFunction<Raw, Message> {
  const attempt = (raw: Raw) => {
    try {
      return read(raw);
    } catch {
      return undefined;
    }
  };
  return pipe(
    map(attempt),
    filter((message): message is Message => message !== undefined),
  );
}

export class RosNode {
  /** Follows the lifecycle, and completes when that is shut down. */
  readonly active$ = new BehaviorSubject(true);
  /** The parameters that `--ros-args` gave it. */
  readonly overrides: ReadonlyMap<string, unknown>;
  private readonly closing = new AbortController();
  /** Comes a turn before the node closes, while replies can still be sent. */
  private readonly leaving$ = new ReplaySubject<void>(1);
  private readonly topics = new Map<string, Observable<unknown>>();
  private readonly unsent: (() => void)[] = [];
  private readonly dropped: object[] = [];
  private readonly wakeUp: { trigger(): void };

  static async open(options: NodeOptions): Promise<RosNode> {
    const rcl = loadRcl();
    return RosNode.create(rcl, options).catch((error: Error) => {
      // rcl ends each message with a place in its own source.
      const cause = error.message.split(", at ")[0];
      throw new RosUnavailable(
        `ROS 2 cannot start a node: ${cause}. Check ROS_DOMAIN_ID, the DDS settings and --ros-args.`,
      );
    });
  }

  private static async create(rcl: Rcl, { name, namespace = "", domain, lifecycle = false }: NodeOptions) {
    const context = new rcl.Context(domain === undefined ? undefined : BigInt(domain));
    await rcl.init(context);
    const options = { enableRosout: false, startParameterServices: false };
    if (!lifecycle) return new RosNode(rcl, context, new rcl.Node(name, namespace, context, options));
    const managed = new rcl.lifecycle.LifecycleNode(name, namespace, context, options);
    const node = new RosNode(rcl, context, managed);
    node.manage(managed);
    return node;
  }

  private constructor(
    private readonly rcl: Rcl,
    private readonly context: RclContext,
    private readonly node: RclNode,
  ) {
    this.overrides = new Map(node.getParameterOverrides().map(({ name, value }) => [name, value]));
    // Or else rclnodejs decodes every message of `/clock`, for a time that nothing here reads.
    if (this.overrides.get(USE_SIM_TIME) === true)
      node.setParameter(new rcl.Parameter(USE_SIM_TIME, rcl.ParameterType.PARAMETER_BOOL, false));
    this.wakeUp = node.createGuardCondition(() => (this.dropped.length = 0));
    node.spin(SPIN_MS);
  }

  /** Aborts when the node closes, after which nothing of rclnodejs may be touched. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  /** Adds or removes an entity. That needs a lock which the waiting thread holds until it is woken. */
  alter<Entity>(change: (node: RclNode, rcl: Rcl) => Entity): Entity {
    this.wakeUp.trigger();
    return change(this.node, this.rcl);
  }

  publisher<Message>(topic: Topic<Message>): Publisher<Message> {
    const publisher = this.alter((node) => node.createPublisher(topic.type, topic.name, { qos: this.qos(topic.qos) }));
    const encode = topic.direct ? encoderOf(schemaOf(topic.type, installed)!) : undefined;
    let complained = false;
    return {
      publish: (message) => {
        if (this.closed.aborted) return;
        try {
          publisher.publish(encode ? encode(message as object) : message);
        } catch (error) {
          if (!complained) console.error(`Cannot publish on ${topic.name}: ${String(error)}`);
          complained = true;
        }
      },
      subscribers: () => (this.closed.aborted ? 0 : publisher.subscriptionCount),
    };
  }

  /** For what only onlookers want: it is sent in order, once the work at hand is done, so that it delays no hand-off. */
  deferredPublisher<Message>(topic: Topic<Message>): (compose: () => Message) => void {
    const publisher = this.publisher(topic);
    return (compose) => {
      if (this.unsent.push(() => publisher.publish(compose())) === 1) setImmediate(() => this.sendUnsent());
    };
  }

  /** All who listen to a topic in the same way share one subscription, which lasts while any of them does. */
  listen<Message>(topic: Topic<Message>): Observable<Message> {
    const key = JSON.stringify([topic.name, topic.type, topic.qos, !!topic.raw, !!topic.direct]);
    if (!this.topics.has(key)) this.topics.set(key, this.subscribe(topic).pipe(share()));
    return this.topics.get(key) as Observable<Message>;
  }

  /** Every topic that some node publishes or listens to, with its type. */
  topicTypes(): [topic: string, type: string][] {
    return this.node.getTopicNamesAndTypes().map(({ name, types: [type = ""] }) => [name, type]);
  }

  /** `topic` is a full name. */
  endpoints(topic: string, role: "publishers" | "subscribers"): Endpoint[] {
    if (this.closed.aborted) return [];
    const { node } = this;
    const found =
      role === "publishers" ? node.getPublishersInfoByTopic(topic) : node.getSubscriptionsInfoByTopic(topic);
    return found.map(({ node_name, node_namespace, topic_type, qos_profile }) => ({
      owner: node_name,
      namespace: node_namespace,
      type: topic_type,
      reliable: qos_profile.reliability === 1,
      latched: qos_profile.durability === 1,
    }));
  }

  /** A caller who still waits when the node closes is sent `lastResponse`, if there is one. */
  serve<Request, Response>(
    service: Service<Request, Response>,
    answer: (request: Request) => Response | Promise<Response>,
    lastResponse?: Response,
  ): void {
    const lastResponse$ = this.leaving$.pipe(map(() => lastResponse));
    const reply = (request: Request) => firstValueFrom(race(Promise.resolve(answer(request)), lastResponse$));
    this.alter((node) => node.createService(service.type, service.name, reply));
  }

  /** The call waits for the service to appear, and rejects when the signal aborts or the node closes. */
  client<Request, Response>(service: Service<Request, Response>) {
    const client = this.alter((node) => node.createClient(service.type, service.name));
    const available = () => !this.closed.aborted && client.isServiceServerAvailable();
    const call = async (request: Request, deadline: AbortSignal): Promise<Response> => {
      const signal = AbortSignal.any([deadline, this.closed]);
      await discovered(available, signal);
      signal.throwIfAborted();
      return (await client.sendRequestAsync(request, { signal })) as Response;
    };
    return Object.assign(call, { available });
  }

  /**
   * Waits for a timer and stops within its callback. Inside a callback of the node's own, stopping would free what that
   * is using. And stopping turns the event loop, which Node.js does not survive while it is running immediates.
   */
  close(): Promise<void> {
    const stop = () => {
      if (this.closed.aborted) return;
      this.closing.abort();
      this.alter(() => this.context.shutdown());
    };
    this.sendUnsent();
    this.leaving$.next();
    return firstValueFrom(timer(0).pipe(map(stop)));
  }

  private subscribe({ direct, ...topic }: Topic<unknown>): Observable<unknown> {
    const { name, type, qos, raw: isRaw = false } = topic;
    const schema = direct ? schemaOf(type, installed) : undefined;
    // The decoder knows no wide strings.
    if (schema !== undefined && !schema.includes("wstring"))
      return this.listen({ ...topic, raw: true } as Topic<Buffer>).pipe(readWith(decoderOf(schema)));
    return new Observable((subscriber) => {
      const hear = (message: unknown) => subscriber.next(message);
      const subscription = this.alter((node) =>
        node.createSubscription(type, name, { qos: this.qos(qos), isRaw }, hear),
      );
      return () => this.drop(subscription);
    });
  }

  /**
   * Keeps hold of it until the node's next turn, for which the waiting thread may have listed it. rclnodejs lets go at
   * any node's next turn, and aborts the process if the subscription has been collected in between.
   */
  private drop(subscription: object): void {
    if (this.closed.aborted) return;
    this.dropped.push(subscription);
    this.alter((node) => node.destroySubscription(subscription));
  }

  private sendUnsent(): void {
    for (const send of this.unsent.splice(0)) send();
  }

  private qos({ depth, reliable, latched }: Qos): object {
    const keepLast = 1;
    return new this.rcl.QoS(keepLast, depth, reliable ? 1 : 2, latched ? 1 : 2);
  }

  private manage(node: RclLifecycleNode): void {
    node.configure();
    node.activate();
    const then = (act: () => void) => () => {
      act();
      return this.rcl.lifecycle.CallbackReturnCode.SUCCESS;
    };
    node.registerOnActivate(then(() => this.active$.next(true)));
    node.registerOnDeactivate(then(() => this.active$.next(false)));
    node.registerOnShutdown(
      then(() => {
        this.active$.next(false);
        this.active$.complete();
      }),
    );
  }
}
