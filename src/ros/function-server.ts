/** Serves a user's functions to a vehicle's guard, which calls them for the `function` lines of its scripts. */
import { once } from "node:events";
import { interval, startWith, switchMap } from "rxjs";
import { type BasicAction, Performer } from "../agent/functions.js";
import { jsonOf, valuesOf } from "../agent/json-values.js";
import { functionCall } from "../language/fleet/calls.js";
import { serveAction } from "./actions.js";
import { STATE } from "./graph.js";
import { RosNode } from "./node.js";

/** After this long without the guard's reports, nobody is left to cancel a step. */
const GUARD_SILENT_MS = 3000;

export interface FunctionOptions {
  /** The vehicle's, as in the fleet file. */
  readonly namespace: string;
  /** By default, `ROS_DOMAIN_ID`. */
  readonly domain?: number;
  /** Ends the service, and whatever function is running. */
  readonly signal?: AbortSignal;
}

export async function serveFunctions(
  functions: Readonly<Record<string, BasicAction>>,
  { namespace, domain, signal = new AbortController().signal }: FunctionOptions,
): Promise<void> {
  const node = await RosNode.open({ name: "muster_functions", namespace, domain });
  const performer = new Performer();
  const running = new Set<AbortController>();
  const stopAll = () => running.forEach((stop) => stop.abort());
  for (const [name, action] of Object.entries(functions)) {
    serveAction<{ args: string }, object, object>(node, functionCall(name), {
      accepts: ({ args }) => !signal.aborted && valuesOf(args) !== "malformed",
      begin(goal, served) {
        const stop = new AbortController();
        const args = valuesOf(goal.args);
        let cancelled = false;
        running.add(stop);
        void performer
          .perform(action, { args: typeof args === "object" ? args : {}, signal: stop.signal })
          .then((ending) => {
            running.delete(stop);
            if (cancelled) return;
            if (stop.signal.aborted) served.end("aborted", { trouble: "unable", because: `${name} was stopped` });
            else if (ending.result === "success") served.end("succeeded", { outputs: jsonOf(ending.outputs) });
            else served.end("aborted", { trouble: ending.result, because: ending.because });
          });
        return () => {
          cancelled = true;
          stop.abort();
          return {};
        };
      },
    });
  }
  const silence$ = node.listen(STATE).pipe(
    startWith(undefined),
    switchMap(() => interval(GUARD_SILENT_MS)),
  );
  const watching = silence$.subscribe(stopAll);
  if (!signal.aborted) await once(signal, "abort");
  stopAll();
  await performer.settled();
  watching.unsubscribe();
  await node.close();
}
