// Runs the agents that its arguments name, from the files in its folder. Prints each step's start and its time of day.
import { runAgent } from "muster-ros";

const files = { mission: "mission.yaml", fleet: "fleet.yaml", scenario: "scenario.yaml", journal: "." };
const onEvent = ({ kind, action }) => kind === "started" && console.log(JSON.stringify([action, Date.now()]));
await Promise.all(process.argv.slice(2).map((name) => runAgent({ ...files, name, wait: true, onEvent })));
