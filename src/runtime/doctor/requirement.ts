/** Something that a way of running needs, and how it stands on this machine. */
export interface Requirement {
  readonly what: string;
  readonly ok: boolean;
  readonly detail: string;
  /** What to type or do, where it is not `ok`. */
  readonly fix?: string;
}

export const found = (what: string, detail: string): Requirement => ({ what, ok: true, detail });
export const missing = (what: string, detail: string, fix: string): Requirement => ({ what, ok: false, detail, fix });
