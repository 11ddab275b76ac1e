/** The site from above, north up, in three layers that change at different rates: ground, trails and vehicles. */
import { useContext } from "preact/hooks";
import { laneLines, wallLines } from "../geometry/floor-plan.js";
import { groundDistanceM } from "../geometry/shapes.js";
import type { Area } from "../model/fleet.js";
import type { ProposedRole } from "../operator/proposal.js";
import type { History } from "../trace/history.js";
import type { Sample, Site, Spot } from "../trace/run-model.js";
import { countUntil, type Tracks } from "../trace/tracks.js";
import { LETTER_WIDTH, multiples, pickable, px, roundStep, type Selectable } from "./drawing.js";
import { Colours, robotColour } from "./palette.js";
import { isDown, isTroubled } from "./wording.js";

/** The middle of the picture in the site's frame, and the picture's size. */
export interface Camera extends Spot {
  readonly pxPerM: number;
  readonly widthPx: number;
  readonly heightPx: number;
}

interface Scene {
  readonly site: Site;
  readonly camera: Camera;
}

interface Moment extends Scene, Selectable {
  readonly history: History;
  readonly tracks: Tracks;
  readonly t: number;
}

const MARGIN_PX = 30;
/** With more than this many of a kind, names would hide the map. */
const MOST_LABELS = 24;

const isPlaced = (sample: Sample | undefined): sample is Sample & Spot =>
  Number.isFinite(sample?.x) && Number.isFinite(sample?.y);
export const movers = ({ vehicles }: Site) => vehicles.filter(({ kind }) => kind !== "station");

/** Shows the whole site, and wherever its vehicles have been. */
export function cameraFor(site: Site, tracks: Tracks, widthPx: number, heightPx: number): Camera {
  const spots: Spot[] = [
    ...[...site.fences, ...site.areas, ...(site.fences.length > 0 ? [] : site.keepOut)].flatMap(
      ({ corners }) => corners,
    ),
    ...(site.fences.length > 0 ? [] : (site.walls ?? []).flatMap(wallLines).flat()),
    ...(site.lanes ?? []).flatMap(({ vertices }) => vertices),
    ...site.places,
    ...site.things,
    ...movers(site).flatMap(({ name, home }) => [home, ...tracks.of(name).filter(isPlaced)]),
  ];
  let [west, east, south, north] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const { x, y } of spots.length > 0 ? spots : [{ x: 0, y: 0 }]) {
    [west, east, south, north] = [Math.min(west, x), Math.max(east, x), Math.min(south, y), Math.max(north, y)];
  }
  const fit = (sizePx: number, sizeM: number) => Math.max(sizePx - 2 * MARGIN_PX, 1) / Math.max(sizeM, 2);
  const pxPerM = Math.min(fit(widthPx, east - west), fit(heightPx, north - south));
  return { x: (west + east) / 2, y: (south + north) / 2, pxPerM, widthPx, heightPx };
}

function project({ x, y }: Spot, camera: Camera): Spot {
  const { pxPerM, widthPx, heightPx } = camera;
  return { x: px(widthPx / 2 + (x - camera.x) * pxPerM), y: px(heightPx / 2 - (y - camera.y) * pxPerM) };
}

function lineThrough(spots: readonly Spot[], camera: Camera): string {
  let [path, last] = ["", { x: Infinity, y: Infinity }];
  for (const [index, spot] of spots.entries()) {
    const at = project(spot, camera);
    if (Math.abs(at.x - last.x) + Math.abs(at.y - last.y) < 2 && index < spots.length - 1) continue;
    path += `${path ? "L" : "M"}${at.x} ${at.y}`;
    last = at;
  }
  return path;
}

