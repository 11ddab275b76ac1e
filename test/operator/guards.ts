/** Real guards on a real broker, each with a rover that only notes its commands. They have no agents. */
import { EMPTY, NEVER, defer } from "rxjs";
import { realClock } from "../../src/agent/clock.js";
import { Caller } from "../../src/operator/caller.js";
import { operatorsChannel, robotsChannel } from "../../src/operator/channel.js";
import { Control } from "../../src/operator/control.js";
import { guardEndpoint } from "../../src/operator/guard.js";
import { Responder } from "../../src/operator/responder.js";
import { teamOf } from "../../src/operator/team.js";
import { Guard } from "../../src/guard/guard.js";
import { compileInline } from "../support/compile.js";

export async function openGuards(count: number, connection, patienceMs = 20_000) {
  const names = Array.from({ length: count }, (_, index) => `r${index}`);
  const rover = (x: number) => ({
    kind: "rover",
    driver: "cmd_vel",
    home: [x, 0],
    fence: { x: [x - 4, x + 4], y: [-5, 50] },
    actions: { Drive: [{ go_to: [x, 40] }] },
  });
  const { fleet } = compileInline({
    recipes: "R => Goal\nSUBACTIONS: Drive\nSUCCEED_WHEN: Drive",
    mission: { goal: "Goal", agents: Object.fromEntries(names.map((name) => [name, { can: ["Drive"] }])) },
    fleet: { vehicles: Object.fromEntries(names.map((name, index) => [name, rover(20 * index)])) },
  });
  const tuning = { team: fleet.team, connection, notice() {} };
  const clock = realClock();
  const guards = await Promise.all(
    [...fleet.vehicles.values()].map(async (vehicle) => {
      const commands = [];
      const noting = (what, motion) => () => defer(() => (commands.push({ what, atMs: performance.now() }), motion));
      const driver = {
        goTo: noting("go", NEVER),
        hold: noting("stop", EMPTY),
        land: noting("stop", EMPTY),
        cutMotors: () => commands.push({ what: "cut" }),
        release() {},
        pose: () => ({ ...vehicle.home, atMs: clock.now() }),
        battery$: NEVER,
        pilot$: NEVER,
      };
      const body = new Guard({ fleet, vehicle, clock, driver, beacons: { send() {}, beacons$: NEVER } });
      const channel = await robotsChannel(tuning);
      const stopped = new AbortController().signal;
      new Responder(
        channel,
        guardEndpoint({ vehicle, guard: body, driver, stopped, edition: "", nowMs: clock.now, checks: () => [] }),
      );
      let goals = 0;
      const drive = () => {
        body.lease(600_000);
        body.start({ id: String(goals++), action: "Drive", step: "Goal/Drive" });
      };
      return { body, channel, commands, drive };
    }),
  );
  const channel = await operatorsChannel(tuning);
  const control = new Control(new Caller(channel), teamOf(fleet), patienceMs);
  const close = async () => {
    for (const { body } of guards) body.close();
    await Promise.all([channel, ...guards.map((guard) => guard.channel)].map((each) => each.close()));
  };
  return { guards, channel, control, close };
}
