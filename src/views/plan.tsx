/** A plan as a graph: who has each step, how it stands, and which conditions have come true. */
import type { FunctionComponent } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { satisfies } from "../kernel/recipe-graph.js";
import { listOf } from "../model/names.js";
import { isReaction, isTask, titleOf } from "../protocol/paths.js";
import type { Outcome } from "../protocol/trace.js";
import { type History, isOpen, type Status } from "../trace/history.js";
import { fitted, pickable, px, type Selectable } from "./drawing.js";
import { Colours, type Hue, hueOf, wordFor } from "./palette.js";
import { type Arrow, type Box, INSET, type Layout, type Rectangle, TITLE } from "./plan-layout.js";
import { leadsOrLed } from "./wording.js";

interface Props extends Selectable {
  readonly history: History;
  readonly layout: Layout;
  /** Whether a box can be seen. Of a plan with thousands of steps, few can. */
  readonly inView?: (box: Rectangle) => boolean;
}

/** In the bar of a folded sub-plan. */
const MOST_CELLS = 40;
/** A cell that stands for several steps takes the first of these colours that any of them has. */
const GRAVEST: readonly Hue[] = ["red", "amber", "blue", "faint", "green"];
/** So that colour is never the only sign. */
const SIGNS: Partial<Record<Status, string>> = {
  running: "M-2.5-3.5l6 3.5l-6 3.5z",
  suspended: "M-2-3.5v7M2-3.5v7",
  success: "M-3.5 0l2.5 3l4.5-6",
  failure: "M-3-3l6 6m0-6l-6 6",
  unable: "M0-4v4.5M0 3.5v0.1",
  lost: "M0-4v4.5M0 3.5v0.1",
  waiting: "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
};

/** Draws again only when a property changes. Importing preact/compat's would change how every element takes events. */
function memo<Given extends object>(Drawing: FunctionComponent<Given>): FunctionComponent<Given> {
  return (props) => useMemo(() => <Drawing {...props} />, Object.values(props));
}

export function PlanGraph({ layout, inView = () => true, ...props }: Props) {
  const arrows = layout.arrows.filter(({ way }) => inView(around(way)));
  return (
    <g>
      {arrows.map((arrow) => (
        <Dependency
          arrow={arrow}
          status={props.history.steps.get(arrow.from)?.status ?? "waiting"}
          down={layout.down}
          faint={arrows.length > 60}
        />
      ))}
      {layout.boxes.filter(inView).map((box) => (
        <Step key={box.path} box={box} {...props} />
      ))}
    </g>
  );
}

