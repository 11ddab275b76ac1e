import { Subject, startWith } from "rxjs";
import { describe, expect, it, onTestFinished } from "vitest";
import { runAgent } from "../../src/agent/agent.js";
import { MemoryNetwork } from "../radio/memory.js";
import { soon } from "../radio/contract.js";
import { compileInline } from "../support/compile.js";

const recipes = "Relay => Deliver\nSUBACTIONS: Fetch, Carry\nSUCCEED_WHEN: Carry\nCarry := Fetch\n";
const missionOf = (agents) => compileInline({ recipes, mission: { goal: "Deliver", agents } }).mission;
const solo = missionOf({ a: { can: ["Fetch", "Carry"] } });

/** An agent whose vehicle the test plays. `log` holds the calls to the vehicle, and how the trace ended. */
function launch(mission, self, { network = new MemoryNetwork(), entries = [], ...options } = {}) {
  const [log, trace, goals] = [[], [], []];
  const [reports$, commands$, monitors$] = [new Subject(), new Subject(), new Subject()];
  const body = { reports$, lease: (forMs) => forMs === 0 && log.push("no lease") };
  for (const call of ["start", "suspend", "resume", "cancel", "adopt"]) {
    body[call] = (goal) => (goals.push(goal), log.push(`${call} ${goal.action}`));
  }
  const journal = {
    read: () => [...entries],
    append: (more) => entries.push(...more.map((entry) => Uint8Array.from(entry))),
  };
  const subscription = runAgent({
    mission,
    self,
    timing: { blackoutMs: 10_000, stoppingMs: 0 },
    radio: network.radio(self),
    body,
    journal,
    commands$: commands$.pipe(startWith({ kind: "order" })),
    monitors$,
    lingerMs: 0,
    ...options,
  }).subscribe({
    next: (event) => trace.push(event),
    error: (error) => log.push(`error: ${error.message}`),
    complete: () => log.push("complete"),
  });
  onTestFinished(() => subscription.unsubscribe());
  const logs = (line) => soon(() => expect(log).toContain(line));
  const succeed = () => reports$.next({ kind: "result", goal: goals.at(-1).id, result: "success" });
  return { log, trace, body, journal, entries, commands$, monitors$, subscription, logs, succeed };
}

describe("an agent in real time", () => {
  it("hands a step to a teammate, and ends with the verdict once it has lingered", async () => {
    const mission = missionOf({ a: { can: ["Fetch"] }, b: { can: ["Carry"] } });
    const network = new MemoryNetwork();
    const [a, b] = [
      launch(mission, "a", { network, lingerMs: 3_600_000 }),
      launch(mission, "b", { network, lingerMs: 50 }),
    ];
    await a.logs("start Fetch");
    expect(b.log).not.toContain("start Carry");
    a.succeed();
    await b.logs("start Carry");
    b.succeed();
    await b.logs("complete");
    for (const { trace } of [a, b]) {
      await soon(() => expect(trace.filter(({ kind }) => kind === "finished")).toMatchObject([{ result: "success" }]));
      expect(trace.map(({ t }) => t)).toEqual(trace.map(({ t }) => t).sort((x, y) => x - y));
    }
    expect(a.log).not.toContain("complete");
  });

  it.each([
    ["it is told to stop", (a) => a.commands$.next({ kind: "stop" }), ["complete"]],
    ["its trace is unsubscribed from", (a) => a.subscription.unsubscribe(), []],
    ["a monitor fails", (a) => a.monitors$.error(new Error("no camera")), ["error: no camera"]],
  ])("cancels its goal and withdraws its lease first when %s", async (_, end, ending) => {
    const a = launch(solo, "a");
    await a.logs("start Fetch");
    end(a);
    await soon(() => expect(a.log).toEqual(["start Fetch", "cancel Fetch", "no lease", ...ending]));
  });

  it("starts nothing that it could not write down", async () => {
    const a = launch(solo, "a");
    await a.logs("start Fetch");
    a.journal.append = () => expect.fail("disk full");
    a.succeed();
    await soon(() => expect(a.log).toEqual(["start Fetch", "no lease", "error: disk full"]));
  });

  it("stops the vehicle when something throws on a wake-up, even if cancelling throws too", async () => {
    let broken = false;
    const a = launch(solo, "a", { tap: ({ kind }) => broken && kind === "wake" && expect.fail("invariant") });
    await a.logs("start Fetch");
    a.body.cancel = () => expect.fail("no vehicle");
    broken = true;
    await soon(() => expect(a.log).toEqual(["start Fetch", "no lease", "error: invariant"]));
  });

  it("when attended, waits for an operator's start, and lands on abort", async () => {
    const a = launch(solo, "a", { attended: true });
    a.body.land = () => a.log.push("land");
    const status = () => new Promise((answer) => a.commands$.next({ kind: "status", answer }));
    await soon(async () => expect(await status()).toMatchObject({ phase: "waiting", established: true }));
    expect(a.log).toEqual([]);
    a.commands$.next({ kind: "command", command: { id: "1", verb: "start" } });
    await a.logs("start Fetch");
    a.commands$.next({ kind: "command", command: { id: "2", verb: "abort" } });
    await soon(() => expect(a.log.slice(0, 3)).toEqual(["start Fetch", "cancel Fetch", "land"]));
  });

  it("takes back its goal after a restart, and hears a vehicle that answers at once", async () => {
    const first = launch(solo, "a");
    await first.logs("start Fetch");
    const second = launch(solo, "a", { entries: [...first.entries] });
    second.body.adopt = ({ id }) => second.body.reports$.next({ kind: "result", goal: id, result: "success" });
    await second.logs("start Carry");
    expect(second.log).not.toContain("start Fetch");
  });
});
