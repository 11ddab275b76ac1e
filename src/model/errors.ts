/** The errors that are no fault of Muster's. */

/** Something that the user can put right. It ends a command with its message and exit status 2, never a stack trace. */
export class InputError extends Error {
  override name = "InputError";
}

/** The action was performed and missed its aim. Any other error means that this robot is unable, so another may try. */
export class Failed extends Error {}

/** It cannot do what it was asked: a goal was refused, a server vanished, the way is shut. The message says why. */
export class Unable extends Error {}
