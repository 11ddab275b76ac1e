/** What agents need in order to talk over MQTT. */
import { spawnSync } from "node:child_process";
import type { Fleet } from "../../model/fleet.js";
import { operatorsChannel } from "../../operator/channel.js";
import { InputError } from "../errors.js";
import { teamIn, tuningOf } from "../operator/connect.js";
import { type Requirement, found, missing } from "./requirement.js";

const INSTALL = "sudo apt install mosquitto";

/** It connects only to a broker that the fleet names, and sends nothing to the team. */
export async function examineBroker(fleet: Fleet | undefined): Promise<Requirement[]> {
  if (fleet?.radio.kind !== "mqtt") return [installedBroker()];
  let trouble: string | undefined;
  try {
    await (await operatorsChannel(tuningOf(teamIn(fleet), (text) => (trouble ??= text)))).close();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [missing("broker", error.message, "Put that right under `radio` in the fleet file.")];
  }
  if (trouble === undefined) return [found("broker", `${fleet.radio.url} lets this machine in`)];
  const fix = `Start a broker at that address. For one on port 1883: ${INSTALL} && sudo systemctl start mosquitto`;
  return [missing("broker", trouble.replace("; trying again", ""), fix)];
}

function installedBroker(): Requirement {
  // Debian keeps it where an ordinary user's path does not look.
  const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
  const { error, stdout } = spawnSync("mosquitto", ["-h"], { env, encoding: "utf8" });
  if (error) return missing("broker", "mosquitto is not installed, and one machine of the team needs it", INSTALL);
  return found("broker", stdout.split("\n")[0]!);
}
