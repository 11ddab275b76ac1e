/** The named places, paths and areas of a fleet file and its maps, all brought into the site's frame. */
import type { Flat } from "../../geometry/barriers.js";
import { toHeight, toMetres } from "../../geometry/geodesy.js";
import { atHeight, contains, groundDistanceM, norm, segmentGapM } from "../../geometry/shapes.js";
import { obtain } from "../../model/graph.js";
import type { Area, Bounds, Lanes, Origin, Piece, Place, Solid, Vehicle, Walls, Waypoint } from "../../model/fleet.js";
import { quote } from "../../model/names.js";
import { didYouMean, type Problems, type Suggestion } from "../diagnostics.js";
import type { Span } from "../source.js";
import type { Path, Places } from "../yaml/document.js";
import type { WrittenArea, WrittenPlace } from "./file.js";

/** A spot in a file. Its span is looked up only if there is a problem to report. */
export class Spot {
  constructor(
    private readonly file: Places,
    private readonly problems: Problems,
    private readonly path: Path = [],
    /** Settings that vehicles share are compiled for each, and their faults are told once. */
    private readonly reported = new Set<string>(),
    private readonly subject?: string,
  ) {}

  in(...path: Path): Spot {
    return new Spot(this.file, this.problems, [...this.path, ...path], this.reported, this.subject);
  }

  /** Its errors say what they are about, for a file in which a line number is of little help. */
  about(subject: string): Spot {
    return new Spot(this.file, this.problems, this.path, this.reported, subject);
  }

  get span(): Span {
    return this.file.at(...this.path);
  }

  get key(): Span {
    return this.file.keyAt(...this.path);
  }

  /** Returns nothing, so that a caller can report and give up in one statement. */
  error(code: string, message: string, suggestion?: Suggestion, of: "span" | "key" = "span"): undefined {
    const fault = JSON.stringify([code, ...this.path]);
    const told = this.subject === undefined ? message : `In ${this.subject}: ${message}`;
    if (!this.reported.has(fault)) this.problems.error(this[of], code, told, suggestion);
    this.reported.add(fault);
  }

  warning(code: string, message: string, suggestion?: Suggestion, of: "span" | "key" = "span"): void {
    const doubt = JSON.stringify(["warning", code, ...this.path]);
    if (!this.reported.has(doubt)) this.problems.warning(this[of], code, message, suggestion);
    this.reported.add(doubt);
  }
}

/** One of the world's shapes that cannot move. */
export interface WorldShape {
  readonly solid: Solid;
  /** The lowest point of its top, if that is flat and gentle enough to drive on. */
  readonly footM?: number;
  /** Whether much of the solid may be empty. */
  readonly loose: boolean;
  /** For a mesh, the prisms of its faces. For one who drives, they go up only to `belowM`. The same list each time. */
  readonly facets?: (belowM: number) => readonly Omit<Solid, "name">[];
  readonly spot: Spot;
}

const sameItems = (a: readonly unknown[] = [], b: readonly unknown[] = []) =>
  a.length === b.length && a.every((item, i) => item === b[i]);

/** Beyond this the Earth has curved 200 m away from the site's ground, and the origin is probably a slip. */
const REACH_M = 50_000;
/** About 20 km. */
const NEAR_DEG = 0.2;
const CIRCLE_SIDES = 24;
const FAR_ADVICE = "Are the two swapped? For GeoJSON that is in metres, give the map as { file: ..., metres: true }.";

export class Site {
  readonly places = new Map<string, Place>();
  readonly paths = new Map<string, readonly Waypoint[]>();
  readonly areas = new Map<string, Area>();
  readonly trajectories = new Map<string, readonly Piece[]>();
  /** The names of the vehicles that move. */
  readonly movers = new Set<string>();
  /** The exclusion zones of QGroundControl plans, which bind every vehicle. */
  readonly exclusions: Area[] = [];
  /** The inclusion fences of flight plans. Each binds the vehicles of its kind whose homes are in it. */
  readonly inclusions: { readonly fence: Area; readonly kind?: Vehicle["kind"] }[] = [];
  /** Those of each plan's path. */
  readonly planFences = new Map<readonly Waypoint[], readonly Area[]>();
  /** The lowest ground of any drone, and the lowest `cruise` that is written for one outdoors. */
  lowest: { readonly groundM?: number; readonly cruiseM?: number } = {};
  /** The chargers that maps mark. */
  readonly chargers: Place[] = [];
  readonly walls: Walls[] = [];
  shapes: readonly WorldShape[] = [];
  /** The lanes of all the maps, by the number of their graph. */
  readonly graphs = new Map<
    number,
    { vertices: Flat[]; edges: [number, number][]; spots: Spot[]; known: Map<string, number> }
  >();
  /** Where each place is written. */
  readonly spots = new Map<Place, Spot>();
  /** Names whose definitions were at fault, so that using one is not a second error. */
  private readonly faulty = new Set<string>();
  /** Each circle's polygon, to the one that stands for it as a fence. */
  private readonly inscribed = new Map<Area, Area>();
  private readonly lanes = new Map<number, Lanes>();
  private readonly bounds: Bounds[] = [];
  /** Whether a map could not be read, and might have held any name. */
  incomplete = false;
  /** Whether an occupancy map says where the floor ends. */
  enclosed = false;

