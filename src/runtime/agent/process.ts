/** One agent's process, from its files to its verdict: for `muster agent`, and for the library. */
import { join } from "node:path";
import { FunctionBody } from "../../agent/function-body.js";
import { openRun, unusable } from "../../agent/journal/run.js";
import type { Radio } from "../../agent/ports.js";
import { JournalError } from "../../kernel/journal.js";
import type { Verdict } from "../../protocol/trace.js";
import { resolveRadio } from "../../radio/settings.js";
import type { RecordOptions } from "../bags/live.js";
import { InputError } from "../errors.js";
import { stateFolder } from "../state.js";
import { awaitAdmission, refuseCopy } from "./admission.js";
import type { AgentConfig } from "./config.js";
import { Logger, type LogOptions } from "./logger.js";
import { openPorts } from "./ports.js";
import { type OwnCode, serve } from "./serve.js";

export interface ProcessOptions extends RecordOptions {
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
export async function runProcess(
  config: AgentConfig,
  options: ProcessOptions & LogOptions,
  stopped: AbortSignal,
  own: OwnCode = {},
): Promise<Verdict | undefined> {
  const { mission, fleet, self, world } = config;
  const folder = options.journal ?? stateFolder(fleet.team);
  const path = join(folder, `${self}.journal`);
  // A flight in Gazebo must not open the lab's real doors.
  const member = config.simulated ? undefined : fleet.members?.get(self);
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
    const logger = new Logger(config, run, options);
    const [{ clock }, notice] = [run, (text: string) => logger.warn(text)];
    if (config.founding && !(await awaitAdmission(config, stopped, notice))) return undefined;
    if (member && !config.founding) await refuseCopy(config);
    const context = member && { member, mission, fleet, clock, notice };
    const onAir: { radio?: Radio } = {};
    const standalone = { terminal: options.terminal, originMs: run.originMs, outage: () => onAir.radio?.outage };
    const proxy = context && (await (await import("./member.js")).openProxy(context, folder, standalone));
    const functions = own.actions && new FunctionBody(clock, own.actions);
    for (const closer of [proxy, functions]) if (closer) closers.push(closer);
    const ports = await openPorts(config, connection, clock, notice, proxy?.body ?? functions);
    closers.push(ports);
    onAir.radio = ports.radio;
    const waits = options.wait === true || world === "real";
    logger.begin(path, waits);
    await serve({ config, options, run, ports, logger, waits, stopped, own, proxy });
    logger.end();
    return logger.verdict;
  } catch (error) {
    throw error instanceof JournalError ? unusable(path, error.message) : error;
  } finally {
    for (const closer of closers.reverse()) await closer.close();
  }
}
