/** A place/transition net in PNML (ISO/IEC 15909-2), for Petri net editors and model checkers. */
import type { Diagram, Node } from "../analysis/graphs/diagram.js";
import { withoutControls } from "./drawing.js";

const GRAMMAR = "http://www.pnml.org/version-2009/grammar";

const escaped = (text: string): string => withoutControls(text).replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const labelled = (tag: string, text: string | number): string =>
  `<${tag}><text>${escaped(String(text))}</text></${tag}>`;

/** `positions` are by node id. Without them, an editor piles every node on one spot. */
export function pnmlOf({ title, nodes, edges }: Diagram, positions?: ReadonlyMap<string, readonly number[]>): string {
  function nodeText({ id, kind, lines, tokens }: Node): string {
    const [x, y] = positions?.get(id) ?? [];
    const graphics = x === undefined ? "" : `<graphics><position x="${x}" y="${y}"/></graphics>`;
    const marking = tokens ? labelled("initialMarking", tokens) : "";
    return `<${kind} id="${id}">${labelled("name", lines.join(", "))}${graphics}${marking}</${kind}>`;
  }
  const arcs = edges
    .flatMap((edge) => (edge.kind === "read" ? [edge, { ...edge, from: edge.to, to: edge.from }] : edge))
    .map(({ from, to, weight = 1 }, index) => {
      return `<arc id="a${index + 1}" source="${from.id}" target="${to.id}">${labelled("inscription", weight)}</arc>`;
    });
  return `<?xml version="1.0" encoding="UTF-8"?>
<pnml xmlns="${GRAMMAR}/pnml">
  <net id="net" type="${GRAMMAR}/ptnet">
    ${labelled("name", title)}
    <page id="page">
      ${[...nodes.map(nodeText), ...arcs].join("\n      ")}
    </page>
  </net>
</pnml>
`;
}
