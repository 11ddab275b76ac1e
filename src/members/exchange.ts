/** What every way of calling a program is given. Each resolves to the reply's text, or throws `Failed` or `Unable`. */
import type { Observable } from "rxjs";
import { secretsIn } from "../language/fleet/radio.js";
import { Failed, Unable } from "../model/errors.js";
import type { Fleet } from "../model/fleet.js";
import type { ProgramCall, Result } from "../model/member.js";
import type { Secret } from "../model/radio.js";
import type { Values } from "../model/value.js";
import { readSecret } from "../radio/secrets.js";

const EXCERPT_LENGTH = 80;

export interface Exchange {
  readonly fleet: Fleet;
  /** The step's, and `$request`. */
  readonly variables: Values;
  /** What is sent whole, unless the call says what to send. */
  readonly args: Values;
  readonly signal: AbortSignal;
  /** Makes it a stream, which takes each reply until it ends. */
  readonly onReply?: (text: string) => void;
  /** When the lease ends, on the system's monotonic clock. */
  readonly leaseUntilMs$?: Observable<number>;
}

export const secretText = (name: string, secret: Secret): string =>
  readSecret(`secret for ${name}`, secret, process.env);

/** Throws an `InputError` if one cannot be read. */
export const secretsOf = (call: ProgramCall): string[] =>
  call.via === "mqtt" ? [] : secretsIn(call).map((secret) => secretText("a call", secret));

/** Takes out each secret, as it is and as an address has it. */
export const redacted = (secrets: readonly string[], text: string): string =>
  secrets
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);

/** The start of what a program said, fit for a message. */
export function excerpt(call: ProgramCall, text: string): string {
  let secrets: string[];
  try {
    secrets = secretsOf(call);
  } catch {
    return "[not shown, as a secret that it may hold can no longer be read]";
  }
  const line = redacted(secrets, text)
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > EXCERPT_LENGTH ? `${line.slice(0, EXCERPT_LENGTH)}...` : line;
}

/** Why a reply was of no use: `fault`, unless the true cause is that it is not JSON. */
export function faultIn(call: ProgramCall, reply: string, fault: string): string {
  if (isJson(reply)) return fault;
  if (reply.trim() === "") return "its reply is empty";
  const cause = `its reply is not JSON, and begins: ${excerpt(call, reply)}`;
  return /[{\n]/.test(reply.trim()) ? cause : `${cause} (as plain text: ${fault})`;
}

export function requireSuccess(result: Result, because: string): void {
  if (result !== "success") throw result === "failure" ? new Failed(because) : new Unable(because);
}

export const tooLong = (mostBytes: number): Unable =>
  new Unable(`its reply is longer than the limit of ${mostBytes} bytes`);

/** Undefined unless it is JSON. */
export function jsonData(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON, or JSON on the last line after whatever else a program prints, or else plain text. */
export function dataIn(reply: string): unknown {
  const text = reply.trim();
  const last = text.slice(text.lastIndexOf("\n") + 1);
  return jsonData(text) ?? (/^\s*[[{]/.test(last) ? jsonData(last) : undefined) ?? text;
}

export const isJson = (reply: string): boolean => dataIn(reply) !== reply.trim();
