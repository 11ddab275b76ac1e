/** What each sweeping action covered and missed, judged by where its vehicles were while they did it. */
import { groundDistanceM } from "../geometry/shapes.js";
import { BadArgument, withArguments } from "../language/fleet/arguments.js";
import type { Area, Fleet, Sweep, Vehicle } from "../model/fleet.js";
import { append, obtain } from "../model/graph.js";
import type { AgentName } from "../model/mission.js";
import { crossings, narrowest, turned, without } from "../model/sweep.js";
import { type EventOf, pathOf, type StepRef, type TraceEvent } from "../protocol/trace.js";
import type { Coverage, Spot, Stint } from "./run-model.js";
import { countUntil, type Tracks } from "./tracks.js";

/** A vehicle covers this much of a spacing on each side, which lets it stray a little. */
const REACH = 0.55;
/** What it flies at more of an angle than this to the lanes is only the way between them. */
const ALONG_RAD = 0.5;
const ROWS_IN_SPACING = 10;
const MOST_ROWS = 1000;
const ENDS = new Set<TraceEvent["kind"]>(["ended", "suspended", "guarded", "killed"]);

export class Stints {
  readonly all: Stint[] = [];
  private readonly begun = new Map<string, Sweep[]>();
  private readonly latest = new Map<AgentName, StepRef & { readonly own: readonly Stint[] }>();
  private readonly photos = new Map<string, number>();

  constructor(private readonly fleet: Fleet) {}

  /** Gives the stints that it begins or ends. */
  note(event: TraceEvent): readonly Stint[] {
    const { agent, t } = event;
    const [vehicle, doing] = [this.fleet.vehicles.get(agent), this.latest.get(agent)];
    if (vehicle && (event.kind === "started" || event.kind === "resumed")) return this.begin(event, vehicle);
    if (doing && event.kind === "photo") this.photos.set(doing.action, (this.photos.get(doing.action) ?? 0) + 1);
    if (!doing || !ENDS.has(event.kind) || (pathOf(event) ?? doing.step) !== doing.step) return [];
    for (const stint of doing.own) stint.toT ??= t;
    return doing.own;
  }

  coverage(tracks: Tracks): Coverage[] {
    const byAction = new Map<string, Map<string, Stint[]>>();
    for (const stint of this.all) {
      const areas = obtain(byAction, stint.action, () => new Map<string, Stint[]>());
      append(areas, JSON.stringify(stint.area), stint);
    }
    return [...byAction].map(([action, areas]) => {
      const each = [...areas.values()].map((own) => missedOf(own, tracks));
      return {
        action,
        areas: each.map(({ area }) => area),
        sizeM2: each.reduce((sum, { sizeM2 }) => sum + sizeM2, 0),
        missed: each.flatMap(({ missed }) => missed),
        photos: this.photos.get(action) ?? 0,
      };
    });
  }

  private begin(event: EventOf<"started" | "resumed">, vehicle: Vehicle): Stint[] {
    const { agent, step, action, t: fromT } = event;
    const key = `${agent} ${step}`;
    const sweeps = event.kind === "started" ? sweepsOf(event, vehicle, this.fleet) : (this.begun.get(key) ?? []);
    if (sweeps.length > 0) this.begun.set(key, sweeps);
    const own = sweeps.map(({ area, spacingM, angleRad = narrowest(area.corners), heightM = vehicle.cruiseM }, at) => {
      const slackM = 2 * vehicle.shape.marginM;
      const heightsM = vehicle.kind === "drone" ? ([heightM - slackM, heightM + slackM] as const) : undefined;
      return { index: this.all.length + at, agent, action, area, spacingM, angleRad, heightsM, fromT };
    });
    this.all.push(...own);
    this.latest.set(agent, { step, action, own });
    return own;
  }
}

