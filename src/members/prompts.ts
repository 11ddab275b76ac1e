/** How a person is asked for a value. */
import type { Types } from "../model/member.js";
import { aType, measureOf, type Type } from "../model/types.js";

export interface Prompt {
  readonly name: string;
  readonly expected: string;
  readonly isFlag: boolean;
}

const EXAMPLES: Partial<Record<Type["kind"], string>> = {
  flag: "yes or no",
  place: "a place's name, or x, y",
  area: "an area's name, or corners such as [[0, 0], [9, 0], [0, 9]]",
};

export const expectedOf = (type: Type): string => EXAMPLES[type.kind] ?? measureOf(type)?.expected ?? aType(type);

export const promptsFor = (types: Types): Prompt[] =>
  [...types].map(([name, type]) => ({ name, expected: expectedOf(type), isFlag: type.kind === "flag" }));
