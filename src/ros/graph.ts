/** Muster's own topics, services and action. Each shape mirrors a definition in ros_ws/src/muster_interfaces. */
import type { Point } from "../language/fleet/model.js";
import type { Action } from "./actions.js";
import { RELIABLE, type Service, type Topic } from "./node.js";

export interface Stamp {
  readonly sec: number;
  readonly nanosec: number;
}

export const msOf = ({ sec, nanosec }: Stamp): number => sec * 1e3 + nanosec / 1e6;
export const stampOf = (ms: number): Stamp => ({ sec: Math.floor(ms / 1e3), nanosec: Math.floor((ms % 1e3) * 1e6) });

/** Spells any name as a part of a ROS name, which must be ASCII and begin with a letter. No two are spelt alike. */
export function token(name: string): string {
  const escape = (character: string) => `X${character.codePointAt(0)?.toString(16)}X`;
  return name.replace(/^[^A-Za-z]|[^A-WYZa-z0-9_]|(?<=_)_/gu, escape);
}

export const teamNamespace = (team: string): string => `/muster/${token(team)}`;

export interface Lease {
  readonly life: number;
  readonly issued_ms: number;
  readonly until_ms: number;
}

export interface VehicleState {
  readonly life: number;
  readonly clock_ms: number;
  readonly fit: boolean;
  readonly because: string;
}

export interface PerformGoal {
  readonly id: string;
  readonly action: string;
  readonly step: string;
  readonly adopt: boolean;
  readonly lease: Lease;
}

export interface PerformResult {
  readonly result: string;
  readonly because: string;
}

export interface PerformFeedback {
  readonly suspended: boolean;
  readonly halts: number;
  readonly position: Point;
}

export const STATE_PERIOD_MS = 500;
const LATCHED = { depth: 1, reliable: true, latched: true };

export const PERFORM: Action<PerformGoal, PerformResult, PerformFeedback> = {
  name: "muster/perform",
  type: "muster_interfaces/action/Perform",
};
export const HOLD: Service<{ id: string; held: boolean; lease: Lease }, object> = {
  name: "muster/hold",
  type: "muster_interfaces/srv/Hold",
};
export const LEASE: Topic<Lease> = { name: "muster/lease", type: "muster_interfaces/msg/Lease", qos: LATCHED };
export const STATE: Topic<VehicleState> = {
  name: "muster/state",
  type: "muster_interfaces/msg/VehicleState",
  qos: LATCHED,
};
export const PERCEPTS: Topic<{ event: string; everyone: boolean }> = {
  name: "muster/percepts",
  type: "muster_interfaces/msg/Percept",
  qos: RELIABLE,
};

type Trigger = Service<object, { success: boolean; message: string }>;
export const START: Trigger = { name: "muster/start", type: "std_srvs/srv/Trigger" };
export const PARK: Trigger = { name: "muster/park", type: "std_srvs/srv/Trigger" };

/** The same thing of a vehicle's, as named from outside its namespace. */
export function within<Named extends { name: string }>(namespace: string, named: Named): Named {
  return named.name.startsWith("/") ? named : { ...named, name: `${namespace.replace(/\/$/, "")}/${named.name}` };
}
