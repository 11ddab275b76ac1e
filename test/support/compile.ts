/** Missions for tests, from inline texts or from a folder. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { compile, type Compiled } from "../../src/language/compile.js";
import { DiagnosticsError } from "../../src/runtime/errors.js";
import { load, type Loaded } from "../../src/runtime/load.js";

export const ROOT = resolve(import.meta.dirname, "../..");
/** Outside cases, which a checkout may not have beside it. */
export const CASES = resolve(ROOT, "../shared/cases");
export const hasCases = existsSync(CASES);

/** YAML may be given as text or as the value that it stands for. */
export interface Inline {
  /** Becomes `main.recipe`, which the mission lists unless it has a `recipes` key. */
  recipes?: string;
  mission: string | object;
  scenario?: string | object;
  fleet?: string | object;
  /** Other files that the mission names. */
  files?: Record<string, string>;
  /** Those of `files` that are advertisements. */
  join?: string[];
  toRun?: boolean;
}

/** Never throws: the problems are in the result. */
export function tryInline({ recipes, mission, scenario, fleet, files, join, toRun }: Inline): Compiled {
  const text = (yaml: string | object) => (typeof yaml === "string" ? dedent(yaml) : stringify(yaml));
  const texts: Record<string, string> = { ...files, "mission.yaml": text(mission) };
  if (recipes !== undefined) {
    texts["main.recipe"] = dedent(recipes);
    if (!/^recipes:/m.test(texts["mission.yaml"])) texts["mission.yaml"] += "\nrecipes: [main.recipe]\n";
  }
  if (scenario !== undefined) texts["scenario.yaml"] = text(scenario);
  if (fleet !== undefined) texts["fleet.yaml"] = text(fleet);
  const given = (file: string) => (file in texts ? file : undefined);
  return compile({
    files: texts,
    mission: "mission.yaml",
    scenario: given("scenario.yaml"),
    fleet: given("fleet.yaml"),
    join,
    toRun,
  });
}

/** Throws, with the problems as its message, unless the texts compile. */
export function compileInline(inline: Inline): Loaded {
  const compiled = tryInline(inline);
  if (!compiled.mission) throw new DiagnosticsError(compiled.diagnostics);
  return { ...compiled, mission: compiled.mission };
}

/** The folder's `mission.yaml`. `scenario` and `fleet` are file names in it, and "tanks" is `tanks.scenario.yaml`. */
export function compileFolder(folder: string, { scenario, fleet }: { scenario?: string; fleet?: string } = {}): Loaded {
  const inside = (file?: string) => file && join(resolve(ROOT, folder), file);
  const scenarioFile = scenario && !scenario.endsWith(".yaml") ? `${scenario}.scenario.yaml` : scenario;
  return load({ mission: inside("mission.yaml")!, scenario: inside(scenarioFile), fleet: inside(fleet), toRun: false });
}

/** Takes off a template literal's first line break and its common indentation, so that line 1 is the first written. */
export function dedent(text: string): string {
  const body = text.replace(/^\n/, "");
  const indent = (body.match(/^ *(?=\S)/gm) ?? []).reduce((least, { length }) => Math.min(least, length), 99);
  return body.replace(new RegExp(`^ {0,${indent}}`, "gm"), "");
}
