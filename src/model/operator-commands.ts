/** Everything that an operator can tell a team, from anywhere, and which of a robot's processes must carry it out. */
import * as z from "zod";

/** The processes that answer an operator. */
export const PARTS = ["agent", "guard", "host"] as const;
export type Part = (typeof PARTS)[number];

interface Row {
  readonly to: readonly Part[];
  readonly args: z.ZodRawShape;
  /** It can only bring vehicles safely to rest. So it needs no ticket, and anybody may give it as a ROS 2 service. */
  readonly stop?: true;
}

const text = z.string();

const TABLE = {
  /** Has roles given out, and starts nothing. */
  propose: { to: ["agent"], args: {} },
  /** Without `agent`, it leaves the role to the team again. */
  assign: { to: ["agent"], args: { role: text, agent: text.optional() } },
  /** Lets vehicles that an abort stopped work again, once all their agents are in a new run. */
  reset: { to: ["guard"], args: {} },
  start: { to: ["agent"], args: {} },
  pause: { to: ["agent", "guard"], args: {}, stop: true },
  resume: { to: ["agent", "guard"], args: {} },
  abort: { to: ["agent", "guard"], args: {}, stop: true },
  /** The team goes on without the robot, and its own guard lands or stops it. */
  lost: { to: ["agent", "guard"], args: { agent: text } },
  /** Takes a vehicle back after a takeover, a landing that nobody asked for, or a motor cut. */
  release: { to: ["guard"], args: { agent: text } },
  /** Without `agent`, every vehicle's. */
  "cut-motors": { to: ["guard"], args: { agent: text.optional() } },
  deploy: { to: ["host"], args: { mission: text, fleet: text, files: z.record(text, text) } },
} as const satisfies Record<string, Row>;

type Table = typeof TABLE;
export type Verb = keyof Table;
export type StopVerb = { [Each in Verb]: Table[Each] extends { stop: true } ? Each : never }[Verb];
type VerbFor<Of extends Part> = { [Each in Verb]: Of extends Table[Each]["to"][number] ? Each : never }[Verb];

export type ArgsOf<Of extends Verb> = z.infer<z.ZodObject<Table[Of]["args"]>>;
export type OperatorCommand<Of extends Verb = Verb> = {
  [Each in Of]: { readonly verb: Each } & (keyof Table[Each]["args"] extends never ? unknown : ArgsOf<Each>);
}[Of];

/** `id` is the same in every copy of one command. `edition` is of the files that passed the preflight check. */
export type SentCommand<Of extends Verb = Verb> = OperatorCommand<Of> & {
  readonly id: string;
  readonly edition?: string;
};

/** Gives false for a command that is about another robot. */
type Handler<Of extends Verb> = (command: SentCommand<Of>) => boolean | Promise<boolean>;

/** One for each command that the table sends to this part, so that a missing one fails to compile. */
export type Handlers<Of extends Part> = { readonly [Each in VerbFor<Of>]: Handler<Each> };

export const VERBS = Object.keys(TABLE) as Verb[];
/** Those that the kernel takes and the ledger keeps. A `propose` only has the kernel form its plan. */
export type KernelVerb = Exclude<VerbFor<"agent">, "propose">;
export const KERNEL_VERBS = VERBS.filter(
  (verb): verb is KernelVerb => verb !== "propose" && (TABLE[verb] as Row).to.includes("agent"),
);

/** Of the commands with these verbs, as they come from outside. If `strict`, it refuses any further field. */
export function commandSchema<Of extends Verb>(verbs: readonly Of[], { strict = false } = {}) {
  const [first, ...rest] = verbs.map((verb) => {
    const shape = { verb: z.literal(verb), ...TABLE[verb].args };
    return strict ? z.strictObject(shape) : z.object(shape);
  });
  return z.discriminatedUnion("verb", [first!, ...rest]) as z.ZodType as z.ZodType<OperatorCommand<Of>>;
}

export const isStop = (verb: string): verb is StopVerb => Object.hasOwn(TABLE, verb) && "stop" in TABLE[verb as Verb];

/** Gives false for a command that is not for this process. */
export function carryOut<Of extends Part>(handlers: Handlers<Of>, command: SentCommand): boolean | Promise<boolean> {
  const handler = (handlers as Partial<Record<Verb, Handler<Verb>>>)[command.verb];
  return handler?.(command) ?? false;
}
