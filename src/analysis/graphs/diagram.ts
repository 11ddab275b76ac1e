/** A drawing before it is laid out: what there is, and what points at what. */

export interface Node {
  readonly id: string;
  readonly kind:
    "step" | "gate" | "event" | "fact" | "value" | "resource" | "agent" | "ending" | "place" | "transition";
  /** Its name, and then what there is to say of it. */
  readonly lines: readonly string[];
  readonly group?: Group;
  readonly tone?: "good" | "bad";
  /** A place's first marking. */
  readonly tokens?: number;
}

export interface Group {
  readonly id: string;
  readonly lines: readonly string[];
}

export interface Edge {
  readonly from: Node;
  readonly to: Node;
  readonly label?: string;
  /** `read` is a pair of arcs: a transition takes the tokens, and puts them back. `within` points at `to`'s group. */
  readonly kind?: "failure" | "stop" | "aside" | "within" | "read";
  readonly weight?: number;
}

export class Diagram {
  readonly nodes: Node[] = [];
  readonly edges: Edge[] = [];
  private readonly named = new Map<string, Node>();
  private groups = 0;

  constructor(readonly title: string) {}

  group(lines: readonly string[]): Group {
    return { id: `cluster${++this.groups}`, lines };
  }

  add(node: Omit<Node, "id">): Node {
    this.nodes.push({ ...node, id: `n${this.nodes.length + 1}` });
    return this.nodes.at(-1)!;
  }

  /** The one node under this key, made on first mention. */
  once(key: string, make: () => Node): Node {
    if (!this.named.has(key)) this.named.set(key, make());
    return this.named.get(key)!;
  }

  link(from: Node, to: Node, rest: Omit<Edge, "from" | "to"> = {}): void {
    this.edges.push({ from, to, ...rest });
  }
}