/** What is solid is shaded. Every corner is drawn, since a wall may be thinner than a pixel. */
function Floor({ site: { walls = [], solids = [], lanes = [] }, camera }: Scene) {
  const colours = useContext(Colours);
  const pathOf = (lines: readonly (readonly Spot[])[]) =>
    lines
      .map(
        (line) =>
          `M${line
            .map((spot) => project(spot, camera))
            .map(({ x, y }) => `${x} ${y}`)
            .join("L")}`,
      )
      .join("");
  const all = `M-9-9h${camera.widthPx + 18}v${camera.heightPx + 18}H-9z`;
  return (
    <g stroke-linejoin="round" stroke-linecap="round">
      {walls.map((map) => {
        const isSolid = map.outlines.length > 0;
        return (
          <path
            data-walls
            d={(isSolid ? all : "") + pathOf(wallLines(map))}
            fill={isSolid ? colours.faint : "none"}
            fill-opacity={0.25}
            fill-rule="evenodd"
            stroke={colours.soft}
            stroke-width={isSolid ? 1 : 2}
          />
        );
      })}
      {solids.map(({ name, corners, topM }) => (
        <path data-solid d={`${pathOf([corners])}z`} fill={colours.faint} fill-opacity={0.25} stroke={colours.soft}>
          <title>{`${name}, up to ${topM} m`}</title>
        </path>
      ))}
      {lanes.map((graph) => (
        <path data-lanes d={pathOf(laneLines(graph))} fill="none" stroke={colours.green} stroke-opacity={0.45} />
      ))}
    </g>
  );
}

export function Ground({ site, camera }: Scene) {
  const colours = useContext(Colours);
  const { widthPx, heightPx, pxPerM } = camera;
  const gridM = roundStep(44 / pxPerM);
  const across = (middle: number, sizePx: number) =>
    multiples(gridM, middle - sizePx / 2 / pxPerM, middle + sizePx / 2 / pxPerM);
  const grid = [
    ...across(camera.x, widthPx).map((x) => `M${project({ x, y: 0 }, camera).x} 0v${heightPx}`),
    ...across(camera.y, heightPx).map((y) => `M0 ${project({ x: 0, y }, camera).y}h${widthPx}`),
  ];
  const outline = ({ corners }: Area) => `${lineThrough(corners, camera)}z`;
  const areas = (list: readonly Area[], colour: string, what: string) =>
    list.map((area) => {
      const corners = area.corners.map((corner) => project(corner, camera));
      const ys = corners.map(({ y }) => y).sort((a, b) => a - b);
      const [top, bottom] = [ys[0]!, ys.at(-1)!];
      const middleX = px(corners.reduce((sum, { x }) => sum + x, 0) / corners.length);
      return (
        <g>
          <title>{`${area.name}: ${what}`}</title>
          <path d={outline(area)} fill={colour} fill-opacity={0.09} stroke={colour} stroke-opacity={0.35} />
          <text x={middleX} y={top > 14 ? top - 4 : bottom + 12} text-anchor="middle" fill={colour} fill-opacity={0.85}>
            {list.length <= MOST_LABELS && area.name}
          </text>
        </g>
      );
    });
  const points = (list: readonly (Spot & { name: string })[], shape: string, fill: string) =>
    list.map((point) => {
      const { x, y } = project(point, camera);
      return (
        <g transform={`translate(${x} ${y})`} fill={fill}>
          <title>{point.name}</title>
          <path d={shape} />
          <text y={-8} text-anchor="middle">
            {list.length <= MOST_LABELS && point.name}
          </text>
        </g>
      );
    });
  const homes = movers(site).map(({ home }) => project(home, camera));
  const homePx = homes.length > MOST_LABELS ? 2 : 5;
  return (
    <g font-size={10.5}>
      <path d={site.fences.map(outline).join("")} fill={colours.card} />
      <path d={grid.join("")} stroke={colours.line} stroke-opacity={0.55} />
      <Floor site={site} camera={camera} />
      {areas(site.areas, colours.soft, "an area")}
      {areas(site.keepOut, colours.red, "keep out")}
      {site.fences.map((fence) => (
        <path d={outline(fence)} fill="none" stroke={colours.soft} stroke-width={1.25} stroke-dasharray="7 4">
          <title>The fence</title>
        </path>
      ))}
      <path
        d={homes
          .map(({ x, y }) => `M${px(x - homePx)} ${px(y - homePx)}h${2 * homePx}v${2 * homePx}h${-2 * homePx}z`)
          .join("")}
        fill="none"
        stroke={colours.faint}
      />
      {points(site.places, "M-2.5 0a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0", colours.soft)}
      {points(site.things, "M0-5l5 8.5h-10z", colours.amber)}
      <g transform={`translate(12 ${heightPx - 9})`} fill={colours.soft}>
        <path d={`M0-4v4h${px(gridM * pxPerM)}v-4`} fill="none" stroke={colours.soft} />
        <text x={px(gridM * pxPerM) + 6} y={1}>{`${Number(gridM.toPrecision(1))} m · north is up`}</text>
      </g>
    </g>
  );
}

