import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { lineage, titleOf } from "../../protocol/paths.js";
import { hueOf } from "../palette.js";
import { type Box, type Layout, layOut, planShowing, type Rectangle } from "../plan-layout.js";
import { PlanGraph } from "../plan.js";
import { Card, useSize, type Viewed } from "./parts.js";
import { useZoom } from "./zoom.js";

const MARGIN_PX = 14;
const [SMALLEST, LARGEST] = [0.35, 1.15];
/** A plan that would have to be smaller than `SMALLEST` is shown in part, at this size. */
const READABLE = 0.9;

/** `tabs` stand in place of its name. */
export function PlanPanel({ viewing, tabs }: Viewed & { tabs?: ComponentChildren }) {
  const { present, selection, versions } = viewing;
  const { ref, widthPx, heightPx } = useSize();
  const plan = planShowing(present, selection.step);
  const { zoom, handlers, buttons } = useZoom(plan);
  const shape = [present, plan, present.steps.size, present.plans.get(plan)];
  const layouts = useMemo(
    () => [true, false].map((down) => layOut(present, plan, down)),
    [...shape, present.plans.size],
  );
  const fit = ({ width, height }: Layout) =>
    Math.min((widthPx - 2 * MARGIN_PX) / width, (heightPx - 2 * MARGIN_PX) / height, LARGEST);
  // It flows the way that the panel is longer, unless the other way is much the better fit.
  const [usual, other] = (widthPx > 1.5 * heightPx ? layouts.toReversed() : layouts) as [Layout, Layout];
  const layout = fit(other) > 1.3 * fit(usual) ? other : usual;

  const graph = useMemo(() => {
    const whole = fit(layout);
    const scale = (whole < SMALLEST ? READABLE : whole) * zoom.factor;
    const find = (test: (box: Box) => boolean) => (whole < SMALLEST ? layout.boxes.find(test) : undefined);
    const focus = find(({ path }) => path === selection.step) ??
      find(({ path }) => present.steps.get(path)!.status === "running") ??
      find(({ path }) => hueOf(present.steps.get(path)!.status) === "red") ??
      find(() => true) ?? { x: 0, y: 0, ...layout };
    const left = widthPx / 2 + zoom.xPx - (focus.x + focus.width / 2) * scale;
    const top = heightPx / 2 + zoom.yPx - (focus.y + focus.height / 2) * scale;
    const inView = ({ x, y, width, height }: Rectangle) =>
      left + (x + width) * scale > 0 &&
      left + x * scale < widthPx &&
      top + (y + height) * scale > 0 &&
      top + y * scale < heightPx;
    return (
      <g transform={`translate(${left} ${top}) scale(${scale})`}>
        <PlanGraph history={present} {...{ layout, inView, selection }} onSelect={viewing.select} />
      </g>
    );
  }, [layout, versions.present, selection, zoom, widthPx, heightPx]);

  const state = present.plans.get(plan);
  const title = (
    <>
      {tabs ?? "Plan"}
      {lineage(plan)
        .reverse()
        .map((step) => (
          <button class="crumb" onClick={() => viewing.select({ step })}>
            {titleOf(step)}
          </button>
        ))}
      <small>{state?.recipe && (state.leader ? `by ${state.recipe.name}` : "not agreed yet")}</small>
    </>
  );
  return (
    <Card name="Plan" title={title} tools={buttons}>
      <div class="canvas" ref={ref} {...handlers}>
        <svg>{widthPx > 0 && graph}</svg>
      </div>
      {layout.undrawn > 0 && (
        <p class="hint">{layout.undrawn} arrows are too many to draw. Click a step for what it waits for.</p>
      )}
    </Card>
  );
}
