/** The keys of a fleet file. */
import * as z from "zod";
import { driverSettings, rosName } from "../../model/drivers.js";
import { duration, name, named } from "../fields.js";
import { gazeboKeys } from "./gazebo-keys.js";
import { member } from "./member-keys.js";
import { arms, comparison, path, radio, result, TESTS, tests } from "./shared-keys.js";
import * as value from "./values.js";

const { coordinate, length, size, speed, rule } = value;

const position = z
  .strictObject({
    x: coordinate.optional().describe("Metres east of the origin."),
    y: coordinate.optional().describe("Metres north of the origin."),
    lat: value.latitude.optional(),
    lon: value.longitude.optional(),
    z: coordinate.optional().describe("Metres above the origin."),
    amsl: coordinate.optional().describe("Altitude above mean sea level."),
    ellipsoid: coordinate.optional().describe("Altitude above the WGS84 ellipsoid."),
    yaw: value.angle.optional().describe("The way to face, counter-clockwise from east."),
  })
  .check(
    rule((_, given) => {
      const pair = (["x", "y", "lat", "lon"] as const).filter(given).join();
      if (pair !== "x,y" && pair !== "lat,lon") return "A place needs x and y, or lat and lon.";
      return (
        (["z", "amsl", "ellipsoid"] as const).filter(given).length > 1 && "Give only one of z, amsl and ellipsoid."
      );
    }),
  );
const point = z.union([z.array(coordinate).min(2).max(3), position], {
  error: "Expected a position, such as [x, y], [x, y, z] or { lat: 47.39, lon: 8.54 }.",
});
const place = z.union([z.string(), ...point.options], { error: "Expected the name of a place, or a position." });

const route = z.union([z.string(), z.array(place).min(1)], {
  error: "Expected the name of a path, or a list of places.",
});

const span = z.tuple([coordinate, coordinate]);
const plainOutline = z
  .strictObject({
    corners: z.array(place).min(3).max(1000).optional().describe("A polygon."),
    x: span.optional().describe("With y, a rectangle: its west and east edges."),
    y: span.optional(),
    centre: place.optional().describe("With radius, a circle."),
    radius: size.optional(),
  })
  .check(
    rule((_, given) => {
      const keys = (["corners", "x", "y", "centre", "radius"] as const).filter(given).join();
      return (
        !["corners", "x,y", "centre,radius"].includes(keys) && "An area needs corners, x and y, or centre and radius."
      );
    }),
  );
const AN_AREA = { error: "Expected the name of an area, or its outline." };
const outline = plainOutline.safeExtend({
  holes: z
    .array(z.union([z.string(), plainOutline], AN_AREA))
    .optional()
    .describe("Parts that a sweep leaves out."),
});
const area = z.union([z.string(), outline], AN_AREA);

const monitor = () =>
  z
    .strictObject({
      topic: rosName,
      type: value.messageType.optional().describe("May be left out for the topic of one of the vehicle's sensors."),
      field: value.fieldPath.optional(),
      ...tests,
      for: duration.optional().describe("How long the comparison must hold."),
      hysteresis: value.hysteresis.optional().describe("How far back past the threshold the value must go to end it."),
      silent: duration.optional().describe("Raise the event when no message has come for this long."),
      each: value.fieldPath.optional().describe("A list in the message. Each new thing in it is an event of its own."),
      payload: named(value.fieldPath)
        .optional()
        .describe("The fields that the event carries. A point becomes a place."),
      frame: z.enum(["site", "own", "body"]).optional().describe("What the payload's positions count from."),
      same_within: length
        .optional()
        .describe("Things this near each other, with the same texts, are one. 1m by default."),
      fact: z.boolean().optional().describe("Keep the fact of this name up to date, in place of raising an event."),
      stale: duration
        .refine((ms) => ms > 0, "A fact lasts some time.")
        .optional()
        .describe("The silence after which the fact is unknown. 3s by default."),
    })
    .check(
      rule(({ above = -Infinity, below = Infinity, silent }, given) => {
        if (silent === 0) return "A silence of no length would be raised after every message.";
        if (silent)
          return (
            ([...TESTS, "field", "for", "hysteresis", "each", "payload"] as const).some(given) &&
            "A monitor of silence compares nothing."
          );
        if (above >= below) return `Nothing is both above ${above} and below ${below}.`;
        return given("fact")
          ? given("payload") && "A fact has no payload."
          : given("stale") && "Only a fact goes stale.";
      }),
    );

const fields = z.record(z.string(), z.unknown()).optional();
const callKeys = {
  action: rosName.optional(),
  service: rosName.optional(),
  publish: rosName.optional(),
  type: z.string().optional(),
  goal: fields,
  request: fields,
  message: fields,
};
const call = z.strictObject(callKeys);
/** Or `$name`, for one of the step's arguments. */
const orArgument = <Schema extends z.ZodType>(schema: Schema) =>
  z.union([schema, z.string().regex(/^\$[^$]/, { abort: true })], {
    error: "Expected an amount, or an argument such as $time.",
  });
