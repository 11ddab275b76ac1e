/** A bag as the views tell it. */
import { openBag } from "../record/bag.js";
import { Chronicle } from "./run-builder.js";
import type { Story } from "./run-model.js";

export function storyOf(path: string): Story {
  const bag = openBag(path);
  const chronicle = new Chronicle(bag.mission, bag.fleet);
  for (const entry of bag.read()) {
    if (entry.kind === "event") chronicle.note({ ...entry.event, t: Math.max(0, entry.event.t) });
    else {
      // Real robots record from before the order, which is where every picture begins.
      const [t, agent] = [Math.max(0, entry.t), entry.agent];
      if (entry.kind === "battery") chronicle.sample({ t, agent, battery: entry.fraction });
      else if (entry.kind === "path") chronicle.sample({ t, agent, path: entry.points.map(({ x, y }) => ({ x, y })) });
      else if (entry.kind === "progress") chronicle.sample({ t, agent, duty: entry.duty, unfit: entry.unfit });
      else chronicle.sample({ t, agent, x: entry.x, y: entry.y, z: entry.z, yawRad: entry.yawRad });
    }
  }
  return chronicle.story(bag.notes);
}
