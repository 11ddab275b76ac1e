/** Judges a stop by what each vehicle is seen to do, and says how long one that still moves is worth waiting for. */
import { distanceM } from "../geometry/shapes.js";
import type { Point } from "../model/fleet.js";
import type { StopVerb } from "../model/operator-commands.js";
import type { GuardState } from "./messages.js";
import type { Stopped } from "./outcome.js";
import type { From, Robot } from "./roll-call.js";

/** Enough to brake from full speed, or for an autopilot to notice that it has landed and disarm. */
const SETTLE_MS = 15_000;
/** Less than this may be the noise of a vehicle that is getting nowhere. */
const PROGRESS_M = 0.2;
/** How slowly a drone that cannot be seen may be coming down. */
const BLIND_DESCENT_MPS = 0.3;
const LEAST_PATIENCE_MS = 1000;
const WAYS_DOWN: Readonly<Record<string, string>> = {
  landing: "landing",
  dropping: "coming down",
  returning: "going home",
};

type Standing =
  | { readonly is: "confirmed" | "atRest" }
  | { readonly is: "silent"; readonly untilMs: number }
  | { readonly is: "takenOver"; readonly because: string }
  | { readonly is: "moving"; readonly because: string; readonly untilMs: number };

/** All times are on this process's steady clock. */
export class Rest {
  /** Where and when each vehicle last made headway. */
  private readonly marks = new Map<string, { readonly at: Point | undefined; readonly atMs: number }>();
  private readonly beganMs = performance.now();
  /** Until the first judgement, a guard whose receipt had come was not asked again. */
  private askingSinceMs: number | undefined;

  /** `patienceMs` is how long a silent guard is waited for. */
  constructor(
    private readonly verb: StopVerb,
    private readonly patienceMs: number,
  ) {}

  /** `settled` once there is nothing more to wait for. */
  judge(robots: readonly Robot[]): { outcome: Stopped; settled: boolean } {
    this.askingSinceMs ??= performance.now();
    const all = robots.map((robot) => ({ name: robot.name, ...this.standing(robot) }));
    const names = (...kinds: Standing["is"][]) => all.filter(({ is }) => kinds.includes(is)).map(({ name }) => name);
    const reasons = (kind: Standing["is"]) =>
      all.flatMap((each) => (each.is === kind && "because" in each ? { name: each.name, because: each.because } : []));
    return {
      outcome: {
        confirmed: names("confirmed", "atRest"),
        refused: [],
        silent: names("silent"),
        atRest: names("atRest"),
        moving: reasons("moving"),
        takenOver: reasons("takenOver"),
      },
      settled: all.every((each) => !("untilMs" in each) || performance.now() >= each.untilMs),
    };
  }

  private standing({ guarded, agents, guards }: Robot): Standing {
    // A guard that has restarted has answered twice.
    const guard = guards.filter(isReceipted).toSorted((a, b) => b.atMs - a.atMs)[0];
    if (guards.length === 0 && !guarded && agents.some(isReceipted)) return { is: "confirmed" };
    if (!guard) return { is: "silent", untilMs: this.beganMs + this.patienceMs };
    const { state } = guard;
    if (state.takenOver !== undefined) return { is: "takenOver", because: `${state.takenOver}${whereabouts(state)}` };
    const isComingDown = state.duty in WAYS_DOWN;
    // At a turn on its way down, a paused drone is still for a moment.
    if (state.parked || (this.verb === "pause" && state.atRest && !isComingDown)) return { is: "atRest" };
    if (!state.aborted && !isComingDown && !(this.verb === "pause" && state.paused))
      return { is: "moving", because: "another command has let it go on", untilMs: 0 };
    const silentAtMs = Math.max(guard.atMs, this.askingSinceMs!) + Math.max(this.patienceMs, LEAST_PATIENCE_MS);
    if (performance.now() >= silentAtMs) return { is: "silent", untilMs: silentAtMs };
    return { is: "moving", because: motionOf(state), untilMs: this.hopeFor(guard) };
  }

  /** Only the way down, or home, earns more time. A vehicle that runs away is reported as soon as it should have stopped. */
  private hopeFor({ name, atMs, state: { pose, duty, airborne } }: From<GuardState>): number {
    let mark = this.marks.get(name) ?? { at: pose, atMs: this.askingSinceMs! };
    if (pose && duty in WAYS_DOWN) {
      const gainM = mark.at && (duty === "returning" ? distanceM(mark.at, pose) : airborne ? mark.at.z - pose.z : 0);
      if (gainM === undefined || gainM >= PROGRESS_M) mark = { at: pose, atMs };
    }
    this.marks.set(name, mark);
    const blindMs =
      !pose && airborne && duty in WAYS_DOWN ? (1000 * Math.max(0, mark.at?.z ?? 0)) / BLIND_DESCENT_MPS : 0;
    return mark.atMs + SETTLE_MS + blindMs;
  }
}

const isReceipted = ({ receipt }: From<GuardState> | Robot["agents"][number]): boolean =>
  receipt !== undefined && receipt.refusal === undefined;

function whereabouts({ pose, parked, airborne, atRest }: GuardState): string {
  if (parked) return ", and it is at rest on the ground";
  if (!pose) return ", and its position is not known";
  return airborne ? ", and it is in the air" : atRest ? "" : ", and it is moving";
}

function motionOf({ duty, pose, airborne, atRest, because, unfit }: GuardState): string {
  const way = airborne || duty === "returning" ? WAYS_DOWN[duty] : undefined;
  const seen = atRest && airborne ? "still in the air" : "still moving";
  const doing = pose ? `it is ${way ?? seen}` : "its position is not known";
  const cause = because ?? unfit;
  return cause === undefined ? doing : `${doing} (${cause})`;
}
