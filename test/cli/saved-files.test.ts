/** Every kind of file that users write, as editors save it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { linesOf } from "../../src/language/lines.js";
import { resolveRadio } from "../../src/radio/settings.js";
import { loadLibrary } from "../../src/runtime/brief/library.js";
import { loadExperiment } from "../../src/runtime/experiment/load.js";
import { load } from "../../src/runtime/load.js";
import { readChecked } from "../../src/runtime/read.js";
import { scratch } from "../support/cli.js";
import { dedent } from "../support/compile.js";

const pretty = (value) => JSON.stringify(value, undefined, 2);
const FILES = {
  "experiment.yaml": "scenario: scenario.yaml\nfleet: fleet.yaml\nseeds: 2\nteam:\n  sizes: [1, 2]",
  "mission.yaml": `
    goal: Relevé
    recipes:
      - main.recipe
    capabilities: team.txt
    responses: steps.csv`,
  "main.recipe":
    "# Un relevé\nTour => Relevé\nSUBACTIONS: Aller,\n  Fouiller\nSUCCEED_WHEN: Fouiller\nFouiller := 2s:Aller",
  "team.txt": "2\nÉclaireur Aller Fouiller\nPorteur Aller\n1\nRelevé Éclaireur:Porteur",
  "steps.csv": "action,agent,start_s,end_s\nAller,Éclaireur,1,3.5",
  "scenario.yaml": "faults:\n  - { at: 5s, kill: Éclaireur }",
  "fleet.yaml": `
    origin: { lat: 45, lon: 7 }
    radio:
      team_key: { file: team.key }
    maps: { Pré: field.geojson, Tour: survey.plan }
    vehicles:
      Éclaireur: { kind: drone, home: [0, 0] }
      Porteur: { kind: drone, home: [4, 0] }
    actions:
      Aller: [{ go_to: Pré }]
      Fouiller: [{ follow: Tour }]`,
  "field.geojson": pretty({
    type: "Feature",
    properties: { name: "Pré" },
    geometry: { type: "Point", coordinates: [7.0001, 45] },
  }),
  "survey.plan": pretty({
    fileType: "Plan",
    mission: { items: [{ command: 16, frame: 3, params: [0, 0, 0, null, 45.0001, 7, 2] }] },
  }),
  "advert.yaml": "name: Relève\ncan:\n  - Aller",
  "cases.yaml": `
    format: 1
    questions:
      Pré: { ask: Faut-il un relevé? }
    cases:
      Relevé: { when: { Pré: yes }, from: mission.yaml }`,
  "pilot.rules": 'Rules of Éclaireur\nIfLate:\n  wait if place is "Grand pré" # as a script of moves is read, too',
  "team.key": "5a".repeat(32),
};

const SAVES: Record<string, (text: string) => string | Buffer> = {
  "with Windows line ends and a byte-order mark": (text) => `\uFEFF${text}\n`.replaceAll("\n", "\r\n"),
  "as Notepad's Unicode": (text) => Buffer.from(`\uFEFF${text}`.replaceAll("\n", "\r\n"), "utf16le"),
  "as big-endian Unicode": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "with lone carriage returns": (text) => text.replaceAll("\n", "\r"),
  "with accents apart, as on a Mac": (text) => text.normalize("NFD"),
  "with blanks at the ends of lines, and empty lines around": (text) => `\n${text.replace(/$/gm, " \t")}\n\n\n`,
  "indented with tabs": (text) => text.replace(/^(?: {2})+/gm, ({ length }) => "\t".repeat(length / 2)),
};

it.each(Object.keys(SAVES))("reads every kind of file the same when all are saved %s", (how) => {
  const folder = scratch();
  function read(save) {
    for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), save(dedent(text)));
    const { design, loaded } = loadExperiment(join(folder, "experiment.yaml"));
    const { mission, scenario, fleet } = loaded;
    const recruit = load({ mission: folder, join: [join(folder, "advert.yaml")], toRun: false }).mission;
    const { questions } = loadLibrary(join(folder, "cases.yaml"));
    const rules = readChecked(join(folder, "pilot.rules"), linesOf).map(({ words }) => words.map(({ text }) => text));
    return { design, mission, scenario, fleet, recruit, questions, rules, key: resolveRadio(fleet.radio, {}).key };
  }
  const clean = read((text) => text);
  expect(clean.mission.responsesMs.get("Aller")).toEqual([2500]);
  expect(read(SAVES[how])).toEqual(clean);
});
