/**
 * Aborts after `ms`, or when any of the others does. Node 20 collects an `AbortSignal.timeout` that only
 * `AbortSignal.any` refers to, and the wait then never ends.
 */
export function timeLimit(ms: number, ...others: AbortSignal[]): AbortSignal {
  const limit = new AbortController();
  setTimeout(() => limit.abort(), ms).unref();
  return AbortSignal.any([limit.signal, ...others]);
}
