import { firstValueFrom } from "rxjs";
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

  it("reads and writes a direct topic's messages as rclnodejs does", async () => {
    const node = await openNode();
    const header = { stamp: { sec: 7, nanosec: 9 }, frame_id: "Zoë" };
    const status = [{ level: 2, name: "ü", message: "", hardware_id: "a", values: [{ key: "k", value: "v" }] }];
    const scan = { header, angle_min: -1.5, ranges: Float32Array.of(0.5, Infinity, NaN) };
    for (const [type, message, direct] of [
      ["sensor_msgs/msg/LaserScan", scan, false],
      ["diagnostic_msgs/msg/DiagnosticArray", { header, status }, true],
    ] as const) {
      const topic = { name: `direct_${direct}_${process.pid}`, type, qos: { depth: 1, reliable: true, latched: true } };
      node.publisher({ ...topic, direct }).publish(message);
      const [ours, theirs] = await Promise.all(
        [true, false].map((direct) => firstValueFrom(node.listen({ ...topic, direct }))),
      );
      expect(ours).toMatchObject(message);
      expect(ours).toEqual(theirs);
    }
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
