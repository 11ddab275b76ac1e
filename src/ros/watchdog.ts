/** A guard's side of its watchdog: the process that stops the vehicle if the guard dies or freezes. */
import { type ChildProcess, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { entryPath } from "../installation.js";
import type { Origin, Vehicle } from "../model/fleet.js";
import type { Check } from "../motion/driver.js";
import { failed, ok } from "../operator/preflight.js";
import { WatchdogStops } from "./watchdog-stops.js";

export const WATCHDOG_NODE = "muster_watchdog";
const BEAT_MS = 100;
const RESTART_MS = 1000;
const DISMISSAL_MS = 2000;

export interface WatchdogConfig {
  readonly vehicle: Vehicle;
  readonly origin: Origin | undefined;
  /** A file that holds the process id of the vehicle's latest guard, so that an earlier one's watchdog stands down. */
  readonly guardFile: string;
  /** Whether a host would start another guard, so that one which stays frozen is better killed. */
  readonly hosted: boolean;
}

export type ToWatchdog =
  | { readonly kind: "config"; readonly config: WatchdogConfig; readonly guardPid: number }
  /** `ours` is false while a pilot or a failsafe has the vehicle. */
  | { readonly kind: "beat"; readonly ours: boolean }
  | { readonly kind: "dying" | "dismissed" };

export type FromWatchdog =
  | { readonly kind: "ready" }
  /** Before its first command to a frozen guard's vehicle, and after its last. */
  | { readonly kind: "stopping" | "stopped" }
  | { readonly kind: "failed"; readonly because: string };

interface Watched {
  ours(): boolean;
  /** This process was frozen, the watchdog has stopped the vehicle, and the guard may steer it again. */
  stopped(): void;
}

export class Watchdog {
  readonly stops = new WatchdogStops();
  private child: ChildProcess | undefined;
  private check = failed("watchdog", "it is still starting");
  private readonly beats;
  private restart: NodeJS.Timeout | undefined;
  private over = false;

  /** Must be made before the guard commands anything. */
  constructor(
    private readonly config: WatchdogConfig,
    private readonly watched: Watched,
  ) {
    this.stops.changes$.subscribe((underWay) => underWay || this.over || watched.stopped());
    this.start();
    this.beats = setInterval(() => this.beat(), BEAT_MS);
  }

  inspect(): Check[] {
    return [this.check];
  }

  /** The guard can no longer look after the vehicle. Takes effect even if this process ends in the same turn. */
  abandon(): void {
    this.end("dying");
    this.child?.unref();
    this.child?.channel?.unref();
  }

  /** The vehicle is at rest, or is not Muster's to stop. */
  async dismiss(): Promise<void> {
    const { child } = this;
    this.end("dismissed");
    if (!child) return;
    const overdue = setTimeout(() => child.kill("SIGKILL"), DISMISSAL_MS);
    await new Promise((resolve) => child.once("close", resolve));
    clearTimeout(overdue);
  }

  private end(kind: "dying" | "dismissed"): void {
    if (this.over) return;
    this.over = true;
    clearInterval(this.beats);
    clearTimeout(this.restart);
    this.tell({ kind });
  }

  private start(): void {
    let cause: string | undefined;
    try {
      writeFileSync(this.config.guardFile, String(process.pid));
    } catch (error) {
      return this.fail((error as Error).message);
    }
    // It must see the guard's topics under the same names. Of two rules for its own name, the first counts.
    const remaps = process.argv.includes("--ros-args") ? process.argv.slice(process.argv.indexOf("--ros-args")) : [];
    const args = [entryPath("watchdog"), "--ros-args", "-r", `__node:=${WATCHDOG_NODE}`, "--", ...remaps];
    // In a session of its own, no signal to the guard's group reaches it. A shared pipe would hold up a restart.
    const child = (this.child = spawn(process.execPath, args, {
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
    }));
    child.on("message", (news: FromWatchdog) => {
      if (news.kind === "failed") cause = news.because;
      else if (news.kind === "ready") this.check = ok("watchdog", "ready to stop the vehicle if its guard dies");
      else if (news.kind === "stopping") this.stops.begin();
      else this.stops.end();
    });
    child.on("error", ({ message }) => (cause = message));
    child.on("close", (status, signal) => this.fail(cause ?? `it ended with ${signal ?? `status ${status}`}`));
    this.tell({ kind: "config", config: this.config, guardPid: process.pid });
  }

  private fail(because: string): void {
    this.child = undefined;
    this.stops.end();
    this.check = failed("watchdog", `${because}, so nothing would stop the vehicle if its guard died`);
    if (!this.over) this.restart = setTimeout(() => this.start(), RESTART_MS);
  }

  private beat(): void {
    this.tell({ kind: "beat", ours: this.watched.ours() });
  }

  private tell(message: ToWatchdog): void {
    if (this.child?.connected) this.child.send(message, () => undefined);
  }
}