/** Where each vehicle has been, and in dots the way that it means to go. */
export function Trails({ site, camera, history, tracks, t, selection }: Moment) {
  const colours = useContext(Colours);
  const crowded = site.vehicles.length > MOST_LABELS;
  return (
    <g fill="none" stroke-linejoin="round" stroke-linecap="round">
      {movers(site).map(({ name }) => {
        const [robot, track] = [history.robots.get(name), tracks.of(name)];
        if (!robot) return null;
        const now = tracks.at(name, t);
        const been = [...track.slice(0, countUntil(track, t)), now].filter(isPlaced);
        const way = isPlaced(now) && now.path?.length && !robot.troubles.has("killed") ? ahead(now.path, now) : [];
        const chosen = selection?.robot === name;
        return (
          <g key={name} stroke={robotColour(colours, robot.index)} stroke-opacity={chosen ? 1 : crowded ? 0.4 : 0.75}>
            <path data-track={name} d={lineThrough(been, camera)} stroke-width={chosen ? 3 : crowded ? 1 : 2} />
            {way.length > 0 && (chosen || !crowded) && (
              <path d={lineThrough(way, camera)} stroke-width={1.5} stroke-dasharray="1 5" />
            )}
          </g>
        );
      })}
    </g>
  );
}

/** The waypoints of a plan that has not begun. */
export function Routes({ camera, history, roles }: Moment & { readonly roles: readonly ProposedRole[] }) {
  const colours = useContext(Colours);
  return (
    <g fill="none" stroke-width={2} stroke-linejoin="round">
      {roles
        .filter(({ route }) => route.length > 0)
        .map(({ agents: [holder = ""], route }) => (
          <g stroke={robotColour(colours, history.robots.get(holder)?.index ?? 0)}>
            <path data-route={holder} d={lineThrough(route, camera)} stroke-dasharray="6 4" />
            <circle r={4} cx={project(route.at(-1)!, camera).x} cy={project(route.at(-1)!, camera).y} />
          </g>
        ))}
    </g>
  );
}

/** What is left of a path, for a vehicle that is on the leg which it lengthens least. */
function ahead(path: readonly Spot[], at: Spot): readonly Spot[] {
  const detoursM = path.map((to, index) => {
    const from = path[index - 1] ?? to;
    return groundDistanceM(from, at) + groundDistanceM(at, to) - groundDistanceM(from, to);
  });
  return [at, ...path.slice(detoursM.indexOf(detoursM.reduce((a, b) => Math.min(a, b))))];
}

const ring = (x: number, y: number) => `M${x - 3.4} ${y}a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0`;
export const GLYPHS = {
  drone: `${ring(-5, -5)}${ring(5, -5)}${ring(-5, 5)}${ring(5, 5)}M-3.5-3v6h5l3.5-3l-3.5-3z`,
  rover: "M-8-5.5h11l6 5.5l-6 5.5h-11z",
  station: "M-6-6h12v12h-12z",
  person: `${ring(0, -5)}M-7 8a7 7.5 0 0 1 14 0z`,
  program: "M-8-7l8 7l-8 7v-4l3.5-3l-3.5-3zM1 4h8v3h-8z",
};

