/** A bar for a long command. It draws on standard error, and only if that is a terminal. */
import { SingleBar } from "cli-progress";
import { formatDuration } from "../model/units.js";

export function startBar(total: number, stage: string): SingleBar {
  const format = "{stage} [{bar}] {value}/{total}, {eta_formatted} left";
  const formatTime = (seconds: number) => (Number.isFinite(seconds) ? formatDuration(seconds * 1000) : "some time");
  // With line wrap left on, Ctrl-C has nothing to undo.
  const bar = new SingleBar({ format, formatTime, clearOnComplete: true, linewrap: true, etaBuffer: 200, barsize: 30 });
  bar.start(total, 0, { stage });
  return bar;
}
