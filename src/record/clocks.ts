/**
 * Puts the clocks of several machines on one axis, by the packets that passed between them.
 *
 * Each short window of each clock has an offset of its own. A packet arrives after it was sent, which bounds one offset by
 * another, and clocks drift slowly, which bounds each offset by its neighbours. Passing these bounds on gives each
 * offset a range. The middles of the ranges keep every packet in order, and half a range is the most they can be out.
 */
import { clamp } from "../geometry/shapes.js";
import { append } from "../model/graph.js";

interface Model {
  /** How long one offset holds. */
  readonly windowUs: number;
  /** How far it may be from the next. */
  readonly slipUs: number;
}

/** Tried in turn. They allow the 0.05% by which NTP will slew a clock, and at last the 1% that the protocol tolerates. */
const MODELS: readonly Model[] = [
  { windowUs: 1_000_000, slipUs: 500 },
  { windowUs: 100_000, slipUs: 50 },
  { windowUs: 50_000, slipUs: 500 },
];

/** A reading of one machine's steady clock. */
export interface Moment {
  readonly machine: string;
  readonly steadyUs: number;
}

export interface Alignment {
  /** To add to a reading, for that of the reference. */
  offsetUs(steadyUs: number): number;
  /** The most that any offset can be out by. Infinite where packets did not pass both ways. */
  readonly errorUs: number;
}

export interface Transit {
  readonly sent: Moment;
  readonly heard: Moment;
}

/** The offsets of one clock, which are `count` of all the offsets from `base` on. */
interface Span {
  readonly firstWindow: number;
  readonly base: number;
  readonly count: number;
}

const leadOf = ({ sent, heard }: Transit) => sent.steadyUs - heard.steadyUs;

/**
 * `transits` may be called more than once. `guessesUs` has each machine's offset by the wall clocks, which stands in
 * where the packets say too little.
 */
export function alignClocks(
  transits: () => Iterable<Transit>,
  reference: string,
  guessesUs: ReadonlyMap<string, number>,
): Map<string, Alignment> {
  for (const model of MODELS) {
    const solved = new Ranges(quickest(transits(), model), guessesUs.keys(), model).solve(reference, guessesUs);
    if (solved) return solved;
  }
  return new Ranges([], guessesUs.keys(), MODELS[0]!).solve(reference, guessesUs)!;
}

/** The quickest between two windows bounds them at least as tightly as the others do. */
function quickest(transits: Iterable<Transit>, { windowUs }: Model): Transit[] {
  const kept = new Map<string, Transit>();
  const keyOf = ({ machine, steadyUs }: Moment) => `${machine} ${Math.floor(steadyUs / windowUs)}`;
  for (const transit of transits) {
    if (transit.sent.machine === transit.heard.machine) continue;
    const key = `${keyOf(transit.sent)} ${keyOf(transit.heard)}`;
    const known = kept.get(key);
    if (!known || leadOf(transit) > leadOf(known)) kept.set(key, transit);
  }
  return [...kept.values()];
}

class Ranges {
  private readonly spans = new Map<string, Span>();
  private readonly least: Float64Array;
  private readonly most: Float64Array;
  /** The offset at `to` is at least that at `from` plus `leadUs`. */
  private readonly bounds: { from: number; to: number; leadUs: number }[];

  constructor(
    transits: readonly Transit[],
    machines: Iterable<string>,
    private readonly model: Model,
  ) {
    const windows = new Map<string, number[]>();
    for (const { machine, steadyUs } of transits.flatMap(({ sent, heard }) => [sent, heard])) {
      append(windows, machine, Math.floor(steadyUs / model.windowUs));
    }
    let total = 0;
    for (const machine of machines) {
      const all = Float64Array.from(windows.get(machine) ?? [0]).sort();
      const count = all.at(-1)! - all[0]! + 1;
      this.spans.set(machine, { firstWindow: all[0]!, base: total, count });
      total += count;
    }
    this.least = new Float64Array(total).fill(-Infinity);
    this.most = new Float64Array(total).fill(Infinity);
    const indexOf = ({ machine, steadyUs }: Moment) => this.indexIn(this.spans.get(machine)!, steadyUs);
    this.bounds = transits.map((each) => ({ from: indexOf(each.sent), to: indexOf(each.heard), leadUs: leadOf(each) }));
  }

  /** Nothing, if no offsets keep within the drift. */
  solve(reference: string, guessesUs: ReadonlyMap<string, number>): Map<string, Alignment> | undefined {
    const { least, most, spans } = this;
    const of = (values: Float64Array, { base, count }: Span) => values.subarray(base, base + count);
    const loose = () => [...spans].filter(([, { base }]) => most[base]! - least[base]! === Infinity);
    if (!this.pin(spans.get(reference)!, 0)) return undefined;
    const guessed = new Set(loose().map(([machine]) => machine));
    for (const machine of guessed) {
      const span = spans.get(machine)!;
      if (most[span.base]! - least[span.base]! < Infinity) continue;
      const floor = of(least, span).reduce((a, b) => Math.max(a, b));
      const ceiling = of(most, span).reduce((a, b) => Math.min(a, b));
      if (!this.pin(span, clamp(guessesUs.get(machine)!, floor, ceiling))) return undefined;
    }
    const alignmentOf = (machine: string, span: Span): Alignment => ({
      offsetUs: (steadyUs) => (least[this.indexIn(span, steadyUs)]! + most[this.indexIn(span, steadyUs)]!) / 2,
      errorUs: guessed.has(machine)
        ? Infinity
        : of(most, span).reduce((worst, value, at) => Math.max(worst, value - least[span.base + at]!), 0) / 2 +
          (machine === reference ? 0 : this.model.slipUs),
    });
    return new Map([...spans].map(([machine, span]) => [machine, alignmentOf(machine, span)]));
  }

  private indexIn({ firstWindow, base, count }: Span, steadyUs: number): number {
    return base + clamp(Math.floor(steadyUs / this.model.windowUs) - firstWindow, 0, count - 1);
  }

  /** Fixes one clock's offset, and narrows the others to suit. False if that leaves some range empty. */
  private pin({ base, count }: Span, offsetUs: number): boolean {
    const { least, most } = this;
    least.fill(offsetUs, base, base + count);
    most.fill(offsetUs, base, base + count);
    let changed = true;
    const narrow = (from: number, to: number, leadUs: number) => {
      if (least[from]! + leadUs <= least[to]! && most[to]! - leadUs >= most[from]!) return;
      least[to] = Math.max(least[to]!, least[from]! + leadUs);
      most[from] = Math.min(most[from]!, most[to]! - leadUs);
      changed = true;
    };
    const { slipUs } = this.model;
    const tie = (a: number, b: number) => {
      narrow(a, b, -slipUs);
      narrow(b, a, -slipUs);
    };
    // Bounds that contradict each other would narrow the ranges for ever.
    for (let round = 0; changed && round < 4 * this.spans.size + 100; round++) {
      changed = false;
      for (const { from, to, leadUs } of this.bounds) narrow(from, to, leadUs);
      for (const span of this.spans.values()) {
        const last = span.base + span.count - 1;
        for (let at = span.base; at < last; at++) tie(at, at + 1);
        for (let at = last; at > span.base; at--) tie(at, at - 1);
      }
      if (least.some((value, at) => value > most[at]!)) return false;
    }
    return !changed;
  }
}
