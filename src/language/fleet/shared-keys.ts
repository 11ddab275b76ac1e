/** The parts of a fleet file that vehicles, members and the radio share. */
import * as z from "zod";
import { fieldPath, needsOne, rule, threshold } from "./values.js";

export const path = z.string().min(1);
export const result = z.enum(["success", "failure", "unable"]);
export const arms = z
  .boolean()
  .optional()
  .describe("False if this can arm or launch nothing. Until then, no learned rule answers a decision before it.");

const scalar = z.union([z.string(), z.number(), z.boolean()], { error: "Expected text, a number, true or false." });
export const tests = {
  above: threshold.optional(),
  below: threshold.optional(),
  equals: scalar.optional(),
  differs: scalar.optional(),
};
export const TESTS = Object.keys(tests) as (keyof typeof tests)[];
const NEEDS_TEST = "This needs above, below, equals or differs.";
export const comparison = z
  .strictObject({ field: fieldPath, ...tests })
  .check(rule((_, given) => !TESTS.some(given) && NEEDS_TEST));

export const secret = z
  .strictObject(
    { file: path.optional(), env: z.string().min(1).optional() },
    {
      error: ({ code }) =>
        code === "invalid_type" ? "Keep secrets out of this file: write { file: PATH } or { env: NAME }." : undefined,
    },
  )
  .check(rule((_, given) => given("file") === given("env") && needsOne(["file", "env"])));
export const radio = z
  .strictObject({
    mqtt: z
      .string()
      .regex(/^mqtts?:\/\/[^/]/i, {
        error: "Expected a broker's address, such as mqtts://host:8883.",
        abort: true,
      })
      .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "Keep credentials out of the address: use username and password.")
      .optional()
      .describe("The broker's address. Without it the team talks over DDS."),
    tls: z.strictObject({ ca: path, cert: path, key: path }).partial().optional(),
    username: z.union([z.string(), secret]).optional(),
    password: secret.optional(),
    team_key: secret.optional().describe("Authenticates every message."),
  })
  .check(
    rule(({ mqtt, tls }, given) => {
      if (!mqtt)
        return (["tls", "username", "password"] as const).some(given) && "These settings need an mqtt address.";
      if (tls && !/^mqtts:/i.test(mqtt)) return "With tls, the address starts with mqtts://.";
      return (tls?.cert === undefined) !== (tls?.key === undefined) && "A client's cert and its key go together.";
    }),
  );
