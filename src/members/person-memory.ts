/** The file in which a person's proxy remembers their tasks, and that they are away, across its own restart. */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { unwritable } from "../agent/journal/file.js";
import { isMapping, type Values } from "../model/value.js";

const FORMAT = 1;

const heldTask = z.object({
  goal: z
    .object({ id: z.string(), action: z.string(), step: z.string(), args: z.custom<Values>(isMapping).optional() })
    .readonly(),
  id: z.string(),
  number: z.number(),
  hints: z.object({ suggests: z.string().optional(), learnable: z.boolean().optional() }),
  stage: z.enum(["question", "offered", "accepted"]),
  /** The end of the person's own time to accept or report, which stands still on hold. A decision has none. */
  dueMs: z.number().optional(),
  heldSinceMs: z.number().optional(),
  /** The team's deadline for the step, which only a pause stops. */
  deadlineMs: z.number().optional(),
});

const memoryFile = z.object({
  format: z.literal(FORMAT),
  originMs: z.number(),
  isAway: z.boolean(),
  count: z.number(),
  held: z.array(heldTask),
  past: z.array(z.object({ action: z.string(), outcome: z.string() })),
});

export type HeldTask = z.infer<typeof heldTask>;
export type Remembered = Omit<z.infer<typeof memoryFile>, "format" | "originMs">;

export class PersonMemory {
  private written = "";
  private isFailing = false;

  /** `originMs` is when its agent first started in this run, which tells one run from the next. */
  constructor(
    private readonly path: string,
    private readonly originMs: number,
    private readonly warn: (text: string) => void,
  ) {}

  /** Of an earlier run, only whether they are away. */
  read(): Remembered | undefined {
    try {
      const kept = memoryFile.parse(JSON.parse(readFileSync(this.path, "utf8")));
      return kept.originMs === this.originMs ? kept : { isAway: kept.isAway, count: 0, held: [], past: [] };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT")
        this.warn(`cannot read ${this.path}, so any task in hand is offered afresh`);
      return undefined;
    }
  }

  /** Never throws: a person can go on working without it. */
  write(state: Remembered): void {
    const text = JSON.stringify({ format: FORMAT, originMs: this.originMs, ...state });
    if (text === this.written) return;
    try {
      writeFileSync(`${this.path}.new`, text, { mode: 0o600, flush: true });
      renameSync(`${this.path}.new`, this.path);
      [this.written, this.isFailing] = [text, false];
    } catch (cause) {
      if (!this.isFailing) this.warn(`${unwritable(this.path, cause).message}, so a restart would forget the task`);
      this.isFailing = true;
    }
  }
}
