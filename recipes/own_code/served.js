// The same functions behind a vehicle's guard, in place of those of sprinkler.py.
import { serveFunctions } from "muster-ros";
import { measure, water } from "./actions.js";

const stop = new AbortController();
process.on("SIGINT", () => stop.abort());

await serveFunctions({ measure, water }, { namespace: "sprinkler", signal: stop.signal });