function around(way: Arrow["way"]): Rectangle {
  const [xs, ys] = [way.map(({ x }) => x), way.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** `status` is of the step that it waits for. */
const Dependency = memo(
  ({ arrow, status, down, faint }: { arrow: Arrow; status: Status; down: boolean; faint: boolean }) => {
    const colours = useContext(Colours);
    const settled = !isOpen(status);
    const holds = settled && status !== "cancelled" && satisfies(status as Outcome, arrow.on);
    const colour = holds ? colours.green : arrow.on === "failure" ? colours.amber : colours.faint;
    // An arrow that flows down is one that flows right, mirrored in the diagonal.
    const way = arrow.way.map(({ x, y }) => (down ? { x: px(y), y: px(x) } : { x: px(x), y: px(y) }));
    const path = way.map(({ x, y }, index) => {
      const last = way[index - 1];
      if (!last) return `M${x} ${y}`;
      const middleX = px((last.x + x) / 2);
      return index % 2 ? `H${x}` : `C${middleX} ${last.y} ${middleX} ${y} ${x} ${y}`;
    });
    const { x, y } = way.at(-1)!;
    const when = { success: "succeeds", failure: "fails", stop: "stops" }[arrow.on];
    return (
      <g
        transform={down ? "matrix(0 1 1 0 0 0)" : undefined}
        fill="none"
        stroke={colour}
        stroke-width={1.4}
        stroke-opacity={faint || (settled && !holds) ? 0.3 : 0.9}
      >
        <title>{`${titleOf(arrow.to)} waits until ${arrow.label && `${arrow.label} after `}${titleOf(arrow.from)} ${when}`}</title>
        <path
          data-arrow
          d={path.join("")}
          stroke-dasharray={{ success: undefined, failure: "4 3", stop: "1 3" }[arrow.on]}
        />
        <path d={`M${x - 4} ${y - 3}l4 3l-4 3`} />
      </g>
    );
  },
);

function Step({ box, ...props }: Omit<Props, "layout"> & { box: Box }) {
  const { history, selection } = props;
  const { path, x, y, width, height, inner } = box;
  const { status, holders } = history.steps.get(path)!;
  const team = history.plans.has(path) ? history.members(path) : holders;
  const parts = inner ? [] : (history.children.get(path) ?? []).map((part) => history.steps.get(part)!.status);
  const chosen =
    selection?.step === path || (selection?.robot !== undefined && !inner && team.includes(selection.robot));
  const trigger =
    isReaction(path) && !isTask(path) ? `on ${path.slice(path.lastIndexOf("/") + 1, path.lastIndexOf("!"))} · ` : "";
  const who =
    team.length < 2
      ? team[0]
      : inner && history.leaderOf(path) && !trigger
        ? `${team[0]} ${leadsOrLed(history, path)} ${listOf(team.slice(1))}`
        : `${team[0]} +${team.length - 1}`;
  const note = status === "waiting" || status === "running" || status === "success" ? undefined : wordFor(status);
  const caption = trigger + (status === "suspended" ? `${who} holds` : [who, note].filter(Boolean).join(" · "));
  return (
    <g transform={`translate(${px(x)} ${px(y)})`}>
      <Face
        {...{ path, width, height, status, caption, chosen }}
        who={trigger + team.join(", ")}
        cells={cellsOf(parts).join()}
        tally={tallyOf(parts)}
        isUnfolded={inner !== undefined}
        onSelect={props.onSelect}
      />
      {inner && (
        <g transform={`translate(${INSET.x} ${INSET.y})`}>
          <PlanGraph {...props} layout={inner} />
        </g>
      )}
    </g>
  );
}

function cellsOf(statuses: readonly Status[]): Hue[] {
  const cells = new Array<Hue>(Math.min(statuses.length, MOST_CELLS)).fill("green");
  for (const [index, status] of statuses.entries()) {
    const cell = Math.floor((index * cells.length) / statuses.length);
    if (GRAVEST.indexOf(hueOf(status)) < GRAVEST.indexOf(cells[cell]!)) cells[cell] = hueOf(status);
  }
  return cells;
}

/** "93 succeeded, 1 failed, 56 dropped". */
function tallyOf(statuses: readonly Status[]): string {
  const counts = new Map<Status, number>();
  for (const status of statuses) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].map(([status, count]) => `${count} ${wordFor(status)}`).join(", ");
}

interface FaceProps extends Pick<Box, "path" | "width" | "height">, Pick<Selectable, "onSelect"> {
  readonly status: Status;
  readonly caption: string;
  readonly who: string;
  /** The colours of a folded sub-plan's bar, parted by commas. */
  readonly cells: string;
  readonly tally: string;
  readonly chosen: boolean;
  readonly isUnfolded: boolean;
}

/** Its properties are plain values, so that an event draws only the steps that it has changed. */
const Face = memo((props: FaceProps) => {
  const colours = useContext(Colours);
  const { path, width, height, status, caption, who, tally, chosen, isUnfolded } = props;
  const cells = props.cells ? (props.cells.split(",") as Hue[]) : [];
  const [colour, idle] = [colours[hueOf(status)], hueOf(status) === "faint"];
  return (
    <g {...pickable(props, { step: path }, `${titleOf(path)} in the plan, ${wordFor(status)}`)}>
      <title>{[`${titleOf(path)}: ${wordFor(status)}`, who, tally].filter(Boolean).join("\n")}</title>
      <rect {...{ width, height }} rx={8} fill={colours.card} />
      <rect
        {...{ width, height }}
        rx={8}
        fill={colour}
        fill-opacity={idle || isUnfolded ? 0.04 : 0.13}
        stroke={chosen ? colours.ink : colour}
        stroke-opacity={chosen || status === "running" ? 1 : 0.55}
        stroke-width={chosen || status === "running" ? 1.8 : 1}
        stroke-dasharray={idle && status !== "waiting" ? "4 3" : undefined}
      />
      <text
        x={TITLE.x}
        y={18}
        font-size={TITLE.fontPx}
        font-weight={TITLE.weight}
        fill={idle && status !== "waiting" ? colours.soft : colours.ink}
      >
        {fitted(titleOf(path), width - 12, TITLE.fontPx, TITLE.weight)}
      </text>
      <path
        d={SIGNS[status] ?? "M-3.5 0h7"}
        transform="translate(13 30)"
        fill={status === "running" ? colour : "none"}
        stroke={colour}
        stroke-width={1.6}
        stroke-linecap="round"
        stroke-linejoin="round"
      />
      <text x={22} y={34} font-size={11} fill={colours.soft}>
        {fitted(caption || "unassigned", width - 26, 11)}
      </text>
      {cells.map((hue, index) => (
        <rect
          data-cell={hue}
          x={px(8 + (index * (width - 15)) / cells.length)}
          y={height - (hue === "red" ? 7.5 : 5.5)}
          width={px((width - 15) / cells.length - 1)}
          height={hue === "red" ? 5.5 : 2.5}
          fill={colours[hue]}
        />
      ))}
    </g>
  );
});
