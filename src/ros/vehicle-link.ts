/** What an agent knows of its vehicle's process: whether it is there, and what its clock reads. */
import { Subject, Subscription, interval } from "rxjs";
import { type Lease, STATE_PERIOD_MS, type VehicleState } from "./graph.js";
import type { GuardLink } from "./guard-link.js";
import type { RosNode } from "./node.js";

/** For DDS to find a process that is already up, and for a silent vehicle's lease to run out. */
export const LONGEST_WAIT_MS = 10_000;
export const NO_ANSWER = "its vehicle's server does not answer";
/** The vehicle's clock is taken to run this slowly, so that a lease ends early if anything. */
const SLOWEST_RATE = 0.99;

export class VehicleLink {
  /** The reason, each time that the vehicle's goals must be given up. */
  readonly lost$ = new Subject<string>();
  /** Every state that it publishes. */
  readonly state$ = new Subject<VehicleState>();
  /** Absent until it is first heard, and while it is lost. */
  state: VehicleState | undefined;
  private readonly subscription = new Subscription();
  private readonly leases;
  private reading = { incarnation: 0, clockMs: 0, atMs: 0 };
  private leaseEndsMs = 0;
  private withheld = false;
  private periodsLeft: number;

  constructor(
    node: RosNode,
    names: GuardLink,
    private readonly silenceMs: number,
  ) {
    this.leases = node.publisher(names.lease);
    this.periodsLeft = Math.ceil(Math.max(silenceMs, LONGEST_WAIT_MS) / STATE_PERIOD_MS);
    this.subscription.add(node.listen(names.state).subscribe((state) => this.hear(state)));
    // Counting periods, not time, keeps a pause of this process from being blamed on the vehicle.
    this.subscription.add(
      interval(STATE_PERIOD_MS).subscribe(() => {
        if (this.periodsLeft-- === 0) this.lose(NO_ANSWER);
      }),
    );
  }

  grant(forMs: number): void {
    const nowMs = performance.now();
    const begins = forMs > 0 && this.leaseEndsMs <= nowMs;
    this.leaseEndsMs = nowMs + forMs;
    // A new lease comes with a goal, which carries it too and should go first.
    if (begins) process.nextTick(() => this.renew());
    else this.renew();
  }

  /** The lease as it stands, on the vehicle's clock. */
  lease(): Lease {
    const nowMs = performance.now();
    const issuedMs = this.vehicleClockMs(nowMs);
    const forMs = this.withheld ? 0 : Math.max(this.leaseEndsMs - nowMs, 0);
    return { life: this.reading.incarnation, issued_ms: issuedMs, until_ms: issuedMs + forMs };
  }

  /** Withdraws the lease until `restore`, so that a vehicle which was only frozen does not take its goals up again. */
  lose(because: string): void {
    this.state = undefined;
    this.withheld = true;
    this.renew();
    this.lost$.next(because);
  }

  restore(): void {
    this.withheld = false;
    this.renew();
  }

  close(): void {
    this.subscription.unsubscribe();
  }

  private renew(): void {
    if (this.reading.incarnation !== 0) this.leases.publish(this.lease());
  }

  /** Never ahead of the true reading, since a state can only be late. */
  private vehicleClockMs(nowMs: number): number {
    return this.reading.clockMs + (nowMs - this.reading.atMs) * SLOWEST_RATE;
  }

  private hear(state: VehicleState): void {
    const atMs = performance.now();
    const sameIncarnation = state.life === this.reading.incarnation;
    if (!sameIncarnation && this.state) this.lose("its vehicle's server was restarted");
    const clockMs = sameIncarnation ? Math.max(state.clock_ms, this.vehicleClockMs(atMs)) : state.clock_ms;
    this.reading = { incarnation: state.life, clockMs, atMs };
    // If this was its last word, it may work on until its lease ends, and nobody else may have its goal before then.
    const leasedMs = Math.min(this.leaseEndsMs - atMs + STATE_PERIOD_MS, LONGEST_WAIT_MS);
    this.periodsLeft = Math.ceil(Math.max(this.silenceMs, leasedMs) / STATE_PERIOD_MS);
    this.state = state;
    this.state$.next(state);
  }
}
