/** Who has the vehicle, judged by holding what its autopilot does against what Muster asked of it. */
import type { FlightState, Mode } from "./autopilot.js";
import { Takeover } from "./watch.js";

/** How long the effect of a command may take to show. */
const PENDING_MS = 2500;
/** PX4 hovers for `COM_FAIL_ACT_T`, by default 5 s, before most failsafes act. */
const ESCALATION_MS = 6000;

export type Request = Exclude<Mode, "other"> | "armed";

export class TakeoverDetector {
  private readonly takeover = new Takeover();
  readonly pilot$ = this.takeover.pilot$;
  /** Whether a call of the fleet file's has the vehicle, and may arm it and switch between guided and holding. */
  lent = false;
  /** Whether Muster wants it on the ground and disarmed. */
  grounding = false;
  private state: FlightState | undefined;
  private modeSinceMs = 0;
  private readonly requests = new Map<Request, number>();

  /** What happened, for as long as somebody else has the vehicle. */
  get words(): string | undefined {
    return this.takeover.words;
  }

  ask(request: Request, nowMs: number): void {
    this.requests.set(request, nowMs + PENDING_MS);
  }

  /** Whether a command is on its way that has not shown yet. */
  pending(request: Request, nowMs: number): boolean {
    return nowMs < (this.requests.get(request) ?? -Infinity);
  }

  observe(state: FlightState, nowMs: number): void {
    const before = this.state;
    this.state = state;
    const switched = state.modeName !== before?.modeName || !state.failsafe !== !before.failsafe;
    if (switched) this.modeSinceMs = nowMs;
    const asked = state.mode !== "other" && this.pending(state.mode, nowMs);
    const askedToArm = this.pending("armed", nowMs);
    if (switched && state.mode !== "other") this.requests.delete(state.mode);
    if (state.armed) this.requests.delete("armed");

    if (!before) {
      if (state.armed && (state.mode !== "guided" || state.failsafe)) this.take(switchedTo(state));
    } else if (!state.armed) {
      if (before.armed && (this.words || !this.grounding)) this.take(disarmed(before));
    } else if (this.words) {
      const handedBack = state.mode === "guided" && !state.failsafe && state.inAir && !before.intendsGuided && !asked;
      if (handedBack && before.armed) this.takeover.handBack();
      else if (!before.armed) this.take(armedIn(state));
      else if (switched || state.failsafe) this.take(switchedTo(state));
    } else if (!before.armed && !((askedToArm || this.lent) && state.mode === "guided")) {
      this.take(armedIn(state));
    } else if (switched && before.armed && (state.failsafe || !(asked || this.allowedToCall(state)))) {
      this.take(switchedTo(state));
    } else if (before.inAir && !state.inAir && !this.grounding) {
      this.take("it has come down, and Muster did not land it");
    }
  }

  /** Gives the reason if whoever has it is not done with it. */
  takeBack(atRest: boolean, nowMs: number): string | undefined {
    const { state } = this;
    if (this.words && state?.armed) {
      const who = state.failsafe ? "a failsafe" : "a pilot";
      if (state.mode === "landing") return `${who} is landing it`;
      if (!state.hovers) return `${who} has it in ${state.modeName}`;
      if (!atRest) return `it is still moving in ${state.modeName}`;
      if (state.failsafe?.mayEscalate && nowMs - this.modeSinceMs < ESCALATION_MS) {
        return "a failsafe has just stopped it, and may go on to return or land: try again in a few seconds";
      }
    }
    return this.takeover.takeBack(false);
  }

  private allowedToCall({ mode }: FlightState): boolean {
    return this.lent && (mode === "guided" || mode === "holding");
  }

  private take(words: string): void {
    this.lent = this.grounding = false;
    this.takeover.report(words);
  }
}

function switchedTo({ failsafe, modeName, mode }: FlightState): string {
  if (failsafe) return `a failsafe has switched it to ${modeName}${failsafe.cause ? `, as ${failsafe.cause}` : ""}`;
  return mode === "guided"
    ? `it is back in ${modeName}, unasked`
    : `a pilot or a failsafe has switched it to ${modeName}`;
}

const armedIn = ({ modeName }: FlightState) => `somebody else has armed it in ${modeName}`;

function disarmed({ failsafe, mode, modeName, inAir }: FlightState): string {
  const who = failsafe ? "a failsafe" : "a pilot or a failsafe";
  const what = inAir && mode !== "landing" ? "disarmed it" : "landed and disarmed it";
  return `${who} has ${what} in ${modeName}${failsafe?.cause ? `, as ${failsafe.cause}` : ""}`;
}
