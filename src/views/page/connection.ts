/** The console's line to its server. */
import type { Command } from "../commands.js";
import { BEAT_MS, type Update } from "../feed.js";
import { Line } from "./line.js";
import { Viewing } from "./viewing.js";

export class Connection extends Line<Update, Command> {
  viewing: Viewing | undefined;

  constructor(redraw: () => void) {
    super(redraw, BEAT_MS);
  }

  protected override sending({ verb }: Command): void {
    if (this.viewing?.run.source === "live") this.tell(`Sending ${verb}…`, "soft");
  }

  /** A hidden page is given no frames, so it does not take the feed of one that is being looked at. */
  protected override wanted(): Promise<unknown> {
    return new Promise(requestAnimationFrame);
  }

  protected take(update: Update): void {
    if (!update.runModel) return this.viewing?.take(update);
    this.viewing = new Viewing(update.runModel, update.run, this.redraw);
    this.redraw();
  }
}
