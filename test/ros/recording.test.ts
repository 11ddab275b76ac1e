import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { realClock } from "../../src/agent/clock.js";
import { RELIABLE, RosNode } from "../../src/ros/node.js";
import { VehicleRecording } from "../../src/ros/recording.js";
import { recordingOf } from "../../src/runtime/bags/live.js";
import { messagesIn } from "../record/support.js";
import { scratch } from "../support/cli.js";
import { compileInline } from "../support/compile.js";
import { noRos, soon } from "./support.js";

it.skipIf(noRos)(
  "keeps a vehicle's topic under a name that no robot listens to, and warns of a missing one",
  async () => {
    const { mission, fleet } = compileInline({
      recipes: "R => Goal\nSUBACTIONS: A\nSUCCEED_WHEN: A",
      mission: { goal: "Goal", agents: { zoe: { can: ["A"] } } },
      fleet: { vehicles: { zoe: { kind: "rover", home: [0, 0], record: ["pump", "nothing"] } } },
    });
    const [record, node] = [scratch(), await RosNode.open({ name: "recorder", namespace: "/" })];
    onTestFinished(() => node.close());
    const manifest = { team: "team", world: "real", sources: { files: {} }, compiled: { mission, fleet } };
    const options = recordingOf({ record }, manifest, { of: "vehicle", name: "zoe" });
    const recording = new VehicleRecording(node, fleet, fleet.vehicles.get("zoe"), options, realClock());
    const pump = node.publisher({ name: "/zoe/pump", type: "std_msgs/msg/Bool", qos: RELIABLE });
    const topics = () => messagesIn(join(record, readdirSync(record)[0])).map(({ channel }) => channel.topic);
    await soon(() => {
      pump.publish({ data: true });
      expect(topics()).toContain("/recorded/zoe/pump");
    });
    expect(recording.inspect()).toMatchObject([{ what: "recording" }, { what: "/zoe/nothing", verdict: "warning" }]);
    await recording.close();
    expect(topics()).not.toContain("/zoe/pump");
  },
);
