/** The file in which a real vehicle's guard remembers a takeover, an abort or a pause across its own restart. */
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import type { Check } from "../../motion/driver.js";
import { failed } from "../../operator/preflight.js";
import { causeOf } from "../errors.js";

export class GuardMemory {
  /** What could not be written, and why. */
  private unsaved: { readonly state: object; readonly because: string } | undefined;

  constructor(private readonly path: string) {}

  /** Nothing if there is no file. Null for one that cannot be read, which may have held a takeover. */
  read(): unknown {
    try {
      return JSON.parse(readFileSync(this.path, "utf8"));
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "ENOENT" ? undefined : null;
    }
  }

  /** Never throws. It outlasts this process at once, and a power cut soon after: a guard must not wait for the disk. */
  write(state: object): void {
    try {
      writeFileSync(`${this.path}.new`, JSON.stringify(state));
      renameSync(`${this.path}.new`, this.path);
      this.unsaved = undefined;
      flush(this.path, dirname(this.path)).catch(() => undefined);
    } catch (error) {
      this.unsaved = { state, because: causeOf(error) };
    }
  }

  inspect(): Check[] {
    if (this.unsaved) this.write(this.unsaved.state);
    if (!this.unsaved) return [];
    return [failed("memory", `cannot write ${this.path} (${this.unsaved.because}), so a restart would forget a stop`)];
  }
}

async function flush(...paths: string[]): Promise<void> {
  for (const path of paths) {
    const file = await open(path, "r");
    await file.sync().finally(() => file.close());
  }
}
