/** Members with no vehicle, as compiled: programs behind a proxy, and people. Texts may hold `$argument`. */
import type { Comparison } from "./comparison.js";
import type { AgentName } from "./mission.js";
import type { RadioSettings, Secret } from "./radio.js";
import type { Type } from "./types.js";

/** From the end of a command's lease to its last process being killed. */
export const COMMAND_STOPPING_MS = 1000;

export type Types = ReadonlyMap<string, Type>;
export type Result = "success" | "failure" | "unable";

interface Reading {
  /** For one reply. */
  readonly deadlineMs: number;
  readonly mostBytes: number;
  /** The path in the reply of each value that does not go by its own name. */
  readonly paths: ReadonlyMap<string, readonly string[]>;
}

export interface CommandCall extends Reading {
  readonly via: "command";
  readonly argv: readonly string[];
  readonly folder: string;
  readonly env: ReadonlyMap<string, string | Secret>;
  /** The variables in which the fleet keeps any secret. */
  readonly hidden: readonly string[];
  /** What exit statuses mean, besides the usual. */
  readonly statuses: Readonly<Record<string, Result>>;
}

export interface HttpCall extends Reading {
  readonly via: "http";
  readonly method: "GET" | "POST" | "PUT";
  readonly url: string;
  readonly query: ReadonlyMap<string, string | Secret>;
  readonly headers: ReadonlyMap<string, string | Secret>;
  readonly token?: Secret;
  /** In place of all the arguments. */
  readonly send?: unknown;
  readonly statuses: Readonly<Record<string, Result>>;
}

export interface MqttCall extends Reading {
  readonly via: "mqtt";
  /** Absent for the team's own. */
  readonly broker?: RadioSettings;
  readonly publish?: string;
  readonly send?: unknown;
  readonly listen?: string;
}

export type ProgramCall = CommandCall | HttpCall | MqttCall;

/** The tests are of the reply, and are tried in this order. */
export type ProgramAction = ProgramCall & {
  readonly unableWhen?: Comparison;
  readonly failureWhen?: Comparison;
  readonly successWhen?: Comparison;
  /** Whether it can arm something, where that is not as for its member. */
  readonly arms?: boolean;
};

export interface ProgramMonitor {
  /** The event that it raises, or the fact that it keeps up to date. */
  readonly event: string;
  /** `staleMs` is the silence of a stream after which the fact is unknown. */
  readonly fact?: { readonly staleMs: number; readonly hysteresis: number };
  readonly call: ProgramCall;
  /** Absent for a stream. */
  readonly everyMs?: number;
  readonly when: Comparison;
  readonly carries: Types;
}

export interface Person {
  readonly acceptMs: number;
  readonly finishMs: number;
  /** Raised when they say that they will be late. It may carry `delay`. */
  readonly late?: { readonly event: string; readonly carries: Types };
  /** Port 0 is any that is free. */
  readonly listen: { readonly host: string; readonly port: number };
  /** Paths of PEM files. */
  readonly tls?: { readonly cert: string; readonly key: string };
  /** Where a phone finds the page, if that is not where it is served. */
  readonly url?: string;
}

export interface Member {
  readonly name: AgentName;
  /** Its entry in the file, as JSON, which is the same on every machine. */
  readonly written: string;
  readonly person?: Person;
  /** Whether what it does can arm something. It can, unless this is false. */
  readonly arms?: boolean;
  readonly actions: ReadonlyMap<string, ProgramAction>;
  readonly monitors: readonly ProgramMonitor[];
  /** Of each action that it can do. Empty when there is no mission. */
  readonly signatures: ReadonlyMap<string, { readonly takes: Types; readonly gives: Types }>;
  /** It came over the radio, and this machine's own fleet file does not have the same. It must not be run. */
  readonly foreign?: boolean;
}
