/** What every command needs. */
import manifest from "../../../package.json" with { type: "json" };
import { type Requirement, found, missing } from "./requirement.js";

export function examineDesk(): Requirement[] {
  const [least, version] = [manifest.engines.node.replace(">=", ""), process.versions.node];
  if (version.localeCompare(least, "en", { numeric: true }) >= 0) return [found("Node.js", version)];
  const fix = "curl -fsSL https://deb.nodesource.com/setup_22.x | sudo -E bash - && sudo apt install nodejs";
  return [missing("Node.js", `${version} is older than ${least}`, fix)];
}
