/** The controls that move through time. */
import { useMemo, useRef, useState } from "preact/hooks";
import { formatTime } from "../../analysis/narration/phrases.js";
import { Icon, type Viewed } from "./parts.js";
import type { Viewing } from "./viewing.js";
import { ZoomButtons } from "./zoom.js";

const FIRST_LENGTH_S = 30;
const SHORTEST_WINDOW_S = 0.5;

/** The stretch of time that the ruler shows. It moves only when the chosen moment leaves it. */
export function useTimeWindow(viewing: Viewing) {
  const { run, t } = viewing;
  const [factor, setFactor] = useState(1);
  const shown = useRef({ startT: 0, lengthS: 0 });
  // The length of a run under way grows in leaps, so that the picture holds still in between.
  const leaps = Math.ceil(Math.log2(Math.max((1.03 * viewing.endT) / FIRST_LENGTH_S, 1)));
  const wholeS = run.stage === "over" ? Math.max(run.t, 0.001) : FIRST_LENGTH_S * 2 ** leaps;
  const lengthS = wholeS / factor;
  if (lengthS !== shown.current.lengthS || Math.abs((t - shown.current.startT) / lengthS - 0.5) > 0.501) {
    shown.current = { lengthS, startT: Math.max(0, Math.min(t - lengthS / 2, wholeS - lengthS)) };
  }
  const zoom = (by: number) => setFactor(Math.max(1, Math.min(factor * by, wholeS / SHORTEST_WINDOW_S)));
  const buttons = (
    <>
      {factor > 1 && (
        <>
          <button aria-label="Earlier" onClick={() => viewing.seek(t - lengthS)}>
            ‹
          </button>
          <button aria-label="Later" onClick={() => viewing.seek(t + lengthS)}>
            ›
          </button>
        </>
      )}
      <ZoomButtons by={2} onZoom={zoom} onFit={() => setFactor(1)} />
    </>
  );
  return { startT: shown.current.startT, endT: shown.current.startT + lengthS, buttons };
}

export function Transport({ viewing }: Viewed) {
  const { playing, playSpeed, following, run, t } = viewing;
  if (run.source !== "bag" && run.stage !== "over")
    return following ? <small>Drag along the ruler to look back</small> : null;
  return (
    <>
      <time aria-label="Clock">{`${clockTime(t)} of ${clockTime(run.t)}`}</time>
      <button onClick={() => viewing.play(!playing)}>
        <Icon name={playing ? "pause" : "play"} />
        {playing ? "Hold" : "Play"}
      </button>
      <SpeedChoice
        label="Playback speed"
        speed={playSpeed}
        onChoose={(speed) => viewing.play(viewing.playing, speed)}
      />
    </>
  );
}

/** To a tenth of a second. */
export const clockTime = (t: number): string => formatTime(t).slice(0, -1);

const SPEEDS = [0.5, 1, 2, 5, 10, 30, 100];

export function SpeedChoice(props: {
  label: string;
  speed: number;
  canFreeze?: boolean;
  onChoose: (speed: number) => void;
}) {
  const speeds = [...new Set([...(props.canFreeze ? [0] : []), ...SPEEDS, props.speed])].sort((a, b) => a - b);
  // Drawing an open list again would move its highlight.
  return useMemo(
    () => (
      <select
        aria-label={props.label}
        value={props.speed}
        onChange={({ currentTarget }) => props.onChoose(Number(currentTarget.value))}
      >
        {speeds.map((speed) => (
          <option value={speed}>{speed === 0 ? "frozen" : `${speed}×`}</option>
        ))}
      </select>
    ),
    [props.speed],
  );
}
