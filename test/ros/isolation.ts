/** Keeps the tests' own nodes on this machine, and out of the domain of any robot that it drives. */
import { packagePath } from "../../src/installation.js";

Object.assign(process.env, {
  ROS_DOMAIN_ID: String(90 + (process.pid % 10)),
  ROS_LOCALHOST_ONLY: "1",
  CYCLONEDDS_URI: packagePath("sim/cyclonedds.xml"),
});
