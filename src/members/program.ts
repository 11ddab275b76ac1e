/** The body of a program's proxy. */
import { merge, type Observable, ReplaySubject } from "rxjs";
import { FunctionBody } from "../agent/function-body.js";
import type { BasicAction } from "../agent/functions.js";
import type { Clock } from "../agent/ports.js";
import { secretsIn } from "../language/fleet/radio.js";
import { Unable } from "../model/errors.js";
import type { Fleet } from "../model/fleet.js";
import type { Member } from "../model/member.js";
import type { Mission } from "../model/mission.js";
import { listOf, quote } from "../model/names.js";
import type { Notice } from "../radio/station.js";
import { perform } from "./ask.js";
import { faultIn, secretText } from "./exchange.js";
import { brokerOf } from "./mqtt.js";
import { poll } from "./polled-source.js";
import { monotonicMs } from "./processes.js";
import { readValues } from "./values.js";

/** After an inability it offers its work again. The wait doubles each time, so a team's patience does run out. */
const FIRST_REST_MS = 5000;

export interface ProxyContext {
  readonly member: Member;
  readonly mission: Mission;
  readonly fleet: Fleet;
  readonly clock: Clock;
  readonly notice: Notice;
}

export class ProgramBody extends FunctionBody {
  /** Its monitors run while this is subscribed to. */
  readonly monitors$;
  private readonly leaseUntilMs$;
  private cancelRest: (() => void) | undefined;

  /** Throws an `InputError` for what would make every call fail. */
  constructor(context: ProxyContext) {
    const { member, fleet, clock, notice } = context;
    checkSetup(member, fleet);
    const leaseUntilMs$ = new ReplaySubject<number>(1);
    let restMs = FIRST_REST_MS;
    super(clock, actionsOf(context, leaseUntilMs$));
    this.leaseUntilMs$ = leaseUntilMs$;
    this.monitors$ = merge(...member.monitors.map((monitor) => poll(monitor, fleet, notice)));
    this.reports$.subscribe((report) => {
      if (report.kind !== "result" || report.result === "gone") return;
      if (report.result !== "unable") return void (restMs = FIRST_REST_MS);
      this.cancelRest?.();
      this.cancelRest = clock.at(clock.now() + restMs, () => this.reports$.next({ kind: "fitness", fit: true }));
      restMs *= 2;
    });
  }

  override lease(forMs: number): void {
    super.lease(forMs);
    this.leaseUntilMs$.next(monotonicMs() + forMs);
  }

  override close(): Promise<void> {
    this.cancelRest?.();
    return super.close();
  }
}

function checkSetup({ name, actions, monitors }: Member, fleet: Fleet): void {
  for (const call of [...actions.values(), ...monitors.map(({ call }) => call)]) {
    if (call.via === "mqtt") brokerOf(call, fleet);
    else for (const secret of secretsIn(call)) secretText(name, secret);
  }
}

function actionsOf({ member, mission, fleet }: ProxyContext, leaseUntilMs$: Observable<number>) {
  const actions = new Map<string, BasicAction>();
  for (const [name, action] of member.actions) {
    const { gives = new Map() } = member.signatures.get(name) ?? {};
    const { options } = mission.decisions?.get(name) ?? {};
    actions.set(name, async ({ args, signal }) => {
      const { reply, data } = await perform(action, { fleet, args, signal, leaseUntilMs$ });
      // Text such as 1.10, or a long serial number, would not survive being read as a number.
      const outputs = readValues(typeof data === "number" ? reply.trim() : data, gives, fleet, action.paths);
      if (typeof outputs === "string") throw new Unable(faultIn(action, reply, `in its reply, ${outputs}`));
      if (options && !options.includes(outputs.choice as string))
        throw new Unable(`it chose ${quote(outputs.choice as string)}, and not ${listOf(options, "or")}`);
      return gives.size > 0 ? outputs : undefined;
    });
  }
  return actions;
}
