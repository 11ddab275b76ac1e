/** Runs an agent until its mission is over or its process is told to stop. */
import {
  BehaviorSubject,
  defer,
  EMPTY,
  filter,
  firstValueFrom,
  fromEvent,
  interval,
  map,
  merge,
  type Observable,
  of,
  switchMap,
  takeUntil,
} from "rxjs";
import { type Command, runAgent } from "../../agent/agent.js";
import type { BasicAction } from "../../agent/functions.js";
import type { Run } from "../../agent/journal/run.js";
import { scriptedEvents } from "../../agent/scripted-events.js";
import type { Report } from "../../kernel/io.js";
import { timingOf } from "../../language/fleet/index.js";
import { Responder } from "../../operator/responder.js";
import type { TraceEvent } from "../../protocol/trace.js";
import { consultAside } from "../allocator/consult.js";
import type { Recording } from "../bags/live.js";
import type { Cast } from "./cast.js";
import { AgentEndpoint, GO } from "./endpoint.js";
import type { Teller } from "./logger.js";
import type { Proxy } from "./member.js";
import type { Ports } from "./ports.js";
import { recordAgent } from "./recording.js";

const EXPLAIN_EVERY_MS = 10_000;

interface Service extends Recording {
  readonly cast: Cast;
  readonly run: Run;
  readonly ports: Ports;
  readonly teller: Teller;
  /** Whether a person gives the order. */
  readonly waits: boolean;
  readonly lingerMs: number | undefined;
  readonly stopped: AbortSignal;
  readonly own: OwnCode;
  readonly proxy: Proxy | undefined;
}

/** A ROS 2 lifecycle may deactivate the agent, which then rejoins from its journal as after any restart. */
export async function serve(service: Service): Promise<void> {
  const { cast, run, ports, teller, waits, lingerMs, stopped, own, proxy } = service;
  const { mission, self, fleet, scenario } = cast;
  const { radio, body, node } = ports;
  const active$ = node?.active$ ?? new BehaviorSubject(true);
  const stopped$ = defer(() => (stopped.aborted ? of(true) : fromEvent(stopped, "abort")));
  const endpoint = new AgentEndpoint(cast, node, proxy, () => recording?.inspect() ?? []);
  const responder = new Responder(ports.operators, endpoint);
  const commands$ = merge(
    // A recruit that comes early must not set a waiting team off.
    waits || cast.founding ? EMPTY : of(...GO),
    endpoint.commands$,
    interval(EXPLAIN_EVERY_MS).pipe(map((): Command => ({ kind: "explain" }))),
    merge(stopped$, active$.pipe(filter((active) => !active))).pipe(
      switchMap(() => of<Command[]>({ kind: "explain" }, { kind: "stop" })),
    ),
  );
  const settings = { timing: timingOf(fleet), attended: waits || undefined };
  const recording = recordAgent(service, cast, settings, run, node);
  const life$ = runAgent({
    ...run,
    ...settings,
    tap: recording?.tap,
    consult: cast.allocator && consultAside(cast.allocator, stopped),
    mission,
    self,
    radio,
    body,
    commands$,
    monitors$: merge(
      scriptedEvents(scenario, self, run.clock, run.originMs),
      own.monitors$ ?? EMPTY,
      proxy?.body.monitors$ ?? EMPTY,
    ),
    lingerMs,
  });
  const activated = () => firstValueFrom(active$.pipe(filter(Boolean), takeUntil(stopped$)), { defaultValue: false });
  try {
    while (!teller.verdict && (await activated())) {
      await life$.forEach((event) => {
        if (event.kind !== "sent" || event.purpose !== "link") {
          node?.trace(event, run.originMs + event.t * 1000);
          recording?.event(event);
        }
        endpoint.note(event);
        responder.note(event);
        teller.tell(event);
        proxy?.note(event);
        own.onEvent?.(event);
      });
    }
    if (stopped.aborted && !teller.verdict && cast.world === "real") {
      const landed = node?.bringDown();
      run.leave();
      await landed;
    }
    await endpoint.answered();
  } finally {
    await recording?.close();
  }
}

/** What a program brings to its agent. */
export interface OwnCode {
  readonly actions?: ReadonlyMap<string, BasicAction>;
  readonly monitors$?: Observable<Report>;
  readonly onEvent?: (event: TraceEvent) => void;
}
