/** A vehicle as URDF: one link of its own size, in the frame that `/tf` gives it. */
import type { Vehicle } from "../model/fleet.js";
import { vehicleFrame } from "../record/markers.js";
import { token } from "./graph.js";
import { LATCHED, type Topic } from "./node.js";

/** Apart from the `robot_description` of the vehicle's own stack. */
export const DESCRIPTION: Topic<{ data: string }> = {
  name: "muster/robot_description",
  type: "std_msgs/msg/String",
  qos: LATCHED,
};

const COLOURS = { drone: "0.95 0.55 0.1 1", rover: "0.9 0.8 0.15 1", dark: "0.15 0.15 0.15 1" };
const fixed = (...values: number[]) => values.map((value) => +value.toFixed(4)).join(" ");
const box = (...size: number[]) => `<box size="${fixed(...size)}"/>`;
const disc = (radiusM: number, lengthM: number) => `<cylinder radius="${fixed(radiusM)}" length="${fixed(lengthM)}"/>`;
const part = (at: number[], geometry: string, rollRad = 0) =>
  `<origin xyz="${fixed(...at)}" rpy="${fixed(rollRad, 0, 0)}"/><geometry>${geometry}</geometry>`;
const visual = (shape: string, colour: keyof typeof COLOURS) =>
  `<visual>${shape}<material name="${colour}"><color rgba="${COLOURS[colour]}"/></material></visual>`;

export function urdfOf({ name, kind, shape: { radiusM: r, heightM: h } }: Vehicle): string {
  const sides = [1, -1];
  const wheelM = Math.min(r, h) / 3;
  const visuals =
    kind === "drone"
      ? [
          visual(part([0, 0, 0.4 * h], box(0.8 * r, 0.5 * r, 0.8 * h)), "drone"),
          // The front rotors have the body's colour.
          ...sides.flatMap((x) =>
            sides.map((y) =>
              visual(part([0.45 * r * x, 0.45 * r * y, 0.9 * h], disc(0.35 * r, 0.1 * h)), x > 0 ? "drone" : "dark"),
            ),
          ),
        ]
      : [
          visual(part([0, 0, 0.45 * h], box(1.6 * r, 1.1 * r, 0.5 * h)), "rover"),
          visual(part([0.55 * r, 0, 0.85 * h], box(0.3 * r, 0.6 * r, 0.3 * h)), "dark"),
          ...sides.map((y) => visual(part([0, 0.65 * r * y, wheelM], disc(wheelM, 0.2 * r), Math.PI / 2), "dark")),
        ];
  const collision = `<collision>${part([0, 0, h / 2], disc(r, h))}</collision>`;
  return `<robot name="${token(name)}"><link name="${vehicleFrame(name)}">\n${[...visuals, collision].join("\n")}\n</link></robot>\n`;
}
