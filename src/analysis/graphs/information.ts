/** Who provides and who needs each fact, event and output. */
import { untilOf } from "../../kernel/clauses/series.js";
import { recipeIndexOf } from "../../kernel/recipe-index.js";
import { leavesOf } from "../../kernel/recipe-graph.js";
import { inputsOf, nestOf } from "../../language/recipe/series.js";
import { offered, qualifies } from "../../model/abilities.js";
import { referencesOf } from "../../model/evaluate.js";
import type { Fleet } from "../../model/fleet.js";
import { append } from "../../model/graph.js";
import type { AgentSpec, Claim, Condition, Mission, Recipe, Step } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import type { Scenario } from "../../model/scenario.js";
import type { Expression } from "../../model/value.js";
import { actionOf, labelOf } from "../../protocol/paths.js";
import { Diagram, type Node } from "./diagram.js";
import { eventNode, factNode } from "./plan.js";
import { endingsIn, flattened, recipesInUse, stepTitle } from "./words.js";

export function informationDiagram(mission: Mission, scenario: Scenario, fleet: Fleet | undefined): Diagram {
  const flow = new Flow(mission);
  const recipes = recipesInUse(mission);
  for (const recipe of recipes) flow.addRecipe(recipe);
  for (const { when, do: action } of mission.reactions)
    flow.link(flow.event(when), flow.party(action, "a reaction"), "fires");

  const perceivers = new Map<Node, string[]>();
  for (const [fact, observers] of recipeIndexOf(mission).observers) perceivers.set(flow.fact(fact), observers);
  for (const { name, monitors } of fleet?.vehicles.values() ?? [])
    for (const { event, fact } of monitors)
      if (!fact && mission.agents.has(name)) append(perceivers, flow.event(event), name);
  for (const { event, by = "every agent" } of scenario.events) append(perceivers, flow.event(event), by);
  for (const [subject, agents] of perceivers)
    flow.link(flow.party(listOf([...new Set(agents)])), subject, subject.kind === "fact" ? "observes" : "perceives");
  for (const recipe of recipes) {
    for (const step of recipe.steps) {
      const script = scenario.actions.get(actionOf(step.name));
      for (const { event } of [script, ...(script?.by?.values() ?? [])].flatMap((each) => each?.raises ?? []))
        flow.link(flow.step(recipe, step), flow.event(event), "raises");
    }
  }
  return flow.finish();
}

class Flow {
  private readonly diagram;
  private readonly links = new Map<string, { from: Node; to: Node; labels: Set<string> }>();
  private readonly able = new Map<string, AgentSpec[]>();

  constructor(private readonly mission: Mission) {
    this.diagram = new Diagram(`Who provides and who needs what, in ${mission.goal}`);
    for (const agent of mission.agents.values())
      for (const action of offered(agent).keys()) append(this.able, action, agent);
  }

  addRecipe(recipe: Recipe): void {
    const steps = new Map(recipe.steps.map((step) => [step.name, step]));
    // A step that neither provides nor needs anything is left out, so its node is made only on demand.
    const use = (expressions: readonly Expression[], needer: () => Node, label: string) => {
      for (const reference of expressions.flatMap(referencesOf)) {
        if (reference.kind === "payload") this.link(this.event(reference.event), needer(), `.${reference.name}`);
        if (reference.kind !== "output") continue;
        const output = this.once(
          { kind: "value", lines: [`${labelOf(reference.step)}.${reference.name}`] },
          recipe.name,
        );
        this.link(this.step(recipe, steps.get(reference.step)!), output, "gives");
        this.link(output, needer(), label);
      }
    };
    const wait = (condition: Condition | undefined, needer: () => Node, label: string) => {
      for (const leaf of leavesOf(condition)) {
        if (leaf.kind === "event") this.link(this.event(leaf.event), needer(), label);
        if (leaf.kind === "belief") this.link(this.fact(leaf.fact), needer(), leaf.is ? label : `${label} NOT`);
        if (leaf.test) use([leaf.test], needer, label);
      }
    };
    const believe = (literals: readonly Claim[] | undefined, needer: () => Node, label: string) => {
      for (const { fact, is } of literals ?? []) this.link(this.fact(fact), needer(), is ? label : `${label} NOT`);
    };

    for (const step of recipe.steps) {
      const node = () => this.step(recipe, step);
      const { start, onlyIf, needs, makes = [] } = flattened(step);
      wait(start, node, "starts");
      believe(onlyIf, node, "IF");
      believe(needs, node, "NEEDS");
      for (const { fact, is } of makes) this.link(node(), this.fact(fact), is ? "MAKES" : "MAKES NOT");
      for (const layer of nestOf(step)) {
        use(inputsOf(layer), node, "argument");
        wait(untilOf(layer), node, "UNTIL");
        if (layer.series?.kind === "each" && "event" in layer.series.over)
          this.link(this.event(layer.series.over.event), node(), "FOR EACH");
      }
    }
    const leader = () => this.party(recipe.name, "its leader");
    believe(recipe.onlyIf, leader, "ONLY_IF");
    for (const [keyword, condition] of endingsIn(recipe)) wait(condition, leader, keyword);
    use(Object.values(recipe.returns ?? {}), leader, "RETURNS");
  }

  fact(name: string): Node {
    return this.once(factNode(this.mission, name));
  }

  event(name: string): Node {
    return this.once(eventNode(this.mission, name));
  }

  party(...lines: string[]): Node {
    return this.once({ kind: "agent", lines });
  }

  step(recipe: Recipe, step: Step): Node {
    const able =
      this.able.get(actionOf(step.name))?.flatMap((agent) => (qualifies(agent, step) ? agent.name : [])) ?? [];
    const who =
      listOf(able, "or") || (recipeIndexOf(this.mission).recipesFor(actionOf(step.name))[0] ? "a sub-team" : "nobody");
    return this.once({ kind: "step", lines: [stepTitle(step), `in ${recipe.name}`, `by ${who}`] });
  }

  link(from: Node, to: Node, label: string): void {
    const key = `${from.id} ${to.id}`;
    this.links.set(key, { from, to, labels: (this.links.get(key)?.labels ?? new Set<string>()).add(label) });
  }

  finish(): Diagram {
    const { diagram, links } = this;
    const provided = new Set([...links.values()].map(({ to }) => to));
    for (const node of diagram.nodes.filter((each) => ["fact", "event"].includes(each.kind) && !provided.has(each))) {
      const lines = [node.kind === "fact" ? "nobody provides it" : "not raised by these files"];
      if (node.kind === "event" || node.lines.length === 1)
        this.link(this.once({ kind: "ending", lines, tone: "bad" }), node, "");
    }
    for (const { from, to, labels } of links.values()) diagram.link(from, to, { label: [...labels].join(", ") });
    if (diagram.nodes.length === 0) this.party("No step provides or needs a fact, an event or an output.");
    return diagram;
  }

  private once(node: Omit<Node, "id">, scope = ""): Node {
    return this.diagram.once([scope, node.kind, ...node.lines].join("\n"), () => this.diagram.add(node));
  }
}
