/** A row for each robot, with its state and its timeline, under the slider that chooses the moment. */
import { useContext, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { formatTime } from "../../analysis/narration/phrases.js";
import { counted, listOf } from "../../model/names.js";
import type { RobotState } from "../../trace/history.js";
import { headcount, kindOf } from "../../trace/run-model.js";
import { textWidthPx } from "../drawing.js";
import { guardWords } from "../guard-words.js";
import { GLYPHS } from "../map.js";
import { Colours, robotColour } from "../palette.js";
import { AXIS_PX, Lane, TimeAxis, TimeGrid, xAt } from "../timeline.js";
import { Card, Icon, useSize, type Viewed } from "./parts.js";
import { readingsOf } from "./readings.js";
import { Transport, useTimeWindow } from "./transport.js";

const MOST_TALL_ROWS = 12;
/** For the column of names. `signs` is the room for a robot's own, the leader's star and a recruit's plus. */
const NAMES_PX = { least: 70, most: 280, signs: 52 };

export function RobotsPanel({ viewing, critical }: Viewed & { critical?: ReadonlySet<string> }) {
  const { whole, present, selection, versions, run, t, following } = viewing;
  const { ref, widthPx } = useSize();
  const rows = useSize();
  const [scrollPx, setScrollPx] = useState(0);
  const robots = [...whole.robots.values()];
  const rowPx = robots.length > MOST_TALL_ROWS ? 20 : 30;
  const { startT, endT, buttons } = useTimeWindow(viewing);
  const scale = { widthPx, startT, endT };
  const first = Math.max(0, Math.floor(scrollPx / rowPx) - 4);
  const shown = robots.slice(first, first + Math.ceil(rows.heightPx / rowPx) + 8);
  const view = [whole, first, shown.length, selection];
  const heightPx = robots.length * rowPx;
  const pace = viewing.pace();

  const columns = useMemo(() => {
    const longestPx = robots.reduce(
      (most, { name }) => Math.max(most, textWidthPx(name, rowPx < 30 ? 11.5 : 13, 600)),
      0,
    );
    const namesPx = Math.max(NAMES_PX.least, Math.min(Math.ceil(longestPx) + NAMES_PX.signs, NAMES_PX.most));
    return { "--names": `${namesPx}px` };
  }, [viewing, robots.length]);
  const axis = useMemo(() => <TimeAxis {...scale} />, [widthPx, startT, endT]);
  const lanes = useMemo(
    () => (
      <svg width={widthPx} height={heightPx}>
        <TimeGrid {...scale} heightPx={heightPx} />
        {shown.map((robot) => (
          <g key={robot.name} transform={`translate(0 ${robot.index * rowPx})`}>
            <Lane {...scale} {...{ robot, selection, critical }} heightPx={rowPx} onSelect={viewing.select} />
          </g>
        ))}
      </svg>
    ),
    [...view, versions.whole, widthPx, startT, endT],
  );
  const roster = useMemo(
    () =>
      shown.map(({ name, index }) => (
        <RobotRow key={name} {...{ viewing, rowPx }} robot={present.robots.get(name) ?? robots[index]!} />
      )),
    [...view, versions.present, pace],
  );
  const census = useMemo(() => <Census viewing={viewing} />, [viewing, selection, pace, versions.present]);
  useLayoutEffect(() => {
    const [list, top] = [rows.ref.current!, (whole.robots.get(selection.robot ?? "")?.index ?? NaN) * rowPx];
    if (top < list.scrollTop || top + rowPx > list.scrollTop + list.clientHeight)
      list.scrollTop = top - list.clientHeight / 2;
  }, [selection]);
  // The slider is invisible under its handle, and each change of its value has the whole page laid out again.
  const sliderT = viewing.moving ? Math.max(startT, Math.floor(t)) : t;
  const at = (seconds: number) => ({ transform: `translateX(${xAt(seconds, scale)}px)` });

  return (
    <Card
      name="Robots"
      title={<>Robots{census}</>}
      tools={
        <div class="tools">
          <Transport viewing={viewing} />
          {buttons}
        </div>
      }
    >
      <div class="row heading" style={columns}>
        <div class="robot">
          <span class="name">Name</span>
          <span class="doing">Doing</span>
          <span class="battery">Battery</span>
          <span class="link">Link</span>
        </div>
        <div class="ruler" ref={ref}>
          <svg height={AXIS_PX}>{widthPx > 0 && axis}</svg>
          <input
            type="range"
            aria-label="Time"
            aria-valuetext={formatTime(sliderT)}
            min={startT}
            max={endT}
            step="any"
            value={String(sliderT)}
            onInput={({ currentTarget }) => viewing.seek(currentTarget.valueAsNumber)}
          />
          <div class="handle" style={at(t)} />
        </div>
      </div>
      <div class="rows" ref={rows.ref} onScroll={({ currentTarget }) => setScrollPx(currentTarget.scrollTop)}>
        <div class={`row ${rowPx < 30 ? "dense" : ""}`} style={{ ...columns, height: `${heightPx}px` }}>
          <div class="roster">{roster}</div>
          <div class="lanes">
            {widthPx > 0 && lanes}
            {run.stage !== "over" && <div class="future" style={at(viewing.endT)} />}
            <div class={following ? "cursor" : "cursor dims"} style={at(t)} />
          </div>
        </div>
      </div>
    </Card>
  );
}

/** In a long list a robot in trouble may be out of sight, so they are counted here, and a click goes to the next. */
function Census({ viewing }: Viewed) {
  const robots = [...viewing.present.robots.values()];
  const working = robots.filter(({ open }) => [...open.values()].some(({ status }) => status === "running"));
  const [all, atWork] = [robots, working].map((some) =>
    headcount(
      viewing.site,
      some.map(({ name }) => name),
    ),
  );
  const others = [
    ...(all!.people > 0 ? [all!.people === 1 ? "1 person" : `${all!.people} people`] : []),
    ...(all!.programs > 0 ? [counted(all!.programs, "program")] : []),
  ];
  const troubled = robots.filter((robot) => {
    const { doing, link } = readingsOf(viewing, robot);
    return doing.hue === "red" || link.hue === "red";
  });
  const next = troubled[(troubled.findIndex(({ name }) => name === viewing.selection.robot) + 1) % troubled.length];
  return (
    <>
      <small>{`${atWork!.robots} of ${all!.robots} working${others.length > 0 ? `, beside ${listOf(others)}` : ""}`}</small>
      {next && !viewing.present.finish && (
        <button class="badge red" onClick={() => viewing.select({ robot: next.name })}>
          {troubled.length} in trouble
        </button>
      )}
    </>
  );
}

function RobotRow({ viewing, robot, rowPx }: Viewed & { robot: RobotState; rowPx: number }) {
  const { name, index } = robot;
  const { sample, doing, link, battery, stale } = readingsOf(viewing, robot);
  const kind = kindOf(viewing.site, name);
  return (
    <button
      class={stale ? "robot stale" : "robot"}
      style={{ top: `${index * rowPx}px`, height: `${rowPx}px` }}
      data-robot={name}
      aria-pressed={viewing.selection.robot === name}
      onClick={() => viewing.select({ robot: name })}
    >
      <span class="name" title={`${name}: ${kind}`}>
        <svg class="icon" viewBox="-10 -10 20 20" aria-hidden>
          <path d={GLYPHS[kind]} fill={robotColour(useContext(Colours), index)} />
        </svg>
        <b>{name}</b>
        {robot.recruit && <small title="A recruit">+</small>}
        {viewing.present.leader === name && (
          <span title="Leads the mission">
            <Icon name="star" />
          </span>
        )}
      </span>
      <span class={`doing ${doing.hue}`} title={[doing.text, guardWords(sample, kind)].filter(Boolean).join("\n")}>
        {doing.text}
      </span>
      <span class="battery">{battery}</span>
      <span class={`link ${link.hue}`}>{link.text}</span>
    </button>
  );
}
