/** An action's script, compiled for one vehicle and checked against what that vehicle can and may do. */
import { contains, pointAt } from "../../geometry/shapes.js";
import type { Binding, Call, Instruction, Place, Position, Slot, Waypoint } from "../../model/fleet.js";
import { listOf, quote } from "../../model/names.js";
import { photographed } from "../../model/photos.js";
import { MOST_LANES } from "../../model/sweep.js";
import { didYouMean } from "../diagnostics.js";
import type { Fields } from "../recipe/fields.js";
import { isTooLow, lanesFor, type Performer, whyNot, whyNotFly } from "./arguments.js";
import { CALL_VERBS, compileCall, functionCall, type Named } from "./calls.js";
import type { WrittenBinding, WrittenCall, WrittenInstruction, WrittenPlace } from "./file.js";
import { placeAt, positionsIn } from "./positions.js";
import type { Site, Spot } from "./site.js";
import { argumentIn, Slots } from "./slots.js";
import { sweepOf } from "./sweeps.js";
import { compileFly, compileFormation, compileTrack } from "./together.js";
import { needsOne } from "./values.js";

const MOTIONS = ["take_off", "go_to", "follow", "sweep", "fly", "track", "hold", "wait", "wait_for"] as const;
const CALLS = [...CALL_VERBS, "function"] as const;
const VERBS = [...MOTIONS, ...CALLS];
const TRAVEL = ["speed", "photos", "formation", "apart", "facing"];
/** The other keys that each motion takes. A call takes those that none of them does. */
const OPTIONS: Partial<Record<string, readonly string[]>> = {
  go_to: TRAVEL,
  follow: TRAVEL,
  sweep: ["speed", "photos", "spacing", "side_overlap", "front_overlap", "height", "angle"],
  fly: ["from", "timescale"],
  track: ["speed", "offset", "distance", "near", "for", "until"],
};

const ADD_CAMERA = "Add camera: { trigger: ACTION } to it, with the action that takes one photo.";

type Way = Pick<Instruction & { kind: "follow" }, "path" | "sweep">;
type Item = Extract<WrittenBinding, unknown[]>[number];
/** `events` are those of its monitors as written, so that a faulty monitor is not also reported as missing. */
type Monitored = Performer & { readonly events: readonly string[] };

export function compileBinding(
  written: WrittenBinding,
  spot: Spot,
  site: Site,
  vehicle: Monitored,
  takes?: Fields,
): Binding {
  const compile = (items: readonly Item[], at: Spot) =>
    items.flatMap((item, index) => {
      const slots = new Slots(takes);
      const instruction = new Line(at.in(index), site, vehicle, slots).compile(item);
      return !instruction ? [] : slots.all.length > 0 ? { ...instruction, slots: slots.all } : instruction;
    });
  if (Array.isArray(written)) return { instructions: compile(written, spot), result: "success", on: new Map() };
  const on = [...written.on].map(([event, script]) => {
    checkEvent(event, spot.in("on", event), vehicle);
    return [event, { instructions: compile(script.do, spot.in("on", event, "do")), result: script.result }] as const;
  });
  return { instructions: compile(written.do, spot.in("do")), result: written.result, on: new Map(on) };
}

export function makesCalls(written: WrittenBinding): boolean {
  const items = Array.isArray(written) ? written : written.do;
  return items.some((item) => typeof item === "object" && CALLS.some((verb) => item[verb] !== undefined));
}

function checkEvent(event: string, spot: Spot, { name, events }: Monitored): void {
  if (events.includes(event)) return;
  const advice = didYouMean(event, events, 'Add it under "monitors".');
  spot.error("unknown-event", `${quote(name)} has no monitor that raises ${quote(event)}.`, advice);
}

/** One line of a script. */
class Line {
  constructor(
    readonly spot: Spot,
    readonly site: Site,
    readonly vehicle: Monitored,
    readonly slots: Slots,
  ) {}

