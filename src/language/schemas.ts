/** The JSON Schemas of the YAML files, made from the definitions that validate them. */
import { casesFile } from "./cases-file.js";
import { experimentFile } from "./experiment-file.js";
import { jsonSchemaOf } from "./fields.js";
import { fleetFile } from "./fleet/index.js";
import { advertFile, missionFile } from "./mission/file.js";
import { scenarioFile } from "./scenario/file.js";

const FILES = {
  mission: missionFile,
  advert: advertFile,
  scenario: scenarioFile,
  get fleet() {
    return fleetFile();
  },
  experiment: experimentFile,
  cases: casesFile,
};

export type FileKind = keyof typeof FILES;
export const FILE_KINDS = Object.keys(FILES) as FileKind[];

export function jsonSchema(kind: FileKind): Record<string, unknown> {
  return jsonSchemaOf(FILES[kind]);
}

export function schemaText(kind: FileKind): string {
  return `${JSON.stringify(jsonSchema(kind), undefined, 2)}\n`;
}
