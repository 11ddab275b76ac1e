/** The part of rclnodejs that we use, and the only place that loads it. Its own types exist only beside ROS 2. */
import { createRequire } from "node:module";
import { join } from "node:path";
import { installedPrefix } from "./ament.js";

interface TopicOptions {
  qos: object;
  isRaw?: boolean;
}

export interface RclPublisher {
  publish(message: unknown): void;
  readonly subscriptionCount: number;
}

export interface RclClient {
  isServiceServerAvailable(): boolean;
  sendRequestAsync(request: unknown, options: { signal: AbortSignal }): Promise<unknown>;
}

interface RclEndpoint {
  readonly node_name: string;
  readonly node_namespace: string;
  readonly topic_type: string;
  readonly qos_profile: { readonly reliability: number; readonly durability: number };
}

interface RclParameter {
  readonly name: string;
  readonly value: unknown;
}

export interface RclNode {
  getParameterOverrides(): RclParameter[];
  setParameter(parameter: RclParameter): unknown;
  createPublisher(type: string, topic: string, options: TopicOptions): RclPublisher;
  createSubscription(type: string, topic: string, options: TopicOptions, callback: (message: never) => void): object;
  destroySubscription(subscription: object): void;
  createService(type: string, name: string, callback: (request: never) => unknown): object;
  createClient(type: string, name: string): RclClient;
  createGuardCondition(callback: () => void): { trigger(): void };
  getTopicNamesAndTypes(): { name: string; types: string[] }[];
  getPublishersInfoByTopic(topic: string): RclEndpoint[];
  getSubscriptionsInfoByTopic(topic: string): RclEndpoint[];
  spin(timeoutMs: number): void;
}

export interface RclLifecycleNode extends RclNode {
  registerOnActivate(callback: () => number): void;
  registerOnDeactivate(callback: () => number): void;
  registerOnShutdown(callback: () => number): void;
  configure(): void;
  activate(): void;
}

export interface RclClientGoal {
  readonly status: number;
  isAccepted(): boolean;
  getResult(): Promise<unknown>;
  cancelGoal(): Promise<unknown>;
}

export interface RclActionClient {
  isActionServerAvailable(): boolean;
  sendGoal(goal: unknown, onFeedback: undefined, id: { uuid: Uint8Array }): Promise<RclClientGoal>;
}

export interface RclServerGoal {
  readonly request: { toPlainObject(): unknown };
  publishFeedback(feedback: unknown): void;
  succeed(): void;
  abort(): void;
  canceled(): void;
}

export interface RclActionServer {
  processGoalRequest(header: unknown, request: unknown): void;
  processResultRequest(header: unknown, request: unknown): void;
}

export interface RclContext {
  shutdown(): void;
}

/** The class that rclnodejs made from a definition. */
export interface RclType extends Partial<Record<"Request" | "Response" | "Goal" | "Result" | "Feedback", RclType>> {
  readonly ROSMessageDef: { readonly fields: readonly { readonly name: string }[] };
}

export interface Rcl {
  require(type: string): RclType;
  init(context: RclContext): Promise<void>;
  removeSignalHandlers(): void;
  Context: new (domain?: bigint) => RclContext;
  Node: new (name: string, namespace: string, context: RclContext, options: object) => RclNode;
  lifecycle: {
    LifecycleNode: new (name: string, namespace: string, context: RclContext, options: object) => RclLifecycleNode;
    CallbackReturnCode: { SUCCESS: number };
  };
  Parameter: new (name: string, type: number, value: unknown) => RclParameter;
  ParameterType: { PARAMETER_BOOL: number };
  QoS: new (history: number, depth: number, reliability: number, durability: number) => object;
  ActionClient: new (node: RclNode, type: string, name: string) => RclActionClient;
  ActionServer: new (
    node: RclNode,
    type: string,
    name: string,
    execute: (goal: RclServerGoal) => Promise<unknown>,
    onGoal: (goal: never) => number,
    onAccepted: undefined,
    onCancel: (goal: RclServerGoal) => number,
    options: { resultTimeout: number },
  ) => RclActionServer;
  GoalResponse: { ACCEPT: number; REJECT: number };
  CancelResponse: { ACCEPT: number };
}

/**
 * Always the copy in the ament package, whose addon and messages the build has proved. Any other copy may lack its
 * addon, and then recompiles itself on import, or may hold messages made from older definitions.
 */
export function loadRcl(): Rcl {
  const rcl = fromPackage("rclnodejs") as Rcl;
  // Its handler of SIGINT would close the publishers before a vehicle has been told to stop.
  rcl.removeSignalHandlers();
  return rcl;
}

/** Loads only the compiled part, which throws where the whole would start to recompile. Gives rclnodejs's version. */
export function loadAddon(): string {
  fromPackage("./node_modules/rclnodejs/build/Release/rclnodejs.node");
  return (fromPackage("./node_modules/rclnodejs/package.json") as { version: string }).version;
}

const fromPackage = (path: string): unknown => createRequire(join(installedPrefix(), "lib/muster/"))(path);
