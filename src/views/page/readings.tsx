/** How a robot stands at the moment that is shown. */
import type { ComponentChildren } from "preact";
import type { RobotState } from "../../trace/history.js";
import { kindOf } from "../../trace/run-model.js";
import { doingOf, linkOf } from "../wording.js";
import type { Viewing } from "./viewing.js";

const LOW_BATTERY = 0.25;

export function readingsOf({ site, tracks, t, run, following }: Viewing, robot: RobotState) {
  const sample = tracks.at(robot.name, t);
  const silentS = following && Object.hasOwn(run.silentS ?? {}, robot.name) ? run.silentS![robot.name] : undefined;
  const battery: ComponentChildren = Number.isFinite(sample?.battery) ? (
    <>
      <i class={sample!.battery! < LOW_BATTERY ? "cell red" : "cell green"}>
        <i style={{ width: `${Math.round(sample!.battery! * 100)}%` }} />
      </i>
      {Math.round(sample!.battery! * 100)}%
    </>
  ) : (
    "–"
  );
  return {
    sample,
    battery,
    stale: silentS !== undefined,
    doing: doingOf(robot, sample, kindOf(site, robot.name)),
    link: following && run.outage ? { text: "unknown", hue: "soft" } : linkOf(robot, sample, silentS),
  };
}
