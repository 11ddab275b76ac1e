/** A simulated drone as its pilot knows it: over a link of the pilot's own, and by the simulator's ground truth. */
import { expect } from "vitest";
import type { Mavlink } from "./mavlink.js";
import { clock } from "./sandbox.js";
import { ORIGIN, type Site, within } from "./site.js";
import { type Sample, Track } from "./track.js";

/** Where it truly is in the site's frame, and what its autopilot last said of itself. */
export interface Truth extends Sample {
  readonly z: number;
  /** The autopilot's own clock, which falls behind on a busy machine. */
  readonly bootMs: number;
  readonly climb: number;
  readonly armed: boolean;
  readonly mode: string;
}

/** `guided` is the mode in which it obeys Muster, and `position` the one in which it obeys the sticks. */
export type Mode = "guided" | "position" | "hold" | "return" | "land";

export interface Dialect {
  /** The `custom_mode` of each in a heartbeat. */
  readonly modes: Record<Mode, number>;
  /** The second and third parameters of the command that selects a `custom_mode`. */
  selection(mode: number): { p2: number; p3?: number };
  /** PX4 sends an integer parameter's bytes, and ArduPilot its value as a float. */
  readonly integersAsBytes: boolean;
}

const COMMAND = { setMode: 176, interval: 511 };
const [ARMED, INT32, GROUND_STATION, NO_AUTOPILOT] = [128, 6, 6, 8];
const PREARM_CHECKS = 1 << 28;
/** A hovering PX4 wanders at up to 0.4 m/s in its simulator. */
export const REST_MPS = 0.6;

const [SEMI_MAJOR_M, ECCENTRICITY_2] = [6_378_137, 6.69437999e-3];
const RAD = Math.PI / 180;
const squash = 1 - ECCENTRICITY_2 * Math.sin(ORIGIN.lat * RAD) ** 2;
const METRES_A_DEGREE = {
  north: (RAD * SEMI_MAJOR_M * (1 - ECCENTRICITY_2)) / squash ** 1.5,
  east: (RAD * SEMI_MAJOR_M * Math.cos(ORIGIN.lat * RAD)) / Math.sqrt(squash),
};

export const onEarth = ([x, y]: number[]) => ({
  lat: ORIGIN.lat + y / METRES_A_DEGREE.north,
  lon: ORIGIN.lon + x / METRES_A_DEGREE.east,
});

export class Drone extends Track<Truth> {
  /** The autopilot's messages to its pilot. */
  readonly said: string[] = [];
  /** Whether its own checks would let it arm. */
  fit = false;
  private state = { armed: false, mode: "unknown", bootMs: 0 };
  private held: object | undefined;

  constructor(
    site: Site,
    name: string,
    readonly link: Mavlink,
    private readonly dialect: Dialect,
  ) {
    super(site, name, ({ armed, mode }) => `${armed ? "armed" : "disarmed"}, ${mode}`);
    const log: string[] = [];
    link.on("heartbeat", ({ mode: code, flags }) => {
      const mode = Object.entries(dialect.modes).find(([, it]) => it === code)?.[0] ?? `0x${code.toString(16)}`;
      Object.assign(this.state, { mode, armed: (flags & ARMED) !== 0 });
    });
    link.on("attitude", ({ bootMs }) => (this.state.bootMs = bootMs));
    link.on("health", ({ healthy }) => (this.fit = (healthy & PREARM_CHECKS) !== 0));
    link.on("text", ({ text }) => {
      this.said.push(text);
      log.push(`${clock()} ${text}`);
    });
    const timers = [
      setInterval(() => link.send("heartbeat", { type: GROUND_STATION, autopilot: NO_AUTOPILOT, version: 3 }), 500),
      setInterval(() => this.held && link.send("sticks", this.held), 50),
    ];
    site.test.onTestFinished(() => {
      timers.forEach(clearInterval);
      link.close();
    });
    site.tell(() => [`${name}'s simulator ran at ${this.pace()} of real time. It told its pilot:`, ...log].join("\n"));
  }

  /** Takes a sample from the simulator, in degrees, metres above the sea, and metres a second. */
  observe(lat: number, lon: number, amsl: number, [north, east, down]: number[]): void {
    const [x, y] = [(lon - ORIGIN.lon) * METRES_A_DEGREE.east, (lat - ORIGIN.lat) * METRES_A_DEGREE.north];
    const motion = { speed: Math.hypot(north, east, down), climb: -down };
    this.track.push({ atMs: Date.now(), x, y, z: amsl - ORIGIN.amsl, ...motion, ...this.state });
  }

  landed(timeoutMs?: number): Promise<Truth> {
    return this.until("had landed and disarmed", ({ armed, z }) => !armed && z < 0.3, timeoutMs);
  }

  /** The pilot flicks the mode switch. */
  async select(mode: Mode): Promise<Truth> {
    if (mode === "position" && !this.held) {
      // PX4 refuses this mode until it has heard a transmitter for a while.
      this.sticks();
      await this.watch(1000);
    }
    await this.command(COMMAND.setMode, { p1: 1, ...this.dialect.selection(this.dialect.modes[mode]) });
    return this.until(`was in ${mode} mode`, (truth) => truth.mode === mode, 10_000);
  }

  /** The pilot holds the sticks here from now on, each from -1 to 1. Until then it has no transmitter. */
  sticks({ forward = 0, right = 0, up = 0 } = {}): void {
    this.held = { forward: forward * 1000, right: right * 1000, throttle: 500 + up * 500 };
  }

  /** Repeats a command until it is accepted. */
  async command(command: number, values: object): Promise<void> {
    const accepted = (ack) => ack.command === command && ack.result === 0;
    await this.ask(`command ${command}`, () => this.link.send("command", { command, ...values }), "ack", accepted);
  }

  async stream(id: number, hertz: number): Promise<void> {
    await this.command(COMMAND.interval, { p1: id, p2: hertz ? 1e6 / hertz : -1 });
  }

  async set(name: string, value: number): Promise<void> {
    const read = () => this.link.send("readParameter", { name, index: -1 });
    const { type } = await this.ask(`reading ${name}`, read, "parameter", (it) => it.name === name);
    const asBytes = this.dialect.integersAsBytes && type === INT32;
    const bits = asBytes ? value : new Int32Array(Float32Array.of(value).buffer)[0];
    const write = () => this.link.send("setParameter", { name, bits, type });
    await this.ask(`setting ${name}`, write, "parameter", (it) => it.name === name && it.bits === bits);
  }

  private async ask(what: string, send: () => void, answer: string, fits: (message: any) => boolean) {
    const answers = [];
    const hear = (message) => answers.push(message);
    this.link.on(answer, hear);
    const repeating = setInterval(send, 500);
    send();
    try {
      return await within(30_000, () => answers.find(fits) ?? expect.unreachable(`${this.name} ignored ${what}`), 20);
    } finally {
      clearInterval(repeating);
      this.link.off(answer, hear);
    }
  }

  /** While it was armed. Muster goes by the wall clock, so a slow simulator looks to it like a sluggish drone. */
  pace(): string {
    const flown = this.track.filter(({ armed }) => armed);
    const span = (clock: "bootMs" | "atMs") => flown.at(-1)?.[clock] - flown[0]?.[clock];
    return flown.length > 1 ? `${Math.round((100 * span("bootMs")) / span("atMs"))}%` : "an unknown share";
  }
}
