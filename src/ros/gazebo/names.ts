/** What Gazebo calls a fleet's models. */
import type { Thing, Vehicle } from "../../model/fleet.js";
import { token } from "../graph.js";

export function modelName({ name, gazebo }: Vehicle): string {
  return gazebo?.model && "inWorld" in gazebo.model ? gazebo.model.inWorld : token(name);
}

export const thingName = ({ name }: Thing): string => token(`thing_${name}`);
