/** All that a page or a figure is drawn from. It is plain JSON, whether it comes from a bag, a simulation or a team. */
import { floorOf } from "../geometry/floor-plan.js";
import type { Area, Fleet, Lanes, Place, Pose, Solid, Sweep, Thing, Vehicle, Walls } from "../model/fleet.js";
import { obtain } from "../model/graph.js";
import type { AgentName, Mission } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";

export interface Spot {
  readonly x: number;
  readonly y: number;
}

/** News of one robot. What it leaves out stays as it was. */
export interface Sample extends Partial<Pose> {
  readonly t: number;
  readonly agent: AgentName;
  readonly battery?: number;
  readonly duty?: string;
  readonly airborne?: boolean;
  /** Why the vehicle is unfit. Empty when it is fit. */
  readonly unfit?: string;
  /** The route ahead. Empty when there is none. */
  readonly path?: readonly Spot[];
  readonly roundTripMs?: number;
}

/** The part of a fleet that a map shows. It holds nothing of hosts, radios or secrets. */
export interface Site {
  readonly vehicles: readonly Pick<Vehicle, "name" | "kind" | "start" | "home">[];
  /** The agents that stand for people and for programs. */
  readonly members?: readonly { readonly name: AgentName; readonly kind: "person" | "program" }[];
  readonly fences: readonly Area[];
  readonly keepOut: readonly Area[];
  readonly walls?: readonly Walls[];
  readonly solids?: readonly Solid[];
  readonly lanes?: readonly Lanes[];
  readonly areas: readonly Area[];
  readonly places: readonly Place[];
  readonly things: readonly Thing[];
  readonly destinations: readonly Destination[];
}

/** Where an action takes these vehicles, whatever its arguments. */
export interface Destination {
  readonly action: string;
  readonly vehicles: AgentName[];
  readonly places: readonly Spot[];
  readonly areas: readonly Area[];
}

/** Of all the areas that one action has swept. */
export interface Coverage {
  readonly action: string;
  readonly areas: readonly Area[];
  readonly sizeM2: number;
  /** Thin strips, each from its south-west corner. */
  readonly missed: readonly (Spot & { readonly widthM: number; readonly heightM: number })[];
  readonly photos: number;
}

/** A time in which one vehicle was at a sweep. */
export interface Stint extends Required<Pick<Sweep, "area" | "spacingM" | "angleRad">> {
  /** Its place among all the stints of the run. */
  readonly index: number;
  readonly agent: AgentName;
  readonly action: string;
  /** A drone covers ground only between these heights. */
  readonly heightsM?: readonly [low: number, high: number];
  readonly fromT: number;
  /** Absent while it lasts. */
  toT?: number;
}

export interface RunModel {
  /** See `unpackMission`. */
  readonly mission: string;
  readonly site: Site;
  readonly events: readonly TraceEvent[];
  readonly samples: readonly Sample[];
  readonly coverage?: readonly Coverage[];
  readonly stints?: readonly Stint[];
  readonly endT: number;
  /** What a reader must know before trusting it: that the bag was cut off, how well its clocks agree. */
  readonly notes: readonly string[];
}

export function siteOf(fleet: Fleet | undefined): Site {
  const vehicles = [...(fleet?.vehicles.values() ?? [])];
  const fences = distinct(vehicles.flatMap(({ bounds }) => bounds.fence ?? []));
  const keepOut = distinct(vehicles.flatMap(({ bounds }) => bounds.keepOut));
  const drawn = new Set([...fences, ...keepOut].map(outline));
  return {
    // A bystander is in the way even while it stands, and may be recruited.
    vehicles: [...vehicles, ...(fleet?.bystanders ?? [])].map(({ name, kind, start, home }) => ({
      name,
      kind,
      start,
      home,
    })),
    members: [...(fleet?.members?.values() ?? [])].map(({ name, person }) => ({
      name,
      kind: person ? "person" : "program",
    })),
    fences,
    keepOut,
    ...floorOf(fleet),
    areas: [...new Set(fleet?.areas.values())].filter((area) => !drawn.has(outline(area))),
    places: [...new Set(fleet?.places.values())],
    things: fleet?.things ?? [],
    destinations: destinationsOf(vehicles),
  };
}

export type Kind = Vehicle["kind"] | "person" | "program";

/** An agent with neither a vehicle nor a proxy counts as a station. */
export const kindOf = ({ members = [], vehicles }: Site, agent: AgentName): Kind =>
  (members.find(({ name }) => name === agent) ?? vehicles.find(({ name }) => name === agent))?.kind ?? "station";

export function headcount(site: Site, agents: Iterable<AgentName>) {
  const kinds = Array.from(agents, (agent) => kindOf(site, agent));
  const count = (kind: Kind) => kinds.filter((each) => each === kind).length;
  const [people, programs] = [count("person"), count("program")];
  return { robots: kinds.length - people - programs, people, programs };
}

function destinationsOf(vehicles: readonly Vehicle[]): Destination[] {
  const destinations = new Map<string, Destination>();
  for (const { name, actions } of vehicles) {
    for (const [action, { instructions }] of actions) {
      const fixed = instructions.filter(({ slots = [] }) => slots.every(({ at }) => !MOVES.includes(at[0])));
      const areas = fixed.flatMap((line) => (line.kind === "follow" && line.sweep?.area) || []);
      const places = fixed
        .flatMap((line) =>
          line.kind === "follow" && !line.sweep ? line.path : (line.kind === "call" && line.movesTo) || [],
        )
        .map(({ x, y }) => ({ x, y }));
      if (places.length + areas.length === 0) continue;
      const key = JSON.stringify([action, places, areas]);
      obtain(destinations, key, () => ({ action, vehicles: [], places, areas })).vehicles.push(name);
    }
  }
  return [...destinations.values()];
}

/** The parts of an instruction that say where it goes. */
const MOVES: readonly unknown[] = ["path", "movesTo"];

const outline = ({ corners }: Area): string => JSON.stringify(corners);
const distinct = (areas: readonly Area[]): Area[] => [...new Map(areas.map((area) => [outline(area), area])).values()];

/** Beliefs are left out: no view shows them, and as JSON every agent would have a copy of everybody's. */
export function packMission(mission: Mission): string {
  const beliefs = { agents: new Map(), groups: new Map() };
  const agents = new Map([...mission.agents].map(([name, agent]) => [name, { ...agent, beliefs }]));
  return JSON.stringify({ ...mission, agents }, (_, value: unknown) =>
    value instanceof Map ? { "/map": [...value] } : value instanceof Set ? { "/set": [...value] } : value,
  );
}

export function unpackMission(text: string): Mission {
  return JSON.parse(text, (_, value: { "/map"?: [unknown, unknown][]; "/set"?: unknown[] } | null) =>
    value?.["/map"] ? new Map(value["/map"]) : value?.["/set"] ? new Set(value["/set"]) : value,
  ) as Mission;
}
