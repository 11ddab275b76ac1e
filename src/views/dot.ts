/** A diagram in Graphviz's language. Users' words appear only in quoted labels. */
import type { Diagram, Edge, Node } from "../analysis/graphs/diagram.js";
import { append } from "../model/graph.js";
import { fitted, LETTER_WIDTH, withoutControls } from "./drawing.js";
import { FONT, LIGHT } from "./palette.js";

/** Of nodes and arrows. In a larger drawing, Graphviz can take minutes over straightening and untangling. */
const MOST_POLISHED = 400;
const MOST_LETTERS = 210;
const LINE_LETTERS = { place: 14, other: 40 };
const LOOKS: Record<Node["kind"], [shape: string, colour: string, style?: string]> = {
  step: ["box", LIGHT.blue, "rounded"],
  gate: ["oval", LIGHT.soft],
  event: ["hexagon", LIGHT.violet],
  fact: ["oval", LIGHT.amber],
  value: ["note", LIGHT.green],
  resource: ["cylinder", LIGHT.soft],
  agent: ["box", LIGHT.ink],
  ending: ["box", LIGHT.soft, "bold"],
  place: ["oval", LIGHT.blue],
  transition: ["box", LIGHT.soft],
};
const STROKES: Record<NonNullable<Edge["kind"]>, string> = {
  failure: `style=dashed color="${LIGHT.amber}"`,
  stop: "style=dotted",
  aside: `color="${LIGHT.faint}" arrowhead=empty`,
  within: `style=dashed color="${LIGHT.blue}"`,
  read: `dir=both color="${LIGHT.faint}"`,
};

/** Graphviz reads `&` as the start of an entity, and a backslash as the start of a variable. */
const escaped = (text: string): string =>
  withoutControls(text).replace(/[&<>"\\]/g, (sign) => (sign === "\\" ? "\\\\" : `&#${sign.charCodeAt(0)};`));

function wrapped(text: string, letters: number): string[] {
  const lines: string[] = [];
  for (const word of fitted(text, MOST_LETTERS, 1 / LETTER_WIDTH).split(" ")) {
    if (lines.length > 0 && lines.at(-1)!.length + word.length < letters) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

const label = (lines: readonly string[], letters = LINE_LETTERS.other): string =>
  `label="${lines.flatMap((line) => wrapped(line, letters).map(escaped)).join("\\n")}"`;

function nodeText({ id, kind, lines, tone, tokens }: Node): string {
  const [shape, own, style] = LOOKS[kind];
  const colour = tone === "good" ? LIGHT.green : tone === "bad" ? LIGHT.red : own;
  const marking = tokens ? [tokens > 3 ? `● × ${tokens}` : "●".repeat(tokens)] : [];
  const text = label([...lines, ...marking], LINE_LETTERS[kind === "place" ? kind : "other"]);
  const styles = style ? `filled,${style}` : "filled";
  return `${id} [${text} shape=${shape} style="${styles}" color="${colour}" fillcolor="${colour}14"]`;
}

function edgeText({ from, to, kind, weight = 1, label: words = weight > 1 ? String(weight) : "" }: Edge): string {
  const head = kind === "within" && from.group !== to.group && `minlen=2 lhead=${to.group!.id}`;
  return `${from.id} -> ${to.id} [${[words && label([`\u00A0${words}`]), kind && STROKES[kind], head].filter(Boolean).join(" ")}]`;
}

/** Graphviz's SVG, in the font of Muster's other drawings. */
export const restyled = (svg: string): string => svg.replaceAll('font-family="Verdana"', `font-family='${FONT}'`);

export function dotOf({ title, nodes, edges }: Diagram): string {
  const groups = new Map<Node["group"], Node[]>();
  for (const node of nodes) append(groups, node.group, node);
  // Boxes are sized for this wide font, so that the words fit in whichever font a reader has.
  const font = `fontname="Verdana" fontcolor="${LIGHT.ink}"`;
  const hurried = nodes.length + edges.length > MOST_POLISHED;
  const lines = [
    ...(hurried ? ["graph [nslimit=0.5 nslimit1=0.5 mclimit=0.05 splines=line]"] : []),
    `graph [${label([title], MOST_LETTERS)} labelloc=t ${font} fontsize=15 compound=true nodesep=0.3 ranksep=0.35 pad=0.2]`,
    `node [${font} fontsize=11 height=0.3 margin="0.1,0.05"]`,
    `edge [${font} fontsize=10 color="${LIGHT.soft}" arrowsize=0.7]`,
    ...[...groups].flatMap(([group, members]) => {
      if (!group) return members.map(nodeText);
      const look = `graph [${label(group.lines, MOST_LETTERS)} labeljust=l fontsize=12 style=rounded color="${LIGHT.faint}"]`;
      return [`subgraph ${group.id} {`, ...[look, ...members.map(nodeText)].map((line) => `  ${line}`), "}"];
    }),
    ...edges.map(edgeText),
  ];
  return `digraph muster {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}
