import { setTimeout as sleep } from "node:timers/promises";
import { Failed } from "muster-ros";

export async function measure({ args }) {
  if (args.bed !== "tomatoes") throw new Failed(`there is no bed of ${args.bed}`);
  return { dryness: 0.8 };
}

export async function water({ args, signal }) {
  console.log(`valve open for ${args.litres} litres`);
  try {
    await sleep(args.litres * 1000, undefined, { signal });
  } finally {
    console.log("valve shut");
  }
}
