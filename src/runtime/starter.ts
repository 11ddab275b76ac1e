/** The files of a new user's first mission. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../installation.js";
import { FILE_KINDS, schemaText } from "../language/schemas.js";

/** The schemas are copied in, so that an editor finds them on any machine that the folder is moved to. */
export function starterFiles(): [name: string, text: string][] {
  const starter = packagePath("recipes", "starter");
  const schemaFile = (kind: string) => `.schemas/${kind}.json`;
  const mission = readdirSync(starter).map((name): [string, string] => {
    const kind = FILE_KINDS.find((candidate) => name.endsWith(`${candidate}.yaml`));
    const pointer = kind ? `# yaml-language-server: $schema=./${schemaFile(kind)}\n` : "";
    return [name, pointer + readFileSync(join(starter, name), "utf8")];
  });
  return [...mission, ...FILE_KINDS.map((kind): [string, string] => [schemaFile(kind), schemaText(kind)])];
}
