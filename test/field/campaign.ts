/** The whole campaign of which CI runs a slice: `npm run script -- test/field/campaign.ts [RUNS]`. */
import { crossing, summary } from "./crossing.js";

const runs = Array.from({ length: Number(process.argv[2] ?? 1000) }, (_, seed) => crossing(seed));
console.log(summary(runs));
for (const [layout, name] of ["small, swap", "large, swap", "small, scattered", "large, scattered"].entries()) {
  console.log(name, summary(runs.filter(({ seed }) => seed % 4 === layout)).medianSlowdown);
}
