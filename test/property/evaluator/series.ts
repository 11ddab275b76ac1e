/** What a repeated step does next. */
import type { Knowledge } from "./knowledge.js";
import type { Node } from "./tree.js";

/** What a repeated step gives when it succeeds. */
export function outputsOfSeries({ step, children }: Node): object | undefined {
  const series: any = step.series;
  const instances = [...children.values()].filter((child) => !child.host);
  const given = instances.filter(({ outcome }) => outcome === "success").map(({ outputs }) => outputs ?? {});
  if (series.kind === "repeat" || series.kind === "retry") return instances.at(-1)?.outputs;
  if (series.kind === "crew" && !series.together) return given[0];
  const names = new Set(given.flatMap(Object.keys));
  return Object.fromEntries([...names].map((name) => [name, given.map((outputs) => outputs[name])]));
}

/** Its outcome, or else what is bound in each instance that it should now gain. */
export function nextOfSeries(node: Node, known: Knowledge): string | object[] {
  const series: any = node.step.series;
  const instances = [...node.children.values()].filter((child) => !child.host);
  const successes = instances.filter(({ outcome }) => outcome === "success").length;
  const allOver = instances.every(({ outcome }) => outcome);
  const stopped = series.until && known.truth(series.until, node.parent!) !== undefined;
  const last = instances.at(-1);
  const failed = instances.some(({ outcome }) => outcome === "failure");

  if (series.kind === "repeat") {
    if (failed) return "failure";
    if (stopped || (allOver && instances.length === series.times)) return "success";
    return !last || (allOver && known.nowMs >= last.dueMs! + (series.everyMs ?? 250)) ? [{}] : [];
  }
  if (series.kind === "retry") {
    if (!allOver) return [];
    if (last && last.outcome !== "failure") return last.outcome!;
    if (instances.length > series.times) return "failure";
    return !last || known.nowMs >= last.dueMs! + 250 ? [{}] : [];
  }
  if (series.kind === "crew") {
    if (!last) return Array.from({ length: series.size }, (_, i) => ({ member: i + 1 }));
    if (series.together) return failed ? "failure" : allOver ? "success" : [];
    return successes > 0 ? "success" : allOver ? "failure" : [];
  }

  const { variable, over, least } = series;
  if (successes >= least) return "success";
  const elements = over.list
    ? known.value(over.list, node.parent!).map((element) => ({ [variable]: element }))
    : (known.sightings.get(over.event) ?? [])
        .filter(({ atMs }) => atMs <= (node.untilMs ?? Infinity))
        .map(({ payload }) => Object.fromEntries(Object.entries(payload).map(([k, v]) => [`${variable}.${k}`, v])));
  if (stopped) node.untilMs ??= known.nowMs;
  if (elements.length > instances.length) return elements.slice(instances.length);
  if (over.event && !stopped) return [];
  if (successes + instances.filter(({ outcome }) => !outcome).length < least) return "failure";
  if (!allOver) return [];
  return least === undefined && !failed ? "success" : "failure";
}
