import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { hasMosquitto, startBroker } from "../radio/mosquitto.js";
import { jsonLines, muster, scratch } from "../support/cli.js";

const INDEX = "share/ament_index/resource_index/packages";

function doctor(args: string[], cwd: string, env = {}) {
  const { status, stdout } = muster(["doctor", ...args, "--json"], { cwd, env: { PATH: cwd, ...env } });
  return { status, lacks: jsonLines(stdout).filter(({ ok }) => !ok) };
}

describe("muster doctor", () => {
  it("names what a bare machine lacks, each with a fix, and fails only for a way that was asked for", () => {
    const cwd = scratch();
    const { status, stdout } = muster(["doctor"], { cwd, env: { PATH: cwd } });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/ok +Node\.js[^]*MISSING +ROS 2[^]*Ready: desk/)]);
    expect(doctor(["gazebo"], cwd)).toMatchObject({
      status: 1,
      lacks: ["ROS 2", "Gazebo", "bridge"].map((what) => ({ what, fix: expect.stringMatching(/apt install|source/) })),
    });
  });

  it("and every other command say how to replace a Node.js that is too old", () => {
    const older = "Object.defineProperty(process.versions,'node',{value:'20.9.0'})";
    expect(muster(["doctor"], { env: { NODE_OPTIONS: `--import=data:text/javascript,${older}` } })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/needs Node.js 20.* this is 20.9.0[^]*apt install nodejs/),
    });
  });

  it("fits its advice to the distribution, and refuses another Gazebo", () => {
    const cwd = scratch({ gz: "#!/bin/sh\necho 7.9.0", [`${INDEX}/ros_gz_bridge`]: "" });
    chmodSync(join(cwd, "gz"), 0o755);
    expect(doctor(["gazebo"], cwd, { ROS_DISTRO: "jazzy", AMENT_PREFIX_PATH: cwd }).lacks).toMatchObject([
      { what: "package muster", fix: expect.stringMatching(/colcon build --base-paths .*ros_ws/) },
      { what: "Gazebo", detail: expect.stringContaining("7.9.0"), fix: "sudo apt install ros-jazzy-ros-gz" },
    ]);
  });

  it("finds that a built package's rclnodejs does not load", () => {
    const addon = "lib/muster/node_modules/rclnodejs/build/Release/rclnodejs.node";
    const cwd = scratch({ [`${INDEX}/muster`]: "", [addon]: "of another processor" });
    expect(doctor(["ros"], cwd, { ROS_DISTRO: "humble", AMENT_PREFIX_PATH: cwd })).toMatchObject({
      status: 1,
      lacks: [{ what: "rclnodejs", fix: expect.stringContaining("rm -r build/muster") }],
    });
  });

  it.skipIf(!hasMosquitto)("tries the fleet's broker (needs mosquitto)", async () => {
    const broker = await startBroker({ login: ["lab", "sesame"] });
    onTestFinished(() => broker.remove());
    const radio = { mqtt: broker.url, username: "lab", password: { env: "WORD" } };
    const cwd = scratch({ "fleet.yaml": JSON.stringify({ radio }) });
    const withWord = (WORD) => doctor(["broker", "--fleet", "fleet.yaml"], cwd, { WORD });
    const lacking = (detail) => ({ status: 1, lacks: [{ what: "broker", detail: expect.stringMatching(detail) }] });
    expect(withWord("sesame")).toEqual({ status: 0, lacks: [] });
    expect(withWord("barley")).toMatchObject(lacking(/not authorized/i));
    await broker.kill();
    expect(withWord("sesame")).toMatchObject(lacking(/ECONNREFUSED/));
  });
});
