/** Reads the guard's tables. It is pure, so a test can walk every state and input. */
import * as z from "zod";
import {
  type Input,
  type Part,
  PARTS,
  type Pattern,
  type Rule,
  RULES,
  type State,
  TRANSITIONS,
  UNFIT,
} from "./table.js";

export const partsOf = (pattern: Pattern | Partial<State>): Part[] => Object.keys(pattern) as Part[];

const holds = (pattern: Pattern, state: State, part: Part) =>
  (pattern[part] as readonly string[]).includes(state[part]);
const matches = (pattern: Pattern, state: State) => partsOf(pattern).every((part) => holds(pattern, state, part));

export function initialState(flies: boolean): State {
  const first = Object.fromEntries(partsOf(PARTS).map((part) => [part, PARTS[part][0]])) as unknown as State;
  return flies ? first : { ...first, phase: "wheels" };
}

/** The same object if nothing changes. */
export function transition(state: State, input: Input): State {
  let next = state;
  for (const { when, then } of TRANSITIONS[input] as readonly { when: Pattern; then: Partial<State> }[]) {
    if (matches(when, state) && partsOf(then).some((part) => then[part] !== next[part])) next = { ...next, ...then };
  }
  return next;
}

export const ruleFor = (state: State): Rule => RULES.find(({ when }) => matches(when, state))!;

/** The part of the state that makes the vehicle unfit for work, if any does. */
export const unfitBy = (state: State): Part | undefined => partsOf(UNFIT).find((part) => holds(UNFIT, state, part));

/** In words, why each part has its value. */
export type Causes = Partial<Record<Part, string>>;

/** What a guard leaves for the next one on the same vehicle. */
export const remembered = z.object({
  state: z.object(Object.fromEntries(partsOf(PARTS).map((part) => [part, z.enum(PARTS[part])]))),
  causes: z.record(z.string(), z.string().optional()),
  charge: z.number().optional(),
}) as unknown as z.ZodType<{ state: State; causes: Causes; charge?: number }>;
