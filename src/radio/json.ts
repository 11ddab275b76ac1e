/** Packets that hold JSON. */
import type * as z from "zod";

type Rewriter = (key: string, value: unknown) => unknown;

export const jsonOut = (message: unknown, replacer?: Rewriter): Uint8Array =>
  Buffer.from(JSON.stringify(message, replacer));

/** Empty for a packet that is anything else. */
export function jsonIn<Message>(schema: z.ZodType<Message>, bytes: Uint8Array, reviver?: Rewriter): Message[] {
  try {
    return [schema.parse(JSON.parse(new TextDecoder().decode(bytes), reviver))];
  } catch {
    return [];
  }
}
