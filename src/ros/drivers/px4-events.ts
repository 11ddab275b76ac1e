/** PX4's failed arming checks, in words. It sends its own words only to a ground station, and numbers to MAVROS. */

export interface StatusEvent {
  readonly severity: number;
  readonly px4_id: number;
  /** Of a failed check: four bytes for the modes that it bars, and then the part at fault. */
  readonly arguments: ArrayLike<number>;
}

/** By the name of the event, after `check_`. */
const CHECKS = {
  armable_configuration: "COM_ARMABLE is 0",
  rc_dl_no_dllink: "it has no ground station, which it needs unless NAV_DLL_ACT is 0",
  modes_local_pos: "it has no position estimate",
  modes_local_alt: "it has no height estimate",
  man_control_kill_engaged: "its kill switch is on",
  man_control_rtl_engaged: "its return switch is on",
  system_safety_button: "its safety button has not been pressed",
  system_usb_connected: "USB is plugged in",
  system_no_global_pos: "it has no global position, which COM_ARM_WO_GPS asks for",
  system_flight_term_active: "its flight has been terminated",
  accel_not_calibrated: "its accelerometer is not calibrated",
  gyro_not_calibrated: "its gyro is not calibrated",
  mag_not_calibrated: "its compass is not calibrated",
  estimator_heading_not_stable: "its heading has not settled",
  estimator_mag_interference: "something is disturbing its compass",
  missing_fmu_sdcard: "it has no SD card",
};

/** By the index of PX4's health component. */
const PARTS: Record<number, string> = {
  1: "barometer",
  3: "satellite receiver",
  7: "transmitter",
  8: "motors",
  11: "battery",
  17: "position estimate",
  27: "compass",
  28: "accelerometer",
  29: "gyro",
};
const ERROR = 3;

/** The lowest 24 bits of the name's FNV-1a hash. */
const idOf = (name: string) =>
  Buffer.from(name).reduce((hash, byte) => Math.imul(hash ^ byte, 0x0100_0193), 0x811c_9dc5) & 0xff_ffff;
const WORDS = new Map(Object.entries(CHECKS).map(([name, words]) => [idOf(`check_${name}`), words]));

export function failedCheck({ severity, px4_id, arguments: bytes }: StatusEvent): string | undefined {
  const modes = [0, 1, 2, 3].map((index) => bytes[index]);
  if (WORDS.has(px4_id)) return modes.some(Boolean) ? WORDS.get(px4_id) : undefined;
  const part = PARTS[bytes[4]!];
  return part && severity <= ERROR && modes.every((byte) => byte === 0xff) ? `a check of its ${part} fails` : undefined;
}
