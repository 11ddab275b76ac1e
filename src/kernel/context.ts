/** What every part of one kernel shares: who it is, the time, and the effects of the input at hand. */
import type { AgentName, AgentSpec, Mission } from "../model/mission.js";
import type { Decision } from "../protocol/trace.js";
import { Background } from "./background.js";
import type { Effect, Phase, Setup, Timing } from "./io.js";
import { encodeEntry, type Entry, type EntryOf } from "./journal.js";
import { Travel } from "./planning/travel.js";
import { Timers } from "./timers.js";

/** Any two clocks' rates agree within 1%. Stretching a span by this makes it long enough on every other clock. */
export const CLOCK_MARGIN = 1.011;

/** Our own mistakes throw, and the host stops the vehicle. Other people's are ordinary results. */
export function invariant(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`kernel invariant broken: ${message}`);
}

/** The same on every machine, whatever its locale. */
export const compareNames = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export { obtain } from "../model/graph.js";

export function deleteWhere<Key>(collection: Map<Key, unknown> | Set<Key>, doomed: (key: Key) => boolean): void {
  for (const key of collection.keys()) if (doomed(key)) collection.delete(key);
}

export class Context {
  readonly mission: Mission;
  readonly self: AgentName;
  readonly spec: AgentSpec;
  readonly timing: Timing;
  readonly attended: boolean;
  readonly isPerson: (agent: AgentName) => boolean;
  readonly timers = new Timers();
  readonly background: Background = new Background(this);
  readonly travel: Travel;
  readonly bootMs: number;
  /** Whether an earlier incarnation took part in this run. */
  readonly restarted: boolean;
  private writes: Effect[] = [];
  private effects: Effect[] = [];
  private readonly settling = new Set<Phase>();
  private readonly deferred = new Set<() => void>();

  constructor(
    setup: Setup,
    public nowMs: number,
    private past: readonly Entry[],
    readonly seed: number,
  ) {
    const spec = setup.mission.agents.get(setup.self);
    invariant(spec, `${setup.self} is not in the mission`);
    this.mission = setup.mission;
    this.self = setup.self;
    this.spec = spec;
    this.timing = setup.timing;
    this.attended = setup.attended ?? false;
    this.isPerson = (agent) => setup.fleet?.members?.get(agent)?.person !== undefined;
    this.travel = new Travel(this, setup.fleet);
    this.bootMs = nowMs;
    this.restarted = this.recall("life").length > 0;
  }

  /** What earlier incarnations wrote. Only for use while booting. */
  recall<Kind extends Entry["kind"]>(...kinds: Kind[]): EntryOf<Kind>[] {
    return this.past.filter((entry): entry is EntryOf<Kind> => kinds.includes(entry.kind as Kind));
  }

  booted(): void {
    this.past = [];
  }

  write(entry: Entry): void {
    this.writes.push({ kind: "write", entry: encodeEntry(entry) });
  }

  emit(effect: Effect): void {
    this.effects.push(effect);
  }

  trace(decision: Decision): void {
    this.effects.push({ kind: "trace", decision });
  }

  /** Asks for a `settle` input, once. */
  settle(phase: Phase): void {
    if (this.settling.has(phase)) return;
    this.settling.add(phase);
    this.emit({ kind: "settle", phase });
  }

  settled(phase: Phase): void {
    this.settling.delete(phase);
  }

  /** Runs `work` once before this input is over, however often it is asked for. */
  soon(work: () => void): void {
    this.deferred.add(work);
  }

  runDeferred(): boolean {
    if (this.deferred.size === 0) return false;
    for (const work of this.deferred) {
      this.deferred.delete(work);
      work();
      break;
    }
    return true;
  }

  /** What is written down precedes what is done. */
  takeEffects(): Effect[] {
    const effects = this.writes.length > 0 ? this.writes.concat(this.effects) : this.effects;
    if (this.writes.length > 0) this.writes = [];
    this.effects = [];
    return effects;
  }
}
