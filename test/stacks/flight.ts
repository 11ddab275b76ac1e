/** The flight in which most faults are tried: one drone, low so that it is soon down, on its way east and back. */
import type { TestContext } from "vitest";
import type { Truth } from "./drone.js";
import { boot, type Firmware } from "./firmware.js";
import { Site } from "./site.js";

export const CRUISE_M = 4;

interface Changes {
  readonly parameters?: Record<string, number>;
  /** How far east it flies. */
  readonly toM?: number;
  readonly vehicle?: object;
}

export async function prepare(test: TestContext, firmware: Firmware, { parameters, toM = 50, vehicle }: Changes = {}) {
  const site = await Site.open(test);
  const drone = await boot(site, firmware, { parameters });
  site.plan({
    fence: { x: [-20, 120], y: [-20, 20] },
    vehicles: { Alpha: { ...drone.entry, cruise: CRUISE_M, ...vehicle } },
    actions: { Visit: [{ go_to: [toM, 0] }, "go_home"] },
  });
  await site.serve();
  return { site, drone };
}

/** Resolves when it is this far east, which it passes at full speed. */
export async function underWay(
  test: TestContext,
  firmware: Firmware,
  { pastM = 12, ...changes }: Changes & { pastM?: number } = {},
) {
  const { site, drone } = await prepare(test, firmware, changes);
  const start = await site.begin();
  await drone.until("was under way", ({ x }) => x > pastM);
  return { site, drone, start };
}

export const fromHome = ({ x, y }: Truth) => Math.hypot(x, y);
export const apart = (a: Truth, b: Truth) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
export const most = (track: Truth[], measure: (truth: Truth) => number) => Math.max(...track.map(measure));

/** The modes that it went through, in order. */
export const modesOf = (track: Truth[]) =>
  track.map(({ mode }) => mode).filter((mode, index, all) => mode !== all[index - 1]);