  compile(item: Item): Instruction | undefined {
    const { spot, vehicle } = this;
    if (item === "take_off") return this.takeOff(undefined);
    if (item === "land") return this.needs("drone", "land") && { kind: "land" };
    if (item === "go_home") return this.needs("driver", "go home") && { kind: "go-home" };
    const [verb, ...others] = VERBS.filter((key) => item[key] !== undefined);
    if (!verb || others.length > 0)
      return spot.error("bad-value", needsOne(VERBS), verb && "Give each a line of its own.");
    const isCall = !(MOTIONS as readonly string[]).includes(verb);
    const takes = (key: string) =>
      isCall ? !Object.values(OPTIONS).flat().includes(key) : OPTIONS[verb]?.includes(key);
    const stray = Object.keys(item).filter((key) => key !== verb && !takes(key));
    if (stray.length > 0)
      return spot.in(stray[0]!).error("unknown-key", `${quote(verb)} takes no ${listOf(stray, "or")}.`);
    switch (verb) {
      case "take_off":
        return this.takeOff(this.amount(item, verb, "heightM", "height"));
      case "hold":
        return this.needs("driver", "hold") && { kind: "hold", forMs: this.amount(item, verb, "forMs", "time") ?? 0 };
      case "wait":
        return { kind: "wait", forMs: this.amount(item, verb, "forMs", "time") ?? 0 };
      case "wait_for":
        checkEvent(item.wait_for!, spot.in(verb), vehicle);
        return { kind: "wait-for", event: item.wait_for! };
      case "go_to":
      case "follow":
      case "sweep":
        return this.needs("driver", "go anywhere") && this.travel(item, verb);
      case "fly":
        return this.fly(item);
      case "track":
        return this.needs("driver", "go anywhere") && this.track(item);
      case "function":
        return this.ownFunction(item);
      default:
        return this.call(item);
    }
  }

  /** Nothing if it is left out, or is an argument. */
  private amount(
    item: WrittenInstruction,
    key: "take_off" | "hold" | "wait" | "speed" | "for",
    at: string,
    as: Slot["as"],
  ): number | undefined {
    const written = item[key];
    if (typeof written !== "string") return written;
    this.slots.add({ arg: argumentIn(written)!, at: [at], as }, this.spot.in(key));
    return undefined;
  }

  /** Home stands in for an argument. */
  private place(written: WrittenPlace, spot: Spot, at: Slot["at"]): Place | undefined {
    const arg = argumentIn(written);
    if (arg === undefined) return this.site.place(written, spot);
    this.slots.add({ arg, at, as: "place" }, spot);
    return { name: arg, x: this.vehicle.home.x, y: this.vehicle.home.y };
  }

  private travel(item: WrittenInstruction, verb: "go_to" | "follow" | "sweep"): Instruction | undefined {
    const photos = (["photos", "front_overlap"] as const).find((key) => item[key] !== undefined);
    if (photos && this.vehicle.camera?.trigger === undefined)
      return this.spot.in(photos).error("no-camera", `${quote(this.vehicle.name)} has no camera to fire.`, ADD_CAMERA);
    const way = verb === "sweep" ? this.lanes(item) : this.path(item, verb);
    if (!way?.path.every((place) => this.mayReach(place, this.spot.in(verb)))) return undefined;
    if (item.formation !== undefined) {
      const formation = compileFormation(item, way.path, this);
      return formation && this.atSpeed(item, { kind: "follow", ...way, formation });
    }
    const stray = (["apart", "facing"] as const).find((key) => item[key] !== undefined);
    if (stray) return this.spot.in(stray).error("unknown-key", `${quote(stray)} goes with a "formation".`);
    return this.atSpeed(item, { kind: "follow", ...way });
  }

  private fly(item: WrittenInstruction): Instruction | undefined {
    const { x, y } = this.vehicle.home;
    if (item.from === undefined) return compileFly(item, undefined, this);
    const from = item.from === "home" ? { name: "home", x, y } : this.place(item.from, this.spot.in("from"), ["from"]);
    return from && compileFly(item, from, this);
  }

