/** One call to a program, by whichever way the fleet file gives, within its deadline. */
import { randomBytes } from "node:crypto";
import { realClock } from "../agent/clock.js";
import { foundAt, passes } from "../agent/monitors.js";
import { REQUEST } from "../language/fleet/templates.js";
import type { Comparison } from "../model/comparison.js";
import { Failed, Unable } from "../model/errors.js";
import type { Fleet } from "../model/fleet.js";
import type { ProgramAction, ProgramCall } from "../model/member.js";
import { quote } from "../model/names.js";
import { formatDuration } from "../model/units.js";
import { isMapping, type Values } from "../model/value.js";
import { callCommand } from "./command.js";
import { dataIn, excerpt, type Exchange, faultIn } from "./exchange.js";
import { callHttp } from "./http.js";
import { callMqtt } from "./mqtt.js";

type Asking = Omit<Exchange, "variables">;

/** A stream has no deadline. */
export async function callProgram(call: ProgramCall, asking: Asking): Promise<string> {
  asking.signal.throwIfAborted();
  const [stop, clock] = [new AbortController(), realClock()];
  const passOn = () => stop.abort(asking.signal.reason);
  const overdue = () => stop.abort(new Unable(`it gave no answer within ${formatDuration(call.deadlineMs)}`));
  const callOff = asking.onReply ? undefined : clock.at(clock.now() + call.deadlineMs, overdue);
  asking.signal.addEventListener("abort", passOn);
  const exchange = {
    ...asking,
    signal: stop.signal,
    variables: { [REQUEST]: randomBytes(8).toString("hex"), ...asking.args },
  };
  try {
    if (call.via === "command") return await callCommand(call, exchange);
    return await (call.via === "http" ? callHttp(call, exchange) : callMqtt(call, exchange));
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    callOff?.();
    asking.signal.removeEventListener("abort", passOn);
  }
}

/** Throws `Failed` or `Unable`. */
export async function perform(action: ProgramAction, asking: Asking): Promise<{ reply: string; data: unknown }> {
  const { unableWhen, failureWhen, successWhen } = action;
  const reply = await callProgram(action, asking);
  const data = dataIn(reply);
  const because = ({ field }: Comparison) => {
    const found = foundAt(data, field);
    const subject = `its reply's ${field.join(".")} is`;
    return found === undefined
      ? faultIn(action, reply, `${subject} missing`)
      : `${subject} ${excerpt(action, JSON.stringify(found))}`;
  };
  if (unableWhen && passes(unableWhen, data)) throw new Unable(because(unableWhen));
  if (failureWhen && passes(failureWhen, data)) throw new Failed(because(failureWhen));
  if (successWhen && !passes(successWhen, data)) throw new Failed(because(successWhen));
  return { reply, data };
}

/**
 * Has a program do one action, with no mission and no team. Resolves to the fields of its reply and those named under
 * `outputs`. A reply that has no fields is given as `reply`.
 */
export async function askMember(
  fleet: Fleet,
  name: string,
  action: string,
  args: Values,
  signal = new AbortController().signal,
): Promise<Record<string, unknown>> {
  const member = fleet.members?.get(name);
  const call = member?.actions.get(action);
  if (!member) throw new Unable(`the fleet has no member ${quote(name)}`);
  if (!call) throw new Unable(member.person ? `${name} is a person` : `${name} has no action ${quote(action)}`);
  const { data } = await perform(call, { fleet, args, signal });
  const named = [...call.paths].map(([output, path]) => [output, foundAt(data, path)] as const);
  return { ...(isMapping(data) ? data : { reply: data }), ...Object.fromEntries(named) };
}
