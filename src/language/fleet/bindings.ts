/** An action's script, compiled for one vehicle and checked against what that vehicle can and may do. */
import { didYouMean } from "../diagnostics.js";
import { listOf, quote } from "../names.js";
import { CALL_VERBS, compileCall, type Performer } from "./calls.js";
import type { WrittenBinding, WrittenInstruction } from "./file.js";
import { forbidden, pointAt } from "./geometry.js";
import type { Binding, Instruction, Place } from "./model.js";
import type { Site, Spot } from "./site.js";
import { needsOne } from "./values.js";

const MOTIONS = ["take_off", "go_to", "follow", "hold", "wait", "wait_for"] as const;
const VERBS = [...MOTIONS, ...CALL_VERBS];

type Item = Extract<WrittenBinding, unknown[]>[number];

export function compileBinding(written: WrittenBinding, spot: Spot, site: Site, vehicle: Performer): Binding {
  const compile = (items: readonly Item[], at: Spot) =>
    items.flatMap((item, index) => new Line(at.in(index), site, vehicle).compile(item) ?? []);
  if (Array.isArray(written)) return { instructions: compile(written, spot), result: "success", on: new Map() };
  const on = [...written.on].map(([event, script]) => {
    checkEvent(event, spot.in("on", event), vehicle);
    return [event, { instructions: compile(script.do, spot.in("on", event, "do")), result: script.result }] as const;
  });
  return { instructions: compile(written.do, spot.in("do")), result: written.result, on: new Map(on) };
}

export function makesCalls(written: WrittenBinding): boolean {
  const items = Array.isArray(written) ? written : written.do;
  return items.some((item) => typeof item === "object" && CALL_VERBS.some((verb) => item[verb] !== undefined));
}

function checkEvent(event: string, spot: Spot, { name, monitors }: Performer): void {
  const events = monitors.map((monitor) => monitor.event);
  if (events.includes(event)) return;
  const advice = didYouMean(event, events, 'Add it under "monitors".');
  spot.error("unknown-event", `${quote(name)} has no monitor that raises ${quote(event)}.`, advice);
}

/** One line of a script. */
class Line {
  constructor(
    private readonly spot: Spot,
    private readonly site: Site,
    private readonly vehicle: Performer,
  ) {}

  compile(item: Item): Instruction | undefined {
    const { spot, site, vehicle } = this;
    if (item === "take_off") return this.takeOff(undefined);
    if (item === "land") return this.needs("drone", "land") && { kind: "land" };
    if (item === "go_home") return this.needs("driver", "go home") && { kind: "go-home" };
    const [verb, ...others] = VERBS.filter((key) => item[key] !== undefined);
    if (!verb || others.length > 0)
      return spot.error("bad-value", needsOne(VERBS), verb && "Give each a line of its own.");
    const travels = verb === "go_to" || verb === "follow";
    const isCall = !(MOTIONS as readonly string[]).includes(verb);
    const stray = Object.keys(item).filter((key) => key !== verb && (key === "speed" ? !travels : !isCall));
    if (stray.length > 0)
      return spot.in(stray[0]!).error("unknown-key", `${quote(verb)} takes no ${listOf(stray, "or")}.`);
    switch (verb) {
      case "take_off":
        return this.takeOff(item.take_off);
      case "hold":
        return this.needs("driver", "hold") && { kind: "hold", forMs: item.hold! };
      case "wait":
        return { kind: "wait", forMs: item.wait! };
      case "wait_for":
        checkEvent(item.wait_for!, spot.in(verb), vehicle);
        return { kind: "wait-for", event: item.wait_for! };
      case "go_to":
      case "follow": {
        const one = item.go_to === undefined ? undefined : site.place(item.go_to, spot.in(verb));
        const path = item.follow === undefined ? one && [one] : site.path(item.follow, spot.in(verb));
        if (!path || !this.needs("driver", "go anywhere") || !path.every((place) => this.mayReach(place, verb)))
          return undefined;
        if (item.speed !== undefined && item.speed > vehicle.limits.speedMps) {
          const message = `${quote(vehicle.name)} is limited to ${vehicle.limits.speedMps} m/s.`;
          return spot.in("speed").error("too-fast", message, 'Raise "speed" under its "limits", or go slower.');
        }
        return { kind: "follow", path, speedMps: item.speed };
      }
      default:
        return this.call(item);
    }
  }

  private takeOff(heightM: number | undefined): Instruction | undefined {
    const { x, y } = this.vehicle.home;
    const reachable = () => this.mayReach({ name: "the top of the climb", x, y, z: heightM }, "take_off");
    return this.needs("drone", "take off") && (heightM === undefined || reachable())
      ? { kind: "take-off", heightM }
      : undefined;
  }

  private call(item: WrittenInstruction): Instruction | undefined {
    const { spot, site, vehicle } = this;
    const named: Place[] = [];
    const call = compileCall(item, spot, site, vehicle, named);
    if (!call) return undefined;
    // An action whose goal names a place is taken to go there, so that the fence applies unless it is waived.
    const inferred = call.via === "action" && vehicle.kind !== "station" && item.moves_to === undefined ? named : [];
    const movesTo = item.moves_to ? site.place(item.moves_to, spot.in("moves_to")) : inferred.at(-1);
    if (movesTo && this.needs("driver", "go anywhere"))
      [...inferred, movesTo].every((place) => this.mayReach(place, "moves_to"));
    return {
      kind: "call",
      ...call,
      successWhen: item.success,
      failureWhen: item.failure,
      unableWhen: item.unable,
      deadlineMs: item.deadline,
      stop: item.stop && compileCall(item.stop, spot.in("stop"), site, vehicle),
      resume: item.resume && compileCall(item.resume, spot.in("resume"), site, vehicle),
      movesTo,
      outputs: Object.fromEntries(item.outputs ?? []),
      rehearsalMs: item.takes ?? 1000,
    };
  }

  private needs(what: "drone" | "driver", toDo: string): true | undefined {
    const { name, kind } = this.vehicle;
    if (what === "drone" ? kind === "drone" : kind !== "station") return true;
    const advice =
      kind === "station" ? 'Give it a "kind" and a "home".' : 'Give it its own script under its "actions".';
    return this.spot.error("wrong-vehicle", `${quote(name)} is a ${kind}, and cannot ${toDo}.`, advice);
  }

  private mayReach(place: Place, key: string): true | undefined {
    const { vehicle } = this;
    const point = pointAt(vehicle, place);
    const tooLow = vehicle.kind === "drone" && point.z < vehicle.home.z + vehicle.shape.marginM;
    const because = tooLow ? "on or under the ground" : forbidden(vehicle, point);
    if (!because) return true;
    const advice = tooLow ? "Leave out its height to go there at cruising height." : undefined;
    return this.spot.in(key).error("out-of-bounds", `For ${quote(vehicle.name)}, ${place.name} is ${because}.`, advice);
  }
}
