/** Small pieces that every panel uses. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatTime } from "../../analysis/narration/phrases.js";
import { counted } from "../../model/names.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { Command } from "../commands.js";
import type { Hue } from "../palette.js";
import { wordsFor } from "../wording.js";
import type { Line, Send } from "./line.js";
import type { Viewing } from "./viewing.js";

export interface Viewed {
  readonly viewing: Viewing;
}

export interface Commandable extends Viewed {
  /** Absent where nothing can be commanded. */
  readonly send?: Send<Command>;
}

export function Card(props: {
  name: string;
  title?: ComponentChildren;
  tools?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class={`card ${props.name.toLowerCase().replaceAll(" ", "-")}`} aria-label={props.name}>
      <header>
        <h2>{props.title ?? props.name}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

export function Badge({ hue, children }: { hue: Hue; children: ComponentChildren }) {
  return <span class={`badge ${hue}`}>{children}</span>;
}

/** Says how many a list leaves out, if any. */
export function Unlisted({ count, noun }: { count: number; noun: string }) {
  return count > 0 ? <p class="hint">And {counted(count, `more ${noun}`)}.</p> : null;
}

export function Notice({ line }: { line: Pick<Line<unknown, never>, "notice" | "tell"> }) {
  if (!line.notice) return null;
  return (
    <div role="alert">
      <button class={`notice ${line.notice.hue}`} onClick={() => line.tell("")}>
        {line.notice.text}
      </button>
    </div>
  );
}

const ICONS = {
  play: "M4 2.5l9.5 5.5l-9.5 5.5z",
  pause: "M3.5 2.5h3.2v11h-3.2zM9.3 2.5h3.2v11h-3.2z",
  stop: "M3 3h10v10h-10z",
  star: "M8 1l2.1 4.6l5 .5l-3.7 3.4l1 5l-4.4-2.5l-4.4 2.5l1-5l-3.7-3.4l5-.5z",
  logo: "M8 .5l3 6h-6zM3.5 9l3 6h-6zM12.5 9l3 6h-6z",
};

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden>
      <path d={ICONS[name]} fill="currentColor" />
    </svg>
  );
}

export function EventRow({ viewing, event }: Viewed & { event: TraceEvent }) {
  const { text, hue } = wordsFor(event);
  return (
    <button
      class={`event ${hue}`}
      aria-pressed={viewing.selection.event === event}
      onClick={() => viewing.select({ event })}
    >
      <time>{formatTime(event.t)}</time>
      <span>
        <b>{event.agent}</b> {text}
      </span>
    </button>
  );
}

/** The size of the element that is given `ref`. */
export function useSize() {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ widthPx: 0, heightPx: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      setSize({ widthPx: Math.floor(entry!.contentRect.width), heightPx: Math.floor(entry!.contentRect.height) }),
    );
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}
