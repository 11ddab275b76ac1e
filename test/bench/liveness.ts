/** What noticing a loss takes and what it costs, in simulated time and with the shortest blackout. */
import { simulate } from "../../src/sim/simulate.js";
import { Dice } from "../../src/sim/stress/dice.js";
import { runChecked } from "../support/run.js";
import { type Figure, firstSeed, seeds, short, spread } from "./figures.js";
import { everyoneAtWork, LINK, oneAtWork } from "./missions.js";

export function* takeover(): Iterable<Figure> {
  for (const robots of [4, 100]) {
    for (const loss of [0, 0.3]) {
      const teams = new Map();
      for (const who of ["member", "leader"]) {
        const tookMs = seeds(robots > 10 ? 200 : 1000).map((seed) => {
          const dice = new Dice(seed);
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

export function* idle(): Iterable<Figure> {
  const [FROM_S, FOR_S] = [20, 60];
  for (const robots of [4, 100]) {
    const { mission, scenario } = oneAtWork(robots, 1, LINK);
    const tallies = new Map([...mission.agents.keys()].map((name) => [name, { sent: [0, 0], received: [0, 0] }]));
    const onEvent = (event) => {
      if (event.kind !== "sent" || event.t < FROM_S || event.t >= FROM_S + FOR_S) return;
      for (const tally of [tallies.get(event.agent)!.sent, ...event.to.map((name) => tallies.get(name)!.received)]) {
        tally[0] += 1;
        tally[1] += event.bytes;
      }
    };
    simulate({ mission, scenario, seed: firstSeed, traceLink: true, onEvent });
    for (const [way, target] of [
      ["sent", "5 messages, 500 bytes"],
      ["received", "10 messages"],
    ]) {
      const worst = (i) => short(Math.max(...[...tallies.values()].map((tally) => tally[way][i])) / FOR_S);
      yield [
        `Idle traffic ${way} a second, worst of ${robots} robots`,
        `${worst(0)} messages, ${worst(1)} bytes`,
        target,
      ];
    }
  }
}
