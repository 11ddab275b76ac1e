/** Keys and passwords. An error names where a secret should have been, never what was there. */
import { randomBytes } from "node:crypto";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { readBounded } from "../agent/read-bounded.js";
import { InputError } from "../model/errors.js";
import type { Secret } from "../model/radio.js";

const KEY_BYTES = 32;

export type Environment = Readonly<Record<string, string | undefined>>;

export function newTeamKey(): string {
  return randomBytes(KEY_BYTES).toString("hex");
}

export function readTeamKey(secret: Secret, env: Environment): Buffer {
  const text = readSecret("team key", secret, env).trim();
  const key = Buffer.from(text, "hex");
  if (text.length !== KEY_BYTES * 2 || key.length !== KEY_BYTES) {
    throw new InputError(
      `${placeOf(secret)} does not hold a team key, which is ${KEY_BYTES * 2} hexadecimal digits. Make one with \`muster key\`.`,
    );
  }
  return key;
}

/** `what` is its name in an error. The byte-order mark and last line ending that an editor adds are not part of it. */
export function readSecret(what: string, secret: Secret, env: Environment): string {
  const text = "env" in secret ? env[secret.env] : readText(what, secret.file).replace(/[\r\n]+$/, "");
  if (!text) throw new InputError(`no ${what}: ${placeOf(secret)} is ${text === undefined ? "not set" : "empty"}`);
  return text;
}

function readText(what: string, file: string): string {
  try {
    const bytes = readBounded(file);
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new InputError(`cannot read the ${what} from ${file}: ${(cause as Error).message}`);
  }
}

function placeOf(secret: Secret): string {
  return "env" in secret ? `the environment variable ${secret.env}` : secret.file;
}