  constructor(readonly origin: Origin | undefined) {}

  define<Value>(table: Map<string, Value>, name: string, value: Value | undefined, spot: Spot): void {
    if (table.has(name)) spot.error("duplicate", `${quote(name)} is given twice.`);
    else if (value === undefined) this.faulty.add(name);
    else table.set(name, value);
  }

  definePlace(name: string, place: Place | undefined, spot: Spot): void {
    this.define(this.places, name, place, spot);
    if (place) this.spots.set(place, spot);
  }

  /** A lane that goes one way. Lanes meet where their ends are in the same millimetre. */
  addLane(graph: number, from: Flat, to: Flat, spot: Spot): void {
    const { vertices, edges, spots, known } = obtain(this.graphs, graph, () => ({
      vertices: [],
      edges: [],
      spots: [],
      known: new Map(),
    }));
    const vertex = ({ x, y }: Flat) =>
      obtain(known, `${Math.round(x * 1000)} ${Math.round(y * 1000)}`, () => vertices.push({ x, y }) - 1);
    const edge: [number, number] = [vertex(from), vertex(to)];
    if (edge[0] === edge[1]) return;
    edges.push(edge);
    spots.push(spot);
  }

  lanesOf(graph: number): Lanes | undefined {
    const found = this.graphs.get(graph);
    return found && obtain(this.lanes, graph, () => ({ vertices: found.vertices, edges: found.edges }));
  }

  /** The one object that stands for all bounds like these. */
  shared(bounds: Bounds): Bounds {
    const known = this.bounds.find(
      ({ fence, ceilingM, keepOut, walls, lanes, solids, body }) =>
        fence === bounds.fence &&
        ceilingM === bounds.ceilingM &&
        walls === bounds.walls &&
        lanes === bounds.lanes &&
        sameItems(keepOut, bounds.keepOut) &&
        sameItems(solids, bounds.solids) &&
        sameItems(Object.values(body ?? {}), Object.values(bounds.body ?? {})),
    );
    if (!known) this.bounds.push(bounds);
    return known ?? bounds;
  }

  place(written: WrittenPlace, spot: Spot, name?: string): Place | undefined {
    if (typeof written === "string") return this.look(this.places, "place", written, spot);
    if (Array.isArray(written)) {
      const [x, y, z] = written as [number, number, number?];
      if (this.isInDegrees(x, y, spot, `For metres, write { x: ${x}, y: ${y} }.`)) return undefined;
      return { name: name ?? `[${written.join(", ")}]`, x, y, z };
    }
    const { lat, lon, yaw: yawRad } = written;
    const datum = written.amsl !== undefined ? "amsl" : written.ellipsoid !== undefined ? "ellipsoid" : undefined;
    const { origin } = this;
    if (!origin && (datum || lat !== undefined)) {
      return spot.error(
        "no-origin",
        "A position on the Earth needs the fleet's origin.",
        "Add origin: { lat, lon, amsl }.",
      );
    }
    const { x, y } =
      lat === undefined ? { x: written.x!, y: written.y! } : toMetres(origin!, { latDeg: lat, lonDeg: lon! });
    if (lat !== undefined && !(Math.abs(lat) <= 90 && Math.abs(lon!) <= 180))
      return spot.error("bad-value", `Latitude ${lat}, longitude ${lon} is not on the Earth.`, FAR_ADVICE);
    if (
      lat !== undefined &&
      (norm(x, y) > REACH_M ||
        Math.abs(lat - origin!.latDeg) > 1 ||
        Math.cos(((lon! - origin!.lonDeg) * Math.PI) / 180) < 0)
    ) {
      const message = `Latitude ${lat}, longitude ${lon} is more than ${REACH_M / 1000} km from the origin.`;
      return spot.error("far-away", message, FAR_ADVICE);
    }
    const z = datum ? toHeight(origin!, { metres: written[datum]!, datum }) : written.z;
    if (datum && z === undefined) {
      const advice = `The two datums differ by up to 100 m. Add "${datum}" to the origin, or give z, the height above it.`;
      return spot.error("no-datum", `This altitude is "${datum}", and the origin's is not.`, advice);
    }
    return { name: name ?? `[${lat ?? x}, ${lon ?? y}]`, x, y, z, yawRad };
  }

  path(written: string | readonly WrittenPlace[], spot: Spot): readonly Waypoint[] | undefined {
    if (typeof written === "string") return this.look(this.paths, "path", written, spot);
    const places: Place[] = [];
    for (const [index, item] of written.entries()) {
      const place = this.place(item, spot.in(index));
      // A map's points all share their fault, so one report is enough.
      if (!place) return undefined;
      places.push(place);
    }
    return places;
  }

  trajectory(name: string, spot: Spot): readonly Piece[] | undefined {
    return this.look(this.trajectories, "trajectory", name, spot);
  }

