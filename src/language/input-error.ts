/** Something that the user can put right. It ends a command with its message and exit status 2, never a stack trace. */
export class InputError extends Error {
  override name = "InputError";
}
