/** Holds every ROS type and field that a vehicle's settings name against the definitions that are installed. */
import type { Comparison } from "../../model/comparison.js";
import type { Call, CallInstruction, Monitor, Script, Vehicle } from "../../model/fleet.js";
import { quote } from "../../model/names.js";
import { didYouMean, type Problems } from "../diagnostics.js";
import {
  conform,
  type Fault,
  fieldAt,
  holdsPose,
  type Interfaces,
  KIND_WORDS,
  kindOf,
  type Struct,
} from "./messages.js";
import type { Spot } from "./site.js";
import type { Layers } from "./vehicle.js";

/** The definitions that a vehicle will meet, if they are known here. Another host may run another distribution. */
export type Installed = (vehicle: Vehicle) => Interfaces | undefined;

const BODIES = { action: "goal", service: "request", topic: "message" } as const;

const faultAt =
  (spot: Spot): Fault =>
  (path, message, suggestion, of) =>
    spot.in(...path).error("bad-field", message, suggestion, of);

export class TypeCheck {
  /** The packages that have been reported as missing. */
  private readonly absent = new Set<string>();

  constructor(
    private readonly installed: Installed,
    private readonly problems: Problems,
  ) {}

  /** For a vehicle that compiled with no error, so that its instructions are its scripts' lines, one for one. */
  vehicle(vehicle: Vehicle, layers: Layers): void {
    const scripts = layers.entries("actions");
    for (const [action, binding] of vehicle.actions) {
      const { written, spot } = scripts.get(action)!;
      this.script(vehicle, binding, Array.isArray(written) ? spot : spot.in("do"));
      for (const [event, script] of binding.on) this.script(vehicle, script, spot.in("on", event, "do"));
    }
    const monitors = layers.entries("monitors");
    for (const monitor of vehicle.monitors) {
      const { event, type } = monitor;
      const { spot } = monitors.get(event)!;
      const [message] = this.parts(vehicle, type, spot);
      if (message) checkMonitor(monitor, message, spot);
    }
    const { topic } = vehicle.pose;
    if (!topic) return;
    const spot = layers.spotOf("pose");
    const [message] = this.parts(vehicle, topic.type, spot);
    const field = message && fieldAt(message, topic.field, faultAt(spot.in("field")));
    if (field && !holdsPose(field)) {
      const what = topic.field.length > 0 ? topic.field.join(".") : topic.type;
      spot.error("bad-field", `${what} is not a pose.`, 'Give the "field" that holds a Pose, a Transform or a Pose2D.');
    }
  }

  private script(vehicle: Vehicle, { instructions }: Script, spot: Spot): void {
    for (const [index, instruction] of instructions.entries()) {
      if (instruction.kind !== "call") continue;
      const line = spot.in(index);
      const reply = this.call(vehicle, instruction, line);
      if (reply) checkReply(instruction, reply, line);
      for (const key of ["stop", "resume"] as const) {
        if (instruction[key]) this.call(vehicle, instruction[key], line.in(key));
      }
    }
  }

  /** Returns the definition of its reply. */
  private call(vehicle: Vehicle, { via, type, message }: Call, spot: Spot): Struct | undefined {
    const [sent, reply] = this.parts(vehicle, type, spot);
    if (!sent) return undefined;
    conform(message, sent, faultAt(spot.in(BODIES[via])));
    return reply ?? { name: "The answer to a published message", fields: new Map(), constants: new Map() };
  }

  private parts(vehicle: Vehicle, type: string, holder: Spot): readonly Struct[] {
    const interfaces = this.installed(vehicle);
    if (!interfaces) return [];
    const spot = holder.in("type");
    const pack = type.split("/")[0]!;
    const types = interfaces.typesOf(pack);
    if (types?.includes(type)) return interfaces.partsOf(type);
    if (types) spot.error("unknown-type", `${quote(pack)} has no ${type}.`, didYouMean(type, types));
    else if (!this.absent.has(pack)) {
      this.absent.add(pack);
      const message = `The package ${quote(pack)} is not installed here, so its fields are not checked.`;
      this.problems.warning(spot.span, "unknown-package", message, "The vehicle does not start without it.");
    }
    return [];
  }
}

function checkMonitor({ when, each, payload }: Monitor, message: Struct, spot: Spot): void {
  const within = each ? [...each, "*"] : [];
  if (each && !fieldAt(message, within, faultAt(spot.in("each")))) return;
  if (when.kind === "compares" && when.field.length > 0) {
    checkComparison({ ...when, field: [...within, ...when.field] }, message, spot);
  }
  for (const [name, path] of Object.entries(payload?.fields ?? {})) {
    fieldAt(message, [...within, ...path], faultAt(spot.in("payload", name)));
  }
}

function checkReply(call: CallInstruction, reply: Struct, spot: Spot): void {
  const tests = { success: call.successWhen, failure: call.failureWhen, unable: call.unableWhen };
  for (const [key, test] of Object.entries(tests)) if (test) checkComparison(test, reply, spot.in(key));
  for (const [name, path] of Object.entries(call.outputs)) fieldAt(reply, path, faultAt(spot.in("outputs", name)));
}

/** A comparison of unlike things would never hold, or always. */
function checkComparison(test: Comparison, message: Struct, spot: Spot): void {
  const fault = faultAt(spot);
  const field = fieldAt(message, test.field, faultAt(spot.in("field")));
  if (!field) return;
  const name = test.field.join(".");
  if (field.list) return fault(["field"], `${name} is a list.`, `To test each element write ${name}[*].`);
  if (typeof field.type !== "string")
    return fault(["field"], `${name} is a ${field.type.name}. Name one of its fields.`);
  const kind = kindOf(field.type);
  for (const key of ["above", "below", "equals", "differs"] as const) {
    const value = test[key];
    if (value !== undefined && typeof value !== kind) fault([key], `${name} is ${KIND_WORDS[kind]}.`);
  }
}
