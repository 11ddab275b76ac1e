/** A worker thread of `muster stress`. */
import { workerData } from "node:worker_threads";
import { serve } from "../../sim/stress/pool.js";
import { type Job, perform, type Rehearsal } from "../../sim/stress/trials.js";
import type { Loaded } from "../load.js";
import { worldOf } from "../world.js";

const { loaded, rehearsal } = workerData as { loaded: Loaded; rehearsal: Rehearsal };
const world = worldOf(loaded);
serve((job: Job) => perform(world, rehearsal, job));
