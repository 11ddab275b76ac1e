/** What the middlewares do differently, or only now and then. */
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { PERCEPTS } from "../../src/ros/graph.js";
import { RemoteBody } from "../../src/ros/remote-body.js";
import { teamTrace, tracePublisher } from "../../src/ros/trace.js";
import { roverSite } from "./rover.js";
import { collect, linkIn, noRos, openNode, soon } from "./support.js";

describe.skipIf(noRos)("DDS (needs ROS 2)", () => {
  it.for(["goal", "result", "cancel"])(
    "leaves a guard at work when its %s response cannot reach a client",
    async (service) => {
      const site = await roverSite();
      const vehicle = site.startVehicle();
      const link = linkIn(site.folder);
      const states = collect(site.node.listen(link.state));
      await soon(() => expect(states).not.toEqual([]));
      // A transient local client matches the server's requests and never its responses.
      const client = site.node.alter((owner, rcl: any) => {
        const qos = { [`${service}ServiceQosProfile`]: new rcl.QoS(1, 10, 1, 1) };
        return new rcl.ActionClient(owner, link.perform.type, link.perform.name, { qos });
      });
      await sleep(2000);
      const sending = client.sendGoal({ id: "lost", action: "Blinking", lease: { life: states[0].life } });
      const answer = sending.then((sent) => (service === "result" ? sent.getResult() : sent.cancelGoal()));
      const cancelling = service === "result" && sending.then((sent) => sent.cancelGoal());
      expect(await Promise.race([answer, sleep(3000, "lost")])).toBe("lost");
      await cancelling;

      const body = new RemoteBody(await openNode(site.namespace), link, 3000);
      const reports = collect(body.reports$);
      await soon(() => expect(body.problem(), vehicle.output).toBeUndefined(), 10_000);
      body.lease(10_000);
      body.start({ id: "next", action: "Blinking", step: "Errand/Blinking" });
      await soon(() => expect(reports).toContainEqual({ kind: "result", goal: "next", result: "success" }), 10_000);
      body.close();
    },
  );

  it("delivers a burst of 1,000 percepts whole", async () => {
    const namespace = `/burst_${process.pid}`;
    const publisher = (await openNode(namespace)).publisher(PERCEPTS);
    const heard = collect((await openNode(namespace)).listen(PERCEPTS));
    await soon(() => expect(publisher.subscribers()).toBe(1));
    await sleep(1000);
    const serials = Array.from({ length: 1000 }, (_, index) => index + 1);
    for (const serial of serials) publisher.publish({ serial, event: "Found" } as any);
    await soon(() => expect(heard.map(({ serial }) => serial)).toEqual(serials), 10_000);
  });

  it("gives a late listener an agent's last 400 decisions at least", async () => {
    const team = `late${process.pid}`;
    const publish = tracePublisher(await openNode(), team, "Alpha" as any);
    const steps = Array.from({ length: 1000 }, (_, index) => `Step${index}`);
    for (const action of steps) publish({ kind: "started", action } as any);
    await sleep(500);
    const heard = collect(teamTrace(await openNode(), team));
    await soon(() => expect(heard.slice(-400).map(({ action }) => action)).toEqual(steps.slice(-400)), 10_000);
  });
});
