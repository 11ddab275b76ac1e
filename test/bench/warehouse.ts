/** Whole teams of rovers at the desk: convoys in a corridor, and a shift of deliveries in Nav2's warehouse. */
import { addressees } from "../../src/motion/beacon.js";
import { encodeBeacon } from "../../src/radio/beacons.js";
import { fleetOptions } from "../../src/sim/field/field.js";
import { World } from "../../src/sim/simulate.js";
import { convoys } from "../field/convoys.js";
import { hasPublic } from "../maps/files.js";
import { compileInline } from "../support/compile.js";
import { alone, centrally, withNoTraffic } from "./dispatch.js";
import { type Figure, firstSeed, mean, quantile, short } from "./figures.js";
import { HANDLING_S, shift } from "./shift.js";

const TASKS_EACH = Number(process.env.TASKS_EACH ?? 40);
/** Tasks come a little faster than rovers with no traffic could do them, so that none is ever short of work. */
const EVERY_S = 70;

function serve(rovers: number, killed = 0) {
  const { files, fleet: site, deliveries, router } = shift(rovers, rovers * TASKS_EACH, EVERY_S, firstSeed);
  const names = Object.keys(site.vehicles);
  const operator = deliveries.map(({ atS, from, to }, i) => ({
    at: Number(atS.toFixed(2)),
    submit: "Deliver",
    with: { from: [from.x, from.y], to: [to.x, to.y] },
    id: `t${i}`,
  }));
  const lastS = deliveries.at(-1).atS;
  const faults = names.slice(0, killed).map((kill, i) => ({ at: Math.round((lastS * (i + 1)) / (killed + 1)), kill }));
  const { mission, fleet, scenario } = compileInline({
    recipes: "ACTION Deliver(from: place, to: place)",
    mission: {
      accepts: ["Deliver"],
      leader: names[0],
      agents: Object.fromEntries(names.map((it) => [it, { can: ["Deliver"] }])),
    },
    fleet: site,
    scenario: { radio: { delay: "20ms" }, operator: [...operator, { at: Math.ceil(lastS + 1), do: "finish" }], faults },
    files,
  });
  const zeros = () => Object.fromEntries(names.map((name) => [name, 0]));
  const bytes = { sent: zeros(), received: zeros() };
  const trips: { startS: number; start: object; args: object; endS?: number }[] = [];
  const open = new Map<string, (typeof trips)[0]>();
  const successes = new Map<string, number>();
  const ended = new Map<string, string>();
  const onEvent = (event) => {
    const { kind, agent, t } = event;
    if (kind === "sent") count(agent, event.bytes, event.to);
    if (kind === "started")
      open.set(agent, { startS: t, start: world.field.models.get(agent).truth(), args: event.args });
    if (kind === "task-ended") ended.set(event.task, event.result);
    if (kind !== "ended" || event.result !== "success") return;
    trips.push({ ...open.get(agent), endS: t });
    successes.set(event.step, (successes.get(event.step) ?? 0) + 1);
  };
  function count(from: string, size: number, to: readonly string[]) {
    bytes.sent[from] += size;
    for (const name of to) bytes.received[name] += size;
  }
  const options = { mission, scenario, seed: firstSeed, inspect: true, traceLink: true, onEvent };
  const before = process.cpuUsage();
  const world = new World({ ...options, ...fleetOptions(fleet, scenario) });
  world.field.sent$.subscribe((beacon) => count(beacon.from, encodeBeacon(beacon).length, addressees(beacon, names)));
  while (world.advance());
  const { flight } = world.finish();
  const { user, system } = process.cpuUsage(before);
  const endS = trips.at(-1).endS;
  const slowdowns = trips.map(({ startS, endS, start, args: { from, to } }) => {
    const { seconds } = alone(
      router,
      start,
      [from, to].map(({ x, y }) => ({ x, y, z: 0 })),
    );
    return (endS - startS - 2 * HANDLING_S) / seconds;
  });
  const results = [...ended.values()];
  const outcome = `${results.filter((it) => it === "success").length} succeeded and ${results.filter((it) => it !== "success").length} failed of ${deliveries.length}, ${[...successes.values()].filter((it) => it > 1).length} done twice`;
  const apart = `${flight.violations.length} broken promises, nearest ${short(flight.nearest?.ratio ?? Infinity)} of the separation`;
  const [sent, received] = [bytes.sent, bytes.received].map((each) => Object.values(each).map((it) => it / endS));
  const rates = { sent, received, "sent and received": sent.map((it, i) => it + received[i]) };
  return { fleet, router, deliveries, endS, cpuS: (user + system) / 1e6, slowdowns, outcome, apart, rates };
}

export function* warehouse(): Iterable<Figure> {
  if (!hasPublic) return yield ["Warehouse", "not run: Nav2's map is not in ../shared/public"];
  yield ["Trips of a lone rover, over their reckoned solo time", short(mean(serve(1).slowdowns))];
  const [small, large] = [serve(10), serve(50)];
  for (const [rovers, run] of [
    [10, small],
    [50, large],
  ] as const) {
    yield [`${rovers} rovers`, `${run.outcome}; ${run.apart}`];
    yield [`${rovers} rovers, simulated over processor time`, `${short(run.endS)} s / ${short(run.cpuS)} s`, "over 1"];
    const trips = `mean ${mean(run.slowdowns).toFixed(3)}, p99 ${short(quantile(run.slowdowns, 0.99))}`;
    yield [`${rovers} rovers, trips over their solo time`, trips, "mean 1.25"];
  }
  for (const way of Object.keys(large.rates)) {
    for (const [who, of] of [
      ["the mean robot", mean],
      ["the busiest", (all) => Math.max(...all)],
    ] as const) {
      const [few, many] = [of(small.rates[way]), of(large.rates[way])];
      yield [
        `Bytes ${way} by ${who} each second, 50 over 10`,
        `${short(many)} / ${short(few)} = ${short(many / few)}`,
        "2",
      ];
    }
  }
  const { fleet, router, deliveries, endS } = large;
  yield ["Throughput of 50, over a central planner's", short(centrally(fleet, router, deliveries) / endS), "0.9"];
  yield ["The same, over that of rovers with no traffic", short(withNoTraffic(fleet, router, deliveries) / endS)];
}

export function* warehouseLosses(): Iterable<Figure> {
  if (!hasPublic) return yield ["Warehouse", "not run: Nav2's map is not in ../shared/public"];
  const { outcome, apart } = serve(50, 10);
  yield ["50 rovers, with the leader and nine more killed", `${outcome}; ${apart}`, "none lost or done twice"];
}

export function* convoy(): Iterable<Figure> {
  for (const size of [1, 2, 3, 4, 5, 6]) {
    const ratios = [0, 1, 3, 6].map((everyS) => short(convoys(size, everyS)));
    yield [`Convoys of ${size}, setting out 0, 1, 3 and 6 s apart, over one after the other`, ratios.join(", "), "1.3"];
  }
}
