/** Everything that an operator can tell a team, and which of a robot's processes must carry it out. */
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
  /** Has roles given out, and starts nothing. `edition` is of the files that passed the preflight check. */
  propose: { to: ["agent"], args: { edition: text } },
  assign: { to: ["agent"], args: { role: text, agent: text } },
  /** Lets vehicles that an abort stopped work again, once all their agents are in a new run. */
  reset: { to: ["guard"], args: {} },
  start: { to: ["agent"], args: { edition: text } },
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
export type OperatorCommand = {
  [Each in Verb]: { readonly verb: Each } & (keyof Table[Each]["args"] extends never ? unknown : ArgsOf<Each>);
}[Verb];

/** Gives false for a command that is about another robot. `id` is the same in every copy of one command. */
type Handler<Command> = (command: Command & { readonly id: string }) => boolean | Promise<boolean>;

/** One for each command that the table sends to this part, so that a missing one fails to compile. */
export type Handlers<Of extends Part> = {
  readonly [Each in VerbFor<Of>]: Handler<Extract<OperatorCommand, { verb: Each }>>;
};

const schemas = Object.entries(TABLE).map(([verb, { args }]) => z.object({ verb: z.literal(verb), ...args }));
export const operatorCommand = z.discriminatedUnion("verb", [
  schemas[0]!,
  ...schemas.slice(1),
]) as z.ZodType as z.ZodType<OperatorCommand>;

export const isStop = (verb: Verb): verb is StopVerb => "stop" in TABLE[verb];

/** Gives false for a command that is not for this process. */
export function carryOut<Of extends Part>(
  handlers: Handlers<Of>,
  command: OperatorCommand & { readonly id: string },
): boolean | Promise<boolean> {
  const handler = (handlers as Partial<Record<Verb, Handler<OperatorCommand>>>)[command.verb];
  return handler?.(command) ?? false;
}
