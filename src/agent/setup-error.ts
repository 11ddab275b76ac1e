/** An agent cannot start because of something that its user can put right. The message says what, and holds no secret. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}
