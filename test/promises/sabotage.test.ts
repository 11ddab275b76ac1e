/** The checker can fail: each test breaks one rule of the real kernel, in a run that is otherwise clean. */
import { afterEach, describe, expect, it, vi } from "vitest";
import { Executor } from "../../src/kernel/execution/executor.js";
import { Goals } from "../../src/kernel/execution/goals.js";
import { Knowledge } from "../../src/kernel/execution/knowledge.js";
import { Watches } from "../../src/kernel/execution/watch.js";
import { Termination } from "../../src/kernel/termination.js";
import { Leases } from "../../src/kernel/leases/leases.js";
import { compileInline } from "../support/compile.js";
import { runAndJudge } from "../support/run.js";

const replace = (owner: any, method: string, wrong: (this: any, right, ...args) => unknown) => {
  const right = owner.prototype[method];
  vi.spyOn(owner.prototype, method).mockImplementation(function (this: any, ...args) {
    return wrong.call(this, right.bind(this), ...args);
  });
};

/** `worker` gets Dig and Fill, `helper` Check and Watch, and `spare` stands by. */
function run(scenario: any) {
  return runAndJudge(
    compileInline({
      recipes: `
        Trench => Goal
        SUBACTIONS: Dig, Fill, Check, Watch
        SUCCEED_WHEN: Fill * Check
        Digger :: Dig, Fill
        Fill := Dig
        Check := 2s:Dig`,
      mission: {
        goal: "Goal",
        agents: {
          boss: { can: ["Watch"] },
          worker: { can: ["Dig", "Fill", "Duck"], costs: { Dig: 0, Fill: 0 } },
          helper: { can: ["Check"] },
          spare: { can: ["Dig", "Fill"] },
        },
        reactions: [{ when: "Rockfall", during: "Goal", do: "Duck" }],
      },
      scenario: {
        radio: { delay: "20ms" },
        ...scenario,
        actions: { Fill: { takes: "20s" }, Check: { takes: "10s" }, Watch: { takes: "100s" }, ...scenario.actions },
      },
    }),
  );
}

const SABOTAGES = [
  {
    promise: "order",
    rule: "a delay is waited out",
    scenario: {},
    sabotage: () => replace(Watches, "evaluate", (right, watch, leaf) => right(watch, { ...leaf, delayMs: 0 })),
  },
  {
    promise: "one performer",
    rule: "a robot that is cut off holds",
    scenario: { faults: [{ at: "5s", cut: ["worker"], for: "10s" }] },
    sabotage: () => vi.spyOn(Leases.prototype, "untilMs", "get").mockReturnValue(1e9),
  },
  {
    promise: "done stays done",
    rule: "a repair collects the results that the survivors know",
    scenario: { faults: [{ at: "5s", kill: "worker" }] },
    sabotage: () => replace(Knowledge, "uncommitted", () => []),
  },
  {
    promise: "one verdict",
    rule: "only the deciding side concludes",
    scenario: { faults: [{ at: "5s", cut: ["spare"], for: "30s" }] },
    sabotage: () =>
      replace(Termination, "finish", function (right, dispatcher) {
        if (dispatcher && !dispatcher.leases.mayAct && this.context.nowMs > 15_000)
          this.ending ??= { result: "failure", because: "alone" };
        return right(dispatcher);
      }),
  },
  {
    promise: "no conflict",
    rule: "a reaction suspends what the robot was doing",
    scenario: { actions: { Fill: { takes: "20s", raises: [{ event: "Rockfall", after: "1s" }] } } },
    sabotage: () =>
      replace(Goals, "suspend", function (right, because) {
        if (because === "reaction") this.running = undefined;
        else right(because);
      }),
  },
  {
    promise: "no silent wait",
    rule: "a stalled agent says what it waits for",
    scenario: { faults: [{ at: "5s", cut: ["spare"] }] },
    sabotage: () => replace(Executor, "waits", () => []),
  },
  {
    promise: "no orphan",
    rule: "the end of a plan cancels its steps",
    scenario: {},
    sabotage: () =>
      replace(Goals, "abort", (right, step, result, because) => result === "cancelled" || right(step, result, because)),
  },
];

afterEach(() => void vi.restoreAllMocks());

describe("a kernel that breaks a rule", () => {
  it.each(SABOTAGES)("is caught on $promise", ({ promise, scenario, sabotage }) => {
    expect(run(scenario).violations).toEqual([]);
    sabotage();
    expect(run(scenario).violations.map((violation) => violation.promise)).toContain(promise);
  });
});
