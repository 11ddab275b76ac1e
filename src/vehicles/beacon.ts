/** What vehicles tell each other to keep apart. It passes between guards, so it outlives any agent. */
import type { Observable } from "rxjs";
import * as z from "zod";
import type { Point } from "../language/fleet/model.js";

export interface Beacon {
  readonly from: string;
  /** Grows with every beacon of one vehicle, across restarts too. A safe integer. */
  readonly serial: number;
  /** The vehicle is, and will stay, on this line. One point when it stands still. */
  readonly claim: readonly Point[];
  /** The way that it means to go on from the end of its claim. */
  readonly wants?: readonly Point[];
  /** Others stand in that way, and it has found no other. */
  readonly blocked?: boolean;
  /** Every vehicle that hears this is to answer. */
  readonly asks?: boolean;
  /** An answer concerns only the vehicle that asked. */
  readonly answers?: { readonly to: string; readonly serial: number };
}

const line = z.array(z.object({ x: z.number(), y: z.number(), z: z.number() }));

/** What is read from the radio. A field that is not here is dropped on the way. */
export const beacon: z.ZodType<Beacon> = z.object({
  from: z.string(),
  serial: z.number(),
  claim: line,
  wants: line.optional(),
  blocked: z.boolean().optional(),
  asks: z.boolean().optional(),
  answers: z.object({ to: z.string(), serial: z.number() }).optional(),
});

/** May lose, delay and reorder beacons, and may echo a vehicle's own. */
export interface BeaconLink {
  send(beacon: Beacon): void;
  readonly beacons$: Observable<Beacon>;
}
