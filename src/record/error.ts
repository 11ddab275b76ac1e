/** A bag cannot be made or read. The message names the bag and the cause. */
export class BagError extends Error {
  override name = "BagError";
  /** It is a sound bag, but of no mission. */
  foreign = false;
}
