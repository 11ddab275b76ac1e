import type { AgentName } from "../model/mission.js";
import { MAX_PACKET_BYTES as KERNEL_PACKET_BYTES } from "../protocol/packet.js";

/** Who a radio belongs to. */
export interface Station {
  /** Keeps teams that share a network or a broker apart. */
  readonly team: string;
  /** Need not be one of `members`: an operator's console is not. */
  readonly self: AgentName;
  readonly members: readonly AgentName[];
}

/** Radios drop anything longer, on its way out or in. It leaves room for a team key's envelope. */
export const MAX_PACKET_BYTES = KERNEL_PACKET_BYTES + 512;

/** Tells a person of trouble with the radio, and of its end. The text holds no secret. */
export type Notice = (text: string) => void;
