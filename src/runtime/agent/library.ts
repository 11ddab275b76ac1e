/** An agent inside a user's own program. */
import { type Observable, map, merge } from "rxjs";
import type { BasicAction } from "../../agent/functions.js";
import { valuesOf } from "../../agent/json-values.js";
import type { Report } from "../../kernel/io.js";
import { listOf, quote } from "../../model/names.js";
import type { Values } from "../../model/value.js";
import type { TraceEvent, Verdict } from "../../protocol/trace.js";
import { InputError } from "../errors.js";
import { type AgentConfig, configureAgent } from "./config.js";
import { type ProcessOptions, runProcess } from "./process.js";

/** For an event, each value is one occurrence, and an object is its payload. For a fact, true, false or null (unknown). */
export type Monitor = Observable<Values | boolean | null | void>;

export interface AgentOptions extends ProcessOptions {
  /** Paths, as on the command line. */
  readonly mission: string;
  readonly fleet?: string;
  readonly scenario?: string;
  readonly name: string;
  /** All that it can do, for an agent to which the fleet gives no vehicle. */
  readonly actions?: Readonly<Record<string, BasicAction>>;
  /** By the name of the event or fact. */
  readonly monitors?: Readonly<Record<string, Monitor>>;
  readonly onEvent?: (event: TraceEvent) => void;
  /** Stops the agent, as Ctrl-C does `muster agent`. */
  readonly signal?: AbortSignal;
}

/** As `muster agent`. Resolves to nothing if it was stopped before the verdict. Wrong input is an `InputError`. */
export async function runAgent(options: AgentOptions): Promise<Verdict | undefined> {
  const { name, fleet, scenario, monitors = {}, onEvent, signal = new AbortController().signal } = options;
  const config = configureAgent(options.mission, { name, fleet, scenario, raised: Object.keys(monitors) });
  const actions = options.actions && checked(new Map(Object.entries(options.actions)), config);
  const monitors$ = merge(
    ...Object.entries(monitors).map(([event, monitor$]) =>
      monitor$.pipe(map((value) => reportOf(event, value, config))),
    ),
  );
  return runProcess(config, { ...options, quiet: true }, signal, { actions, monitors$, onEvent });
}

function checked(actions: ReadonlyMap<string, BasicAction>, { self, mission, drives }: AgentConfig) {
  if (drives) {
    const advice = "Bind the action to a `function` in the fleet file, and serve it with serveFunctions.";
    throw new InputError(`${self} has a vehicle, so its actions go through its guard. ${advice}`);
  }
  const missing = [...mission.agents.get(self)!.can.keys()].filter((action) => !actions.has(action));
  if (missing.length === 0) return actions;
  throw new InputError(
    `The mission says that ${self} can do ${listOf(missing.map(quote))}, and it has no such action.`,
  );
}

function reportOf(name: string, value: unknown, { mission }: AgentConfig): Report {
  if (mission.facts?.has(name)) {
    if (typeof value === "boolean" || value === null) return { kind: "observation", fact: name, is: value };
    throw new InputError(`${quote(name)} is a fact, so its monitor must give true, false or null.`);
  }
  if (value === false) throw new InputError(`${quote(name)} is an event, which cannot be false. Filter its monitor.`);
  const payload = typeof value === "object" && value !== null ? valuesOf(JSON.stringify(value)) : undefined;
  if (payload === "malformed")
    throw new InputError(`The payload of ${quote(name)} is not values that a recipe can use.`);
  return { kind: "percept", event: name, ...(payload && { payload }) };
}
