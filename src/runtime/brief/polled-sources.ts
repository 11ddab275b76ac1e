/** Puts a briefing's questions to a fleet: its live team, and its programs and services. */
import { realClock } from "../../agent/clock.js";
import type { Parties } from "../../briefing/conversation.js";
import { teamReply } from "../../briefing/polled-sources.js";
import { askMember } from "../../members/ask.js";
import type { Fleet } from "../../model/fleet.js";
import { quote } from "../../model/names.js";
import { formatDuration } from "../../model/units.js";
import { PATIENCE_MS } from "../../operator/control.js";
import { type StatusRow, statusRows } from "../../operator/status.js";
import { type ConnectOptions, withControl } from "../operator/connect.js";

export function pollerOf(fleet: Fleet, connecting: ConnectOptions): NonNullable<Parties["consult"]> {
  /** One roll call serves every question, since each silent robot costs the whole timeout. */
  let rows: Promise<StatusRow[]> | undefined;
  const survey = () => withControl(fleet, connecting, async (control) => statusRows((await control.status()).robots));
  return async (source, question) => {
    if ("team" in source) return teamReply(source, question, await (rows ??= survey()));
    const { member, action, args, gives } = source;
    const [clock, overdue, patienceMs] = [realClock(), new AbortController(), connecting.timeout ?? PATIENCE_MS];
    const giveUp = () => overdue.abort(new Error(`it was silent for ${formatDuration(patienceMs)}`));
    const callOff = clock.at(clock.now() + patienceMs, giveUp);
    const outputs = await askMember(fleet, member, action, args, overdue.signal).finally(callOff);
    if (!Object.hasOwn(outputs, gives)) throw new Error(`its reply has no ${quote(gives)}`);
    return outputs[gives];
  };
}
