/** Dragging and zooming, for the map and the plan. */
import { useEffect, useRef, useState } from "preact/hooks";

/** How far the picture has been enlarged about its middle, and then moved. */
const FITTED = { factor: 1, xPx: 0, yPx: 0 };
const DRAG_PX = 4;

/** `subject` is what is being shown. Another subject is shown whole. `onPoint` is given where a click was. */
export function useZoom(subject: unknown, onPoint?: (at: { x: number; y: number }) => void) {
  const [zoom, setZoom] = useState(FITTED);
  const press = useRef<{ x: number; y: number; dragged: boolean } | undefined>(undefined);
  const wasDrag = useRef(false);
  useEffect(() => setZoom(FITTED), [subject]);

  const enlarge = (by: number, x = 0, y = 0) =>
    setZoom(({ factor, xPx, yPx }) => {
      const change = Math.min(Math.max(factor * by, 0.25), 500) / factor;
      return { factor: factor * change, xPx: x + (xPx - x) * change, yPx: y + (yPx - y) * change };
    });
  const handlers = {
    onPointerDown: ({ clientX, clientY }: PointerEvent) => (press.current = { x: clientX, y: clientY, dragged: false }),
    onPointerMove: (event: PointerEvent) => {
      const from = press.current;
      if (!from || event.buttons === 0 || !event.isPrimary) return;
      const [x, y] = [event.clientX - from.x, event.clientY - from.y];
      if (!from.dragged && Math.hypot(x, y) < DRAG_PX) return;
      // Capturing also keeps the end of a drag from counting as a click on whatever is under it.
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      press.current = { x: event.clientX, y: event.clientY, dragged: true };
      setZoom((zoom) => ({ ...zoom, xPx: zoom.xPx + x, yPx: zoom.yPx + y }));
    },
    onPointerUp: () => {
      wasDrag.current = press.current?.dragged ?? false;
      press.current = undefined;
    },
    onClick: ({ currentTarget, clientX, clientY, detail }: MouseEvent) => {
      const { left, top } = (currentTarget as Element).getBoundingClientRect();
      if (!wasDrag.current && detail < 2) onPoint?.({ x: clientX - left, y: clientY - top });
    },
    onWheel: (event: WheelEvent) => {
      // The plain wheel scrolls the page. A pinch on a touchpad comes as a wheel with Ctrl.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
      const by = Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100);
      enlarge(by, event.clientX - left - width / 2, event.clientY - top - height / 2);
    },
  };
  const buttons = (
    <div class="tools">
      <ZoomButtons by={1.5} onZoom={enlarge} onFit={() => setZoom(FITTED)} />
    </div>
  );
  return { zoom, handlers, buttons };
}

export function ZoomButtons({ by, onZoom, onFit }: { by: number; onZoom: (by: number) => void; onFit: () => void }) {
  return (
    <>
      <button aria-label="Zoom out" onClick={() => onZoom(1 / by)}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => onZoom(by)}>
        +
      </button>
      <button onClick={onFit}>Fit</button>
    </>
  );
}
