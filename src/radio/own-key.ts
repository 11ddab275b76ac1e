/** The team key of a real fleet that names none: one for each user of a machine, made at its first use. */
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../model/errors.js";
import { listOf } from "../model/names.js";
import { type Environment, newTeamKey, readTeamKey } from "./secrets.js";
import { stateRoot } from "./state-root.js";

const USUAL_FOLDER = ".local/state/muster";

const fileIn = (env: Environment) => join(stateRoot(env), "team.key");

export function ownKey(env: Environment): Buffer {
  const file = fileIn(env);
  if (!existsSync(file)) make(file);
  return readTeamKey({ file }, env);
}

/** A link appears whole and never replaces a file, so of several processes that start at once all read the first's key. */
function make(file: string): void {
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(draft, `${newTeamKey()}\n`, { flag: "wx", mode: 0o600, flush: true });
      linkSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (cause) {
    if (existsSync(file)) return;
    throw new InputError(
      `a real fleet needs a team key, and none can be made at ${file}: ${(cause as Error).message}. ` +
        "Make one with `muster key` and name it as `team_key` under `radio` in the fleet file.",
    );
  }
}

/** How to give the key to the fleet's `hosts`, or to any other machine. */
export function howToCopy(hosts: readonly string[], env: Environment): string {
  const file = fileIn(env);
  const quoted = /^[\w./-]+$/.test(file) ? file : `'${file.replaceAll("'", "'\\''")}'`;
  const each = hosts.length > 0 ? ` (${listOf(hosts, "and", 8)})` : "";
  return (
    "The fleet file names no team_key, so this user's own is used, and every machine of the team needs the same one. " +
    `Copy it from one machine to each other HOST${each}, and restart Muster there: ` +
    `ssh HOST mkdir -p ${USUAL_FOLDER} && scp -p ${quoted} HOST:${USUAL_FOLDER}/`
  );
}
