/** A scenario file, compiled and checked against its mission. */
import { didYouMean, type Problems } from "./diagnostics.js";
import type { Mission } from "./model.js";
import { quote } from "./names.js";
import { FAULT_KINDS, scenarioFile, type ScenarioFile } from "./scenario-file.js";
import type { Fault, Scenario } from "./scenario-model.js";
import type { Source } from "./source.js";
import { checkAgent } from "./team.js";
import { formatDuration } from "./units.js";
import { readYaml, type YamlFile } from "./yaml.js";

/** Every action takes a second and succeeds, on a perfect radio. */
export function defaultScenario(): Scenario {
  return toScenario(scenarioFile.parse({}));
}

export function compileScenario(
  source: Source,
  mission: Mission | undefined,
  problems: Problems,
): Scenario | undefined {
  const file = readYaml(source, scenarioFile, problems);
  if (file && mission) {
    checkAgents(file, mission, problems);
    checkScripts(file, mission, problems);
  }
  return file?.value && toScenario(file.value);
}

export function scenarioEvents({ actions, events }: Scenario): string[] {
  return [...events, ...[...actions.values()].flatMap(({ raises }) => raises)].map(({ event }) => event);
}

function toScenario({ actions, events, radio, faults, late, clocks, limit }: ScenarioFile): Scenario {
  return {
    actions: mapValues(actions, ({ takes, result, raises }) => ({
      takesMs: takes,
      result,
      raises: raises.map(({ event, after }) => ({ event, afterMs: after })),
    })),
    events: events.map(({ at, event, by }) => ({ atMs: at, event, ...(by !== undefined && { by }) })),
    radio: {
      delayMs: radio.delay,
      jitterMs: radio.jitter,
      loss: radio.loss,
      duplicate: radio.duplicate,
      ...(radio.range !== undefined && { rangeM: radio.range }),
      ...(radio.bandwidth !== undefined && { bytesPerSecond: radio.bandwidth }),
    },
    faults: faults.map(toFault),
    late,
    clocks: mapValues(clocks, ({ offset, drift }) => ({ offsetMs: offset, drift })),
    limitMs: limit,
  };
}

export function mapValues<From, To>(map: ReadonlyMap<string, From>, convert: (value: From) => To): Map<string, To> {
  return new Map([...map].map(([key, value]) => [key, convert(value)]));
}

function toFault(written: ScenarioFile["faults"][number]): Fault {
  const kind = FAULT_KINDS.find((key) => written[key] !== undefined)!;
  const time = { atMs: written.at, ...(written.for !== undefined && { forMs: written.for }) };
  if (kind === "blackout") return { ...time, kind, forMs: written[kind]! };
  if (kind === "cut" || kind === "mute" || kind === "deaf") return { ...time, kind, agents: written[kind]! };
  return { ...time, kind, agent: written[kind]! };
}

function checkAgents(file: YamlFile<ScenarioFile>, { agents }: Mission, problems: Problems): void {
  const { events = [], faults = [] } = file.partial;
  const check = (agent: string, ...path: PropertyKey[]) => checkAgent(file.word(agent, ...path), agents, problems);
  for (const [index, { by }] of events.entries()) if (by !== undefined) check(by, "events", index, "by");
  for (const [index, fault] of faults.entries()) {
    for (const kind of FAULT_KINDS) {
      const who = fault[kind];
      if (typeof who === "string") check(who, "faults", index, kind);
      if (Array.isArray(who)) for (const [member, agent] of who.entries()) check(agent, "faults", index, kind, member);
    }
  }
  for (const key of ["late", "clocks"] as const) {
    for (const text of file.partial[key]?.keys() ?? [])
      checkAgent({ text, span: file.keyAt(key, text) }, agents, problems);
  }
}

function checkScripts(file: YamlFile<ScenarioFile>, mission: Mission, problems: Problems): void {
  const basic = new Set<string>();
  for (const { can } of mission.agents.values()) for (const action of can.keys()) basic.add(action);
  const recipes = [...mission.recipes.values()];
  const complex = new Set(recipes.flatMap(({ achieves }) => achieves));
  const known = new Set([...basic, ...complex, ...recipes.flatMap(({ steps }) => steps.map(({ name }) => name))]);
  for (const [action, { takes, raises }] of file.partial.actions ?? []) {
    const span = file.keyAt("actions", action);
    if (!known.has(action)) {
      problems.error(
        span,
        "unknown-action",
        `${quote(action)} is not an action of this mission.`,
        didYouMean(action, known),
      );
    } else if (!basic.has(action) && complex.has(action)) {
      const message = `${quote(action)} is done by a recipe, so this script has no effect.`;
      problems.warning(span, "no-effect", message, "Script the steps of the recipe.");
    }
    for (const [index, { event, after }] of raises.entries()) {
      if (after <= takes) continue;
      const message = `${quote(action)} ends after ${formatDuration(takes)}, before it would raise ${quote(event)}.`;
      problems.warning(file.at("actions", action, "raises", index, "after"), "no-effect", message);
    }
  }
}
