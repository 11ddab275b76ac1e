/** From a run's news to what an open page knows of it. */
import { expect, it, onTestFinished, vi } from "vitest";
import { EventStore } from "../../src/console/event-store.js";
import { Viewing } from "../../src/views/page/viewing.js";
import { compileInline } from "../support/compile.js";

function openPage() {
  const { mission } = compileInline({
    recipes: "R => Goal\nSUBACTIONS: Scan\nSUCCEED_WHEN: Scan",
    mission: { goal: "Goal", agents: { a: { can: ["Scan"] }, b: { can: [] } } },
  });
  const store = new EventStore(mission, undefined, () => ({ source: "live", stage: "underway", t: 9 }) as any);
  const { runModel, run } = store.snapshot();
  const viewing = new Viewing(runModel, run, () => {});
  store.updates$.subscribe((update) => viewing.take(update));
  const tell = (...events) => (events.forEach((event) => store.note(event)), store.flush());
  return { viewing, tell };
}

it("shows a late event at once, and then puts it in its place", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { viewing, tell } = openPage();
  const times = () => viewing.present.events.map(({ t }) => t);
  tell({ t: 2, agent: "b", kind: "heard", action: "Scan", step: "Goal/Scan", result: "success" });
  tell({ t: 1, agent: "a", kind: "started", action: "Scan", step: "Goal/Scan" });
  expect(times()).toEqual([2, 1]);
  vi.advanceTimersByTime(300);
  expect(times()).toEqual([1, 2]);
  expect(viewing.present.steps.get("Goal/Scan")).toMatchObject({ status: "success", startT: 1, endT: 2 });
});

it("tells an open page when there is no more room for events", () => {
  const { viewing, tell } = openPage();
  const event = { t: 1, agent: "a", kind: "watching" };
  for (let batch = 0; batch < 150; batch++) tell(...Array(1000).fill(event));
  expect(viewing.notes).toEqual([]);
  tell(event, event);
  expect(viewing.notes).toEqual(["The last 2 decisions are left out. muster export has them all."]);
});
