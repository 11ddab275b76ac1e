/** The parameters that an autopilot must have for Muster to fly it, and what its health bits mean. */
import type { Check } from "../../motion/driver.js";
import type { FlightState } from "./autopilot.js";
import { px4Readiness } from "./px4-readiness.js";

export type Firmware = "px4" | "ardupilot";

/** Of MAVLink's SYS_STATUS. */
export const HEALTH = { transmitter: 0x1_0000, prearm: 0x1000_0000 };

interface Rule {
  readonly names: readonly string[];
  /** What is wrong with these values and what to set, if anything is. */
  fault(values: number[], hasTransmitter: boolean): string | false;
}

const rule = (names: string[], fault: Rule["fault"]): Rule => ({ names, fault });
const FALLS = "so a drone that has lost Muster would hover until it falls";

const RULES: Record<Firmware, Rule[]> = {
  px4: [
    rule(
      ["COM_OBL_RC_ACT"],
      ([action]) =>
        ![3, 4, 5].includes(action!) &&
        `a drone that loses Muster would ${action! < 3 ? "be left to the sticks" : "fall"}. Set it to 5 (Hold), 3 (Return) or 4 (Land)`,
    ),
    rule(["COM_OF_LOSS_T"], ([seconds]) => seconds! < 1 && "a short gap in the link would end Offboard. Set it to 1"),
    rule(
      ["COM_RC_OVERRIDE"],
      ([bits], hasTransmitter) =>
        hasTransmitter && !(bits! & 2) && `the sticks would do nothing while Muster flies. Set it to ${bits! | 2}`,
    ),
    rule(
      ["COM_LOW_BAT_ACT"],
      ([action]) => action === 0 && `a flat battery only warns, ${FALLS}. Set it to 3 (Return)`,
    ),
  ],
  ardupilot: [
    rule(
      ["BATT_FS_LOW_ACT", "BATT_FS_CRT_ACT"],
      (actions) =>
        actions.every((action) => action === 0) &&
        `a flat battery only warns, ${FALLS}. Set BATT_FS_LOW_ACT to 2 (RTL) or 1 (Land)`,
    ),
    rule(["FS_EKF_THRESH"], ([limit]) => limit! <= 0 && "it would fly on with a bad position. Set it to 0.8"),
    rule(
      ["GUID_OPTIONS"],
      ([bits]) => !!(bits! & 64) && `each setpoint would start a new waypoint. Set it to ${bits! & ~64}`,
    ),
  ],
};

export const BEHIND: Check = {
  what: "MAVROS",
  verdict: "failed",
  detail:
    "it is too busy to pass setpoints on in time, as it is for some seconds while it reads the autopilot's parameters. If this lasts, its computer is overloaded",
};

export const parameterNames = (firmware: Firmware): string[] => RULES[firmware].flatMap(({ names }) => names);

/** `values` is absent where MAVROS runs without its `param` plugin. */
export function parameterChecks(
  firmware: Firmware,
  values: ReadonlyMap<string, number> | undefined,
  hasTransmitter: boolean,
): Check[] {
  const what = "failsafe settings";
  if (!values) return [{ what, verdict: "warning", detail: "they cannot be read without MAVROS's param plugin" }];
  const missing = parameterNames(firmware).find((name) => !values.has(name));
  if (missing) {
    const detail = `MAVROS has not read ${missing}. It begins 10 s after it connects. If this lasts, call its service param/pull, and check that the driver's autopilot is ${firmware}`;
    return [{ what, verdict: "failed", detail }];
  }
  const shown = (names: readonly string[]) =>
    names.map((name) => `${name} is ${+values.get(name)!.toFixed(3)}`).join(", ");
  const failures = RULES[firmware].flatMap(({ names, fault }): Check[] => {
    const found = fault(
      names.map((name) => values.get(name)!),
      hasTransmitter,
    );
    return found ? [{ what: names[0]!, verdict: "failed", detail: `${shown(names)}: ${found}` }] : [];
  });
  return failures.length > 0 ? failures : [{ what, verdict: "ok", detail: shown(parameterNames(firmware)) }];
}

/** `health` is absent before MAVROS 2.7, and `why` is what the autopilot has said. */
export function readiness(
  firmware: Firmware,
  { armed, mode, modeName }: FlightState,
  { health, why, outdoors }: { health: number | undefined; why: string | undefined; outdoors: boolean },
): Check {
  const what = "autopilot";
  if (health === undefined) return { what, verdict: "warning", detail: "MAVROS does not say whether it would arm" };
  const passes = armed || !!(health & HEALTH.prearm);
  const reason = why ?? "its checks fail, and a ground station names the check";
  if (firmware === "ardupilot") {
    if (passes) return { what, verdict: "ok", detail: "ArduPilot's pre-arm checks pass" };
    return { what, verdict: "failed", detail: `ArduPilot would not arm: ${reason}` };
  }
  const manual = mode === "other" && !modeName.startsWith("AUTO.");
  const onlyThisMode = manual ? !(health & HEALTH.transmitter) : mode === "holding" ? !outdoors : mode !== "guided";
  return px4Readiness(passes, onlyThisMode, modeName, reason);
}
