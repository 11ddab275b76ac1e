import { type Command, Option } from "commander";
import type { Diagram } from "../../analysis/graphs/diagram.js";
import { informationDiagram } from "../../analysis/graphs/information.js";
import { roleNets } from "../../analysis/graphs/petri.js";
import { planDiagram } from "../../analysis/graphs/plan.js";
import { MISSION_FILE } from "../../language/mission/file.js";
import { type Drafting, withDrafting, writeFiles } from "../../runtime/drafts.js";
import { InputError } from "../../runtime/errors.js";
import { load } from "../../runtime/load.js";
import { printProblems } from "../../runtime/problems.js";
import { dotOf, restyled } from "../../views/dot.js";
import { pnmlOf } from "../../views/pnml.js";
import { withExamples, withWorld, type WorldOptions } from "../options.js";

const FORMATS = ["svg", "dot", "pnml"] as const;
/** Of nodes and arrows in one drawing. Laying out more takes minutes, and nobody could read it. */
const MOST_LAID_OUT = 1500;

interface Options extends WorldOptions, Drafting {
  readonly format: (typeof FORMATS)[number];
}

export function define(command: Command): void {
  withExamples(withWorld(command), ["muster graph mission.yaml", "muster graph mission.yaml --format pnml --out nets"])
    .argument("[mission]", "a mission file, or its folder", MISSION_FILE)
    .option("--out <folder>", "where to write the files", "graphs")
    .addOption(new Option("--format <format>", "pnml writes only the Petri nets").choices(FORMATS).default("svg"));
  withDrafting(command).action(graph);
}

async function graph(path: string, options: Options): Promise<void> {
  const { format } = options;
  const paths = { mission: path, scenario: options.scenario, fleet: options.fleet, join: options.join };
  const { mission, scenario, fleet, diagnostics } = load({ ...paths, toRun: false, rehearsal: true });
  printProblems(diagnostics, "stderr");
  const { Graphviz } = await import("@hpcc-js/wasm-graphviz");
  const graphviz = format === "dot" ? undefined : await Graphviz.load();
  const sizeOf = ({ nodes, edges }: Diagram) => nodes.length + edges.length;

  function render(diagram: Diagram): string {
    if (!graphviz) return dotOf(diagram);
    const fits = sizeOf(diagram) <= MOST_LAID_OUT;
    if (format === "pnml") return pnmlOf(diagram, fits ? positionsIn(graphviz.dot(dotOf(diagram), "json")) : undefined);
    if (fits) return restyled(graphviz.dot(dotOf(diagram), "svg"));
    const limit = `${sizeOf(diagram)} nodes and arrows, and an SVG has at most ${MOST_LAID_OUT}`;
    throw new InputError(`${diagram.title} has ${limit}. --format dot has no limit.`);
  }

  writeFiles(options, (files) => {
    if (format !== "pnml") {
      files.open(`plan.${format}`)(render(planDiagram(mission)));
      files.open(`information.${format}`)(render(informationDiagram(mission, scenario, fleet)));
    }
    for (const { name, net } of roleNets(mission)) files.open(`${name}.${format}`)(render(net));
  });
}

/** Graphviz counts upwards from the bottom, and PNML downwards from the top. */
function positionsIn(layout: string): Map<string, number[]> {
  const { bb, objects } = JSON.parse(layout) as { bb: string; objects: { name: string; pos: string }[] };
  const height = Number(bb.split(",")[3]);
  return new Map(
    objects.map(({ name, pos }) => {
      const [x = 0, y = 0] = pos.split(",").map(Number);
      return [name, [Math.round(x), Math.round(height - y)]];
    }),
  );
}
