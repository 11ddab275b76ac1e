/** What a fleet is compiled for. */
import type { Mission } from "../../model/mission.js";
import type { Signatures } from "../recipe/signatures.js";
import type { Installed } from "./typecheck.js";

export interface FleetUse {
  /** Without one, every vehicle is kept, with every script that is its own or its type's. */
  readonly mission?: Mission;
  /** The actions that the mission can lead to. By default, all that its agents can do. */
  readonly actions?: ReadonlySet<string>;
  readonly signatures?: Signatures;
  /** Nothing real will move, so an action may be left unbound. */
  readonly rehearsal?: boolean;
  /** Leaves out the walls of occupancy maps and a world's shapes, which take time to read. A stop has no use for them. */
  readonly withoutImages?: boolean;
  /** Asks which places each vehicle can reach on a floor map. */
  readonly survey?: boolean;
  /** Without it, ROS types and fields go unchecked. */
  readonly installed?: Installed;
}
