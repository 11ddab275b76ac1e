/** A mission as a folder that needs nothing outside it. */
import { dirname, relative, resolve } from "pathe";
import { Document, isScalar, visit } from "yaml";
import { Problems } from "../language/diagnostics.js";
import { Files, type Read } from "../language/files.js";
import { Gazetteer } from "../language/gazetteer.js";
import { compileMission } from "../language/mission/compile.js";
import { MISSION_FILE, missionFile } from "../language/mission/file.js";
import type { Signatures } from "../language/recipe/signatures.js";
import { Source, type Span, type Word } from "../language/source.js";
import type { Path } from "../language/yaml/document.js";
import { readYaml } from "../language/yaml/schema.js";
import { refuseProgram, withPaths } from "./fragments.js";
import type { Fragment } from "./model.js";

/** Texts by their paths within it. */
export type Folder = ReadonlyMap<string, string>;

/** Makes the paths in a fragment absolute, and reports any file that cannot be read. */
export const located = (fragment: Fragment, at: (...path: Path) => Span, files: Files): Fragment =>
  withPaths(fragment, (text, path) => {
    const mention = { text, span: at(...path) };
    files.open(files.resolve(mention), mention);
    return resolve(files.resolve(mention));
  });

/** The keys of a mission file, with absolute paths. Its fleet is left out, since a case must suit any site. */
export function readMission(path: string, mention: Word | undefined, files: Files, problems: Problems): Fragment {
  const source = files.open(path, mention);
  const file = source && readYaml(source, missionFile, problems);
  if (!file?.value) return {};
  refuseProgram(file.data as Fragment, file, problems);
  const { fleet, ...keys } = file.data as Fragment;
  return located(keys, file.at, files);
}

/**
 * Copies of every file that a located mission leads to, its recipes' imports among them. They keep their places
 * relative to each other, so that imports still work.
 */
export function gather(
  mission: Fragment,
  read: Read,
): { mission: Fragment; folder: Map<string, string>; signatures?: Signatures } {
  const texts = new Map<string, string>();
  const unheeded = new Problems();
  const files = new Files((path) => texts.set(path, read(path)).get(path)!, unheeded);
  const signatures = compileMission(
    new Source(MISSION_FILE, yamlOf(mission)),
    [],
    files,
    new Gazetteer(),
    unheeded,
  )?.signatures;
  let root = dirname([...texts.keys()][0] ?? "/");
  while ([...texts.keys()].some((path) => relative(root, path).startsWith("../"))) root = dirname(root);
  return {
    mission: withPaths(mission, (path) => (texts.has(path) ? relative(root, path) : path)),
    folder: new Map([...texts].map(([path, text]) => [relative(root, path), text])),
    signatures,
  };
}

/** Laid out as people write it, with whatever is `flowFrom` mappings deep on one line. */
export function yamlOf(data: Fragment, flowFrom = 2): string {
  const document = new Document(data, { aliasDuplicateObjects: false, keepUndefined: true });
  visit(document, {
    Map: (_, map, { length }) => void (map.flow = length > 2 * flowFrom),
    Seq: (_, list) => void (list.flow = list.items.every(isScalar)),
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
