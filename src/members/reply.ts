/** The data in a program's reply, and the place of a field in it. */
import { valuesAt } from "../agent/monitors.js";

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

export function foundAt(data: unknown, path: readonly string[]): unknown {
  const found = valuesAt(data, path);
  return path.includes("*") ? found : found[0];
}
