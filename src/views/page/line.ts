/** A page's side of its server: it reads the feed, finds it again after a break, and sends commands. */
import type { Faults } from "../../operator/responder.js";

const STALE_BEATS = 6;
const DEAD_MS = 8000;
const RETRY_MS = 1000;
const ANSWER_MS = 15_000;
/** These are answered only once the vehicles are at rest, which may take a whole flight home. */
const STOPS = ["pause", "abort", "lost"];
const STOP_ANSWER_MS = 30 * 60_000;
const NOTICE_MS = 6000;

/** What became of a command. With `faults`, it was refused for what was typed, and there is no notice. */
export interface Answer {
  readonly taken: boolean;
  readonly faults?: Faults;
}

export type Send<Command> = (command: Command, onAnswer?: (answer: Answer) => void) => void;

export abstract class Line<Update, Command extends { readonly verb: string }> {
  /** Whether the server turned the token down. */
  refused = false;
  /** The answer to the last command. A refusal stays until it is dismissed. */
  notice: { readonly text: string; readonly hue: "green" | "red" | "soft" } | undefined;
  private heardMs = performance.now();
  /** The token is in the address's fragment, which a browser sends to nobody. */
  private readonly headers = { authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` };
  private feed = new AbortController();
  private stirred = true;
  private hasClickSent = false;

  /** The feed has a line at least every `beatMs`. */
  constructor(
    protected readonly redraw: () => void,
    private readonly beatMs: number,
  ) {
    setInterval(() => this.silentS !== undefined && redraw(), beatMs);
    addEventListener("hashchange", () => location.reload());
    addEventListener("click", (event) => this.screen(event), { capture: true });
    // A phone that has slept or changed networks keeps a dead connection open.
    setInterval(() => (this.stirred ? (this.stirred = false) : this.feed.abort()), DEAD_MS);
    void this.listen();
  }

  /** For how long the server has said nothing, if that is too long. */
  get silentS(): number | undefined {
    const silentMs = performance.now() - this.heardMs;
    return silentMs > STALE_BEATS * this.beatMs ? silentMs / 1000 : undefined;
  }

  readonly send: Send<Command> = (command, onAnswer) => {
    this.hasClickSent = true;
    this.sending?.(command);
    void this.post(command).then(onAnswer);
  };

  tell(text: string, hue: "green" | "red" | "soft" = "green"): void {
    const notice = (this.notice = text ? { text, hue } : undefined);
    if (notice?.hue === "green") setTimeout(() => this.notice === notice && this.tell(""), NOTICE_MS);
    this.redraw();
  }

  protected abstract take(update: Update): void;
  protected sending?(command: Command): void;
  /** Resolves when a broken feed is worth opening again. */
  protected wanted?(): Promise<unknown>;

  /** The second click of a double click would repeat a command, or land on the Resume that has replaced a Pause. */
  private screen(click: MouseEvent): void {
    if (click.detail < 2) this.hasClickSent = false;
    if (!this.hasClickSent) return;
    click.preventDefault();
    click.stopPropagation();
  }

  private async post(command: Command): Promise<Answer> {
    try {
      const response = await fetch("command", {
        method: "POST",
        headers: this.headers,
        body: JSON.stringify(command),
        signal: AbortSignal.timeout(STOPS.includes(command.verb) ? STOP_ANSWER_MS : ANSWER_MS),
      });
      const faults = response.status === 422 ? ((await response.json()) as Faults) : undefined;
      this.tell(faults ? "" : await response.text(), response.ok ? "green" : "red");
      return { taken: response.ok, faults };
    } catch {
      this.tell(`The server did not answer, so "${command.verb}" may not have reached the team.`, "red");
      return { taken: false };
    }
  }

  private async listen(): Promise<void> {
    while (!this.refused) {
      // A break shows as silence.
      await this.read().catch(() => undefined);
      // If it was this page that failed, the connection is still open.
      this.feed.abort();
      this.redraw();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      await this.wanted?.();
    }
  }

  private async read(): Promise<void> {
    [this.feed, this.stirred] = [new AbortController(), true];
    const response = await fetch("feed", { headers: this.headers, signal: this.feed.signal });
    this.refused = response.status === 401;
    if (!response.ok) return;
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      this.stirred = true;
      const lines = chunk.value.split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop()!;
      for (const line of lines) {
        this.heardMs = performance.now();
        this.take(JSON.parse(line) as Update);
      }
    }
  }
}
