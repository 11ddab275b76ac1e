/** The life of one agent's process, from its files to its verdict: for `muster agent`, and for the library. */
import { join } from "node:path";
import { FunctionBody } from "../../agent/function-body.js";
import { openRun, unusable } from "../../agent/journal/run.js";
import { JournalError } from "../../kernel/journal.js";
import type { Verdict } from "../../protocol/trace.js";
import { resolveRadio } from "../../radio/settings.js";
import type { Recording } from "../bags/live.js";
import { InputError } from "../errors.js";
import { stateFolder } from "../state.js";
import { awaitAdmission, refuseCopy } from "./admission.js";
import type { Cast } from "./cast.js";
import { Teller, type Telling } from "./logger.js";
import { openPorts } from "./ports.js";
import { type OwnCode, serve } from "./serve.js";

export interface Living extends Recording {
  /** The folder of its journal. By default `~/.local/state/muster/TEAM`. */
  readonly journal?: string;
  /** Abandon an unfinished run. */
  readonly fresh?: boolean;
  /** Carry on with a real run that was stopped, or left long ago. */
  readonly rejoin?: boolean;
  /** Wait for an operator's start. Real vehicles always do. */
  readonly wait?: boolean;
  /** How many milliseconds to stay on the air after the verdict. */
  readonly linger?: number;
  /** A person answers on standard input, and not on a page. */
  readonly terminal?: boolean;
}

/** Resolves to nothing if it was stopped before the verdict. */
export async function live(
  cast: Cast,
  options: Living & Telling,
  stopped: AbortSignal,
  own: OwnCode = {},
): Promise<Verdict | undefined> {
  const { mission, fleet, self, world } = cast;
  const folder = options.journal ?? stateFolder(fleet.team);
  const path = join(folder, `${self}.journal`);
  // A flight in Gazebo must not open the lab's real doors.
  const member = cast.simulated ? undefined : fleet.members?.get(self);
  if (options.terminal && !member?.person)
    throw new InputError(
      `--terminal is for a person. Write "members: { ${self}: person }" in the fleet file, and name that with --fleet.`,
    );
  if (member && own.actions) throw new InputError(`The fleet file already says how ${self} acts, under "members".`);
  const closers: { close(): void | Promise<void> }[] = [];
  try {
    const connection = resolveRadio(fleet.radio, process.env);
    const run = openRun({ path, world, fresh: options.fresh, rejoin: options.rejoin });
    closers.push(run);
    const teller = new Teller(cast, run, options);
    const [{ clock }, notice] = [run, (text: string) => teller.warn(text)];
    if (cast.founding && !(await awaitAdmission(cast, stopped, notice))) return undefined;
    if (member && !cast.founding) await refuseCopy(cast);
    const seating = { folder, terminal: options.terminal };
    const proxy =
      member && (await (await import("./member.js")).openProxy({ member, mission, fleet, clock, notice }, seating));
    const functions = own.actions && new FunctionBody(clock, own.actions);
    for (const closer of [proxy, functions]) if (closer) closers.push(closer);
    const ports = await openPorts(cast, connection, clock, notice, proxy?.body ?? functions);
    closers.push(ports);
    const waits = options.wait === true || world === "real";
    teller.begin(path, waits);
    await serve({
      cast,
      run,
      ports,
      teller,
      waits,
      lingerMs: options.linger,
      record: options.record,
      stopped,
      own,
      proxy,
    });
    teller.end();
    return teller.verdict;
  } catch (error) {
    throw error instanceof JournalError ? unusable(path, error.message) : error;
  } finally {
    for (const closer of closers.reverse()) await closer.close();
  }
}
