/** Takes the finished instances out of a `FOR EACH`, so that its record is only as long as the work that is left. */
import { instanceOf, stepPath } from "../../../protocol/paths.js";
import type { PlanRecord, Result, RoleRecord } from "../../../protocol/records.js";
import { isFailure } from "../../recipe-graph.js";
import type { Snapshot } from "./snapshot.js";

/** `record` is that of the snapshot's plan, as it is about to be written. What its verdict needs of the instances is kept. */
export function retire(record: PlanRecord, snapshot: Snapshot): PlanRecord {
  const { series, id } = record;
  if (!series || snapshot.plan.series?.kind !== "each") return record;
  const results = new Map(record.results.map((result) => [result.step, result]));
  for (const [agent, { findings }] of snapshot.replies) {
    for (const { tenure, ...result } of findings) {
      // As with a deposit, the holder's own result with its fencing token stands.
      const role = snapshot.plan.roles.get(result.step);
      const stands = role?.state === "held" && role.holder === agent && role.tenure === tenure && result.by === agent;
      if (stands && !results.has(result.step)) results.set(result.step, result);
    }
  }
  const underWay = new Set(
    snapshot.store.childrenOf(id).flatMap((child) => (child.end ? [] : child.id.slice(id.length + 1).split("/", 1))),
  );
  const { roster, commitIndex } = snapshot.ledger;
  // A robot that was away may have done the step too, and learns from its role that this was superseded.
  const awaited = ({ moved }: RoleRecord): boolean =>
    moved?.from !== undefined && (roster.joinEpoch(moved.from) ?? Infinity) > moved.version;
  // That nobody could do a step is announced once it is committed, and a successor finds it in the record.
  const unannounced = ({ step, by }: Result): boolean =>
    by === undefined && (record.version > commitIndex || !snapshot.plan.results.has(step));
  const [gone, late] = [new Map<string, Result>(), new Set<Result>()];
  let retired = series.made;
  for (const role of record.roles) {
    const result = underWay.has(role.name) || role.state === "fenced" ? undefined : results.get(role.name);
    if (!result) retired = Math.min(retired, (instanceOf(role.name) ?? 1) - 1);
    else if (awaited(role) || unannounced(result)) late.add(result);
    else gone.set(role.name, result);
  }
  if (gone.size === 0) return record;
  const successes = [...gone.values()].filter(({ outcome }) => outcome === "success");
  const failures = [...gone.values()].filter(({ outcome }) => isFailure(outcome));
  const gathered = successes.flatMap(({ step, outputs }) => (outputs ? { step, outputs } : []));
  const paths = new Set([...gone.keys()].map((step) => stepPath(id, step)));
  const kept = [...new Set([...record.results, ...late])].filter(({ step }) => !gone.has(step));
  const settled = new Set(kept.map(({ step }) => step));
  return {
    ...record,
    series: {
      ...series,
      retired: Math.max(series.retired, retired),
      succeeded: (series.succeeded ?? 0) + successes.length,
      failed: (series.failed ?? 0) + failures.length,
    },
    gathered: gathered.length > 0 ? (record.gathered ?? []).concat(gathered) : record.gathered,
    roles: record.roles.filter(({ name }) => !gone.has(name)),
    results: kept,
    launches: record.launches.filter(({ step }) => !gone.has(step) && !settled.has(step)),
    doomed: record.doomed.filter((path) => !paths.has(path)),
  };
}
