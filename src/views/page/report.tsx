/** The report: the verdict and its cause, the shared panels, then the critical path, the repairs and the messages. */
import { useContext, useMemo } from "preact/hooks";
import { criticalPath, type Link } from "../../analysis/critical-path.js";
import { formatTime } from "../../analysis/narration/phrases.js";
import { fullTitleOf } from "../../analysis/why/words.js";
import { counted } from "../../model/names.js";
import type { EventOf } from "../../protocol/trace.js";
import type { History } from "../../trace/history.js";
import { headcount } from "../../trace/run-model.js";
import { Colours, hueOf, wordFor } from "../palette.js";
import { conclusionOf, durationWords, wordsFor } from "../wording.js";
import { Board, Notes } from "./board.js";
import { Covered } from "./coverage.js";
import { Badge, Card, Icon, Unlisted, type Viewed } from "./parts.js";
import { AllEvents, Drawings } from "./printout.js";
import { Repairs } from "./repairs.js";
import { AllTasks } from "./tasks-panel.js";

const MOST_ROWS = 500;
const BARS = 60;

export function Report({ viewing, printing }: Viewed & { printing: boolean }) {
  const { whole } = viewing;
  const path = useMemo(() => criticalPath(whole), [whole]);
  const critical = useMemo(() => new Set(path.map(({ step }) => step)), [path]);
  const head = useMemo(() => <Summary viewing={viewing} />, [whole]);
  const foot = useMemo(() => <Findings {...{ viewing, path }} most={MOST_ROWS} />, [whole]);
  return (
    <>
      <div class="report">
        {head}
        <Notes viewing={viewing} />
        <Board viewing={viewing} critical={critical} />
        {foot}
      </div>
      {printing && (
        <div class="printout">
          <Summary viewing={viewing} />
          <Notes viewing={viewing} />
          <Drawings viewing={viewing} critical={critical} />
          {whole.mission.accepts && <AllTasks viewing={viewing} />}
          <Findings {...{ viewing, path }} most={Infinity} />
          <AllEvents viewing={viewing} />
        </div>
      )}
    </>
  );
}

interface Listing extends Viewed {
  readonly path: readonly Link[];
  /** Rows in one list. */
  readonly most: number;
}

function Findings({ viewing, path, most }: Listing) {
  // Whatever is clicked down here is explained up there.
  const show = ({ target }: Event) =>
    (target as Element).closest("button") &&
    document.querySelector(".details")!.scrollIntoView({ block: "nearest", behavior: "smooth" });
  return (
    <div class="findings" onClick={show}>
      {viewing.coverage.map((coverage) => (
        <Covered coverage={coverage} />
      ))}
      <CriticalPath {...{ viewing, path, most }} />
      <Repairs {...{ viewing, most }} />
      <Messages viewing={viewing} />
    </div>
  );
}

const sentIn = ({ events }: History) => events.filter((event): event is EventOf<"sent"> => event.kind === "sent");
const kilobytes = (bytes: number) => `${(bytes / 1000).toFixed(1)} kB`;

function Summary({ viewing: { whole: history, site, run } }: Viewed) {
  const { finish, mission, steps, children, repairs } = history;
  const basic = [...steps].filter(([path]) => !history.plans.has(path) || !children.get(path)?.length);
  const { robots, people, programs } = headcount(site, history.robots.keys());
  const figures = [
    ["Duration", formatTime(finish?.t ?? run.t)],
    ...Object.entries({ Robots: robots, People: people, Programs: programs }).filter(([, count]) => count > 0),
    ["Steps succeeded", `${basic.filter(([, { status }]) => status === "success").length} of ${basic.length}`],
    ["Handovers", repairs.filter(({ outcome }) => outcome === "handed-over").length],
    ["Messages", sentIn(history).length.toLocaleString("en")],
  ];
  return (
    <header class="summary">
      <div>
        <span class="brand">
          <Icon name="logo" />
          Muster report
        </span>
        <h1>
          {mission.goal}{" "}
          <Badge hue={finish ? hueOf(finish.result) : "amber"}>{finish ? wordFor(finish.result) : "no verdict"}</Badge>
        </h1>
        {conclusionOf(history).map((line) => (
          <p>{line}</p>
        ))}
      </div>
      <dl>
        {figures.map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </header>
  );
}

function CriticalPath({ viewing, path, most }: Listing) {
  return (
    <Card name="Critical path" tools={<small>underlined in the timeline</small>}>
      <div class="scroll">
        {path.length === 0 ? (
          <p class="hint">No finished step led up to the end.</p>
        ) : (
          <table>
            <tr>
              <th>Step</th>
              <th>By</th>
              <th class="number">Waited</th>
              <th class="number">Took</th>
            </tr>
            {path.slice(0, most).map(({ step, agent, startT, endT, waitS, status, waitedFor }) => (
              <tr>
                <td>
                  <button onClick={() => viewing.select({ step })}>{fullTitleOf(step)}</button>
                  {status !== "success" && <small> {wordFor(status)}</small>}
                  {waitedFor && <p class="hint">{`after ${waitedFor.agent} ${wordsFor(waitedFor).text}`}</p>}
                </td>
                <td>{agent}</td>
                <td class="number">{durationWords(waitS)}</td>
                <td class="number">{durationWords(endT - startT)}</td>
              </tr>
            ))}
          </table>
        )}
        <Unlisted count={path.length - most} noun="step" />
      </div>
    </Card>
  );
}

function Messages({ viewing: { whole, run } }: Viewed) {
  const colours = useContext(Colours);
  const senders = new Map<string, { plan: number; report: number; bytes: number }>();
  const bars = new Array<number>(BARS).fill(0);
  for (const { agent, purpose, bytes, t } of sentIn(whole)) {
    const sender = senders.get(agent) ?? { plan: 0, report: 0, bytes: 0 };
    senders.set(agent, sender);
    sender[purpose === "report" ? "report" : "plan"]++;
    sender.bytes += bytes;
    bars[Math.max(0, Math.min(BARS - 1, Math.floor((t / (run.t || 1)) * BARS)))]!++;
  }
  const most = Math.max(...bars, 1);
  return (
    <Card name="Messages" tools={<small>without heartbeats and repeats</small>}>
      <div class="scroll">
        <figure>
          <svg viewBox={`0 0 ${BARS} 1`} preserveAspectRatio="none" role="img" aria-label="Messages against time">
            {bars.map((count, index) => {
              const height = count && Math.max(count / most, 0.04);
              return (
                <rect x={index} y={1 - height} width={0.8} height={height} fill={colours.blue}>
                  <title>{`${counted(count, "message")} from ${formatTime((index / BARS) * run.t)}`}</title>
                </rect>
              );
            })}
          </svg>
          <figcaption>
            <span>{formatTime(0)}</span>
            <span>{`at most ${most} in ${durationWords(run.t / BARS)}`}</span>
            <span>{formatTime(run.t)}</span>
          </figcaption>
        </figure>
        <table>
          <tr>
            <th>Sender</th>
            <th class="number">On plans</th>
            <th class="number">Reports</th>
            <th class="number">Size</th>
          </tr>
          {[...senders]
            .sort(([, a], [, b]) => b.bytes - a.bytes)
            .map(([agent, { plan, report, bytes }]) => (
              <tr>
                <td>{agent}</td>
                <td class="number">{plan}</td>
                <td class="number">{report}</td>
                <td class="number">{kilobytes(bytes)}</td>
              </tr>
            ))}
        </table>
      </div>
    </Card>
  );
}
