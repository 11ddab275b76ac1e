/** Turns what agents see and decide into a bag's messages. It is the same in the embedded world and on a robot. */
import type { Effect, Goal, Input } from "../kernel/io.js";
import { withoutCredentials, withoutSecrets } from "../language/sources.js";
import type { AgentName } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import { packCompiled } from "./compiled.js";
import { asRecorded, BAG_FORMAT, type Manifest, topicOf, type TopicKind, TYPES, VERSION } from "./format.js";
import { encoderOf } from "./ros/cdr.js";
import { decisionMessage } from "./ros/decision.js";
import { portable, schemaOf } from "./ros/definitions.js";
import { type Stamp, stampAt, usOf } from "./ros/names.js";
import { packSteps, type TimedStep } from "./steps.js";
import type { Channel } from "./storage/model.js";

/**
 * With the time that a write takes, this keeps what a killed process loses under a second. It is no shorter, so that an
 * idle agent can wait four heartbeats between flushes.
 */
export const FLUSH_MS = 990;
const LATCHED: ReadonlySet<TopicKind> = new Set(["manifest", "markers", "inputs"] as const);

/** Where messages go: a bag, and perhaps a live graph as well. */
export interface Outlet {
  /** Comes before the first message of each of Muster's own topics. */
  open?(channel: Channel): void;
  add(channel: Channel, timeUs: number, cdr: Uint8Array): void;
  flush(): void;
}

/** Records one message as of now. `compose` is given its stamp. */
export type Publish = (compose: (stamp: Stamp) => object) => void;

interface Log {
  /** Since the last flush. */
  readonly noted: TimedStep[];
  /** How many steps came before those. */
  serial: number;
  readonly publishSteps: Publish;
  readonly publishGoal: Publish;
  /** The attempts that have no result yet. */
  readonly goals: Map<string, Goal>;
}

const codecs = new Map<string, { schema: string; encode: (message: object) => Buffer }>();

function codecOf(type: string) {
  if (!codecs.has(type)) {
    const schema = schemaOf(type, portable);
    if (schema === undefined) throw new Error(`the definition of ${type} is missing from this copy of Muster`);
    codecs.set(type, { schema, encode: encoderOf(schema) });
  }
  return codecs.get(type)!;
}

export class Recorder {
  private readonly logs = new Map<AgentName, Log>();
  private readonly publishEvent: Publish;

  /** `nowUs` is the bag's clock, which never goes back. */
  constructor(
    private readonly outlet: Outlet,
    private readonly manifest: Manifest,
    readonly nowUs: () => number,
  ) {
    const { sources, compiled } = manifest;
    const fleet = sources.fleet === undefined ? undefined : compiled.fleet;
    this.topic(
      "manifest",
      manifest.process?.name,
    )((stamp) => ({
      stamp,
      format: BAG_FORMAT,
      version: VERSION,
      json: JSON.stringify({ ...manifest, sources: withoutSecrets(sources), compiled: undefined }),
      compiled: packCompiled(withoutCredentials({ mission: compiled.mission, fleet }, sources)),
    }));
    this.publishEvent = this.topic("trace");
    outlet.flush();
  }

  /** One of Muster's own topics: the team's, or that of one agent. */
  topic(kind: TopicKind, agent?: AgentName): Publish {
    return this.open(topicOf(kind, this.manifest.team, agent), TYPES[kind], LATCHED.has(kind));
  }

  /** A simulated sensor's topic, of a standard type. */
  publisher(topic: string, type: string): Publish {
    return this.open(asRecorded(topic), type, false);
  }

  /** One of a robot's own topics. Gives what records each message as it was heard. */
  copier(heard: Channel): (cdr: Uint8Array) => void {
    const channel = { ...heard, topic: asRecorded(heard.topic) };
    return (cdr) => this.outlet.add(channel, this.nowUs(), cdr);
  }

  private open(topic: string, type: string, latched: boolean): Publish {
    const { schema, encode } = codecOf(type);
    const channel = { topic, type, schema, latched };
    this.outlet.open?.(channel);
    return (compose) => {
      const timeUs = this.nowUs();
      this.outlet.add(channel, timeUs, encode(compose(stampAt(timeUs))));
    };
  }

  /** As of now, whatever its `t`. */
  event(event: TraceEvent): void {
    if (event.kind === "sent" && event.purpose === "link") return;
    this.publishEvent((stamp) => decisionMessage(stamp, event.agent, event));
  }

  /** Takes what a host's `tap` is given. All but goals waits for the next flush. */
  step(agent: AgentName, input: Input, nowMs: number, effects: readonly Effect[]): void {
    const log = this.logOf(agent);
    log.noted.push({ timeUs: this.nowUs(), nowMs, input, effects });
    recordGoals(log, input, effects);
  }

  /** The agent's steps since the last flush. One that concerns no goal may be added to them directly. */
  notedOf(agent: AgentName): TimedStep[] {
    return this.logOf(agent).noted;
  }

  flush(): void {
    this.logs.forEach((log, agent) => {
      const { noted, serial } = log;
      if (noted.length === 0) return;
      log.publishSteps((stamp) => ({ stamp, agent, serial, steps: packSteps(noted, usOf(stamp)) }));
      log.serial += noted.length;
      noted.length = 0;
    });
    this.outlet.flush();
  }

  private logOf(agent: AgentName): Log {
    const known = this.logs.get(agent);
    if (known) return known;
    const log = {
      noted: [],
      serial: 0,
      publishSteps: this.topic("inputs", agent),
      publishGoal: this.topic("goals", agent),
      goals: new Map(),
    };
    this.logs.set(agent, log);
    return log;
  }
}

function recordGoals({ publishGoal, goals }: Log, input: Input, effects: readonly Effect[]): void {
  if (input.kind === "result" || input.kind === "halted") {
    publishGoal((stamp) => ({ stamp, ...goals.get(input.goal), id: input.goal, ...input }));
    if (input.kind === "result") goals.delete(input.goal);
  }
  for (const effect of effects) {
    if (!("goal" in effect)) continue;
    const { kind, goal } = effect;
    publishGoal((stamp) => ({ ...goal, stamp, kind }));
    if (kind === "cancel") goals.delete(goal.id);
    else goals.set(goal.id, goal);
  }
}