function sweepsOf({ action, as = action, args = {} }: EventOf<"started" | "resumed">, vehicle: Vehicle, fleet: Fleet) {
  const binding = vehicle.actions.get(as);
  const sweeps = binding?.instructions.some((line) => "sweep" in line || line.slots?.some(({ sweep }) => sweep));
  try {
    const lines = sweeps ? withArguments(binding!, args, fleet, vehicle).instructions : [];
    return lines.flatMap((line) => (line.kind === "follow" && line.sweep) || []);
  } catch (error) {
    if (error instanceof BadArgument) return [];
    throw error;
  }
}

/** The area is cut into thin rows, and each swath is taken out of those that it crosses. */
function missedOf(stints: readonly Stint[], tracks: Tracks): Pick<Coverage, "sizeM2" | "missed"> & { area: Area } {
  const { area, spacingM } = stints[0]!;
  const ys = area.corners.map(({ y }) => y);
  const [south, north] = [Math.min(...ys), Math.max(...ys)];
  const count = Math.min(MOST_ROWS, Math.ceil((ROWS_IN_SPACING * (north - south)) / spacingM));
  const heightM = (north - south) / count;
  const yOf = (row: number) => south + (row + 0.5) * heightM;
  const rows = Array.from({ length: count }, (_, row) =>
    without(
      crossings(area.corners, yOf(row)),
      (area.holes ?? []).flatMap((hole) => crossings(hole, yOf(row))),
    ),
  );
  const sizeM2 = rows.flat().reduce((sum, [west, east]) => sum + (east - west) * heightM, 0);
  for (const swath of stints.flatMap((stint) => swathsOf(stint, tracks))) {
    const reached = swath.map(({ y }) => Math.floor((y - south) / heightM));
    for (let row = Math.max(0, Math.min(...reached)); row <= Math.min(count - 1, Math.max(...reached)); row++)
      rows[row] = without(rows[row]!, crossings(swath, yOf(row)));
  }
  const missed = rows.flatMap((spans, row) =>
    spans.map(([x, east]) => ({ x, y: south + row * heightM, widthM: east - x, heightM })),
  );
  return { area, sizeM2, missed };
}

export const swathWidthM = ({ spacingM }: Stint): number => 2 * REACH * spacingM;

/** The stretches of its track that had covered ground by `untilT`. */
export function passesOf(
  stint: Stint,
  tracks: Tracks,
  untilT = Infinity,
): { from: Spot; to: Spot; alongRad: number }[] {
  const { agent, spacingM, angleRad, heightsM: [lowM, highM] = [-Infinity, Infinity], fromT, toT = Infinity } = stint;
  if (untilT < fromT) return [];
  const track = tracks.of(agent);
  const end = Math.min(countUntil(track, toT) + 1, countUntil(track, untilT));
  const samples = track.slice(Math.max(0, countUntil(track, fromT) - 1), end);
  const isLevel = ({ z = 0 }) => z >= lowM && z <= highM;
  return samples.flatMap((sample, index) => {
    const before = samples[index - 1];
    if (before?.x === undefined || sample.x === undefined || !isLevel(before) || !isLevel(sample)) return [];
    const [from, to] = [before as Spot, sample as Spot];
    const bearingRad = Math.atan2(to.y - from.y, to.x - from.x);
    const isAcross = Math.abs(Math.sin(bearingRad - angleRad)) > Math.sin(ALONG_RAD);
    if (isAcross && groundDistanceM(from, to) > (REACH * spacingM) / ROWS_IN_SPACING) return [];
    return [{ from, to, alongRad: isAcross ? angleRad : bearingRad }];
  });
}

function swathsOf(stint: Stint, tracks: Tracks): Spot[][] {
  const reachM = swathWidthM(stint) / 2;
  return passesOf(stint, tracks).map(({ from, to, alongRad }) => {
    const corner = (end: Spot, along: number, across: number) => {
      const { x, y } = turned(along * reachM, across * reachM, alongRad);
      return { x: end.x + x, y: end.y + y };
    };
    return [corner(from, -1, 1), corner(from, -1, -1), corner(to, 1, -1), corner(to, 1, 1)];
  });
}
