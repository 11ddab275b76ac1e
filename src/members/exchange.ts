/** What every way of calling a program is given. Each resolves to the reply's text, or throws `Failed` or `Unable`. */
import type { Observable } from "rxjs";
import { Failed, Unable } from "../agent/functions.js";
import type { Result } from "../language/fleet/member-model.js";
import type { Fleet, Secret } from "../language/fleet/model.js";
import type { Values } from "../language/value.js";
import { readSecret } from "../radio/secrets.js";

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

export function requireSuccess(result: Result, because: string): void {
  if (result !== "success") throw result === "failure" ? new Failed(because) : new Unable(because);
}

export const tooLong = (mostBytes: number): Unable =>
  new Unable(`its reply is longer than the limit of ${mostBytes} bytes`);