export function Vehicles(props: Moment & { readonly silentS?: Readonly<Record<string, number>> }) {
  const { site, camera, history, tracks, t, selection, silentS = {} } = props;
  const colours = useContext(Colours);
  const crowded = site.vehicles.length > MOST_LABELS;
  const size = crowded ? 0.55 : 1;
  const placed = movers(site).map(({ name, kind, start }) => {
    const sample = tracks.at(name, t);
    const pose = isPlaced(sample) ? sample : start;
    return { name, kind, unfit: sample?.unfit, yawRad: pose.yawRad ?? 0, ...project(pose, camera) };
  });
  const taken = placed.map(({ x, y }) => ({ x, y, halfPx: crowded ? 0 : 9 }));
  return (
    <g font-size={11} font-weight={600} text-anchor="middle">
      {placed.map(({ name, kind, unfit, yawRad, x, y }) => {
        const robot = history.robots.get(name);
        const [down, stale] = [robot !== undefined && isDown(robot), Object.hasOwn(silentS, name)];
        const troubled = stale || Boolean(unfit) || (robot !== undefined && isTroubled(robot));
        const chosen = selection?.robot === name || history.steps.get(selection?.step ?? "")?.holders[0] === name;
        const colour = down || stale || !robot ? colours.faint : robotColour(colours, robot.index);
        const turn = `rotate(${Math.round((-yawRad * 180) / Math.PI)}) scale(${size})`;
        const label = (!crowded || chosen || troubled) && roomFor(name, { x, y }, 14 * size, taken, camera);
        return (
          <g key={name} transform={`translate(${x} ${y})`} {...pickable(props, { robot: name }, `${name} on the map`)}>
            <circle
              r={14 * size}
              fill={colour}
              fill-opacity={chosen ? 0.18 : 0}
              stroke={troubled ? colours.red : chosen ? colour : "none"}
              stroke-width={1.5}
              stroke-dasharray={troubled && !down ? "3 3" : undefined}
            />
            <path d={GLYPHS[kind]} transform={turn} fill={colour} />
            {down && (
              <path d="M-8-8l16 16m0-16l-16 16" transform={`scale(${size})`} stroke={colours.red} stroke-width={2} />
            )}
            {label && (
              <>
                <text {...label} stroke={colours.card} stroke-width={3} stroke-linejoin="round" fill="none" aria-hidden>
                  {name}
                </text>
                <text {...label} fill={down || stale ? colours.soft : colours.ink}>
                  {name}
                </text>
              </>
            )}
          </g>
        );
      })}
    </g>
  );
}

/** Where a vehicle's name goes, from its middle: on the first side that is free, which it then takes. */
function roomFor(
  name: string,
  at: Spot,
  clearPx: number,
  taken: (Spot & { halfPx: number })[],
  { widthPx }: Camera,
): Spot {
  const halfPx = (name.length * 11 * LETTER_WIDTH) / 2;
  const [besidePx, abovePx] = [clearPx + halfPx + 2, clearPx + 6];
  const sides = [
    { x: besidePx, y: 0 },
    { x: 0, y: abovePx },
    { x: -besidePx, y: 0 },
    { x: 0, y: -abovePx },
  ];
  const isFree = ({ x, y }: Spot) =>
    Math.abs(at.x + x - widthPx / 2) + halfPx < widthPx / 2 &&
    taken.every((other) => Math.abs(other.x - at.x - x) > halfPx + other.halfPx || Math.abs(other.y - at.y - y) > 12);
  const { x, y } = sides.find(isFree) ?? sides[0]!;
  taken.push({ x: at.x + x, y: at.y + y, halfPx });
  return { x: px(x), y: px(y + 4) };
}
