/** Each test shows a bug in bare rclnodejs, and then Muster without it. When a bug is gone, so can its workaround be. */
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { describe, expect, it } from "vitest";
import { actionClient, serveAction } from "../../src/ros/actions.js";
import { installedPrefix } from "../../src/ros/ament.js";
import { PERFORM } from "../../src/ros/graph.js";
import { noRos, openNode, soon, start } from "./support.js";

const RESULT = { result: "success", because: "", outputs: "", after_percept: 0 };
const NEVER = new AbortController().signal;
let actions = 0;

/** A server that gives feedback on each goal and then ends it, with a bare client and one of Muster's. */
async function served() {
  const [server, node] = [await openNode(), await openNode()];
  const action = { ...PERFORM, name: `bugs_${process.pid}_${actions++}` };
  serveAction(server, action, {
    accepts: () => true,
    begin({ id }, goal) {
      goal.feedback({ suspended: false, halts: Number(id), position: { x: 0, y: 0, z: 0 } });
      setTimeout(() => goal.end("succeeded", RESULT), 100);
      return () => RESULT;
    },
  });
  const bare: any = node.alter((owner, rcl) => new rcl.ActionClient(owner, action.type, action.name));
  const ours = actionClient<any, any, any>(node, action);
  await soon(() => expect([bare.isActionServerAvailable(), ours.available()]).toEqual([true, true]));
  return { bare, ours };
}

describe.skipIf(noRos)("rclnodejs (needs ROS 2)", () => {
  const onCyclone = it.skipIf(process.env.RMW_IMPLEMENTATION !== "rmw_cyclonedds_cpp");

  // dds.test.ts shows that a guard survives it.
  onCyclone.for(["goal", "result", "cancel"])(
    "ends a process whose %s response cannot reach a client",
    async (service) => {
      const program = `
      const rcl = require("node:module").createRequire("${installedPrefix()}/lib/muster/")("rclnodejs");
      rcl.init().then(async () => {
        const [node, type] = [new rcl.Node("lost"), "${PERFORM.type}"];
        new rcl.ActionServer(node, type, "lost", (goal) => (goal.succeed(), {}));
        // A transient local client matches the server's requests and never its responses.
        const client = new rcl.ActionClient(node, type, "lost", { qos: { ${service}ServiceQosProfile: new rcl.QoS(1, 10, 1, 1) } });
        node.spin();
        const goal = await client.sendGoal({});
        await ${service === "result" ? "goal.getResult()" : "goal.cancelGoal()"};
      });`;
      const run = start(process.execPath, ["-e", program]);
      expect(await run.exited).not.toBe(0);
      expect(run.output).toMatch(/service\.c:\d+/);
    },
  );

  it("passes off a result that the server has dropped as an empty success", async () => {
    const { bare, ours } = await served();
    const [theirs, sent] = [await bare.sendGoal({ id: "1" }), await ours.send({ id: "2" }, () => undefined, NEVER)];
    expect(await sent.ended).toEqual({ ending: "succeeded", result: RESULT });
    await soon(async () => expect((await theirs.getResult()).result).toBe(""));
    expect(theirs.isSucceeded()).toBe(true);
    await soon(async () => expect((await sent.askAgain()).ending).toBeUndefined());
  });

  it("keeps the feedback callback of a goal that has ended", async () => {
    setFlagsFromString("--expose-gc");
    const { bare, ours } = await served();
    const heard = [];
    const callbackAfter = async (pursue, onFeedback) => (await pursue(onFeedback), new WeakRef(onFeedback));
    const callbacks = [
      await callbackAfter(
        async (onFeedback) => (await bare.sendGoal({ id: "1" }, onFeedback)).getResult(),
        ({ halts }) => heard.push(halts),
      ),
      await callbackAfter(
        async (onFeedback) => (await ours.send({ id: "2" }, onFeedback, NEVER)).ended,
        ({ halts }) => heard.push(halts),
      ),
    ];
    await sleep(10);
    runInNewContext("gc")();
    expect(heard).toEqual([1, 2]);
    expect(callbacks.map((callback) => callback.deref() !== undefined)).toEqual([true, false]);
  });
});
