/** What noticing a loss takes and what it costs, in simulated time and with the shortest blackout. */
import { simulate } from "../../src/sim/simulate.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { runChecked } from "../support/run.js";
import { type Figure, firstSeed, seeds, short, spread } from "./figures.js";
import { everyoneAtWork, LINK, oneAtWork } from "./missions.js";

export function* takeover(loss = 0): Iterable<Figure> {
  for (const robots of [4, 100]) {
    const teams = new Map();
    for (const who of ["member", "leader"]) {
      const tookMs = seeds(robots > 10 ? 200 : 1000).map((seed) => {
        const dice = new RandomSource(seed);
        const holder = who === "leader" ? 0 : dice.int(1, robots - 1);
        if (!teams.has(holder)) teams.set(holder, oneAtWork(robots, holder, { ...LINK, loss }));
        return takeoverMs(teams.get(holder), `r${holder}`, dice.int(5000, 8000), seed);
      });
      const what = `Dead ${who} to spare started, ${robots} robots, ${loss * 100}% loss`;
      const measured = tookMs.filter((ms) => ms !== undefined);
      yield [what, `${spread(measured, "ms")} (${measured.length} kills)`, loss ? "p99 3 s" : "p99 1 s"];
    }
  }
}

/** Nothing if the victim was not at work when it was killed, as when its bid came too late. */
function takeoverMs({ mission, scenario }, victim: string, atMs: number, seed: number): number | undefined {
  const enough = new Error("measured");
  let [performer, tookMs] = ["", Infinity];
  const onEvent = ({ kind, agent, t }) => {
    if (kind !== "started") return;
    if (t * 1000 <= atMs) return void (performer = agent);
    tookMs = t * 1000 - atMs;
    throw enough;
  };
  try {
    simulate({ mission, scenario: { ...scenario, faults: [{ kind: "kill", agent: victim, atMs }] }, seed, onEvent });
  } catch (error) {
    if (error !== enough) throw error;
  }
  return performer === victim ? tookMs : undefined;
}

export function* alarms(): Iterable<Figure> {
  const { mission, scenario } = everyoneAtWork(10, "1h", { ...LINK, loss: 0.3 });
  let [givenUp, holds] = [0, 0];
  for (const seed of seeds(10)) {
    const run = runChecked({ mission, scenario, seed });
    givenUp += run.events("given-up").length;
    holds += run.events("suspended").length;
  }
  yield ["Live robots given up in 100 robot-hours, 30% loss", String(givenUp), "0"];
  yield ["Needless holds in 100 robot-hours, 30% loss", String(holds)];
}

/** The most that any robot sends, and that any receives, in a second. */
export function idleTraffic({ mission, scenario }, seed: number, fromS: number, forS: number) {
  const tally = () => ({ messages: 0, bytes: 0 });
  const tallies = new Map([...mission.agents.keys()].map((name) => [name, { sent: tally(), received: tally() }]));
  const onEvent = (event) => {
    if (event.kind !== "sent" || event.t < fromS || event.t >= fromS + forS) return;
    for (const each of [tallies.get(event.agent)!.sent, ...event.to.map((name) => tallies.get(name)!.received)]) {
      each.messages += 1;
      each.bytes += event.bytes;
    }
  };
  // Real clocks read fractions of a millisecond, which take more bytes than the simulator's whole ones.
  const dice = new RandomSource(seed);
  const clocks = new Map([...tallies.keys()].map((name) => [name, { offsetMs: dice.int(1, 1e9) / 997, drift: 0 }]));
  simulate({
    mission,
    scenario: { ...scenario, clocks, limitMs: (fromS + forS) * 1000 },
    seed,
    traceLink: true,
    onEvent,
  });
  const most = (way: string, what: string) => Math.max(...[...tallies.values()].map((each) => each[way][what])) / forS;
  const [sent, received] = ["sent", "received"].map((way) => ({
    messages: most(way, "messages"),
    bytes: most(way, "bytes"),
  }));
  return { sent, received };
}

export function* idle(): Iterable<Figure> {
  const targets = { sent: "5 messages, 500 bytes", received: "10 messages" };
  for (const robots of [4, 100, 1000]) {
    for (const [way, { messages, bytes }] of Object.entries(
      idleTraffic(oneAtWork(robots, 1, LINK), firstSeed, 20, 60),
    )) {
      const what = `Idle traffic ${way} a second, worst of ${robots} robots`;
      yield [what, `${short(messages)} messages, ${short(bytes)} bytes`, targets[way]];
    }
  }
}
