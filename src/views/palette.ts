/** Every colour. Drawings carry theirs as attributes, so that an exported figure looks the same in any program. */
import { createContext } from "preact";
import type { Status } from "../trace/history.js";

export const LIGHT = {
  page: "#f1f3f6",
  card: "#ffffff",
  sunk: "#f7f8fa",
  line: "#dfe3ea",
  grid: "#eceff4",
  ink: "#161b26",
  soft: "#596377",
  faint: "#98a1b2",
  blue: "#2563eb",
  green: "#15803d",
  red: "#d32f3f",
  amber: "#b86a00",
  violet: "#7c4ddb",
  robots: ["#0e7fc1", "#e0700d", "#8b55d9", "#0d9488", "#d6438f", "#6b8e12", "#a9653a", "#4f5fd9"],
};

export type Palette = typeof LIGHT;
export type Hue = Exclude<keyof Palette, "robots">;

export const DARK: Palette = {
  page: "#0b0e14",
  card: "#141923",
  sunk: "#10141c",
  line: "#283040",
  grid: "#1c2330",
  ink: "#e8ecf3",
  soft: "#9aa5b8",
  faint: "#5f6b80",
  blue: "#5b9bff",
  green: "#3ecf8e",
  red: "#ff6b76",
  amber: "#f5b13d",
  violet: "#b392ff",
  robots: ["#4cc2ff", "#ff9f4a", "#bd93ff", "#2fd6c3", "#ff7ab8", "#b3d94c", "#dba27a", "#8d9bff"],
};

export const FONT = 'Inter, "Segoe UI", system-ui, -apple-system, Helvetica, Arial, sans-serif';

export const Colours = createContext(LIGHT);

const STATUSES: Record<Status, readonly [word: string, hue: Hue]> = {
  waiting: ["waiting", "faint"],
  running: ["running", "blue"],
  suspended: ["suspended", "amber"],
  success: ["succeeded", "green"],
  failure: ["failed", "red"],
  unable: ["unable", "red"],
  lost: ["robot lost", "red"],
  dropped: ["dropped", "amber"],
  unneeded: ["not needed", "faint"],
  cancelled: ["cancelled", "faint"],
};

/** A bag from a later version may hold a result that is not listed. */
export const hueOf = (status: Status): Hue => STATUSES[status]?.[1] ?? "faint";
export const wordFor = (status: Status): string => STATUSES[status]?.[0] ?? status;
export const robotColour = ({ robots }: Palette, index: number): string => robots[index % robots.length]!;
