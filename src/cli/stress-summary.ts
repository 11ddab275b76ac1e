/** A stress report as JSON, and the same for a person. Times are in seconds, as in the trace. */
import { counted, listOf } from "../model/names.js";
import { paintFor } from "../runtime/output.js";
import type { Failure, StressReport } from "../sim/stress/stress.js";

type Summary = ReturnType<typeof summarise>;

const toS = (ms: number): number => Math.round(ms) / 1000;

export function summarise(
  goal: string,
  report: StressReport,
  save: (failure: Failure) => { file: string; replay: string },
) {
  const { rehearsal, counts, durationsMs } = report;
  const runs = Object.values(counts).reduce((a, b) => a + b);
  const at = (quantile: number) => toS(durationsMs[Math.max(0, Math.ceil(quantile * durationsMs.length) - 1)]!);
  return {
    goal,
    runs,
    results: counts,
    successRate: counts.success / runs,
    duration: counts.success > 0 ? { min: at(0), median: at(0.5), p95: at(0.95), max: at(1) } : null,
    simulated: toS(report.simulatedMs),
    ...(report.nearest && { nearestApproach: report.nearest }),
    withoutFaults: { result: rehearsal.result, duration: toS(rehearsal.durationMs), detail: rehearsal.detail },
    singlePointsOfFailure: report.singlePoints.map(({ atMs, ...point }) => ({ ...point, lostAt: atMs.map(toS) })),
    failures: report.failures.map((failure) => {
      const { result, cause, detail, runs, seed } = failure;
      return { result, cause, detail, runs, seed, ...save(failure) };
    }),
  };
}

export function describe(summary: Summary): string {
  const paint = paintFor("stdout");
  const { goal, runs, results, duration, withoutFaults, failures } = summary;
  const time = (s: number) => `${s.toFixed(1)} s`;
  // Rounded down, so that 100% means every run.
  const percent = Math.floor(summary.successRate * 1000) / 10;
  const lines = [
    paint(
      "bold",
      `${goal} succeeded in ${results.success} of ${counted(runs, "run")} under random faults (${percent}%).`,
    ),
    `  It failed in ${results.failure} and reached no verdict in ${results["no-verdict"]}.`,
  ];
  if (results.broken > 0) {
    lines.push(paint("red", `  In ${results.broken}, Muster itself went wrong. Please report the scenario below.`));
  }
  if (duration) {
    const { median, p95, max } = duration;
    lines.push(`  A success took ${time(median)} at the median, ${time(p95)} at p95 and ${time(max)} at worst.`);
  }
  if (summary.nearestApproach) {
    const { between, metres, ratio, seed } = summary.nearestApproach;
    lines.push(
      `  The nearest approach was ${metres.toFixed(2)} m, or ${ratio.toFixed(2)} times the separation: ${listOf(between, "and")}, with seed ${seed}.`,
    );
  }
  if (withoutFaults.result === "success") {
    lines.push(
      `  With no added faults it takes ${time(withoutFaults.duration)}.`,
      "",
      paint("bold", "Single points of failure"),
    );
    for (const { agent, lostAt, tried, cause } of summary.singlePointsOfFailure) {
      const when =
        lostAt.length === tried ? `at any of the ${tried} times tried` : `at ${listOf(lostAt.map(time), "or")}`;
      lines.push(`  ${agent}, lost ${when}: ${cause}`);
    }
    if (summary.singlePointsOfFailure.length === 0) lines.push("  None: the team did without each robot in turn.");
  } else lines.push(paint("yellow", `  It does not succeed even with no added faults: ${withoutFaults.detail}`));
  if (failures.length > 0) lines.push("", paint("bold", "Failures, each shrunk to the faults that it needs"));
  for (const { runs, cause, detail, replay } of failures) {
    lines.push(`  ${counted(runs, "run")}: ${cause}`);
    if (detail && detail !== cause) lines.push(paint("dim", `    ${detail}`));
    lines.push(`    ${replay}`);
  }
  return `${lines.join("\n")}\n`;
}
