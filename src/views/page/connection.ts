/** The page's side of the console: it reads the feed, finds it again after a break, and sends commands. */
import { BEAT_MS, type Command, type Update } from "../feed.js";
import { Viewing } from "./viewing.js";

const STALE_MS = 6 * BEAT_MS;
const RETRY_MS = 1000;
const ANSWER_MS = 15_000;
const NOTICE_MS = 6000;

export class Connection {
  viewing: Viewing | undefined;
  /** Whether the server turned the token down. */
  refused = false;
  /** The answer to the last command. A refusal stays until it is dismissed. */
  notice: { readonly text: string; readonly hue: "green" | "red" | "soft" } | undefined;
  private heardMs = performance.now();
  /** The token is in the address's fragment, which a browser sends to nobody. */
  private readonly headers = { authorization: `Bearer ${encodeURIComponent(location.hash.slice(1))}` };

  constructor(private readonly redraw: () => void) {
    setInterval(() => this.silentS !== undefined && redraw(), BEAT_MS);
    addEventListener("hashchange", () => location.reload());
    void this.listen();
  }

  /** For how long the server has said nothing, if that is too long. */
  get silentS(): number | undefined {
    const silentMs = performance.now() - this.heardMs;
    return silentMs > STALE_MS ? silentMs / 1000 : undefined;
  }

  readonly send = (command: Command): void => {
    if (this.viewing?.run.source === "live") this.tell(`Sending ${command.verb}…`, "soft");
    const request = { method: "POST", headers: this.headers, body: JSON.stringify(command) };
    void fetch("command", { ...request, signal: AbortSignal.timeout(ANSWER_MS) })
      .then(async (response) => this.tell(await response.text(), response.ok ? "green" : "red"))
      .catch(() =>
        this.tell(`The console's server did not answer, so "${command.verb}" may not have reached the team.`, "red"),
      );
  };

  tell(text: string, hue: "green" | "red" | "soft" = "green"): void {
    const notice = (this.notice = text ? { text, hue } : undefined);
    if (notice?.hue === "green") setTimeout(() => this.notice === notice && this.tell(""), NOTICE_MS);
    this.redraw();
  }

  private async listen(): Promise<void> {
    while (!this.refused) {
      // A break shows as silence.
      await this.read().catch(() => undefined);
      this.redraw();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  private async read(): Promise<void> {
    const response = await fetch("feed", { headers: this.headers });
    this.refused = response.status === 401;
    if (!response.ok) return;
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = chunk.value.split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop()!;
      for (const line of lines) this.take(JSON.parse(line) as Update);
    }
  }

  private take(update: Update): void {
    this.heardMs = performance.now();
    if (!update.story) return this.viewing?.take(update);
    this.viewing = new Viewing(update.story, update.run, this.redraw);
    this.redraw();
  }
}
