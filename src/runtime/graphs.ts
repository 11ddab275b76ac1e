/** Writes a mission's graphs, laid out by Graphviz. */
import type { Diagram } from "../analysis/graphs/diagram.js";
import { informationDiagram } from "../analysis/graphs/information.js";
import { roleNets } from "../analysis/graphs/petri.js";
import { planDiagram } from "../analysis/graphs/plan.js";
import { dotOf, restyled } from "../views/dot.js";
import { pnmlOf } from "../views/pnml.js";
import { InputError } from "./errors.js";
import { loadRehearsal, type WorldOptions } from "./load.js";
import { writeFiles, type WriteOptions } from "./write.js";

export const GRAPH_FORMATS = ["svg", "dot", "pnml"] as const;
/** Of nodes and arrows in one drawing. Laying out more takes minutes, and nobody could read it. */
const MOST_LAID_OUT = 1500;

export interface GraphOptions extends WorldOptions, WriteOptions {
  readonly format: (typeof GRAPH_FORMATS)[number];
}

export async function writeGraphs(path: string, options: GraphOptions): Promise<void> {
  const { format } = options;
  const { mission, scenario, fleet } = loadRehearsal(path, options, false);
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
