/** A user's async functions as basic actions. */
import { setTimeout as sleep } from "node:timers/promises";
import { Failed, Unable } from "../model/errors.js";
import type { Values } from "../model/value.js";
import { valuesOf } from "./json-values.js";

/** For a function to finish once its signal has aborted. */
const LETTING_GO_MS = 5000;

export interface ActionCall {
  readonly args: Values;
  /** Aborts when the step is suspended or cancelled. A step that resumes calls the function again. */
  readonly signal: AbortSignal;
}

/** Resolves to the step's outputs, if it has any. */
export type BasicAction = (call: ActionCall) => Promise<Values | void>;

export type Ending =
  | { readonly result: "success"; readonly outputs?: Values }
  | { readonly result: "failure" | "unable"; readonly because: string };

/** Runs one function at a time, since one that is cleaning up still has the hardware. */
export class Performer {
  private idle: Promise<unknown> = Promise.resolve();

  async perform(action: BasicAction, call: ActionCall): Promise<Ending> {
    const before = this.idle;
    const overdue = sleep(LETTING_GO_MS, false, { ref: false });
    const ending = Promise.race([before.then(() => true), overdue]).then((free): Ending | Promise<Ending> =>
      free ? attempt(action, call) : { result: "unable", because: "its last action has not heeded its signal" },
    );
    this.idle = Promise.all([before, ending]).then(() => undefined);
    return ending;
  }

  /** Resolves once the last function has finished, or has had its time to. */
  async settled(): Promise<void> {
    await Promise.race([this.idle, sleep(LETTING_GO_MS, undefined, { ref: false })]);
  }
}

async function attempt(action: BasicAction, call: ActionCall): Promise<Ending> {
  try {
    call.signal.throwIfAborted();
    const outputs = valuesOf(JSON.stringify(await action(call)) ?? "");
    if (outputs === "malformed")
      return { result: "unable", because: "its outputs are not values that a recipe can use" };
    return { result: "success", ...(outputs && { outputs }) };
  } catch (error) {
    return error instanceof Failed
      ? { result: "failure", because: error.message }
      : { result: "unable", because: error instanceof Unable ? error.message : String(error) };
  }
}
