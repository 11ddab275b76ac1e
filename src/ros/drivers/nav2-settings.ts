/** What Nav2 says of itself: whether its servers are active, and how its controller is set. */
import type { Check } from "../../motion/driver.js";
import type { DriverContext } from "./context.js";
import { serviceClient } from "./motion.js";
import { poll } from "./watch.js";

const CONTROLLER = "controller_server";
const SERVERS = ["bt_navigator", "planner_server", CONTROLLER];
const ASK_MS = 2000;
/** What DWB, MPPI, Regulated Pure Pursuit and the Graceful Controller call their top speed. */
const TOP_SPEED = /\.(max_vel_x|vx_max|desired_linear_vel|v_linear_max)$/;
const TOLERANCE = /\.xy_goal_tolerance$/;
const SHIPPED_TOLERANCE_M = 0.25;

export class Nav2Settings {
  /** The controller's top speed, and the parameter that sets it. */
  top: { readonly name: string; readonly mps: number } | undefined;
  /** How far from the end of its path the controller may stop. */
  toleranceM = SHIPPED_TOLERANCE_M;
  /** Of the servers that go by their usual names. */
  private readonly states = new Map<string, string>();
  private readonly list;
  private readonly get;

  constructor(private readonly context: DriverContext) {
    const client = <Response>(name: string, type: string) => serviceClient<Response>(context, { name, type });
    this.list = client<{ result: { names: string[] } }>(
      `${CONTROLLER}/list_parameters`,
      "rcl_interfaces/srv/ListParameters",
    );
    this.get = client<{ values: { double_value: number }[] }>(
      `${CONTROLLER}/get_parameters`,
      "rcl_interfaces/srv/GetParameters",
    );
    for (const server of SERVERS) {
      const state = client<{ current_state: { label: string } }>(`${server}/get_state`, "lifecycle_msgs/srv/GetState");
      const ask = async () => {
        const { label } = (await state({})).current_state;
        if (server === CONTROLLER && label === "active" && this.states.get(server) !== label) await this.read();
        this.states.set(server, label);
      };
      let askedMs = -Infinity;
      poll(context.node, ASK_MS / 10, () => {
        if (performance.now() - askedMs < ASK_MS || !(this.states.has(server) || state.available())) return;
        askedMs = performance.now();
        ask().catch(() => this.states.set(server, "silent"));
      });
    }
  }

  inspect(): Check[] {
    const checks = [...this.states].map(([what, state]): Check => {
      if (state === "active") return { what, verdict: "ok", detail: state };
      const advice =
        state === "silent" ? "Restart Nav2" : "Start Nav2 with autostart:=true, and give it its first pose";
      return { what, verdict: "failed", detail: `it is ${state}. ${advice}` };
    });
    const { top } = this;
    const { speedMps } = this.context.vehicle.limits;
    if (top && speedMps > top.mps + 1e-6) {
      const detail = `it will drive at ${top.mps} m/s and not ${speedMps}. Lower limits.speed, or raise ${top.name}`;
      checks.push({ what: "top speed", verdict: "warning", detail });
    }
    return checks;
  }

  private async read(): Promise<void> {
    const { result } = await this.list({ prefixes: [], depth: 0n });
    const names = result.names.filter((name) => TOP_SPEED.test(name) || TOLERANCE.test(name));
    const { values } = await this.get({ names });
    const named = (pattern: RegExp) =>
      names
        .map((name, index) => ({ name, value: values[index]?.double_value ?? 0 }))
        .filter(({ name, value }) => pattern.test(name) && value > 0)
        .sort((a, b) => a.value - b.value);
    // A speed limit goes to every controller that is loaded, so it must suit the slowest.
    const [slowest] = named(TOP_SPEED);
    this.top = slowest && { name: slowest.name, mps: slowest.value };
    this.toleranceM = named(TOLERANCE).at(-1)?.value ?? SHIPPED_TOLERANCE_M;
  }
}
