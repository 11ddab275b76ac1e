/** Version 1.5 ships no types, and 1.6, which does, crashes Node 20 as it loads. */
declare module "fs-native-extensions" {
  /** Takes an exclusive lock on a file that is open for writing. False if another descriptor holds it. */
  export function tryLock(descriptor: number): boolean;
}
