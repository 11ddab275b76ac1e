/** A user's file, and places in it. */

/** Offsets into `source.text`. */
export interface Span {
  readonly source: Source;
  readonly start: number;
  readonly end: number;
}

/** Something that the user wrote, and where. */
export interface Word {
  readonly text: string;
  readonly span: Span;
}

export class Source {
  /** The same however an editor saved it: no byte-order mark, `\n` line ends, composed accents. */
  readonly text: string;
  private lineStarts?: number[];

  constructor(
    readonly file: string,
    text: string,
  ) {
    this.text = text
      .replace(/^\uFEFF+/, "")
      .replace(/\r+\n?/g, (ends) => (ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length)))
      .normalize("NFC");
  }

  span(start = 0, end = start): Span {
    return { source: this, start, end };
  }

  /** The offset at which a line starts. Lines and columns count from 1. */
  lineStart(line: number): number {
    return this.lines()[line - 1] ?? this.text.length;
  }

  position(offset: number): { line: number; column: number } {
    const starts = this.lines();
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - starts[low]! + 1 };
  }

  line(line: number): string {
    return this.text.slice(this.lineStart(line), this.lineStart(line + 1)).replace(/\n$/, "");
  }

  private lines(): number[] {
    return (this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
  }
}

/** `file:line`, for a message that refers to a second place. */
export function place({ source, start }: Span): string {
  return `${source.file}:${source.position(start).line}`;
}
