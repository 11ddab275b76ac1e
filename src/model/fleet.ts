/**
 * A compiled fleet: all that differs between desk, Gazebo and lab. Defaults are filled in, names are resolved, and
 * every position is in the site's frame: metres east, north and up from the origin, with yaw counter-clockwise from
 * east in radians.
 */
import type { DriverSettings } from "./drivers.js";
import type { GazeboVehicle } from "./gazebo.js";
import type { Member } from "./member.js";
import type { AgentName } from "./mission.js";
import { type Comparison } from "./comparison.js";
import { type RadioSettings } from "./radio.js";

export interface Point {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Pose extends Point {
  readonly yawRad: number;
}

/** Without `z`, a drone is there at its cruising height. A rover ignores `z`. */
export interface Place {
  readonly name: string;
  readonly x: number;
  readonly y: number;
  readonly z?: number;
  readonly yawRad?: number;
}

/** A place on a path, with what is done on the leg to it and then there: the hold, the photo and the end, in that order. */
export interface Waypoint extends Place {
  /** A drone first climbs on the spot to this z. */
  readonly takeOffM?: number;
  readonly speedMps?: number;
  readonly photosOnLeg?: { readonly firstM: number; readonly everyM: number } | { readonly everyMs: number };
  readonly holdMs?: number;
  readonly photo?: boolean;
  readonly then?: "land" | "go-home";
  /** The items of a flight plan that ask for its speed and its photos. */
  readonly items?: { readonly speed?: string; readonly photo?: string };
}

/** Part of a timed trajectory: for each axis, a polynomial in the seconds since the piece began, lowest power first. */
export interface Piece {
  readonly durationS: number;
  readonly x: readonly number[];
  readonly y: readonly number[];
  readonly z: readonly number[];
  readonly yaw?: readonly number[];
}

/** A simple polygon, counter-clockwise and not closed. It has no top or bottom. */
export interface Area {
  readonly name: string;
  readonly corners: readonly { readonly x: number; readonly y: number }[];
  /** Parts that do not belong to it. A fence and a keep-out zone have none. */
  readonly holes?: readonly Area["corners"][];
}

/** How an area is to be covered. */
export interface Sweep {
  readonly area: Area;
  readonly spacingM: number;
  /** The direction of the lanes. By default, that in which the fewest are needed. */
  readonly angleRad?: number;
  /** Only this much of the lanes, counting from 1. */
  readonly share?: { readonly part: number; readonly of: number };
  /** Without it, a drone keeps to its cruising height. */
  readonly heightM?: number;
  /** The most metres between two. */
  readonly photos?: number | "waypoints";
}

export interface Camera {
  /** The action that takes one photo. */
  readonly trigger?: string;
  /** The ground in one photo, for each metre of height. */
  readonly footprint?: { readonly across: number; readonly along: number };
}

/** What an altitude counts from: mean sea level, or the WGS84 ellipsoid. They differ by up to 100 m. */
export type Datum = "amsl" | "ellipsoid";

/** Where the site's frame lies on the Earth. */
export interface Origin {
  readonly latDeg: number;
  readonly lonDeg: number;
  /** The altitude of z = 0 above each datum for which it is known. */
  readonly altitudeM: Readonly<Partial<Record<Datum, number>>>;
}

/** The walls of one floor map, which have no top or bottom. */
export interface Walls {
  /** The outlines of the open floor, each with the floor on its left. If there are any, all the rest is solid. */
  readonly outlines: readonly Area["corners"][];
  /** Walls of no thickness, each a line of two or more points. */
  readonly lines: readonly Area["corners"][];
  /** How far the true wall may be from its outline. */
  readonly toleranceM: number;
}

/** A fixed shape of a world, as the upright prism that holds it. */
export interface Solid extends Area {
  readonly bottomM: number;
  readonly topM: number;
}

/** The lanes that a rover keeps to. */
export interface Lanes {
  readonly vertices: Area["corners"];
  /** Each goes one way, between two of the vertices. */
  readonly edges: readonly (readonly [from: number, to: number])[];
}

/** Where one vehicle may be. Vehicles that have the same bounds share one object, and with it an index and a roadmap. */
export interface Bounds {
  /** Only a simulated vehicle can be without one. */
  readonly fence?: Area;
  readonly ceilingM: number;
  readonly keepOut: readonly Area[];
  readonly walls?: readonly Walls[];
  /** Those that are in this vehicle's way, if any are. */
  readonly solids?: readonly Solid[];
  /** That of a drone, which may pass over and under them. Without it they bind at every height. */
  readonly body?: Shape;
  readonly lanes?: Lanes;
}

export interface Shape {
  readonly radiusM: number;
  readonly heightM: number;
  /** How far below it the air is too rough for another vehicle. */
  readonly downwashM: number;
  /** How far it may stray from the line that it was told to follow. */
  readonly marginM: number;
}

export interface Limits {
  readonly speedMps: number;
  readonly climbMps: number;
  readonly accelerationMps2: number;
  readonly turnRadps: number;
}

export interface Battery {
  /** How long a full charge lasts in the air, or on the move for a rover. */
  readonly lastsMs: number;
  /** The fraction that must be left on getting home. */
  readonly reserve: number;
  /** For a vehicle that reports only its voltage: the readings under load when full and when flat. */
  readonly volts?: { readonly full: number; readonly empty: number };
  /** A `sensor_msgs/msg/BatteryState` topic, in place of the driver's own. */
  readonly topic?: string;
  /** The fraction at which a vehicle that was low goes back to work. */
  readonly enough: number;
  /** How long a full charge takes. Absent for a vehicle that does not charge by itself. */
  readonly rechargeMs?: number;
  /** The shared chargers that it may use. With none, it charges at home. */
  readonly chargers: readonly Place[];
  /** The actions that take it on to a charger from that charger's place, and off again. */
  readonly dock?: string;
  readonly undock?: string;
  /** In simulation: the fraction that it starts with, and how long a full charge lasts at rest. */
  readonly charge: number;
  readonly standbyMs?: number;
  /** Only for reckoning the energy that a simulated mission takes. */
  readonly capacityWh?: number;
}

/** With neither `topic` nor `tf`, the driver's own. */
export interface PoseSource {
  /** `field` is the path to the pose in the message. */
  readonly topic?: { readonly name: string; readonly type: string; readonly field: readonly string[] };
  readonly tf?: { readonly topic: string; readonly parent: string; readonly child: string };
  /** A pose older than this means that tracking is lost. */
  readonly timeoutMs: number;
}

/** How the frame in which a vehicle's stack works lies in the site's. */
export interface Frame {
  readonly origin: Pose;
  readonly axes: "enu" | "ned";
  readonly metresPerUnit: number;
}

export interface Monitor {
  /** The event that it raises, or the fact that it keeps up to date. */
  readonly event: string;
  /** Present for a fact, which is unknown once the topic has been silent for this long. */
  readonly fact?: { readonly staleMs: number };
  /** The path to a list. The other paths are then within its elements, and each new thing is an event of its own. */
  readonly each?: readonly string[];
  readonly payload?: {
    readonly fields: Readonly<Record<string, readonly string[]>>;
    /** What its positions count from: the site's frame, the stack's own, or the vehicle itself. */
    readonly frame: "site" | "own" | "body";
    readonly sameWithinM: number;
  };
  /** Relative to the vehicle's namespace unless it starts with a slash, like every ROS name here. */
  readonly topic: string;
  readonly type: string;
  readonly when:
    | (Comparison & { readonly kind: "compares"; readonly holdMs: number; readonly hysteresis: number })
    | { readonly kind: "silent"; readonly forMs: number };
}

/** Something in a simulated world that sensors can pick up. */
export interface Thing extends Point {
  readonly name: string;
  readonly kind: string;
  /** In Gazebo it is a box of this length, width and height, which stands on its place. */
  readonly solid?: readonly [number, number, number];
  /** It sets off from its place `afterMs` into the run. One that `repeats` goes back there, and round again. */
  readonly moves?: {
    readonly path: readonly Point[];
    readonly speedMps: number;
    readonly afterMs: number;
    readonly repeats: boolean;
  };
}

/** A simulated sensor of things of one kind. It publishes the range to the nearest, or where each of them is. */
export interface Sensor {
  readonly topic: string;
  readonly type: string;
  readonly senses: string;
  readonly rangeM: number;
  /** What it reads from in Gazebo, if not from true poses. A `node` is the lab's own, and publishes the topic itself. */
  readonly by?: "camera" | "lidar" | "node";
}

/** A position in a message. */
export interface Position {
  readonly path: readonly (string | number)[];
  /**
   * `place` is just where a place is. `numbers` and `mixed`, which has references too, are coordinates in the frame
   * that the vehicle's stack works in. An `unknown` one cannot be located.
   */
  readonly is: "place" | "numbers" | "mixed" | "unknown";
}

/** A request to any ROS 2 action, service or topic. */
export interface Call {
  readonly via: "action" | "service" | "topic";
  readonly name: string;
  readonly type: string;
  /** The goal, request or message, with places already filled in. */
  readonly message: Readonly<Record<string, unknown>>;
}

export interface CallInstruction extends Call {
  readonly kind: "call";
  /** Tests of the result or response, tried in this order. */
  readonly unableWhen?: Comparison;
  readonly failureWhen?: Comparison;
  readonly successWhen?: Comparison;
  /** Running time after which the vehicle is unable. */
  readonly deadlineMs?: number;
  /** Undoes the call: sent when the step is suspended, is cancelled or ends. An action's goal is cancelled anyway. */
  readonly stop?: Call;
  /** Sent on resumption in place of the call itself. */
  readonly resume?: Call;
  /** Where the call takes the vehicle, if it moves it. The driver lets go meanwhile. */
  readonly movesTo?: Place;
  /**
   * Present if all that it sends is held against the vehicle's bounds. These are the coordinates that arguments fill in,
   * each with its path in the instruction.
   */
  readonly aims?: readonly Position[];
  /** The step's outputs, each with its path in the result. */
  readonly outputs: Readonly<Record<string, readonly string[]>>;
  /** It is a user's function, which is sent all the step's arguments, and answers with its outputs. */
  readonly isFunction?: boolean;
  /** Whether it can arm something, where that is not as for its vehicle. */
  readonly arms?: boolean;
  /** How long it takes at the desk. */
  readonly rehearsalMs: number;
}

/** A part of an instruction that comes from one of the step's arguments. */
export interface Slot {
  readonly arg: string;
  /** The path to it in the instruction, where something stands in for it until then. */
  readonly at: readonly (string | number)[];
  /** `part` is of a place, such as its pose. `field` is a plain value in a message. */
  readonly as: "place" | "path" | "sweep" | "height" | "speed" | "time" | "part" | "field";
  readonly part?: string;
  /** For a sweep, all but its area. `sharedHeightM` holds for a share of an area, if there is no other height. */
  readonly sweep?: Omit<Sweep, "area"> & { readonly sharedHeightM?: number };
  /** For a path. */
  readonly photos?: Sweep["photos"];
}

/** It turns with its path, unless it has a way to face. Offsets are forward, left and up, in the order of the members. */
export type Formation = { readonly facingRad?: number } & (
  | { readonly shape: "line" | "column" | "wedge" | "ring"; readonly spacingM: number }
  | { readonly offsets: readonly Point[] }
);

export type Instruction = { readonly slots?: readonly Slot[] } & (
  | { readonly kind: "take-off"; readonly heightM?: number }
  /** Going to one place is following a path of one. */
  | {
      readonly kind: "follow";
      readonly path: readonly Waypoint[];
      readonly speedMps?: number;
      /** Present if the path is the ends of a sweep's lanes, which may be flown from any side. */
      readonly sweep?: Sweep;
      readonly formation?: Formation;
    }
  /** A timed trajectory, `timescale` times as slowly. With `from` it is moved so as to begin there. */
  | {
      readonly kind: "fly";
      readonly name: string;
      readonly pieces: readonly Piece[];
      readonly timescale: number;
      readonly from?: Place;
    }
  /** Follows a `teammate`, or else what the monitor `of` that name sees. */
  | {
      readonly kind: "track";
      readonly of: string;
      readonly teammate: boolean;
      /** East, north and up from it. A vehicle that stays `level` keeps its cruising height. */
      readonly offset?: Point;
      readonly level: boolean;
      /** How far short of that it stays. */
      readonly distanceM?: number;
      readonly near?: Place;
      readonly speedMps?: number;
      readonly forMs?: number;
      readonly untilRelieved: boolean;
    }
  /** `hold` keeps a position, and returns to it after a suspension. `wait` only lets time pass. */
  | { readonly kind: "hold" | "wait"; readonly forMs: number }
  | { readonly kind: "wait-for"; readonly event: string }
  | { readonly kind: "land" | "go-home" }
  | CallInstruction
);

export interface Script {
  readonly instructions: readonly Instruction[];
  readonly result: "success" | "failure" | "unable";
}

/** How a vehicle performs a basic action. */
export interface Binding extends Script {
  /** The first of these events that the vehicle's monitors raise puts its script in place of the rest. */
  readonly on: ReadonlyMap<string, Script>;
}

export interface Vehicle {
  /** Its agent's name. */
  readonly name: AgentName;
  /** A station does not move: a ground computer, a winch, a voter. */
  readonly kind: "drone" | "rover" | "station";
  readonly driver: DriverSettings;
  /** With a leading slash. */
  readonly namespace: string;
  readonly host?: string;
  readonly rosDomain?: number;
  /** Where a simulation puts it. */
  readonly start: Pose;
  /** On the ground. */
  readonly home: Pose;
  readonly outdoors: boolean;
  /** The z at which a drone travels. Outdoors no two drones share one. */
  readonly cruiseM: number;
  readonly shape: Shape;
  readonly limits: Limits;
  readonly bounds: Bounds;
  /** Whether its stack finds its own way round obstacles and other vehicles, as Nav2 does. */
  readonly ownAvoidance: boolean;
  readonly battery: Battery;
  readonly camera?: Camera;
  readonly pose: PoseSource;
  readonly frame: Frame;
  /** What it does when its lease has lapsed and it has held for `holdMs`. */
  readonly lostLink: { readonly holdMs: number; readonly then: "land" | "return" | "hold" };
  /** How long a drone hovers with nothing to do before it goes home. */
  readonly idleMs: number;
  readonly actions: ReadonlyMap<string, Binding>;
  /** Whether its calls, and its agent's own functions, can arm something. They can, unless this is false. */
  readonly arms?: boolean;
  readonly monitors: readonly Monitor[];
  readonly sensors: readonly Sensor[];
  /** Topics to record, besides those of the monitors. */
  readonly recorded: readonly string[];
  readonly gazebo?: GazeboVehicle;
}

export interface Fleet {
  /** Keeps teams that share a network or a broker apart. Letters, digits and underscores. */
  readonly team: string;
  /** Whether any vehicle is a real one. */
  readonly real: boolean;
  /** Whether the ROS 2 services that start, resume, release or cut motors are served. No team key covers them. */
  readonly openServices: boolean;
  readonly origin?: Origin;
  readonly vehicles: ReadonlyMap<AgentName, Vehicle>;
  /** Vehicles that have no part in the mission. Until one is heard from as a recruit, it is taken to stand at its start. */
  readonly bystanders: readonly Vehicle[];
  /** The programs and people. Each is also among the `vehicles`, as a station with nothing to do. */
  readonly members?: ReadonlyMap<AgentName, Member>;
  readonly places: ReadonlyMap<string, Place>;
  readonly paths: ReadonlyMap<string, readonly Waypoint[]>;
  readonly areas: ReadonlyMap<string, Area>;
  readonly things: readonly Thing[];
  /** Where rovers charge, one at a time. With none, each vehicle charges at home. */
  readonly chargers: readonly Place[];
  /** The path of the Gazebo world into which the vehicles are spawned. */
  readonly gazeboWorld?: string;
  /** The folders in which the models that it includes are looked for. */
  readonly gazeboModels?: readonly string[];
  readonly radio: RadioSettings;
  readonly blackoutMs: number;
  readonly stoppingMs: number;
}
