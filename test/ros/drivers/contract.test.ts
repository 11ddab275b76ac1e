/** One suite for every driver: a real `muster vehicle` over DDS, with the stack's own interface package. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { teamTrace } from "../../../src/ros/trace.js";
import { collect, soon } from "../support.js";
import { atRest, distance, Lab } from "./lab.js";
import { ORIGIN, patient, STACKS } from "./stacks.js";

for (const { title, runs, settings, start, refusal, hasPilot } of STACKS) {
  const flies = settings.kind !== "rover";
  const { speed } = settings.limits;
  /** Seven seconds away, and to the north-east, so that swapped or mirrored axes show. */
  const far = [6.3 * speed, 3 * speed];
  const near = [1.5 * speed, 0.5 * speed];
  const toleranceM = 0.3 * speed;

  async function setUp(test) {
    const lab = new Lab(test);
    const own = { home: [0, 0], idle: "10min", lost_link: { hold: "3s", then: flies ? "land" : "hold" } };
    lab.plan({
      origin: ORIGIN,
      fence: { x: [-5, 25], y: [-5, 15] },
      ceiling: 10,
      vehicles: { robot: { ...patient(settings), ...own } },
      actions: {
        Crossing: [{ go_to: { x: far[0], y: far[1], yaw: 1 } }],
        Nearing: [{ go_to: near }],
        Homing: ["go_home"],
      },
    });
    const stack = await start(lab, "robot");
    const underWay = () => soon(() => expect(stack.craft.at[0]).toBeGreaterThan(0.6 * speed));
    const stopsShort = async () => {
      const at = await atRest(stack.craft);
      expect(at[0]).toBeLessThan(far[0] - 2 * toleranceM);
      return at;
    };
    const isDown = () => soon(() => expect([stack.craft.at[2] < 0.05, stack.craft.armed]).toEqual([true, false]));
    return { lab, ...stack, underWay, stopsShort, isDown };
  }

  describe.skipIf(!runs).concurrent(`the driver ${title} (needs ROS 2 and that stack's packages)`, () => {
    it("sets out, suspends, resumes, arrives, cancels, and comes down on Ctrl-C", async (test) => {
      const { lab, craft, underWay, stopsShort, isDown } = await setUp(test);
      const { server, body, begin } = await lab.vehicle("robot");
      const crossing = begin("Crossing");
      await underWay();
      body.suspend(crossing.goal);
      const held = await stopsShort();
      expect(held[2]).toBeCloseTo(settings.cruise ?? 0, 0);
      // Within a margin of the straight line.
      expect(Math.abs(held[1] - (held[0] * far[1]) / far[0])).toBeLessThan(toleranceM);
      body.resume(crossing.goal);
      expect(await crossing.ended()).toMatchObject({ result: "success" });
      expect(distance(craft.at, far)).toBeLessThan(toleranceM);
      if (refusal) expect(Math.abs(craft.yaw - 1)).toBeLessThan(0.3);

      const homing = begin("Homing");
      await soon(() => expect(craft.at[0]).toBeLessThan(far[0] - speed));
      body.cancel(homing.goal);
      expect((await atRest(craft))[0]).toBeGreaterThan(2 * toleranceM);
      expect(homing.result()).toBeUndefined();

      server.child.kill("SIGINT");
      expect(await server.exited).toBe(0);
      await isDown();
      expect(craft.topMps).toBeGreaterThan(0.7 * speed);
      expect(craft.topMps).toBeLessThan(1.2 * speed);
      lab.expectNoFaults();
    });

    it(`${refusal ? "is unable while the stack refuses, then works, and " : ""}is unable when the stack dies`, async (test) => {
      const { lab, craft, child, tell, underWay } = await setUp(test);
      if (refusal) tell("refusing");
      const { begin, fit } = await lab.vehicle("robot");
      if (refusal) {
        await sleep(1000);
        expect(await begin("Crossing").ended()).toMatchObject({
          result: "unable",
          because: expect.stringMatching(refusal),
        });
        expect([craft.at, craft.armed]).toEqual([[0, 0, 0], false]);
        tell("refusing", false);
        await sleep(1500);
        await fit();
      }
      const crossing = begin("Crossing");
      await underWay();
      child.kill("SIGKILL");
      const because = /pose|does not answer|is gone|not heard|silent/;
      expect(await crossing.ended()).toMatchObject({ result: "unable", because: expect.stringMatching(because) });
      lab.expectNoFaults();
    });

    it(`${flies ? "holds and then lands" : "stops"} when its agent is killed`, async (test) => {
      const { lab, craft, underWay, stopsShort, isDown } = await setUp(test);
      // Slowly, since the lease outlasts the agent by the blackout.
      lab.write("fleet.yaml", lab.read("fleet.yaml").replace(`speed: ${speed}`, `speed: ${speed / 2}`));
      lab.muster("vehicle", "--name", "robot");
      await lab.served(["/robot"]);
      const trace = collect(teamTrace(await lab.node(), lab.team));
      const agent = lab.agent("robot");
      await lab.order();
      await underWay();
      agent.child.kill("SIGKILL");
      await soon(() => expect(trace.map(({ kind }) => kind)).toContain("guarded"));
      const held = await stopsShort();
      await isDown();
      expect(distance(craft.at, held.slice(0, 2))).toBeLessThan(toleranceM);
      lab.expectNoFaults();
    });

    if (!hasPilot) return;

    it("leaves the vehicle to a pilot, and takes it up again when it is handed back", async (test) => {
      const { lab, craft, tell, underWay } = await setUp(test);
      const { body, begin, does, fit } = await lab.vehicle("robot");
      const crossing = begin("Crossing");
      await underWay();
      tell("pilot");
      expect(await crossing.ended()).toMatchObject({ result: "unable", because: expect.stringMatching(/pilot/) });
      const left = await atRest(craft);
      body.land();
      expect(await begin("Homing").ended()).toMatchObject({ result: "unable" });
      expect(distance(await atRest(craft), left)).toBeLessThan(0.1);
      tell("pilot", false);
      // It has no switch by which a pilot could hand it back.
      if (title === "crazyswarm2") await lab.release("robot");
      await fit();
      await does("Nearing");
      expect(distance(craft.at, near)).toBeLessThan(toleranceM);
      lab.expectNoFaults();
    });
  });
}
