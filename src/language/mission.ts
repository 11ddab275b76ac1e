/** A mission file and the files that it names, compiled and checked against each other. */
import { checkRecursion } from "./checks/recursion.js";
import { Repertoire } from "./checks/repertoire.js";
import { checkStaffing } from "./checks/staffing.js";
import { didYouMean, type Problems } from "./diagnostics.js";
import type { Files } from "./files.js";
import { Libraries } from "./libraries.js";
import { missionFile, type MissionFile } from "./mission-file.js";
import type { Mission } from "./model.js";
import { quote, similar } from "./names.js";
import type { WrittenRecipe } from "./recipe/compile.js";
import type { Source, Word } from "./source.js";
import { checkAgent, compileTeam, type Team } from "./team.js";
import { readYaml, type YamlFile } from "./yaml.js";

/** A mission with what the checks of scenarios, fleets and events need. It may have errors. */
export interface WrittenMission {
  /** Absent when an error may have hidden one of its names, so other files should not be held against it. */
  readonly mission: Mission | undefined;
  /** Those that the goal or a reaction can lead to. */
  readonly recipes: readonly WrittenRecipe[];
  /** Every action that the goal or a reaction can lead to. */
  readonly actions: ReadonlySet<string>;
  /** The reactions' events. */
  readonly triggers: readonly Word[];
}

export function compileMission(source: Source, files: Files, problems: Problems): WrittenMission | undefined {
  if (/^SUBACTIONS\s*:/m.test(source.text)) {
    const advice = 'Name the mission file, which lists this one under "recipes".';
    problems.error(source.span(), "wrong-file", "This is a recipe file, not a mission.", advice);
    return undefined;
  }
  const file = readYaml(source, missionFile, problems);
  if (!file) return undefined;
  const libraries = new Libraries(files, problems);
  const team = compileTeam(file, files, libraries, problems);
  const { goal, leader, reactions = [] } = file.partial;
  const recipes = [...libraries.recipes.values()];
  const roots = [...(goal === undefined ? [] : [goal]), ...reactions.map((reaction) => reaction.do)];
  const repertoire = new Repertoire(roots, recipes, team.agents.values());
  const triggers = reactions.map(({ when }, index) => file.word(when, "reactions", index, "when"));
  const written = { recipes: repertoire.recipes, actions: repertoire.actions, triggers };

  if (team.complete && leader !== undefined) checkAgent(file.word(leader, "leader"), team.agents, problems);
  const [first] = team.agents.keys();
  if (team.complete && first === undefined) {
    const advice = 'List them, as in "agents: { rover: { can: [Moving] } }".';
    problems.error(file.keyAt("agents"), "no-agents", "The mission has no agents.", advice);
  }
  if (!file.value || !team.complete || !libraries.complete || first === undefined) {
    return { ...written, mission: undefined };
  }
  checkActions(file, file.value, { repertoire, recipes, team }, problems);
  const mission: Mission = {
    goal: file.value.goal,
    leader: leader ?? first,
    recipes: new Map(recipes.map(({ recipe }) => [recipe.name, recipe])),
    agents: team.agents,
    patienceMs: file.value.patience,
    reactions,
  };
  return { ...written, mission };
}

function checkActions(
  file: YamlFile<MissionFile>,
  { goal, reactions }: MissionFile,
  { repertoire, recipes, team }: { repertoire: Repertoire; recipes: readonly WrittenRecipe[]; team: Team },
  problems: Problems,
): void {
  const doable = new Set([...recipes.flatMap(({ recipe }) => recipe.achieves), ...team.claims.keys()]);
  function checkDoable({ text, span }: Word): void {
    if (doable.has(text)) return;
    const [achieved] = recipes.find(({ recipe }) => recipe.name === text)?.recipe.achieves ?? [];
    const advice = achieved
      ? `That is the name of a recipe. Did you mean its action, ${quote(achieved)}?`
      : didYouMean(text, doable, `Write a recipe for it, starting "MyRecipe => ${text}".`);
    problems.error(span, "unknown-action", `No recipe achieves ${quote(text)}, and no agent can do it.`, advice);
  }

  const errorsBefore = problems.errorCount;
  checkDoable(file.word(goal, "goal"));
  for (const [index, reaction] of reactions.entries()) checkDoable(file.word(reaction.do, "reactions", index, "do"));
  const rootsKnown = problems.errorCount === errorsBefore;
  const steps = new Set(recipes.flatMap(({ stepSpans }) => [...stepSpans.keys()]));
  for (const [index, { during }] of reactions.entries()) {
    if (repertoire.actions.has(during) || (!rootsKnown && (steps.has(during) || doable.has(during)))) continue;
    const message = `${quote(during)} is neither the goal nor a step that the mission can lead to.`;
    const advice = didYouMean(during, repertoire.actions);
    problems.error(file.at("reactions", index, "during"), "unknown-action", message, advice);
  }

  const strays = new Map([...team.claims].filter(([action]) => !steps.has(action) && !repertoire.actions.has(action)));
  checkStaffing({ goal, repertoire, strays, excused: checkRecursion(repertoire, problems) }, problems);
  // An agent may well be able to do more than this mission asks, so only a near miss is worth a word.
  for (const stray of [...strays.values()].slice(0, 200)) {
    const meant = similar(stray.text, repertoire.actions);
    if (meant === undefined) continue;
    problems.warning(
      stray.span,
      "unknown-action",
      `No recipe uses ${quote(stray.text)}.`,
      `Did you mean ${quote(meant)}?`,
    );
  }
}
