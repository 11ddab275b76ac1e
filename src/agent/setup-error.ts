import { InputError } from "../language/input-error.js";

/** An agent cannot start because of something that its user can put right. The message says what, and holds no secret. */
export class SetupError extends InputError {
  override readonly name = "SetupError";
}
