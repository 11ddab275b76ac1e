/** On a floor map or in a world: which places each vehicle cannot reach, and what is too narrow for it. */
import { Barriers, type Flat, legGapM } from "../../geometry/barriers.js";
import { Roadmap } from "../../geometry/roadmap.js";
import { Router } from "../../geometry/route.js";
import { atHeight, berthM, between, contains, forbidden, groundDistanceM, pointAt } from "../../geometry/shapes.js";
import { Solids } from "../../geometry/solids.js";
import { gapsIn } from "../../geometry/turns.js";
import { append, obtain } from "../../model/graph.js";
import type { Place, Point } from "../../model/fleet.js";
import { counted, listOf, quote } from "../../model/names.js";
import type { Entry } from "./airspace.js";
import type { Performer } from "./arguments.js";
import type { Site } from "./site.js";

/** Shares of its size at which a vehicle is tried, to find the gap that it does not fit through. */
const SMALLER = [0.8, 0.5, 0.15];
const ADVICE = 'A vehicle keeps its "radius" and its "margin" from walls. Both are under "shape".';

const metres = (length: number) => `${+length.toFixed(2)} m`;
const written = ({ x, y }: Flat) => `[${+x.toFixed(2)}, ${+y.toFixed(2)}]`;

export function surveyFloor(entries: readonly Entry[], site: Site): void {
  const groups: { router: Router; home: Point; members: Entry[] }[] = [];
  for (const entry of entries) {
    const { vehicle } = entry;
    if (vehicle.kind === "station" || !(vehicle.bounds.walls ?? vehicle.bounds.lanes ?? vehicle.bounds.solids))
      continue;
    const home = homeOf(vehicle);
    const group = groups.find(
      ({ router, home: other }) =>
        router.vehicle.bounds === vehicle.bounds &&
        berthM(router.vehicle.shape) === berthM(vehicle.shape) &&
        (!vehicle.bounds.body || other.z === home.z) &&
        router.find(home, [other]) &&
        router.find(other, [home]),
    );
    if (group) group.members.push(entry);
    else groups.push({ router: new Router(vehicle), home, members: [entry] });
  }
  const warnings = new Map<Place, string[]>();
  for (const { router, members } of groups) {
    const { vehicle } = members[0]!;
    const who = listOf(
      members.map((member) => quote(member.vehicle.name)),
      "and",
      3,
    );
    checkLanes(vehicle, who, site);
    const why = reasons(vehicle, router);
    const faults = new Map<string, Place[]>();
    for (const place of site.spots.keys()) {
      // A place beyond its fence is meant for another vehicle.
      if (vehicle.bounds.fence && !contains(vehicle.bounds.fence, place)) continue;
      const fault = why(pointAt(vehicle, place));
      if (fault) append(faults, fault, place);
    }
    for (const [fault, places] of faults) {
      const names = listOf(places.map(({ name }) => quote(name)));
      append(warnings, places[0]!, `${who} ${fault.replace("%", () => names)}.`);
    }
  }
  for (const [place, messages] of warnings) {
    const message = messages.join(" ");
    site.spots.get(place)!.warning("unreachable", message, / m (of|wide)/.test(message) ? ADVICE : undefined, "key");
  }
}

const homeOf = (vehicle: Performer): Point => atHeight(vehicle.home, vehicle.cruiseM);

/** What is wrong with going from home to a point and back. "%" stands for the point. */
function reasons(vehicle: Performer, router: Router): (to: Point) => string | undefined {
  const { bounds, shape } = vehicle;
  const [home, neededM] = [homeOf(vehicle), 2 * berthM(shape)];
  const routers = new Map<number, Router>();
  const smaller = (share: number) =>
    obtain(
      routers,
      share,
      () =>
        new Router({ ...vehicle, shape: { ...shape, radiusM: share * shape.radiusM, marginM: share * shape.marginM } }),
    );
  let gaps: ReturnType<typeof gapsIn> | undefined;
  return (to) => {
    const where = forbidden(vehicle, to);
    if (where) return `cannot reach %, ${where}`;
    if (router.find(home, [to]))
      return !bounds.lanes || router.find(to, [home]) ? undefined : "can reach %, but no lanes lead back";
    for (const share of SMALLER) {
      const way = smaller(share).find(home, [to]);
      if (!way) continue;
      if (bounds.lanes) return "cannot reach %: the lanes there are too near a wall";
      const [gap] = (gaps ??= gapsIn(Barriers.of(Solids.of(bounds)?.slice(home.z) ?? bounds), neededM))
        .filter((it) => way.some((point, i) => legGapM(it, way[i - 1] ?? home, point) === 0))
        .sort((one, other) => groundDistanceM(one.a, one.b) - groundDistanceM(other.a, other.b));
      if (!gap) break;
      const middle = between(atHeight(gap.a, 0), atHeight(gap.b, 0), 0.5);
      return `cannot reach %: the way is ${metres(groundDistanceM(gap.a, gap.b))} wide at ${written(middle)}, and must be ${metres(neededM)}`;
    }
    return `cannot reach %: no ${bounds.lanes ? "lanes lead" : "way leads"} there`;
  };
}

function checkLanes({ bounds, shape }: Performer, who: string, site: Site): void {
  const graph = [...site.graphs.values()].find(({ edges }) => edges === bounds.lanes?.edges);
  const closed = Roadmap.of(bounds, berthM(shape)).lanes?.tooNarrow ?? [];
  if (!graph || closed.length === 0) return;
  const lanes = new Set(
    closed.map((edge) =>
      graph.edges[edge]!.toSorted((a, b) => a - b)
        .map((vertex) => written(graph.vertices[vertex]!))
        .join(" to "),
    ),
  );
  const message = `${who} cannot use ${counted(lanes.size, "lane")} within ${metres(berthM(shape))} of a wall, a keep-out zone or the fence: ${listOf([...lanes], "and", 3)}.`;
  graph.spots[closed[0]!]!.warning("too-narrow", message, ADVICE);
}
