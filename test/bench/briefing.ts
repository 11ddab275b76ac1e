/** How many questions a briefing takes on generated libraries, and how long the command takes. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileLibrary } from "../../src/briefing/library.js";
import { packagePath } from "../../src/installation.js";
import { generate } from "../briefing/generate.js";
import { briefedOn, questionsAsked } from "../briefing/orders.js";
import { type Figure, firstSeed, quantile, seeds, short } from "./figures.js";

export async function* briefing(): AsyncIterable<Figure> {
  for (const [what, shape, target] of [
    ["200 cases on 50 questions", { cases: 200 }, "0.5"],
    ["200 cases on 100 questions", { cases: 200, questions: 100 }],
    ["200 cases on 25 questions", { cases: 200, questions: 25 }],
    ["200 cases on 15 questions", { cases: 200, questions: 15 }],
    ["200 cases that each answer all of 15 questions", { cases: 200, questions: 15, table: true }],
  ] as const) {
    const runs = [];
    for (const seed of seeds(10)) runs.push(await questionsAsked(seed, shape));
    const mean = (key: string) => runs.reduce((sum, run) => sum + run[key], 0) / runs.length;
    const worst = Math.max(...runs.map((run) => run.briefing / run.fixed));
    const ratio = `ratio ${short(mean("briefing") / mean("fixed"))} (worst library ${short(worst)})`;
    const others = `fixed order ${short(mean("fixed"))}, ${ratio}; one that skips idle questions ${short(mean("skipping"))}`;
    yield [
      `Questions to brief, ${what}`,
      `${short(mean("briefing"))}; ${others}; right case ${mean("right") / 2}%`,
      target,
    ];
  }
  for (const cases of [200, 2000]) yield await timed(cases);
}

async function timed(cases: number): Promise<Figure> {
  const { text, situationOf } = generate(firstSeed, { cases });
  const { library } = compileLibrary(["cases.yaml"], () => text);
  const beganMs = performance.now();
  const briefings = [];
  for (let index = 0; index < 50; index++) briefings.push(await briefedOn(library, situationOf(`Case${index}`)));
  const turnMs = (performance.now() - beganMs) / briefings.flatMap(({ lines }) => lines).length;

  const cwd = mkdtempSync(join(tmpdir(), "muster-"));
  writeFileSync(join(cwd, "cases.yaml"), text);
  const medianMs = (args: (index: number) => string[]) => {
    const timesMs = briefings.slice(0, 5).map(({ lines }, index) => {
      const startMs = performance.now();
      const { status, stderr } = spawnSync(process.execPath, args(index), { cwd, input: lines.join("\n") });
      if (status !== 0) throw new Error(String(stderr));
      return performance.now() - startMs;
    });
    return quantile(timesMs, 0.5);
  };
  const wholeMs = medianMs((index) => [packagePath("bin", "muster.js"), "brief", "--out", `out${index}`]);
  const bareMs = medianMs(() => ["-e", "0"]);
  rmSync(cwd, { recursive: true });
  const whole = `${short(wholeMs)} ms from start to written mission (${short(wholeMs / bareMs)} times a bare Node.js)`;
  return [`\`muster brief\` on ${cases} cases`, `${whole}; ${short(turnMs)} ms a question`];
}
