import { describe, expect, it } from "vitest";
import { RosNode } from "../../src/ros/node.js";
import { offer, trigger } from "../../src/ros/operator-services.js";
import { noRos, openNode } from "./support.js";

describe.skipIf(noRos)("a node (needs ROS 2)", () => {
  it("closes along with others, and what else was due runs once", async () => {
    const nodes = [];
    for (const name of ["a", "b", "c"]) nodes.push(await RosNode.open({ name }));
    const ran = [];
    const due = nodes.flatMap((node, at) => [
      node.close(),
      ...[setImmediate, setTimeout].map((later) => new Promise((done) => later(() => done(ran.push(at))))),
    ]);
    await Promise.all(due);
    expect(nodes.map(({ closed }) => closed.aborted)).toEqual([true, true, true]);
    expect(ran.sort()).toEqual([0, 0, 1, 1, 2, 2]);
  });

  it("answers a command that is still at work when it closes", async () => {
    const [server, caller] = [await openNode(), await openNode()];
    const service = trigger(`slow_${process.pid}`);
    offer(server, service, () => server.close().then(() => "too late"));
    expect(await caller.client(service)({}, AbortSignal.timeout(30_000))).toEqual({
      success: false,
      message: "It shut down before it knew the outcome.",
    });
  });
});
