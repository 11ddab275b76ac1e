import { type Command, Option } from "commander";
import { AutonomyLearner } from "../../members/autonomy/learner.js";
import { readRules } from "../../members/autonomy/rules-file.js";
import { ruleInWords, rulesInWords, type Section } from "../../members/autonomy/words.js";
import { counted, listOf } from "../../model/names.js";
import { proveToBe } from "../../runtime/agent/proof.js";
import { InputError } from "../../runtime/errors.js";
import { agentNamed, loadRehearsal } from "../../runtime/load.js";
import { print, printJson, warn } from "../../runtime/output.js";
import { readChecked } from "../../runtime/read.js";
import { stateFolder } from "../../runtime/state.js";
import { withFleet } from "../fleet-option.js";
import { withExamples } from "../options.js";

interface Options {
  readonly fleet: string;
  readonly as: string;
  readonly journal?: string;
  readonly learned?: boolean;
  readonly agree?: string;
  readonly withdraw?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  withExamples(withFleet(command, "the fleet in which the person is a member"), [
    "muster rules mission.yaml --fleet fleet.yaml --as speaker",
    "muster rules mission.yaml --fleet fleet.yaml --as speaker --learned > speaker.rules",
    "muster rules mission.yaml --fleet fleet.yaml --as speaker --agree speaker.rules",
  ])
    .argument("<mission>", "a mission file, or its folder")
    .requiredOption("--as <person>", "whose rules")
    .option("--journal <folder>", "where the person's agent keeps its state (default: ~/.local/state/muster/TEAM)")
    .addOption(new Option("--learned", "print what the answers so far suggest").conflicts(["agree", "withdraw"]))
    .addOption(new Option("--agree <file>", "put the rules in this file in force").conflicts("withdraw"))
    .option("--withdraw", "end the rules, and be asked every time")
    .option("--json", "print one JSON object for each decision")
    .action(rules);
}

async function rules(missionPath: string, options: Options): Promise<void> {
  const { mission, fleet } = loadRehearsal(missionPath, options, false);
  const person = agentNamed(mission, options.as);
  const people = [...(fleet?.members ?? [])].flatMap(([name, member]) => (member.person ? name : []));
  if (!people.includes(person))
    throw new InputError(`${person} is not a person in ${options.fleet}, which has ${listOf(people) || "none"}.`);
  const folder = options.journal ?? stateFolder(fleet!.team);
  const learner = new AutonomyLearner({ mission, fleet, person, folder, warn });
  if (learner.topics.size === 0) throw new InputError(`${person} makes no decision in this mission.`);

  const show = (remark: string, sections: readonly Section[]): void => {
    if (!options.json) return print(rulesInWords(person, remark, sections));
    for (const { topic, rules, remark } of sections) {
      const worded = rules.map((rule) => ({ words: ruleInWords(rule, topic), ...rule }));
      printJson({ person, decision: topic.name, inForce: !options.learned, rules: worded, remark });
    }
  };
  if (options.learned)
    return show("Learned, and not in force. Edit them as you like, and then use --agree.", learner.learned());
  if (options.withdraw) {
    const count = learner.agreed().flatMap(({ rules }) => rules).length;
    learner.agree(new Map());
    const remark = count === 0 ? "No rule was in force, so none was withdrawn." : `Withdrew ${counted(count, "rule")}.`;
    return show(remark, learner.agreed());
  }
  if (options.agree === undefined) return show("In force.", learner.agreed());

  const book = readChecked(options.agree, (source, problems) => readRules(source, learner, problems));
  await proveToBe(person, folder);
  const number = learner.agree(book);
  show(
    `In force from now, as agreement ${number}: ${counted([...book.values()].flat().length, "rule")}.`,
    learner.agreed(),
  );
}
