/** The process of one stand-in, which a test can kill. Its time is counted in ticks, so a busy machine only slows it. */
import { RosNode } from "../../../../src/ros/node.js";
import { aerostack2 } from "./aerostack2.js";
import { mavros, px4 } from "./autopilots.js";
import { Craft, TICK_S } from "./craft.js";
import { crazyswarm2 } from "./crazyswarm2.js";
import { cmdVel, nav2, onlooker } from "./rovers.js";
import { winch } from "./winch.js";

const STAND_INS = { aerostack2, mavros, px4, crazyswarm2, cmdVel, nav2, onlooker, winch };

const { kind, name, domain, at, options } = JSON.parse(process.argv[2]);
const node = await RosNode.open({ name: "stand_in", namespace: `/${name}`, domain });
const craft = new Craft(at);
const standIn = STAND_INS[kind]({ node, craft, name, options });
process.on("message", ([what, value]) => (what in standIn ? standIn[what](value) : (craft[what] = value)));
process.on("disconnect", () => process.exit());
setInterval(() => {
  standIn.tick(craft.ticks++);
  process.send(craft);
}, TICK_S * 1000);
