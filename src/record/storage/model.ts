/** What every kind of rosbag2 storage holds. */

export interface Channel {
  readonly topic: string;
  /** `package/msg/Type`. */
  readonly type: string;
  /** The type's definition. Empty where the storage has none. */
  readonly schema: string;
  /** Whether a player is to keep the last messages for subscribers who come late. */
  readonly latched?: boolean;
}

/** Of a topic's offered QoS profiles. Humble spells a policy as a number, and Jazzy as a word. */
export const isLatched = (profiles: string): boolean => /durability: (1|transient_local)\b/.test(profiles);

export interface Stored {
  readonly channel: Channel;
  /** When it was recorded, in microseconds since 1970. */
  readonly timeUs: number;
  readonly cdr: Uint8Array;
}

export interface Reading {
  /** Asked once for each channel. The messages of the others are left out. */
  wants(channel: Channel): boolean;
  /** Hears of anything that a person should know, such as that the file ends early. */
  note(text: string): void;
}
