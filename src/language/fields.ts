/** The types of value that the YAML files share. One definition both validates a file and gives its JSON Schema. */
import * as z from "zod";
import { nameFault } from "../model/names.js";
import { DURATION_MS, type Measure, NUMBER_PATTERN, readAmount } from "../model/units.js";
import { isMapping } from "../model/value.js";

/** Of an agent, action, event or place. */
export const name = z
  .string({ error: ({ input }) => (typeof input === "object" ? "Expected one name here." : undefined) })
  .check((context) => {
    const message = nameFault(context.value);
    if (message) context.issues.push({ code: "custom", message, input: context.value, params: { code: "bad-name" } });
  });

/** A bare number or a number with a unit, as a number in the measure's own unit. */
export function quantity(measure: Measure) {
  const units = Object.keys(measure.units).join("|");
  const text = z.string().meta({ pattern: `^[+-]?${NUMBER_PATTERN} *(${units})$` });
  return z.union([z.number(), text], { error: `Expected ${measure.expected}.` }).transform((written, context) => {
    const amount = readAmount(written, measure);
    if (typeof amount === "number") return amount;
    context.issues.push({ code: "custom", message: amount.fault, input: written });
    return z.NEVER;
  });
}

/** In milliseconds. A bare number is seconds. Give a default as written: `duration.prefault("30s")`. */
export const duration = quantity(DURATION_MS);

/** A mapping from users' names, as a Map in the order written, so that `constructor` is a name like any other. */
export function named<Value extends z.ZodType>(value: Value) {
  return z.preprocess((input) => (isMapping(input) ? new Map(Object.entries(input)) : input), z.map(name, value));
}

/** What an editor needs to complete and check a file. */
export function jsonSchemaOf(schema: z.core.$ZodType): Record<string, unknown> {
  return z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type !== "map") return;
      const values = jsonSchemaOf(def.valueType);
      delete values.$schema;
      Object.assign(jsonSchema, { type: "object", additionalProperties: values });
    },
  });
}
