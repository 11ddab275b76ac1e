/** Each command that needs no live team, and the library as it is bundled, on small and large inputs. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { entryPath } from "../../src/installation.js";
import { type Figure, firstSeed, quantile, seeds, short } from "./figures.js";
import { DIAMOND, range, type Shape, shaped, SHAPES, STEPS_EACH } from "./shapes.js";
import { between, inWords, metered, MUSTER, timed, withFiles } from "./timing.js";

const WORLD = ["--scenario", "scenario.yaml"];
const muster = (folder: string, ...words: string[]) => metered([MUSTER, ...words], folder);

export const startup = () =>
  withFiles(DIAMOND, function* (cwd) {
    const { NODE_EXTRA_CA_CERTS, ...plain } = process.env;
    // Node.js 20 reads these certificates before anything else, which can double its own start-up.
    const surroundings = { "": plain, ...(NODE_EXTRA_CA_CERTS && { ", with NODE_EXTRA_CA_CERTS": process.env }) };
    for (const [note, env] of Object.entries(surroundings)) {
      const ms = (...words) => 1000 * timed(() => execFileSync(process.execPath, words, { cwd, env })).wallS;
      for (const command of ["check", "run"]) {
        // The first keeps the command's bytecode.
        const [, ...pairs] = range(16).map(() => [ms(MUSTER, command, ...WORLD), ms("-e", "0")]);
        const [ours, bare] = [0, 1].map((side) =>
          short(
            quantile(
              pairs.map((pair) => pair[side]),
              0.5,
            ),
          ),
        );
        const ratios = between(pairs.map(([a, b]) => a / b));
        yield [
          `muster ${command} on a diamond${note}`,
          `${ratios} times node -e 0 (${ours} and ${bare} ms)`,
          command === "check" ? "6" : "",
        ];
      }
    }
  });

export async function* check(): AsyncIterable<Figure> {
  for (const shape of Object.keys(SHAPES) as Shape[]) {
    yield* withFiles(shaped(shape, 1000, firstSeed), function* (folder) {
      const [, ...runs] = range(4).map(() => muster(folder, "check"));
      yield [`muster check, 10,000 steps and 1,000 agents, ${shape}`, inWords(runs), "1 s"];
    });
  }
}

/** Ten times the size, by the command and so from cold. */
export const scale = (shape: Shape) =>
  async function* (): AsyncIterable<Figure> {
    const runs = [];
    for (const [robots, seed] of [...seeds(3).map((seed) => [100, seed]), [1000, firstSeed]]) {
      yield* withFiles(shaped(shape, robots, seed), (folder) => {
        const { stdout, ...run } = muster(folder, "run", "--json", ...WORLD);
        runs.push({ ...run, simulatedS: JSON.parse(/^.*"kind":"finished".*$/m.exec(stdout)![0]).t });
        return [];
      });
    }
    const large = runs.pop();
    const times = (key: string) => between(runs.map((small) => large[key] / small[key]));
    yield [`muster run, 100 agents and 1,000 steps, ${shape}`, inWords(runs)];
    yield [
      `muster run, 1,000 agents and 10,000 steps, ${shape}`,
      `${inWords([large])}, for ${short(large.simulatedS)} s simulated`,
      "real time, 2 GB",
    ];
    yield ["The larger against the smaller", `${times("wallS")}, processor time ${times("processorS")}`, "15"];
  };

const SIZES = [10, 100];
const sized = (robots: number) => `${robots} agents and ${robots * STEPS_EACH} steps`;

export async function* commands(): AsyncIterable<Figure> {
  const lines = [
    "check",
    "run",
    "run --record bag",
    "replay bag",
    "why bag S1",
    "export bag --out tables",
    "report bag --out report.html",
    "graph --format dot --out graphs",
  ];
  for (const robots of SIZES) {
    yield* withFiles(shaped("lattice", robots, firstSeed), function* (folder) {
      for (const line of lines)
        yield [`muster ${line}, ${sized(robots)}`, inWords([muster(folder, ...line.split(" "))])];
    });
  }
  yield* withFiles({}, function* (folder) {
    for (const line of ["--help", "init new", "schema fleet", "key team.key", "doctor desk"])
      yield [`muster ${line}`, inWords([muster(folder, ...line.split(" "))])];
  });
}

export async function* library(): AsyncIterable<Figure> {
  const url = pathToFileURL(entryPath("index")).href;
  const { load, openBag, replay, simulate, worldOf } = await import(url);
  for (const robots of SIZES) {
    yield* withFiles(shaped("lattice", robots, firstSeed), function* (folder) {
      if (robots === SIZES[0]) {
        const imports = range(3).map(() => metered(["--input-type=module", "-e", `import "${url}"`], folder));
        yield ["A process that only imports the library", inWords(imports)];
      }
      muster(folder, "run", "--record", "bag", ...WORLD);
      const paths = { mission: folder, scenario: join(folder, "scenario.yaml") };
      const world = worldOf(load(paths));
      const calls = {
        load: () => load(paths),
        simulate: (seed) => simulate({ ...world, seed }),
        "openBag and read": () => [...openBag(join(folder, "bag")).read()],
        replay: () => replay(openBag(join(folder, "bag"))),
      };
      for (const [name, call] of Object.entries(calls))
        yield [`${name}, ${sized(robots)}`, inWords(seeds(5).map((seed) => timed(() => call(seed))))];
    });
  }
}
