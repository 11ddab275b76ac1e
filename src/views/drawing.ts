/** What the drawings have in common. */
import type { AgentName } from "../model/mission.js";
import type { TraceEvent } from "../protocol/trace.js";
import { FONT } from "./palette.js";

/** The thing whose reasons are asked for. */
export interface Selection {
  readonly robot?: AgentName;
  readonly step?: string;
  readonly event?: TraceEvent;
}

export interface Selectable {
  readonly selection?: Selection;
  readonly onSelect?: (selection: Selection) => void;
}

/** The attributes that make a shape a button. An exported figure has none. */
export function pickable({ onSelect }: Selectable, selection: Selection, label: string) {
  if (!onSelect) return {};
  const pick = (event: Event) => {
    event.stopPropagation();
    onSelect(selection);
  };
  const onKeyDown = (event: KeyboardEvent) => event.key === "Enter" && pick(event);
  return { role: "button" as const, tabindex: 0, "aria-label": label, onClick: pick, onKeyDown };
}

/** The first of 1, 2, 5, 10, 20... that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least)!;
}

/** The multiples of `step` from `from` to `to`. */
export function multiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** The width of an average letter, as a share of the font's size. */
export const LETTER_WIDTH = 0.57;

const MOST_MEASURED = 20_000;
const widthsPx = new Map<string, number>();
let ruler: OffscreenCanvasRenderingContext2D | null | undefined;

/** A browser measures it in the font that it has. For a file, whose reader's font is unknown, it is a guess. */
export function textWidthPx(text: string, fontPx: number, weight = 400): number {
  ruler ??= typeof OffscreenCanvas === "undefined" ? null : new OffscreenCanvas(1, 1).getContext("2d");
  if (!ruler) return text.length * fontPx * LETTER_WIDTH;
  const key = `${weight} ${fontPx} ${text}`;
  if (!widthsPx.has(key)) {
    if (widthsPx.size > MOST_MEASURED) widthsPx.clear();
    ruler.font = `${weight} ${fontPx}px ${FONT}`;
    widthsPx.set(key, ruler.measureText(text).width);
  }
  return widthsPx.get(key)!;
}

/** As much of a text as fits. Nothing, if that would say nothing. */
export function fitted(text: string, widthPx: number, fontPx: number, weight?: number): string {
  const letters = Math.floor((text.length * widthPx) / textWidthPx(text, fontPx, weight) + 1e-9);
  if (!text || text.length <= letters) return text;
  return letters < 4 ? "" : `${[...text].slice(0, letters - 1).join("")}…`;
}

/** XML has no way to write these, and Graphviz refuses them. */
export const withoutControls = (text: string): string => text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, " ");

/** A tenth of a pixel is finer than any screen shows. */
export const px = (value: number): number => Math.round(value * 10) / 10;
