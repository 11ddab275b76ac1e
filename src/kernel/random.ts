/** Seeded chance. */
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** Gives numbers that are uniform in [0, 1). */
export function randomSource(seed: number): () => number {
  const generator = xoroshiro128plus(seed | 0);
  // Neighbouring seeds begin with similar numbers.
  for (let draw = 0; draw < 16; draw++) generator.next();
  return () => uniformFloat64(generator);
}

/** Gives one of `count` places. */
export function randomIndexes(seed: number): (count: number) => number {
  const next = randomSource(seed);
  return (count) => Math.floor(next() * count);
}
