/** Holds the live ROS 2 graph to what a vehicle needs of it. */
import type { Check } from "../motion/driver.js";
import { failed, ok, warning } from "../operator/preflight.js";
import { actionClient } from "./actions.js";
import { STATE, STATE_PERIOD_MS, within } from "./graph.js";
import type { Need } from "./needs.js";
import { type Endpoint, isMusters, type RosNode } from "./node.js";

/** DDS must have found a server's client before it can say that the two match, so the clients are made now. */
export function inspector(node: RosNode, namespace: string, needs: readonly Need[]): () => Check[] {
  const probes = needs.map((need) => {
    const { name } = within(namespace, need);
    const fault = probe(node, { ...need, name });
    return () => {
      const problem = fault();
      if (problem === undefined) return ok(name, need.type);
      if (problem.absent && need.optional) return ok(name, "absent, and not needed");
      return (need.optional ? warning : failed)(name, problem.text);
    };
  });
  return () => probes.map((check) => check());
}

/** No key covers a vehicle's own stack, so two guards in one namespace would each command both vehicles. */
export function rivalInspector(node: RosNode, namespace: string): () => Check[] {
  const heardMs = new Map<number, number>();
  // DDS goes on listing a guard that was killed, so only those that still speak count.
  node.listen(STATE).subscribe(({ life }) => heardMs.set(life, performance.now()));
  return () => {
    for (const [incarnation, atMs] of heardMs)
      if (performance.now() - atMs > 4 * STATE_PERIOD_MS) heardMs.delete(incarnation);
    const rival = `another guard serves ${namespace} in this ROS domain: stop it, or give the vehicle another \`domain\``;
    return heardMs.size > 1 ? [failed("namespace", rival)] : [];
  };
}

function probe(node: RosNode, need: Need): () => { text: string; absent: boolean } | undefined {
  if (!("qos" in need)) {
    const client = need.via === "action" ? actionClient(node, need) : node.client(need);
    return () => (client.available() ? undefined : { text: `no server of ${need.type} is there`, absent: true });
  }
  const listens = need.via === "subscribes";
  const [role, does] = listens ? (["publishers", "publishes"] as const) : (["subscribers", "listens to"] as const);
  const mismatch = (theirs: Endpoint) => {
    if (![need.type, need.orType].includes(theirs.type)) return `it is ${theirs.type}, and ${need.type} is needed`;
    const [offered, wanted] = listens ? [theirs, need.qos] : [need.qos, theirs];
    if (wanted.reliable && !offered.reliable) return "its publisher is best effort, and its subscriber wants reliable";
    if (wanted.latched && !offered.latched)
      return "its publisher is volatile, and its subscriber wants transient local";
    return undefined;
  };
  return () => {
    // Muster's own nodes listen too, to record and to inspect.
    const problems = node
      .endpoints(need.name, role)
      .filter((endpoint) => !isMusters(endpoint))
      .map(mismatch);
    return problems.includes(undefined)
      ? undefined
      : { text: problems[0] ?? `nothing ${does} it`, absent: problems.length === 0 };
  };
}