const offset = z.array(coordinate).min(2).max(3);
const instruction = () =>
  z.strictObject({
    take_off: orArgument(coordinate).optional().describe("The z to climb to."),
    go_to: place.optional(),
    follow: route.optional(),
    sweep: area.optional().describe("Cover an area, back and forth."),
    spacing: size.optional().describe("How far apart the lanes of a sweep may be."),
    side_overlap: value.overlap.optional().describe("In place of spacing: how much the photos of two lanes overlap."),
    front_overlap: value.overlap.optional().describe("In place of photos: how much each overlaps the one before."),
    height: z
      .union([z.literal("layer"), coordinate], { error: "Expected a height, such as 30m, or layer." })
      .optional()
      .describe("The z at which every drone flies a sweep, or layer for each its own."),
    angle: value.angle.optional().describe("The direction of a sweep's lanes, counter-clockwise from east."),
    photos: z
      .union([z.literal("waypoints"), value.photoGap], { error: "Expected a distance, such as 10m, or waypoints." })
      .optional()
      .describe("Fire the vehicle's camera by distance, or at each waypoint."),
    speed: orArgument(speed).optional(),
    formation: z
      .union([value.word(["line", "column", "wedge", "ring"]), z.array(offset).min(1)], {
        error: "Expected line, column, wedge, ring, or a list of offsets such as [[0, 0], [-5, 5]].",
      })
      .optional()
      .describe("The shape in which the step's crew goes. Offsets are forward, left and up."),
    apart: size.optional().describe("How far apart neighbours in a formation are."),
    facing: value.angle.optional().describe("The way that a formation faces. By default it turns with its path."),
    fly: name.optional().describe("One of the timed trajectories."),
    from: place.optional().describe("Where the trajectory begins: a place, or home. By default, where its file says."),
    timescale: z.number().min(0.01).max(100).optional().describe("How many times as long the trajectory takes."),
    track: name.optional().describe("A vehicle to follow, or a monitor whose payload says where something is."),
    offset: offset.optional().describe("Where to be, east, north and perhaps up from what is tracked."),
    distance: length.optional().describe("How far short of it to stay."),
    near: place.optional().describe("Where to look for it first."),
    for: orArgument(duration).optional().describe("How long to track it."),
    until: z.literal("relieved").optional().describe("End once a vehicle that set out later has it in view."),
    hold: orArgument(duration).optional().describe("Stay in this spot, and come back to it after a suspension."),
    wait: orArgument(duration).optional(),
    wait_for: name.optional().describe("An event of one of the vehicle's monitors."),
    function: z
      .string()
      .regex(/^[A-Za-z]\w*$/, "Expected the name of a function.")
      .optional()
      .describe("A Python or TypeScript function of your own. It gets the step's arguments and gives its outputs."),
    ...callKeys,
    success: comparison.optional().describe("What the result must show, or the step fails."),
    failure: comparison.optional(),
    unable: comparison.optional(),
    deadline: duration.optional().describe("The vehicle is unable if the call takes longer."),
    stop: call.optional().describe("Undoes the call when the step is suspended, is cancelled or ends."),
    resume: call.optional().describe("Sent on resumption in place of the call itself."),
    outputs: named(value.fieldPath).optional().describe("The fields of the result that become the step's outputs."),
    moves_to: z
      .union([z.literal(false), ...place.options])
      .optional()
      .describe("Where the call takes the vehicle."),
    arms,
    takes: duration.optional().describe("How long it takes at the desk. 1s by default."),
  });
function binding() {
  const word = value.word(["take_off", "land", "go_home"]);
  const instructions = z.array(
    z.union([word, instruction()], { error: "Expected a motion, such as land or { go_to: Dock }." }),
  );
  return z.union(
    [
      instructions,
      z.strictObject({
        do: instructions,
        result: result.default("success"),
        on: named(z.strictObject({ do: instructions.default([]), result }))
          .prefault({})
          .describe("Events that end the action early, each with what to do first and the result."),
      }),
    ],
    { error: "Expected a list of motions, such as [{ go_to: Dock }, land]." },
  );
}

/** What the whole fleet, a type and a vehicle can each set. The most particular wins. */
const shared = () => ({
  outdoors: z
    .boolean()
    .optional()
    .describe("Drones keep to layers and return on a lost link. True for PX4 and MAVROS."),
  fence: area.optional().describe("Where vehicles may be. Real vehicles need one."),
  ceiling: coordinate.optional().describe("The greatest z. Real drones indoors need one; otherwise 120m."),
  keep_out: z.array(area).optional().describe("Areas not to enter at any height. These add up."),
  lanes: z
    .union([z.int().min(0), z.literal("none")], { error: "Expected the number of a graph of lanes, or none." })
    .optional()
    .describe("Which of the maps' graphs of lanes a rover keeps to. The lowest by default."),
  actions: named(binding()).optional().describe("How each basic action is done."),
  monitors: named(monitor()).optional().describe("Events, each raised by a topic."),
});

