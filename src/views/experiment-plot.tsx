/** An experiment as small charts: a row for each quantity, a line for each allocator, a bar for each interval. */
import { append } from "../model/graph.js";
import type { Cell, Quantity } from "../sim/experiment/summary.js";
import { fitted, LETTER_WIDTH, multiples, px, roundStep } from "./drawing.js";
import { LIGHT, robotColour } from "./palette.js";
import { figure } from "./svg.js";

const PANEL = { width: 220, height: 130 };
const GAP = { x: 18, y: 22 };
const MARGIN = { left: 84, top: 104, bottom: 30 };
const FACTOR_WORDS = { team: "team size", targets: "targets", radio: "radio" };
/** So that colour is never the only sign. */
const MARKS = [
  "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "M-3-3h6v6h-6z",
  "M0-4l4 7h-8z",
  "M0-4.5l4 4.5l-4 4.5l-4-4.5z",
  "M0 4l4-7h-8z",
];

const amount = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** For charts of other measurements than an experiment's. */
interface Labels {
  readonly rows?: [Quantity, string][];
  readonly caption?: string;
}

export function experimentSvg(goal: string, cells: readonly Cell[], labels: Labels = {}): string {
  const levelsOf = <Factor extends keyof Cell>(factor: Factor) => [...new Set(cells.map((cell) => cell[factor]))];
  const allocators = levelsOf("allocator");
  const [across = "team", ...others] = (["team", "targets", "radio"] as const).filter(
    (factor) => levelsOf(factor).length > 1,
  );
  const levels = levelsOf(across);
  const columns = new Map<string, Cell[]>();
  for (const cell of cells)
    append(columns, others.map((factor) => `${FACTOR_WORDS[factor]}: ${cell[factor]}`).join(", "), cell);
  const has = (quantity: Quantity) => cells.some((cell) => cell[quantity]);
  const titles: [Quantity, string][] = [
    ["length_s", "length (s)"],
    ["longer_s", "longer than the first (s)"],
    ["distance_m", "distance (m)"],
    has("energy_wh") ? ["energy_wh", "energy (Wh)"] : ["energy_charges", "energy (full batteries)"],
    ["bytes", "bytes sent"],
    ["repairs", "repairs"],
    ["success", "share that succeeded"],
  ];
  const rows = labels.rows ?? titles.filter(([quantity]) => has(quantity));

  let legendPx = MARGIN.left;
  const legend = allocators.map((name, index) => {
    const x = legendPx;
    legendPx += 34 + 12 * LETTER_WIDTH * name.length;
    return (
      <g transform={`translate(${px(x + 4)} 66)`}>
        <path d={MARKS[index % MARKS.length]} fill={robotColour(LIGHT, index)} />
        <text x={10} y={4}>
          {name}
        </text>
      </g>
    );
  });
  const width = Math.ceil(Math.max(640, legendPx, MARGIN.left + columns.size * (PANEL.width + GAP.x)));
  const panelPx = (width - MARGIN.left) / columns.size - GAP.x;
  const slotPx = panelPx / levels.length;
  const xOf = (level: Cell[typeof across]) => (levels.indexOf(level) + 0.5) * slotPx;
  const bottom = MARGIN.top + rows.length * (PANEL.height + GAP.y);

  function Series({ cells, index, quantity, yOf }: SeriesProps) {
    const aside = (index - (allocators.length - 1) / 2) * Math.min(7, slotPx / (allocators.length + 1));
    const points = cells.flatMap((cell) =>
      cell[quantity] ? { ...cell[quantity], x: px(xOf(cell[across]) + aside) } : [],
    );
    const colour = robotColour(LIGHT, index);
    return (
      <g stroke={colour} fill={colour}>
        {across !== "radio" && (
          <polyline points={points.map(({ x, mean }) => `${x},${yOf(mean)}`).join(" ")} fill="none" opacity={0.45} />
        )}
        {points.map(({ x, mean, low, high }) => (
          <>
            {low !== undefined && <path d={`M${x - 2.5} ${yOf(low)}h5m-2.5 0V${yOf(high!)}m-2.5 0h5`} fill="none" />}
            <path d={MARKS[index % MARKS.length]} transform={`translate(${x} ${yOf(mean)}) scale(.85)`} stroke="none" />
          </>
        ))}
      </g>
    );
  }

  function Row({ quantity, title }: { quantity: Quantity; title: string }) {
    const ends = cells.flatMap(({ [quantity]: at }) => (at ? [at.low ?? at.mean, at.high ?? at.mean] : []));
    const [least, most] = [ends.reduce((a, b) => Math.min(a, b), 0), ends.reduce((a, b) => Math.max(a, b), 0)];
    const step = roundStep((most - least || 1) / 5);
    const from = quantity === "longer_s" ? Math.min(0, Math.max(least * 1.1, Math.floor(least / step) * step)) : 0;
    const to = Math.max(1, Math.ceil(most / step)) * step;
    const yOf = (value: number) => px((PANEL.height * (to - Math.max(from, value))) / (to - from));
    const ticks = multiples(step, from, to + step / 2);
    return (
      <>
        <text transform={`translate(-58 ${PANEL.height / 2}) rotate(-90)`} text-anchor="middle">
          {title}
        </text>
        {ticks.map((tick) => (
          <text x={-6} y={yOf(tick) + 4} text-anchor="end" font-size={11} fill={LIGHT.soft}>
            {amount.format(tick + 0)}
          </text>
        ))}
        {[...columns.values()].map((column, place) => (
          <g transform={`translate(${px(place * (panelPx + GAP.x))} 0)`}>
            {ticks.map((tick) => (
              <path d={`M0 ${yOf(tick)}h${px(panelPx)}`} stroke={tick === 0 ? LIGHT.faint : LIGHT.line} />
            ))}
            {allocators.map((name, index) => (
              <Series cells={column.filter(({ allocator }) => allocator === name)} {...{ index, quantity, yOf }} />
            ))}
          </g>
        ))}
      </>
    );
  }

  return figure(
    `An experiment on ${goal}`,
    [width, bottom + MARGIN.bottom],
    <g font-size={12} fill={LIGHT.ink}>
      <text x={MARGIN.left} y={26} font-size={16} font-weight={600}>
        {goal}
      </text>
      <text x={MARGIN.left} y={45} fill={LIGHT.soft}>
        {labels.caption ??
          `Means and 95% confidence intervals over ${cells[0]?.runs} paired seeds. Costs are of the runs that succeeded.`}
      </text>
      {legend}
      {[...columns.keys()].map((title, place) => (
        <g transform={`translate(${px(MARGIN.left + place * (panelPx + GAP.x))} 0)`} text-anchor="middle">
          <text x={px(panelPx / 2)} y={MARGIN.top - 10} font-weight={600}>
            {fitted(title, panelPx + GAP.x, 12)}
          </text>
          {levels.map((level) => (
            <text x={px(xOf(level))} y={bottom - 6} font-size={11} fill={LIGHT.soft}>
              {level}
            </text>
          ))}
          <text x={px(panelPx / 2)} y={bottom + 12}>
            {FACTOR_WORDS[across]}
          </text>
        </g>
      ))}
      {rows.map(([quantity, title], place) => (
        <g transform={`translate(${MARGIN.left} ${MARGIN.top + place * (PANEL.height + GAP.y)})`}>
          <Row {...{ quantity, title }} />
        </g>
      ))}
    </g>,
  );
}

interface SeriesProps {
  readonly cells: readonly Cell[];
  readonly index: number;
  readonly quantity: Quantity;
  readonly yOf: (value: number) => number;
}
