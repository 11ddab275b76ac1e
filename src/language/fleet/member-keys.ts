/** The keys of a fleet file's `members`. */
import * as z from "zod";
import { SIZES } from "../../model/units.js";
import { duration, name, named, quantity } from "../fields.js";
import { isLoopback } from "./radio.js";
import { arms, comparison, path, radio, result, secret, tests } from "./shared-keys.js";
import { fieldPath, hysteresis, needsOne, rule, word } from "./values.js";

const period = duration.refine((ms) => ms > 0, "This time must be more than 0.");
const bytes = quantity({
  expected: "a size, such as 64KiB or 2MiB",
  units: SIZES.bytes,
  min: 1,
  max: 2 ** 26,
  bounds: "A size is between 1 byte and 64MiB.",
});
const text = z.union([z.string(), z.number(), z.boolean()], { error: "Expected text." }).transform(String);
const setting = z.union([text, secret], { error: "Expected text, { file: PATH } or { env: NAME }." });
const address = z
  .string()
  .regex(/^https?:\/\/[^/?#\s]+([/?]|$)/i, {
    error: "Expected an address, such as http://127.0.0.1:8080/wind.",
    abort: true,
  })
  .refine((url) => !/^\w+:\/\/[^/?]*@/.test(url), "Keep credentials out of the address: use token or headers.")
  .refine((url) => !/^\w+:\/\/[^/?]*\$/.test(url), "An argument cannot choose the host.")
  .refine((url) => URL.canParse(url), "This is not an address.");
const topic = z.string().min(1);

