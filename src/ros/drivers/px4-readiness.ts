/** What PX4's failsafe flags say, in words. It sends neither its messages nor its parameters over DDS. */
import type { Check } from "../../motion/driver.js";

export type FailsafeFlags = Readonly<Record<string, boolean | number | undefined>>;

/** What stops PX4 from arming in Offboard, or takes it out of that. */
const FAULTS = {
  geofence_breached: "it is outside its own geofence (GF_ACTION)",
  battery_warning: "its battery is low",
  battery_low_remaining_time: "its battery is low",
  battery_unhealthy: "its battery is unhealthy",
  attitude_invalid: "it has no attitude estimate",
  angular_velocity_invalid: "it has no gyro data",
  local_altitude_invalid: "it has no height estimate",
  local_position_invalid: "it has no position estimate",
  local_velocity_invalid: "it has no position estimate",
  wind_limit_exceeded: "the wind is above COM_WIND_MAX",
  flight_time_limit_exceeded: "it has flown for COM_FLT_TIME_MAX",
  fd_critical_failure: "it is tilted too far",
  fd_esc_arming_failure: "an ESC has not armed",
  fd_imbalanced_prop: "a propeller is out of balance",
  fd_motor_failure: "a motor has failed",
};

/** Each requirement that a mode may have and Muster's flying has not, with the flag that says it is unmet. */
const NEEDS = [
  ["mode_req_offboard_signal", "offboard_control_signal_lost"],
  ["mode_req_manual_control", "manual_control_signal_lost"],
  ["mode_req_mission", "auto_mission_missing"],
] as const;

function faults(flags: FailsafeFlags): string | undefined {
  const found = Object.entries(FAULTS).flatMap(([flag, words]) => (flags[flag] ? [words] : []));
  return found.length > 0 ? [...new Set(found)].join(", and ") : undefined;
}

export function failsafeCause(flags: FailsafeFlags): string | undefined {
  return faults(flags) ?? (flags.offboard_control_signal_lost ? "Muster's setpoints stopped reaching it" : undefined);
}

export function whyUnready(flags: FailsafeFlags): string {
  const station = flags.gcs_connection_lost ? " It has no ground station, which it needs unless NAV_DLL_ACT is 0." : "";
  return faults(flags) ?? `its preflight checks fail.${station} QGroundControl, or "commander check", names the check`;
}

/** PX4 says only whether it could arm in the mode that it is in. */
export function px4Readiness(passes: boolean, onlyThisMode: boolean, modeName: string, why: string): Check {
  const what = "autopilot";
  if (passes) return { what, verdict: "ok", detail: "PX4's preflight checks pass" };
  if (!onlyThisMode) return { what, verdict: "failed", detail: `PX4 would not arm: ${why}` };
  return {
    what,
    verdict: "warning",
    detail: `PX4 cannot arm in ${modeName} as it is, and cannot tell yet if it would once Muster sends setpoints`,
  };
}

/** Whether the mode that it is in is enough to explain why its checks fail. */
export function modeIsUnready(flags: FailsafeFlags, navState: number, outdoors: boolean): boolean {
  const requires = (mask: string) => ((Number(flags[mask] ?? 0) >>> navState) & 1) === 1;
  const unmet =
    requires("mode_req_prevent_arming") ||
    NEEDS.some(([mask, flag]) => requires(mask) && flags[flag]) ||
    (!outdoors && requires("mode_req_global_position") && !!flags.global_position_invalid);
  return unmet && !faults(flags);
}