const DRIVERS = driverSettings.options.map((option) => option.shape.name.value);
const settings = (everywhere: ReturnType<typeof shared>) => ({
  kind: z.enum(["drone", "rover", "station"]).optional(),
  driver: z
    .union([value.word(DRIVERS), driverSettings], { error: `Expected a driver: ${DRIVERS.join(", ")}.` })
    .transform((written) => (typeof written === "string" ? driverSettings.parse({ name: written }) : written))
    .optional(),
  host: z.string().min(1).optional().describe("The machine on which its agent runs."),
  domain: z.int().min(0).max(232).optional().describe("Its ROS_DOMAIN_ID."),
  cruise: coordinate.optional().describe("The z at which a drone travels. On a type outdoors, the lowest layer."),
  shape: z.strictObject({ radius: size, height: size, downwash: length, margin: size }).partial().optional(),
  limits: z
    .strictObject({ speed, climb: speed, acceleration: value.acceleration, turn: value.turnRate })
    .partial()
    .optional(),
  battery: z
    .strictObject({
      lasts: duration.refine((ms) => ms > 0, "A battery lasts some time."),
      reserve: value.fraction,
      volts: z
        .strictObject({ full: value.volts, empty: value.volts })
        .check(rule(({ full, empty }) => full <= empty && "A full battery has more volts than an empty one.")),
      topic: rosName,
      charge: value.fraction,
      enough: value.fraction.describe("The charge at which a vehicle that was low goes back to work."),
      recharge: duration.describe("How long a full charge takes."),
      chargers: z.array(place).describe("The chargers that it may use, if not all. With none, it charges at home."),
      dock: name.describe("The action that takes it on to a charger. Its arguments are $charger and $name."),
      undock: name.describe("The action that takes it off again."),
      standby: duration
        .refine((ms) => ms > 0, "A battery lasts some time.")
        .describe("In simulation, how long a full charge lasts at rest."),
      capacity: value.energy,
    })
    .partial()
    .optional(),
  camera: z
    .strictObject({
      trigger: name.describe("The action that takes one photo."),
      fov: z.tuple([value.fieldOfView, value.fieldOfView]).describe("Its field of view: across, and along the track."),
      sensor: z.tuple([size, size]).describe("In place of fov, with focal_length: the sensor's width and height."),
      focal_length: size,
    })
    .partial()
    .check(
      rule(
        (_, given) =>
          !["", "fov", "sensor,focal_length"].includes(
            (["fov", "sensor", "focal_length"] as const).filter(given).join(),
          ) && "A camera has a fov, or else a sensor and a focal_length.",
      ),
    )
    .optional(),
  pose: z
    .strictObject({
      topic: rosName,
      type: value.messageType,
      field: value.fieldPath.describe("Where the pose lies in the message, if it is not the whole of it."),
      tf: z.strictObject({ parent: z.string().min(1), child: z.string().min(1), topic: rosName.optional() }),
      timeout: duration.refine((ms) => ms >= 100, "A pose may be at least 100ms old."),
    })
    .partial()
    .check(rule((_, given) => given("topic") && given("tf") && "A pose comes from a topic or from tf, not both."))
    .optional(),
  frame: z
    .strictObject({ origin: place, axes: z.enum(["enu", "ned"]), unit: z.enum(["m", "cm", "mm"]) })
    .partial()
    .optional()
    .describe("How the stack's own frame lies in the site's. `origin: start` is where the vehicle was switched on."),
  lost_link: z
    .strictObject({ hold: duration, then: z.enum(["land", "return", "hold"]) })
    .partial()
    .optional(),
  idle: duration.optional().describe("How long a drone hovers with nothing to do before it goes home."),
  arms,
  record: z.array(rosName).optional().describe("Topics to record, besides those that the monitors watch."),
  sensors: z
    .array(
      z.strictObject({
        topic: rosName,
        senses: name,
        range: size,
        reports: z.enum(["range", "positions"]).default("range"),
        by: z
          .enum(["camera", "lidar", "node"])
          .optional()
          .describe("What it reads from in Gazebo, in place of true poses. A node is one of your own."),
      }),
    )
    .optional()
    .describe("Simulated sensors. Each publishes the range to the nearest thing of one kind, or where each is."),
  ...gazeboKeys(),
  ...everywhere,
});
const vehicle = (typed: ReturnType<typeof settings>) =>
  z.strictObject({
    type: name.optional(),
    namespace: z
      .union([z.literal("/"), rosName])
      .optional()
      .describe("Its agent's name by default."),
    home: place.optional().describe("Where it parks and lands."),
    start: place.optional().describe("Where it begins, if that is not home."),
    ...typed,
  });