  private track(item: WrittenInstruction): Instruction | undefined {
    const line = compileTrack(item, this);
    const near = item.near === undefined ? undefined : this.place(item.near, this.spot.in("near"), ["near"]);
    return line && this.atSpeed(item, { ...line, near, forMs: this.amount(item, "for", "forMs", "time") });
  }

  private atSpeed(item: WrittenInstruction, line: Instruction & { kind: "follow" | "track" }): Instruction | undefined {
    const { name, limits } = this.vehicle;
    const speedMps = this.amount(item, "speed", "speedMps", "speed");
    if (speedMps === undefined || speedMps <= limits.speedMps) return { ...line, speedMps };
    const message = `${quote(name)} is limited to ${limits.speedMps} m/s.`;
    return this.spot.in("speed").error("too-fast", message, 'Raise "speed" under its "limits", or go slower.');
  }

  private path({ go_to, follow, photos }: WrittenInstruction, verb: string): Way | undefined {
    const spot = this.spot.in(verb);
    const arg = argumentIn(follow);
    if (arg !== undefined) this.slots.add({ arg, at: ["path"], as: "path", photos }, spot);
    if (typeof follow === "string") {
      const path = arg === undefined ? this.site.path(follow, spot) : [];
      return path && this.mayFly(path, spot) && { path: photographed(path, photos) };
    }
    if (photos !== undefined && !follow)
      return this.spot.in("photos").error("unknown-key", '"go_to" takes no photos.', "Follow a path of one place.");
    const places = (follow ?? [go_to!]).map((it, i) => this.place(it, follow ? spot.in(i) : spot, ["path", i]));
    return places.every((place) => place !== undefined) ? { path: photographed(places, photos) } : undefined;
  }

  /** Whether the vehicle can do all that a flight plan asks. */
  private mayFly(path: readonly Waypoint[], spot: Spot): true | undefined {
    const { name, home } = this.vehicle;
    const fence = this.site.planFences.get(path)?.find((it) => !contains(it, home));
    if (fence) {
      const advice = "Move one, or give the map as { file: ..., leave_out: [fence] }.";
      return spot.error("out-of-bounds", `The home of ${quote(name)} is outside the fence ${fence.name}.`, advice);
    }
    const fault = whyNotFly(this.vehicle, path);
    return !fault || spot.error("bad-plan", `${quote(name)} cannot fly this: ${fault.because}.`, fault.advice);
  }

  private lanes(item: WrittenInstruction): Way | undefined {
    const { site, vehicle } = this;
    const how = sweepOf(item, this.spot, site, vehicle);
    if (!how) return undefined;
    const spot = this.spot.in("sweep");
    const arg = argumentIn(item.sweep);
    if (arg !== undefined) {
      this.slots.add({ arg, at: ["path"], as: "sweep", sweep: how }, spot);
      const { x, y } = vehicle.home;
      return this.mayReach({ name: "its height", x, y, z: how.heightM }, this.spot.in("height")) && { path: [] };
    }
    const area = site.area(item.sweep!, spot, "the area");
    return (
      area && (lanesFor({ ...how, area }, vehicle) ?? spot.error("limit", `This needs more than ${MOST_LANES} lanes.`))
    );
  }

  private takeOff(heightM: number | undefined): Instruction | undefined {
    const { x, y } = this.vehicle.home;
    const reachable = () => this.mayReach({ name: "the top of the climb", x, y, z: heightM }, this.spot.in("take_off"));
    return this.needs("drone", "take off") && (heightM === undefined || reachable())
      ? { kind: "take-off", heightM }
      : undefined;
  }

  private ownFunction({
    function: name,
    deadline,
    takes,
    moves_to,
    arms,
    ...rest
  }: WrittenInstruction): Instruction | undefined {
    const [stray] = Object.keys(rest);
    if (stray) return this.spot.in(stray).error("unknown-key", `"function" takes no ${stray}.`);
    const { name: action, type } = functionCall(name!);
    const call = this.call({ action, type, deadline, takes, moves_to, arms });
    return call && { ...call, isFunction: true };
  }

