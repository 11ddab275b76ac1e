/** Recipes as written, before any name is looked up. */
import type { Word } from "../source.js";

export type Expression =
  | { readonly kind: "all" | "any"; readonly parts: readonly Expression[] }
  | { readonly kind: "leaf"; readonly delay?: Word; readonly name?: Word; readonly on?: Word };

export interface Autonomy {
  readonly step: Word;
  readonly within: Word;
}

export type Body =
  | { readonly kind: "recipe" | "subactions" | "role"; readonly names: readonly Word[] }
  | { readonly kind: "succeed-when" | "start"; readonly condition: Expression }
  | { readonly kind: "autonomous"; readonly steps: readonly Autonomy[] };

/** `head` is the statement's first word. A broken one has been reported, and `meant` is what it began as. */
export type Statement = { readonly head: Word } & (Body | { readonly kind: "broken"; readonly meant?: Body["kind"] });
