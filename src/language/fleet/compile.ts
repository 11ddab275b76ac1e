/** A fleet file, compiled and checked against its mission. */
import { atHeight } from "../../geometry/shapes.js";
import type { Fleet, Thing, Vehicle } from "../../model/fleet.js";
import { COMMAND_STOPPING_MS } from "../../model/member.js";
import type { Mission } from "../../model/mission.js";
import { listOf, quote, similar } from "../../model/names.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import type { Files } from "../files.js";
import { readMap } from "../maps/read.js";
import { modelFolders } from "../maps/sdf/resources.js";
import { readWorld } from "../maps/sdf/world.js";
import { NO_FIELDS } from "../recipe/fields.js";
import type { Source } from "../source.js";
import { readYaml, type YamlFile } from "../yaml/schema.js";
import { assignLayers, checkBounds, checkPairs, type Entry } from "./airspace.js";
import { compileBinding, makesCalls } from "./bindings.js";
import { assignChargers, DOCKING_ARGUMENTS, dockingActions } from "./chargers.js";
import { fleetFile, type FleetFile, type WrittenThing } from "./file.js";
import { checkApprovals, compileMembers } from "./members.js";
import { checkPlausible } from "./plausible.js";
import { radioOf, withKey } from "./radio.js";
import { Site, Spot } from "./site.js";
import { surveyFloor } from "./survey.js";
import { checkCamera, checkShares, lowestOf, surveyHeights } from "./sweeps.js";
import { readTrajectory } from "./trajectories.js";
import { TypeCheck } from "./typecheck.js";
import type { FleetUse } from "./use.js";
import { compileVehicle, layerOf, Layers } from "./vehicle.js";

const REAL_BLACKOUT_MS = 3000;
/** From the guard's decision to the first braking, and from the last to rest. */
const REACTION_MS = 500;

