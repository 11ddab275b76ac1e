import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { firstValueFrom } from "rxjs";
import { describe, expect, it } from "vitest";
import { trigger } from "../../src/ros/graph.js";
import { LATEST, RELIABLE, RosNode } from "../../src/ros/node.js";
import { ODOMETRY_TYPE, odometry } from "../../src/ros/odometry.js";
import { offer } from "../../src/ros/operator-services.js";
import { collect, noRos, openNode, soon } from "./support.js";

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

  it("survives the collection of a subscription that was dropped while a message waited for it", async () => {
    setFlagsFromString("--expose-gc");
    const collectGarbage = runInNewContext("gc");
    // They are served in this order. The first makes rclnodejs forget the subscription, and the second collects it.
    const nodes = [await openNode(), await openNode(), await openNode()];
    const topic = { name: `/dropped_${process.pid}`, type: "std_msgs/msg/UInt32", qos: RELIABLE };
    const publisher = nodes[0].publisher(topic);
    const heard = collect(nodes[0].listen(topic));
    nodes[1].listen(topic).subscribe(() => collectGarbage());
    for (let round = 1; round <= 3; round++) {
      const listening = nodes[2].listen(topic).subscribe();
      await soon(() => expect(publisher.subscribers()).toBe(3));
      await sleep(100);
      publisher.publish({ data: round });
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
      listening.unsubscribe();
      await soon(() => expect(heard).toHaveLength(round));
    }
  });

  it("drops odometry that is cut short, and reads on", async () => {
    const node = await openNode();
    const name = `odom_${process.pid}`;
    const publisher = node.publisher({ name, type: ODOMETRY_TYPE, qos: RELIABLE });
    const raw = collect(node.listen({ name, type: ODOMETRY_TYPE, qos: LATEST, raw: true }));
    const poses = collect(odometry(node, name));
    await soon(() => {
      publisher.publish(Buffer.of(0, 1, 0, 0, 7, 0, 0, 0));
      expect(raw).not.toEqual([]);
    });
    await soon(() => {
      publisher.publish({ pose: { pose: { position: { x: 3, y: 0, z: 0 } } } });
      expect(poses[0]).toMatchObject({ x: 3 });
    });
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