const thing = z
  .strictObject({
    kind: name,
    at: place,
    along: route.optional().describe("The path that it moves along from there."),
    speed: speed.optional(),
    after: duration.optional().describe("When it sets off."),
    repeat: z.boolean().optional().describe("At the end it goes back to where it began, and round again."),
    solid: z.tuple([size, size, size]).optional().describe("In Gazebo it is a box of this size, which no map lists."),
  })
  .check(
    rule((_, given) => {
      if (given("along")) return !given("speed") && 'A thing that moves needs its "speed".';
      return (["speed", "after", "repeat"] as const).some(given) && 'A thing moves "along" a path.';
    }),
  );

function fleet() {
  const everywhere = shared();
  const typed = settings(everywhere);
  return z
    .strictObject({
      team: z
        .string()
        .regex(/^[A-Za-z]\w{0,63}$/, 'A team\'s name is a letter, and then letters, digits or "_".')
        .default("team")
        .describe("Keeps teams that share a network or a broker apart."),
      simulated: z.boolean().optional().describe("True when every stack named here runs against its own simulator."),
      origin: z
        .strictObject({
          lat: value.latitude,
          lon: value.longitude,
          amsl: coordinate.optional(),
          ellipsoid: coordinate.optional(),
        })
        .optional()
        .describe("Where x = y = z = 0 lies on the Earth."),
      maps: named(
        z.union(
          [
            path,
            z.strictObject({
              file: path,
              level: z.coerce.string().optional(),
              leave_out: z
                .array(z.union([z.string(), z.int()]))
                .optional()
                .describe("The items of a flight plan to fly without."),
              metres: z.boolean().optional().describe("GeoJSON that is in metres from the origin."),
            }),
          ],
          {
            error: "Expected a file, or { file, level }.",
          },
        ),
      )
        .prefault({})
        .describe(
          "Occupancy maps, route graphs, Open-RMF buildings, flight plans, GeoJSON, KML and CSV, relative to this file.",
        ),
      places: named(point).prefault({}),
      paths: named(z.array(place).min(1)).prefault({}),
      trajectories: named(path).prefault({}).describe("CSV files of timed trajectories, relative to this file."),
      areas: named(outline).prefault({}),
      chargers: z
        .array(place)
        .default([])
        .describe("Where rovers charge, one at a time, besides those that maps mark."),
      things: named(thing).prefault({}).describe("What simulated sensors can pick up."),
      world: z
        .union(
          [
            path,
            z.strictObject({
              file: path,
              models: z
                .array(path)
                .optional()
                .describe("More folders in which to look for the models that it includes."),
              leave_out: z.array(z.string()).optional().describe("Its models that are not to be obstacles."),
            }),
          ],
          { error: "Expected an SDF file, or { file, models, leave_out }." },
        )
        .optional()
        .describe("The Gazebo world into which the vehicles are spawned. Its static shapes are obstacles."),
      types: named(z.strictObject(typed)).prefault({}).describe("Settings that several vehicles share."),
      vehicles: named(vehicle(typed).prefault({})).prefault({}).describe("Each under its agent's name."),
      members: named(member()).prefault({}).describe("Programs and people, each under its agent's name."),
      ...everywhere,
      radio: z
        .union([z.literal("dds").transform((): z.output<typeof radio> => ({})), radio], {
          error: "Expected dds, or keys such as mqtt.",
        })
        .prefault({}),
      open_services: z
        .boolean()
        .optional()
        .describe("Let any ROS 2 node start, resume or release a real fleet, or cut its motors, with no team key."),
      blackout: duration
        .optional()
        .describe("The longest radio gap that causes no hold and no takeover. 3s on real vehicles."),
      stopping: duration.optional().describe("How long the slowest vehicle needs to stop. Worked out from the limits."),
    })
    .meta({ title: "Muster fleet" });
}

let built: ReturnType<typeof fleet> | undefined;

/** Built at its first use, since that takes a twentieth of a command's start and many missions have no fleet. */
export const fleetFile = () => (built ??= fleet());

export type FleetFile = z.output<ReturnType<typeof fleet>>;
export type WrittenPlace = z.output<typeof place>;
export type WrittenArea = z.output<typeof area>;
export type WrittenBinding = z.output<ReturnType<typeof binding>>;
export type WrittenInstruction = z.output<ReturnType<typeof instruction>>;
export type WrittenCall = z.output<typeof call>;
export type WrittenMonitor = z.output<ReturnType<typeof monitor>>;
export type WrittenVehicle = z.output<ReturnType<typeof vehicle>>;
export type WrittenThing = z.output<typeof thing>;
