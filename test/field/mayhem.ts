/** Drones and rovers under random orders: goals begun, suspended and cancelled, leases lost, agents restarted. */
import { random } from "./crossing.js";
import { fleetOf, rig } from "./rig.js";

export function mayhem(seed: number) {
  const next = random(seed);
  const pick = <Item>(items: Item[]) => items[Math.floor(next() * items.length)]!;
  const place = () => [pick([-1, 1]) * (2 + next() * 5), next() * 14 - 7];
  const outdoors = seed % 3 === 0;
  const vehicles = Array.from({ length: 7 }, (_, i) => {
    const kind = i < 4 ? "drone" : "rover";
    const actions = {
      Visit: [{ go_to: place() }, { hold: "3s" }],
      Tour: [{ follow: [place(), place(), place()] }, "go_home"],
      Perch: [{ go_to: place() }, kind === "drone" ? "land" : { wait: 1 }],
    };
    return [`V${i}`, { kind, home: [i * 2 - 6, 9], battery: { lasts: kind === "drone" ? "3min" : "1h" }, actions }];
  });
  const site = { outdoors, ceiling: 7, fence: { x: [-9, 9], y: [-9, 11] }, keep_out: [{ x: [-1, 1], y: [-3, 3] }] };
  const world = rig(fleetOf({ ...site, vehicles: Object.fromEntries(vehicles) }), {
    beaconDelayMs: () => (next() < 0.05 ? undefined : 10 + Math.floor(next() * 40)),
  });
  const goals = new Map();
  const cancelled = new Set<string>();
  for (let turn = 0; turn < 150; turn++) {
    const [name, body] = pick(Object.entries(world.bodies));
    const held = goals.get(name);
    const open = held && !world.results().some((report) => report.goal === held.id);
    const verb = open ? pick(["suspend", "resume", "resume", "cancel", "adopt", "lapse", "", ""]) : "start";
    if (verb === "start") goals.set(name, { id: `${turn}`, action: pick(["Visit", "Tour", "Perch"]), step: "Step" });
    body.lease(verb === "lapse" ? 0 : 1e9);
    body[verb]?.(goals.get(name));
    if (verb === "cancel") {
      cancelled.add(held.id);
      goals.delete(name);
    }
    world.run(next() * 2);
  }
  for (const [name, held] of goals) {
    if (world.results().some((report) => report.goal === held.id)) continue;
    world.bodies[name]!.lease(1e9);
    world.bodies[name]!.resume(held);
  }
  world.run(600, () => !world.field.busy());
  const answered = world.results().map(({ goal }) => goal);
  const models = [...world.field.models.values()];
  return {
    nearest: world.worst.nearest,
    faults: [
      world.worst.trespass,
      world.worst.nearest <= 1 && "two came too near",
      world.field.busy() && "it never came to rest",
      models.some((model) => model.fell) && "one ran flat in the air",
      [...goals.values()].some(({ id }) => !answered.includes(id)) && "a goal was never answered",
      answered.some((id, i) => cancelled.has(id) || answered.indexOf(id) < i) && "a goal was answered out of turn",
    ].filter(Boolean),
  };
}