  private call(item: WrittenInstruction): (Instruction & { kind: "call" }) | undefined {
    const { spot, vehicle } = this;
    const isFenced = vehicle.kind !== "station" && item.moves_to !== false;
    const aims: Position[] = [];
    const compile = (written: WrittenCall, ...within: string[]) => {
      const named: Named[] = [];
      const call = compileCall(written, spot.in(...within), this, within, named);
      if (!call || !isFenced) return { call };
      const spelt = this.positions(written, call, within, item.moves_to !== undefined, aims);
      for (const { place, spot } of named) if (typeof place !== "string") this.mayReach(place, spot);
      return { call, last: named.at(-1)?.place ?? spelt.at(-1) };
    };
    const { call, last } = compile(item);
    if (!call) return undefined;
    // A service or a message is over before the vehicle gets anywhere, so only an action is taken to last the journey.
    const inferred = call.via === "action" ? last : undefined;
    const written = item.moves_to || (typeof inferred === "string" ? `$${inferred}` : undefined);
    const movesTo = written ? this.place(written, spot.in("moves_to"), ["movesTo"]) : (inferred as Place | undefined);
    if (movesTo && this.needs("driver", "go anywhere") && item.moves_to) this.mayReach(movesTo, spot.in("moves_to"));
    return {
      kind: "call",
      ...call,
      successWhen: item.success,
      failureWhen: item.failure,
      unableWhen: item.unable,
      deadlineMs: item.deadline,
      stop: item.stop && compile(item.stop, "stop").call,
      resume: item.resume && compile(item.resume, "resume").call,
      movesTo,
      aims: isFenced ? aims : undefined,
      outputs: Object.fromEntries(item.outputs ?? []),
      arms: item.arms,
      rehearsalMs: item.takes ?? 1000,
    };
  }

  /** Holds a call's coordinates against the vehicle's bounds, and adds to `aims` those that wait for arguments. */
  private positions(written: WrittenCall, call: Call, within: string[], isVouchedFor: boolean, aims: Position[]) {
    const { vehicle } = this;
    const { goal, request, message } = written;
    return positionsIn({ goal, request, message }, vehicle).flatMap(({ path: [body, ...path], is }): Place[] => {
      const spot = this.spot.in(...within, body!, ...path);
      if (is === "place" || (is === "unknown" && isVouchedFor)) return [];
      const at = [...within, "message", ...path];
      if (is === "mixed" && this.slots.all.some((slot) => at.every((key, index) => slot.at[index] === key))) {
        aims.push({ path: at, is });
        return [];
      }
      const place = is === "unknown" ? undefined : placeAt(call.message, { path, is }, vehicle);
      if (place) return this.mayReach(place, spot) ? [place] : [];
      const fault = `This position's frame is not known, so it cannot be held against the fence of ${quote(vehicle.name)}.`;
      const advice = 'Add "moves_to" with where the call takes it, or "moves_to: false" if it stays put.';
      return spot.error("unknown-frame", fault, advice) ?? [];
    });
  }

  private needs(what: "drone" | "driver", toDo: string): true | undefined {
    const { name, kind } = this.vehicle;
    if (what === "drone" ? kind === "drone" : kind !== "station") return true;
    const advice =
      kind === "station" ? 'Give it a "kind" and a "home".' : 'Give it its own script under its "actions".';
    return this.spot.error("wrong-vehicle", `${quote(name)} is a ${kind}, and cannot ${toDo}.`, advice);
  }

  private mayReach(place: Place, spot: Spot): true | undefined {
    const { vehicle } = this;
    const because = whyNot(vehicle, place);
    if (!because) return true;
    const tooLow = isTooLow(vehicle, pointAt(vehicle, place));
    const advice = tooLow ? "Leave out its height to go there at cruising height." : undefined;
    return spot.error("out-of-bounds", `For ${quote(vehicle.name)}, ${place.name} is ${because}.`, advice);
  }
}
