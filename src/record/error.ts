import { InputError } from "../model/errors.js";

/** A bag cannot be made or read. The message names the bag and the cause. */
export class BagError extends InputError {
  override name = "BagError";
  /** It is a sound bag, but of no mission. */
  foreign = false;
}
