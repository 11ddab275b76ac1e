/** A one-rover site without Gazebo: its files, and a base that obeys `cmd_vel` for ever and publishes odometry. */
import { randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { CMD_VEL, ODOM } from "../../src/ros/drivers/twist.js";
import { RELIABLE } from "../../src/ros/node.js";
import { scratch } from "../support/cli.js";
import { openNode, startMuster } from "./support.js";

export async function roverSite(distanceM = 5, settings = "") {
  const team = `t${randomBytes(4).toString("hex")}`;
  const namespace = `/${team}`;
  const folder = scratch({
    "mission.yaml":
      "{ goal: Errand, recipes: [errand.recipe], agents: { Rover: { can: [Driving, Blinking, Beeping, Resting] } } }",
    "errand.recipe": `
      DriveThenBlink => Errand
      SUBACTIONS: Driving, Blinking
      SUCCEED_WHEN: Blinking
      Blinking := Driving`,
    "fleet.yaml": `
      team: ${team}
      blackout: 1s
      ${settings}
      open_services: true
      fence: { x: [-5, 15], y: [-5, 5] }
      vehicles:
        Rover:
          kind: rover
          driver: cmd_vel
          namespace: ${namespace}
          home: [0, 0]
          limits: { speed: 1m/s }
          pose: { timeout: 60s }
          monitors:
            Bumped: { topic: bumper, type: std_msgs/msg/Bool, field: data, equals: true }
      actions:
        Driving: [{ go_to: [${distanceM}, 0] }]
        Blinking: [{ wait: 0s }]
        Resting: [{ wait: 60s }]
        Beeping: [{ service: beep, type: std_srvs/srv/Trigger }]`,
  });
  const node = await openNode(namespace);
  const base = { x: 0, speed: 0 };
  node.listen<any>(CMD_VEL).subscribe((twist) => (base.speed = twist.linear.x));
  const odom = node.publisher({ ...ODOM, qos: RELIABLE });
  const ticking = setInterval(() => {
    base.x += base.speed * 0.05;
    odom.publish({ pose: { pose: { position: { x: base.x, y: 0, z: 0 }, orientation: { x: 0, y: 0, z: 0, w: 1 } } } });
  }, 50);
  onTestFinished(() => clearInterval(ticking));
  const member = (command, ...more) =>
    startMuster([command, "--fleet", "fleet.yaml", "--name", "Rover", ...more], folder);
  return {
    folder,
    team,
    namespace,
    node,
    base,
    startVehicle: (...more) => member("vehicle", ...more),
    startAgent: () => member("agent", "--journal", "journal", "--wait"),
  };
}
