/** The site from above, north up, in three layers that change at different rates: ground, trails and vehicles. */
import { useContext } from "preact/hooks";
import { laneLines, wallLines } from "../geometry/floor-plan.js";
import { groundDistanceM } from "../geometry/shapes.js";
import type { Area } from "../model/fleet.js";
import type { ProposedRole } from "../operator/proposal.js";
import type { History } from "../trace/history.js";
import type { Site, Spot } from "../trace/run-model.js";
import { countUntil, type Tracks } from "../trace/tracks.js";
import { type Camera, isInPicture, isPlaced, lineThrough, movers, project } from "./camera.js";
import { multiples, pickable, px, roundStep, type Selectable } from "./drawing.js";
import { isRecharging } from "./guard-words.js";
import { GROUND_FONT, type GroundLabel, type Label, VEHICLE_FONT, vehicleLabels } from "./map-labels.js";
import { Colours, robotColour } from "./palette.js";
import { isDown, isTroubled } from "./wording.js";

interface Scene {
  readonly site: Site;
  readonly camera: Camera;
}

interface Moment extends Scene, Selectable {
  readonly history: History;
  readonly tracks: Tracks;
  readonly t: number;
}

/** More vehicles than this are drawn small, and are named only once the picture shows no more. */
const MOST_NAMED = 24;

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
    list.map((area) => (
      <path d={outline(area)} fill={colour} fill-opacity={0.09} stroke={colour} stroke-opacity={0.35}>
        <title>{`${area.name}: ${what}`}</title>
      </path>
    ));
  const points = (list: readonly (Spot & { name: string })[], shape: string, fill: string) =>
    list.map((point) => {
      const { x, y } = project(point, camera);
      return (
        <path data-place={point.name} transform={`translate(${x} ${y})`} d={shape} fill={fill}>
          <title>{point.name}</title>
        </path>
      );
    });
  const homes = movers(site).map(({ home }) => project(home, camera));
  const homePx = homes.length > MOST_NAMED ? 2 : 5;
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

/** Where each vehicle has been, and in dots the way that it means to go. Only a chosen one's trail is longer than `trailS`. */
export function Trails(props: Moment & { readonly trailS?: number }) {
  const { site, camera, history, tracks, t, selection, trailS = Infinity } = props;
  const colours = useContext(Colours);
  const crowded = site.vehicles.length > MOST_NAMED;
  return (
    <g fill="none" stroke-linejoin="round" stroke-linecap="round">
      {movers(site).map(({ name }) => {
        const [robot, track] = [history.robots.get(name), tracks.of(name)];
        if (!robot) return null;
        const now = tracks.at(name, t);
        const chosen = selection?.robot === name;
        const been = [...track.slice(chosen ? 0 : countUntil(track, t - trailS), countUntil(track, t)), now].filter(
          isPlaced,
        );
        const way = isPlaced(now) && now.path?.length && !robot.troubles.has("killed") ? ahead(now.path, now) : [];
        return (
          <g key={name} stroke={robotColour(colours, robot.index)} stroke-opacity={chosen ? 1 : crowded ? 0.4 : 0.75}>
            <path data-track={name} d={lineThrough(been, camera)} stroke-width={chosen ? 3 : crowded ? 1 : 2} />
            {way.length > 0 && (
              <path data-way={name} d={lineThrough(way, camera)} stroke-width={1.5} stroke-dasharray="1 5" />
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

interface VehiclesProps extends Moment {
  /** The names on the ground, which are drawn here since they give way to vehicles. */
  readonly labels: readonly GroundLabel[];
  readonly silentS?: Readonly<Record<string, number>>;
}

export function Vehicles(props: VehiclesProps) {
  const { site, camera, history, tracks, t, selection, labels, silentS = {} } = props;
  const colours = useContext(Colours);
  const placed = movers(site).flatMap(({ name, kind, start }) => {
    const [sample, robot] = [tracks.at(name, t), history.robots.get(name)];
    const pose = isPlaced(sample) ? sample : start;
    const at = project(pose, camera);
    if (!isInPicture(at, camera)) return [];
    const [down, stale] = [robot !== undefined && isDown(robot), Object.hasOwn(silentS, name)];
    const troubled =
      stale || (Boolean(sample?.unfit) && !isRecharging(sample)) || (robot !== undefined && isTroubled(robot));
    const chosen = selection?.robot === name || history.steps.get(selection?.step ?? "")?.holders[0] === name;
    const colour = down || stale || !robot ? colours.faint : robotColour(colours, robot.index);
    return { name, kind, x: at.x, y: at.y, yawRad: pose.yawRad ?? 0, down, troubled, chosen, colour };
  });
  const crowded = placed.length > MOST_NAMED;
  const size = crowded ? 0.55 : 1;
  const named = placed
    .filter(({ chosen, troubled }) => !crowded || chosen || troubled)
    .sort((a, b) => Number(b.chosen) - Number(a.chosen) || Number(b.troubled) - Number(a.troubled));
  const { names, ground } = vehicleLabels(named, crowded ? [] : placed, labels, camera);
  const write = ({ text, x, y }: Label, { fontPx, weight }: typeof GROUND_FONT, fill: string) => (
    <text {...{ x, fill }} y={px(y + 0.35 * fontPx)} font-size={fontPx} font-weight={weight}>
      {text}
    </text>
  );
  return (
    <g text-anchor="middle">
      {placed.map(({ name, kind, x, y, yawRad, down, troubled, chosen, colour }) => (
        <g key={name} transform={`translate(${x} ${y})`} {...pickable(props, { robot: name }, `${name} on the map`)}>
          <title>{name}</title>
          <circle
            r={14 * size}
            fill={colour}
            fill-opacity={chosen ? 0.18 : 0}
            stroke={troubled ? colours.red : chosen ? colour : "none"}
            stroke-width={1.5}
            stroke-dasharray={troubled && !down ? "3 3" : undefined}
          />
          <path
            d={GLYPHS[kind]}
            transform={`rotate(${Math.round((-yawRad * 180) / Math.PI)}) scale(${size})`}
            fill={colour}
          />
          {down && (
            <path d="M-8-8l16 16m0-16l-16 16" transform={`scale(${size})`} stroke={colours.red} stroke-width={2} />
          )}
        </g>
      ))}
      <g stroke={colours.card} stroke-width={3} stroke-linejoin="round" aria-hidden>
        {ground.map((label) => write(label, GROUND_FONT, "none"))}
        {names.map((label) => write(label, VEHICLE_FONT, "none"))}
      </g>
      <g data-labels>{ground.map((label) => write(label, GROUND_FONT, colours[label.hue]))}</g>
      <g data-labels>{names.map((label) => write(label, VEHICLE_FONT, colours.ink))}</g>
    </g>
  );
}
