/** Texts with `$name`, `$place.x` or `${any-name}` in them. `$$` is a dollar sign. */

/** Differs for each call, unless the action has an argument of this name. */
export const REQUEST = "request";
export const PLACE_PARTS = ["x", "y", "z", "name"];

export interface Mention {
  readonly name: string;
  readonly part?: string;
}

const MENTION =
  /\$(?:\$|\{([^}.]+)(?:\.([^}]+))?\}|([\p{L}_][\p{L}\p{M}\p{N}_]*)(?:\.(x|y|z|name)(?![\p{L}\p{N}_]))?)/gu;

/** Its plain texts, none of them empty, and its mentions, in order. */
export function piecesOf(template: string): (string | Mention)[] {
  const pieces: (string | Mention)[] = [];
  let from = 0;
  for (const { 0: whole, 1: braced, 2: bracedPart, 3: name = braced, 4: part = bracedPart, index } of template.matchAll(
    MENTION,
  )) {
    pieces.push(template.slice(from, index), name === undefined ? "$" : { name, part });
    from = index + whole.length;
  }
  return [...pieces, template.slice(from)].filter((piece) => piece !== "");
}

export const mentionsIn = (template: string): Mention[] =>
  piecesOf(template).filter((piece) => typeof piece !== "string");