const call = () => ({
  command: z
    .array(text, { error: "Expected a list, such as [python3, plan.py, $to]. There is no shell." })
    .min(1)
    .optional(),
  env: named(setting).optional().describe("More of the command's environment."),
  get: address.optional(),
  post: address.optional(),
  put: address.optional(),
  query: named(setting).optional().describe("More of the address's query, such as a key that is a secret."),
  headers: named(setting).optional(),
  token: secret.optional().describe("Sent as a bearer token."),
  publish: topic.regex(/^[^+#]*$/, "A topic to publish on has no wildcards.").optional(),
  reply: topic.optional().describe("The topic on which the answer comes."),
  broker: radio.optional().describe("As for the radio, whose broker is the default."),
  send: z.unknown().optional().describe("The body or message. By default, all the arguments as JSON."),
  statuses: z
    .record(z.string().regex(/^\d{1,3}$/), result)
    .optional()
    .describe("What an exit status or an HTTP status means."),
  outputs: named(fieldPath).optional().describe("Where in the reply each value is, if not under its own name."),
  deadline: period.optional().describe("The member is unable if a reply takes longer. 30s by default."),
  limit: bytes.optional().describe("The longest reply. 256KiB by default."),
});

/** Each way to call, and the keys that go only with some. */
const EXTRAS: Readonly<Record<string, readonly string[]>> = {
  command: ["env", "statuses"],
  get: ["query", "headers", "token", "statuses"],
  post: ["query", "headers", "token", "statuses", "send"],
  put: ["query", "headers", "token", "statuses", "send"],
  publish: ["reply", "broker", "send"],
  subscribe: ["broker"],
};

function wayFault(written: Readonly<Record<string, unknown>>, ways: readonly string[]): string | false {
  const [way, another] = ways.filter((key) => written[key] !== undefined);
  if (way === undefined || another !== undefined) return needsOne(ways);
  const stray = Object.values(EXTRAS)
    .flat()
    .find((key) => written[key] !== undefined && !EXTRAS[way]!.includes(key));
  return stray !== undefined && `"${stray}" does not go with "${way}".`;
}

const WAYS = Object.keys(EXTRAS);
const action = () =>
  z
    .strictObject({
      ...call(),
      success: comparison.optional().describe("What the reply must show, or the step fails."),
      failure: comparison.optional(),
      unable: comparison.optional(),
      arms,
    })
    .check(rule((written) => wayFault(written, WAYS.slice(0, -1))));

const monitor = () =>
  z
    .strictObject({
      ...call(),
      subscribe: topic.optional(),
      every: duration
        .refine((ms) => ms >= 100, "A program is asked at most every 100ms.")
        .optional()
        .describe("How often to ask. 10s by default, but a command then streams a reply on each line."),
      field: fieldPath.optional(),
      ...tests,
      fact: z.boolean().optional().describe("Keep the fact of this name up to date, in place of raising an event."),
      hysteresis: hysteresis.optional(),
      stale: period.optional().describe("The silence of a stream after which the fact is unknown. 1min by default."),
    })
    .check(
      rule((written, given) => {
        if (given("subscribe") && given("every")) return "A subscription is not polled.";
        if (given("publish") && !given("reply")) return 'This needs the topic of the "reply".';
        if (!written.fact && (given("stale") || given("hysteresis"))) return 'That is only for "fact: true".';
        return wayFault(written, WAYS);
      }),
    );

const listen = z.union([z.int(), z.string()]).transform((written, context) => {
  const [, host = "127.0.0.1", port] = /^(?:\[?([\w.:-]+?)\]?:)?(\d+)$/.exec(String(written)) ?? [];
  if (Number(port) <= 65_535) return { host: host.toLowerCase(), port: Number(port) };
  context.issues.push({
    code: "custom",
    message: "Expected a port, or an address such as 192.168.1.5:8443.",
    input: written,
  });
  return z.NEVER;
});

const person = () =>
  z
    .strictObject({
      accept: period.prefault("2min").describe("How long they have to accept a task."),
      finish: period.prefault("15min").describe("How long they then have to report on it."),
      late: name.optional().describe("The event to raise when they say that they will be late."),
      listen: listen.prefault(0).describe("Where their page is served. By default, any free port on 127.0.0.1."),
      tls: z.strictObject({ cert: path, key: path }).optional(),
      url: z
        .string()
        .regex(/^https:\/\/[^/?#@\s]+\/?$/i, {
          error: "Expected an address such as https://base.local:8443.",
          abort: true,
        })
        .refine((url) => URL.canParse(url), "This is not an address.")
        .optional()
        .describe("Where a phone finds the page, if that is not where it is served."),
    })
    .check(
      rule(({ listen: { host, port }, tls, url }) => {
        if (!isLoopback(host) && !tls)
          return 'Beyond this machine the page needs "tls", or anyone on the network could read its secret link.';
        if (url !== undefined && port === 0) return 'A "url" needs a fixed port under "listen".';
        return (
          ["0.0.0.0", "::"].includes(host) &&
          url === undefined &&
          `No phone can open ${host}. Give the "url" that it is to use.`
        );
      }),
    );

const program = () =>
  z
    .strictObject({
      host: z.string().min(1).optional().describe("The machine on which its agent runs."),
      arms,
      person: z
        .union([z.literal(true).transform(() => person().parse({})), person()], {
          error: "Expected true, or keys such as accept.",
        })
        .optional(),
      actions: named(action()).optional().describe("How a program does each basic action."),
      monitors: named(monitor()).optional().describe("Facts and events of which it keeps the team informed."),
    })
    .check(
      rule((_, given) =>
        given("person")
          ? (given("actions") || given("monitors")) &&
            'A person has no "actions" or "monitors". The mission says what they can do.'
          : !given("actions") && !given("monitors") && 'A member needs "actions" or "monitors", or is a "person".',
      ),
    );

export const member = () =>
  z.union(
    [
      word(["person"]).transform((): z.output<ReturnType<typeof program>> => ({ person: person().parse({}) })),
      program(),
    ],
    { error: 'Expected "person", or keys such as actions.' },
  );

export type WrittenMember = z.output<ReturnType<typeof program>>;
export type WrittenProgramCall = Omit<
  z.output<ReturnType<typeof action>>,
  "success" | "failure" | "unable" | "arms"
> & {
  subscribe?: string;
};
export type WrittenProgramMonitor = z.output<ReturnType<typeof monitor>>;
