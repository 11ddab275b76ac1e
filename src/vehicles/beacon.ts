/** What vehicles tell each other to keep apart. It passes between guards, so it outlives any agent. */
import type { Observable } from "rxjs";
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

/** May lose, delay and reorder beacons, and may echo a vehicle's own. */
export interface BeaconLink {
  send(beacon: Beacon): void;
  readonly beacons$: Observable<Beacon>;
}
