/** What the missions in recipes/ cost in messages and in memory. */
import { isDeepStrictEqual } from "node:util";
import { memoryAt } from "../missions/memory.js";
import { communicating, deliveries, outcomes, shipped } from "../missions/shipped.js";
import { runChecked } from "../support/run.js";
import { type Figure, firstSeed, short } from "./figures.js";

const HOUR_MS = 3_600_000;
const PURPOSES = { reports: ["report"], "reports and planning": ["report", "plan"] };

export function* selective(): Iterable<Figure> {
  const evacuate = (scenario: string, communication = {}) =>
    runChecked({ ...communicating(shipped("evacuation", scenario), communication), seed: firstSeed, traceLink: true })
      .trace;
  const alike = (a, b) => (isDeepStrictEqual(outcomes(a), outcomes(b)) ? "the same outcomes" : "OTHER OUTCOMES");
  for (const scenario of ["ordinary", "transport-lost", "slow-planner"]) {
    const [ours, open] = [evacuate(scenario), evacuate(scenario, { selective: false })];
    for (const [name, purposes] of Object.entries(PURPOSES)) {
      const [few, many] = [deliveries(ours, ...purposes), deliveries(open, ...purposes)];
      yield [
        `Evacuation, ${scenario}: ${name}`,
        `${few} of ${many}, or ${short(few / many)}, ${alike(ours, open)}`,
        "0.1",
      ];
    }
    const sendings = open.filter((event) => event.kind === "sent" && event.purpose !== "link").length;
    const [all, broadcast] = [
      deliveries(ours, "report", "plan"),
      sendings * (shipped("evacuation", scenario).mission.agents.size - 1),
    ];
    yield [
      `Evacuation, ${scenario}: against sending the planning to everybody too`,
      `${all} of ${broadcast}, or ${short(all / broadcast)}`,
    ];
    if (scenario !== "ordinary") continue;
    yield [`Evacuation, ${scenario}: link`, `${deliveries(ours, "link")} of ${deliveries(open, "link")}`];
    for (const cost of [30, 200]) {
      const dear = evacuate(scenario, { cost });
      yield [`Evacuation, ${scenario}: reports at cost ${cost}`, `${deliveries(dear, "report")}, ${alike(ours, dear)}`];
    }
  }
}

export async function* patrol(): AsyncIterable<Figure> {
  const ends = { success: 0, unable: 0 };
  const onEvent = (event) => event.kind === "ended" && ends[event.result]++;
  const timesMs = [1, 12, 24].map((hours) => hours * HOUR_MS);
  for await (const { atMs, bytes, objects } of memoryAt(timesMs, { ...shipped("patrol", "day"), onEvent }))
    yield [
      `Patrol's memory after ${atMs / HOUR_MS} h, ${ends.success} laps and ${ends.unable} reliefs`,
      `${objects} objects, ${short(bytes / 1e6)} MB`,
      "as after 1 h",
    ];
}
