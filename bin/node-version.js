// This file, and those that import it, keep to what the Node.js 12 of Ubuntu 22.04 can parse.
import { readFileSync } from "node:fs";

/** Ends the process with advice, where an older Node.js would end it with a syntax error. */
export function requireNodeVersion() {
  const { engines } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  const [least, version] = [engines.node.replace(">=", ""), process.versions.node];
  const padded = (text) => text.replace(/\d+/g, (digits) => digits.padStart(4, "0"));
  if (padded(version) >= padded(least)) return;
  console.error(`Muster needs Node.js ${least} or later, and this is ${version}. On Ubuntu, run:`);
  console.error("  curl -fsSL https://deb.nodesource.com/setup_22.x | sudo -E bash - && sudo apt install nodejs");
  process.exit(2);
}