export function compileFleet(source: Source, use: FleetUse, files: Files, problems: Problems): Fleet | undefined {
  const file = readYaml(source, fleetFile(), problems);
  if (!file?.value) return undefined;
  const written = file.value;
  const root = new Spot(file, problems);
  if (!/^[ \t]*[^\s#]/m.test(source.text))
    return root.error("missing-key", "This fleet file is empty.", 'List its "vehicles".');
  const errors = problems.errorCount;
  const site = compileSite(file, root, use, files, problems);
  const entries = compileVehicles(written, root, site, use.mission);
  const moves = ({ vehicle }: Entry) => vehicle.kind !== "station";
  const isReal = ({ vehicle }: Entry) => vehicle.driver.name !== "simulated" && vehicle.driver.name !== "none";
  // Where no vehicle has a driver, calls can only be meant for real things.
  const callsOnly =
    !entries.some(moves) &&
    (written.members.size > 0 ||
      entries.some(({ layers }) => [...layers.entries("actions").values()].some(({ written }) => makesCalls(written))));
  const real = written.simulated === undefined ? callsOnly || entries.some(isReal) : !written.simulated;
  for (const { vehicle } of entries.filter(moves)) site.movers.add(vehicle.name);
  site.lowest = lowestOf(entries);
  assignLayers(entries, surveyHeights(entries, site, use.mission));
  const chargers = assignChargers(written.chargers, entries, site, root.in("chargers"));
  for (const entry of entries) checkBounds(entry, real && isReal(entry), site.enclosed);
  for (const entry of entries) if (real && isReal(entry)) checkPlausible(entry, root, site.origin);
  checkPairs(entries);

  const inTeam = ({ vehicle }: Entry) => use.mission?.agents.has(vehicle.name) ?? true;
  const team = entries.filter(inTeam);
  for (const { vehicle, layers } of real && team.some(isReal) ? team.filter(moves) : []) {
    if (layers.giving("driver")) continue;
    const message = `${quote(vehicle.name)} has no "driver", so it is only simulated, in a team of real vehicles.`;
    layers.own.spot.warning("no-driver", message, 'Name its driver, or write "driver: simulated".', "key");
  }
  const resolve = (path: string) => files.resolve(file.word(path));
  const members = compileMembers(written, root, use, resolve);
  if (real && use.mission) checkApprovals(use.mission, members, root);
  const vehicles = team.map((entry) =>
    members.has(entry.vehicle.name)
      ? { ...entry.vehicle, actions: new Map() }
      : bind(entry, written.vehicles.has(entry.vehicle.name), site, use, real, problems),
  );
  if (use.mission) checkShares(use.mission, vehicles, team);
  const brakingMs = team
    .filter(moves)
    .map(({ vehicle: { limits } }) => (1000 * limits.speedMps) / limits.accelerationMps2 + REACTION_MS);
  const things = [...written.things].flatMap(([name, thing]) =>
    compileThing(name, thing, root.in("things", name), site),
  );
  if (use.installed && problems.errorCount === errors) {
    const types = new TypeCheck(use.installed, problems);
    vehicles.forEach((vehicle, index) => types.vehicle(vehicle, team[index]!.layers));
  }
  if (problems.errorCount > errors) return undefined;
  if (use.survey) surveyFloor(team, site);
  const world = worldOf(file, files);
  const radio = radioOf(written.radio, resolve);
  const runsCommands = [...members.values()].some(({ actions }) =>
    [...actions.values()].some(({ via }) => via === "command"),
  );
  return {
    team: written.team,
    real,
    openServices: !real || written.open_services === true,
    origin: site.origin,
    vehicles: new Map(vehicles.map((vehicle) => [vehicle.name, vehicle])),
    bystanders: entries
      .filter((entry) => moves(entry) && !inTeam(entry))
      .map(({ vehicle }) => ({ ...vehicle, actions: new Map() })),
    ...(written.members.size > 0 && { members }),
    places: site.places,
    paths: site.paths,
    areas: site.areas,
    things,
    chargers,
    gazeboWorld: world?.path,
    ...(world && { gazeboModels: world.folders }),
    radio: real
      ? withKey(
          radio,
          entries.map(({ vehicle }) => vehicle),
        )
      : radio,
    blackoutMs: written.blackout ?? (real ? REAL_BLACKOUT_MS : 0),
    stoppingMs: written.stopping ?? Math.ceil(Math.max(runsCommands ? COMMAND_STOPPING_MS : 0, ...brakingMs)),
  };
}

function worldOf(file: YamlFile<FleetFile>, files: Files) {
  const { world } = file.value!;
  if (world === undefined) return undefined;
  const {
    file: name,
    models = [],
    leave_out: leaveOut = [],
  }: Exclude<typeof world, string> = typeof world === "string" ? { file: world } : world;
  const mention = file.word(name, "world");
  const path = files.resolve(mention);
  return {
    mention,
    path,
    leaveOut,
    folders: modelFolders(
      path,
      models.map((it) => files.resolve(file.word(it))),
    ),
  };
}

function compileSite(file: YamlFile<FleetFile>, root: Spot, use: FleetUse, files: Files, problems: Problems): Site {
  const { origin, maps, places, paths, areas } = file.value!;
  const site = new Site(
    origin && { latDeg: origin.lat, lonDeg: origin.lon, altitudeM: { amsl: origin.amsl, ellipsoid: origin.ellipsoid } },
  );
  for (const [name, map] of maps) {
    const {
      file: path,
      leave_out: leaveOut,
      ...options
    }: Exclude<typeof map, string> = typeof map === "string" ? { file: map } : map;
    const mention = file.word(path, "maps", name, ...(typeof map === "string" ? [] : ["file"]));
    readMap({ name, ...options, leaveOut, entry: root.in("maps", name), site, use, files, problems }, mention);
  }
  const world = worldOf(file, files);
  if (world && !use.withoutImages) {
    const vehicles = new Set(file.value!.vehicles.keys());
    site.shapes = readWorld({ ...world, entry: root.in("world"), vehicles, files, problems });
  }
  for (const [name, place] of places)
    site.definePlace(name, site.place(place, root.in("places", name), name), root.in("places", name));
  for (const [name, path] of paths)
    site.define(site.paths, name, site.path(path, root.in("paths", name)), root.in("paths", name));
  for (const [name, area] of areas)
    site.define(site.areas, name, site.area(area, root.in("areas", name), name), root.in("areas", name));
  for (const [name, path] of file.value!.trajectories) {
    const mention = file.word(path, "trajectories", name);
    const source = files.open(files.resolve(mention), mention);
    site.define(site.trajectories, name, source && readTrajectory(source, problems), root.in("trajectories", name));
  }
  return site;
}

function compileThing(name: string, written: WrittenThing, spot: Spot, site: Site): Thing[] {
  const { kind, at, solid, along, speed: speedMps = 0, after: afterMs = 0, repeat: repeats = false } = written;
  const place = site.place(at, spot.in("at"));
  if (!place) return [];
  const path = along && site.path(along, spot.in("along"))?.map((it) => atHeight(it, it.z ?? place.z ?? 0));
  const moves = path && { path, speedMps, afterMs, repeats };
  return [{ name, kind, ...atHeight(place, place.z ?? 0), ...(moves && { moves }), ...(solid && { solid }) }];
}

function compileVehicles(written: FleetFile, root: Spot, site: Site, mission: Mission | undefined): Entry[] {
  const { outdoors, fence, ceiling, keep_out, lanes, actions, monitors } = written;
  const base = layerOf({ outdoors, fence, ceiling, keep_out, lanes, actions, monitors }, root, site);
  const types = new Map([...written.types].map(([name, type]) => [name, layerOf(type, root.in("types", name), site)]));
  const entries = [...written.vehicles].flatMap(([name, own]) => {
    const spot = root.in("vehicles", name);
    const type = own.type === undefined ? undefined : types.get(own.type);
    if (own.type !== undefined && !type) {
      const advice = didYouMean(own.type, types.keys(), 'Add it under "types".');
      return spot.in("type").error("unknown-type", `${quote(own.type)} is not a type of vehicle.`, advice) ?? [];
    }
    const layers = new Layers([base, ...(type ? [type] : []), layerOf(own, spot, site)]);
    const vehicle = compileVehicle(name, layers, site);
    return vehicle ? [{ vehicle, layers }] : [];
  });
  // A fleet may hold more vehicles than one mission needs, and an agent may have none.
  const spare = [...written.vehicles.keys(), ...written.members.keys()].filter((name) => !mission?.agents.has(name));
  for (const name of (mission?.agents ?? written.members).keys()) {
    if (written.vehicles.has(name)) continue;
    const member = written.members.get(name);
    const meant = !member && mission!.agents.get(name)!.can.size > 0 ? similar(name, spare) : undefined;
    if (meant !== undefined) {
      root
        .in(written.members.has(meant) ? "members" : "vehicles", meant)
        .error(
          "unknown-agent",
          `${quote(meant)} is not an agent of this mission, and ${quote(name)} has no vehicle.`,
          `Did you mean ${quote(name)}?`,
        );
      continue;
    }
    const layers = new Layers([layerOf({ host: member?.host }, root.in("vehicles"), site)]);
    entries.push({ vehicle: compileVehicle(name, layers, site)!, layers });
  }
  return entries;
}

function bind(
  { vehicle, layers }: Entry,
  isListed: boolean,
  site: Site,
  use: FleetUse,
  real: boolean,
  problems: Problems,
): Vehicle {
  const scripts = layers.entries("actions");
  const { can, performs = [] } = use.mission?.agents.get(vehicle.name) ?? {};
  // A specific action with no script of its own is done as the nearest general one is.
  for (const [general, specific] of performs)
    if (!scripts.has(specific) && scripts.has(general)) scripts.set(specific, scripts.get(general)!);
  const own = new Layers(layers.all.slice(1)).entries("actions");
  const docking = dockingActions(vehicle);
  const trigger = vehicle.camera?.trigger;
  const wanted = [...new Set([...(can ?? own).keys(), ...docking, ...(trigger === undefined ? [] : [trigger])])];
  const unbound = wanted.filter((action) => !scripts.has(action) && (use.actions?.has(action) ?? true));
  const unused = [...scripts.keys()].filter((action) => can && !can.has(action) && !use.actions?.has(action));
  const severity = real && !use.rehearsal ? "error" : "warning";
  const missing = unbound.filter((action) => {
    const slip = similar(action, unused);
    if (slip === undefined) return true;
    const message = `${quote(slip)} is not an action of ${quote(vehicle.name)}.`;
    problems.add(severity, scripts.get(slip)!.spot.key, "unknown-action", message, `Did you mean ${quote(action)}?`);
    return false;
  });
  if (real && missing.length > 0) {
    const message = `Nothing says how ${quote(vehicle.name)} does ${listOf(missing.map(quote))}.`;
    const advice = isListed
      ? 'Add a script under "actions".'
      : `Write "members: { ${vehicle.name}: person }" for a person. A program also goes under "members", and a robot under "vehicles". The file lists the whole team, even if it is a recruit's own.`;
    problems.add(severity, layers.own.spot.key, "unbound-action", message, advice);
  }
  for (const { event, fact } of use.mission ? vehicle.monitors : []) {
    if (!fact && use.mission!.facts?.has(event)) {
      layers
        .entries("monitors")
        .get(event)!
        .spot.error("bad-value", `${quote(event)} is a fact of this mission.`, "Add fact: true.");
    }
  }
  const monitored = { ...vehicle, events: [...layers.entries("monitors").keys()] };
  const actions = wanted.flatMap((action) => {
    const script = scripts.get(action);
    const declared = use.actions?.has(action) ? (use.signatures?.actions.get(action)?.takes ?? NO_FIELDS) : undefined;
    const takes = docking.includes(action) ? DOCKING_ARGUMENTS : action === trigger ? NO_FIELDS : declared;
    return script ? [[action, compileBinding(script.written, script.spot, site, monitored, takes)] as const] : [];
  });
  const bound = { ...vehicle, actions: new Map(actions) };
  checkCamera(bound, layers);
  return bound;
}
