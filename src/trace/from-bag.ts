/** The run model of a bag. */
import { type Bag, openBag } from "../record/bag.js";
import { History } from "./history.js";
import { RunModelBuilder } from "./run-model-builder.js";
import type { RunModel } from "./run-model.js";

export function runModelOf(path: string): RunModel {
  const bag = openBag(path);
  const builder = new RunModelBuilder(bag.mission, bag.fleet);
  for (const entry of bag.read()) {
    if (entry.kind === "event") builder.note({ ...entry.event, t: Math.max(0, entry.event.t) });
    else {
      // Real robots record from before the order, which is where every picture begins.
      const [t, agent] = [Math.max(0, entry.t), entry.agent];
      if (entry.kind === "battery") builder.sample({ t, agent, battery: entry.fraction });
      else if (entry.kind === "path") builder.sample({ t, agent, path: entry.points.map(({ x, y }) => ({ x, y })) });
      else if (entry.kind === "progress")
        builder.sample({ t, agent, duty: entry.duty, airborne: entry.airborne, unfit: entry.unfit });
      else builder.sample({ t, agent, x: entry.x, y: entry.y, z: entry.z, yawRad: entry.yawRad });
    }
  }
  return builder.runModel(bag.notes);
}

/** With every decision, however many, and no messages. */
export function historyIn(bag: Bag): History {
  const history = new History(bag.mission);
  for (const entry of bag.read(["event"]))
    if ("event" in entry && entry.event.kind !== "sent") history.note(entry.event);
  return history;
}
