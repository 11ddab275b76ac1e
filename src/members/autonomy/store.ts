/**
 * One person's answers and agreed rules on the disk. Nothing here is ever overwritten or deleted: answers are appended
 * a line at a time, and each agreement is a new file, which appears whole or not at all.
 */
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { flushFolder, makeFolder, unwritable } from "../../agent/journal/file.js";
import { InputError } from "../../model/errors.js";
import { type Relation, RELATIONS } from "./rules.js";

const FORMAT = 1;
const feature = z.union([z.number(), z.string(), z.boolean()]);

const answerLine = z.object({
  format: z.literal(FORMAT),
  at: z.string(),
  decision: z.string(),
  /** Each with its type, since a parameter may be declared otherwise later. */
  values: z.array(z.tuple([z.string(), z.string(), feature])),
  answer: z.string(),
  alone: z.boolean(),
});

const relation = z.enum(Object.keys(RELATIONS) as Relation[]);
const clause = z.strictObject({ parameter: z.string(), relation, value: feature });
const agreementFile = z.object({
  format: z.literal(FORMAT),
  person: z.string(),
  decisions: z.array(
    z.object({
      decision: z.string(),
      declaration: z.string(),
      at: z.string(),
      rules: z
        .array(
          z.strictObject({
            answer: z.string().optional(),
            clauses: z.array(clause).readonly(),
            otherwise: z.boolean().optional(),
          }),
        )
        .readonly(),
    }),
  ),
});

export type Answer = Omit<z.output<typeof answerLine>, "format">;
export type Agreed = z.output<typeof agreementFile>["decisions"][number];

/** Agreements are numbered from 1, and the last is in force. With none, or a `fault`, there are no rules. */
export interface Agreement {
  readonly number: number;
  readonly decisions: readonly Agreed[];
  readonly fault?: string;
}

export class Store {
  readonly folder: string;
  private readonly answersPath: string;

  constructor(
    stateFolder: string,
    private readonly person: string,
  ) {
    this.folder = join(stateFolder, `${person}.autonomy`);
    this.answersPath = join(this.folder, "answers.jsonl");
  }

  /** `unread` are the lines that are damaged or of a later format. They stay in the file. */
  answers(): { answers: Answer[]; unread: string[] } {
    const [answers, unread] = [[] as Answer[], [] as string[]];
    for (const [index, line] of textAt(this.answersPath).split("\n").entries()) {
      const answer = line.trim() === "" ? undefined : parse(line, answerLine);
      if (typeof answer === "string") unread.push(`${this.answersPath}:${index + 1} ${answer}`);
      else if (answer) answers.push(answer);
    }
    return { answers, unread };
  }

  keep(answer: Answer): void {
    // One write, which a second process cannot split. The line break in front seals off a line that a power cut tore.
    const line = `\n${JSON.stringify({ format: FORMAT, ...answer })}`;
    this.write(this.answersPath, () => fs.appendFileSync(this.answersPath, line, { flush: true, mode: 0o600 }));
  }

  /** A damaged agreement never gives way to an earlier one, which the person may have meant to end. */
  agreement(): Agreement {
    const names = read(this.folder, (path) => fs.readdirSync(path)) ?? [];
    const number = names.reduce((last, name) => Math.max(last, Number(/^agreed-(\d+)\.json$/.exec(name)?.[1] ?? 0)), 0);
    if (number === 0) return { number, decisions: [] };
    const path = this.pathOf(number);
    const file = parse(textAt(path), agreementFile);
    if (typeof file !== "string" && file.person === this.person) return { number, decisions: file.decisions };
    return { number, decisions: [], fault: `${path} ${typeof file === "string" ? file : "is another person's"}` };
  }

  /** Fails if another agreement has taken the number meanwhile. */
  agree({ number, decisions }: Agreement): void {
    const [path, draft] = [this.pathOf(number), join(this.folder, `.${randomUUID()}`)];
    const text = `${JSON.stringify({ format: FORMAT, person: this.person, decisions }, undefined, 2)}\n`;
    this.write(path, () => {
      try {
        fs.writeFileSync(draft, text, { flush: true, mode: 0o600 });
        fs.linkSync(draft, path);
      } finally {
        fs.rmSync(draft, { force: true });
      }
    });
  }

  private pathOf(number: number): string {
    return join(this.folder, `agreed-${number}.json`);
  }

  private write(path: string, work: () => void): void {
    try {
      makeFolder(this.folder);
      // Whoever can write here can agree to rules.
      fs.chmodSync(this.folder, 0o700);
      work();
      flushFolder(this.folder);
    } catch (cause) {
      throw unwritable(path, cause);
    }
  }
}

/** Nothing if it does not exist. */
function read<Content>(path: string, work: (path: string) => Content): Content | undefined {
  try {
    return work(path);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new InputError(`cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}

const textAt = (path: string): string => read(path, () => fs.readFileSync(path, "utf8")) ?? "";

/** The record, or what is wrong with it. */
function parse<Schema extends z.ZodObject>(text: string, schema: Schema): z.output<Schema> | string {
  try {
    const data = JSON.parse(text) as { format?: unknown };
    if (typeof data.format === "number" && data.format > FORMAT)
      return `is of format ${data.format}, from a later Muster`;
    return schema.parse(data);
  } catch {
    return "is damaged";
  }
}