  /** A circle becomes a polygon on its safe side: within a fence, and round anything else. */
  area(written: WrittenArea, spot: Spot, name: string, fence = false): Area | undefined {
    if (typeof written === "string") {
      const found = this.look(this.areas, "area", written, spot);
      return (fence && found && this.inscribed.get(found)) || found;
    }
    const { holes: cut = [], ...outline } = written;
    if (cut.length > 0) {
      const whole = this.area(outline, spot, name);
      const holes = cut.map((hole, index) => this.solid(hole, spot.in("holes", index), name)?.corners);
      if (!whole || !holes.every((hole) => hole !== undefined)) return undefined;
      const astray = holes.findIndex((hole) => !hole.some((corner) => contains(whole, corner)));
      if (astray >= 0) return spot.in("holes", astray).error("bad-area", "This hole is not within its outline.");
      return { ...whole, holes };
    }
    if (written.corners) return polygon(name, this.path(written.corners, spot.in("corners")), spot);
    if (written.x && written.y) {
      const [[west, east], [south, north]] = [written.x, written.y];
      if (this.isInDegrees(west, south, spot, 'List such points under "corners".')) return undefined;
      const corners = [
        { x: west, y: south },
        { x: east, y: south },
        { x: east, y: north },
        { x: west, y: north },
      ];
      return polygon(name, corners, spot);
    }
    const centre = this.place(written.centre!, spot.in("centre"));
    if (!centre) return undefined;
    const round = circle(name, centre, written.radius! / Math.cos(Math.PI / CIRCLE_SIDES));
    this.inscribed.set(round, circle(name, centre, written.radius!));
    return fence ? this.inscribed.get(round) : round;
  }

  /** An area that may have no hole. */
  solid(written: WrittenArea, spot: Spot, name: string, fence = false): Area | undefined {
    const area = this.area(written, spot, name, fence);
    const advice = 'Give its outline alone. For a fence, list the holes under "keep_out".';
    return area?.holes ? spot.error("bad-area", "This has a hole, which only an area to sweep may.", advice) : area;
  }

  /** Nothing if the path crosses itself or encloses nothing. */
  enclosedBy(name: string, path: readonly Place[]): Area | undefined {
    return polygon(name, path);
  }

  /** Reports a pair that is nearly the origin's latitude and longitude, in either order, and finer than a centimetre. */
  isInDegrees(x: number, y: number, spot: Spot, otherwise: string): boolean {
    const { origin } = this;
    if (!origin || [x, y].every((part) => Number(part.toFixed(2)) === part)) return false;
    const isNear = (lat: number, lon: number) => norm(lat - origin.latDeg, lon - origin.lonDeg) < NEAR_DEG;
    const [lat, lon] = isNear(x, y) ? [x, y] : [y, x];
    if (!isNear(lat, lon)) return false;
    const message = "Bare numbers are metres from the origin, and these are nearly its latitude and longitude.";
    spot.error("bad-value", message, `Did you mean { lat: ${lat}, lon: ${lon} }? ${otherwise}`);
    return true;
  }

  private look<Value>(table: ReadonlyMap<string, Value>, what: string, name: string, spot: Spot): Value | undefined {
    if (table.has(name) || this.faulty.has(name) || this.incomplete) return table.get(name);
    const advice = didYouMean(name, table.keys(), `Add it under "${what.replace(/y$/, "ie")}s".`);
    return spot.error(`unknown-${what}`, `${quote(name)} is not ${what === "area" ? "an" : "a"} ${what}.`, advice);
  }
}

function circle(name: string, { x, y }: Place, radiusM: number): Area {
  const corners = Array.from({ length: CIRCLE_SIDES }, (_, i) => {
    const angle = (2 * Math.PI * i) / CIRCLE_SIDES;
    return { x: x + radiusM * Math.cos(angle), y: y + radiusM * Math.sin(angle) };
  });
  return { name, corners };
}

/** Takes the corners either way round, closed or not. */
function polygon(name: string, points: Area["corners"] | undefined, spot?: Spot): Area | undefined {
  if (!points) return undefined;
  const corners = points.filter((point, i) => groundDistanceM(point, points[(i + 1) % points.length]!) > 1e-3);
  const at = (i: number) => atHeight(corners[i % corners.length]!, 0);
  for (let i = 0; i < corners.length; i++) {
    for (let j = i + 2; j < corners.length - (i === 0 ? 1 : 0); j++) {
      if (segmentGapM(at(i), at(i + 1), at(j), at(j + 1), 0) > 1e-6) continue;
      return spot?.error("bad-area", "This outline crosses itself.", "List its corners in order round it.");
    }
  }
  const twiceArea = corners.reduce((sum, { x, y }, i) => sum + x * at(i + 1).y - at(i + 1).x * y, 0);
  if (Math.abs(twiceArea) < 1e-6) return spot?.error("bad-area", "This outline encloses nothing.");
  const flat = corners.map(({ x, y }) => ({ x, y }));
  return { name, corners: twiceArea > 0 ? flat : flat.reverse() };
}
