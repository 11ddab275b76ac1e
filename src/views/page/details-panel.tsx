/** The reason behind whatever was clicked or, with nothing clicked, how the mission and its teams stand. */
import { useMemo } from "preact/hooks";
import { formatTime } from "../../analysis/narration/phrases.js";
import { why } from "../../analysis/why/why.js";
import { listOf } from "../../model/names.js";
import { titleOf } from "../../protocol/paths.js";
import { pathOf, type TraceEvent } from "../../protocol/trace.js";
import { reassignedPath, type RobotState } from "../../trace/history.js";
import { kindOf } from "../../trace/run-model.js";
import type { Command } from "../commands.js";
import { guardWords, isReleasable } from "../guard-words.js";
import { hueOf, wordFor } from "../palette.js";
import { conclusionOf, fieldsOf, isDown, isNews, teamInWords, wordsFor } from "../wording.js";
import { declareLost, release } from "./confirmations.js";
import { Badge, Card, type Commandable, EventRow, type Viewed } from "./parts.js";
import { Preflight } from "./preflight.js";
import { Proposal } from "./proposal.js";
import { RaiseEvent } from "./raise.js";
import { readingsOf } from "./readings.js";

const MOST_LISTED = 30;

export function DetailsPanel(props: Commandable) {
  const { viewing } = props;
  const { selection, present, versions } = viewing;
  const { proposal, stage } = viewing.run;
  const robot = present.robots.get(selection.robot ?? "");
  const pace = robot && viewing.pace();
  const body = useMemo(() => {
    if (selection.event) return <OfEvent {...props} event={selection.event} />;
    if (selection.step !== undefined) return <OfStep {...props} step={selection.step} />;
    if (robot) return <OfRobot {...props} robot={robot} />;
    return proposal ? <Proposal {...props} roles={proposal} /> : <OfMission {...props} />;
  }, [viewing, selection, versions.present, pace, props.send, JSON.stringify(proposal), stage]);
  const chosen = Object.keys(selection).length > 0;
  const close = (
    <div class="tools">
      <button onClick={() => viewing.select({})}>Close</button>
    </div>
  );
  return (
    <Card name="Details" title={chosen ? "Why" : proposal ? "Proposed roles" : "Mission"} tools={chosen && close}>
      <div class="scroll prose">
        {!chosen && !viewing.run.outage && <Preflight {...props} />}
        {body}
      </div>
    </Card>
  );
}

function OfMission({ viewing, send }: Commandable) {
  const { present, run } = viewing;
  const isOver = present.finish !== undefined || (run.stage === "over" && viewing.t >= run.t);
  const stopped = run.aborted ? "after the abort, as too few agents were left to give one" : undefined;
  const [headline, ...causes] = useMemo(
    () => (isOver ? conclusionOf(present, stopped) : []),
    [present, isOver, stopped, present.events.length],
  );
  const teams = present.teams();
  return (
    <>
      {headline && <p class={`verdict ${present.finish ? hueOf(present.finish.result) : "amber"}`}>{headline}</p>}
      {causes.map((cause) => (
        <p>{cause}</p>
      ))}
      {send && run.stage === "ready" && (
        <div class="actions">
          <button onClick={() => send({ verb: "propose" })}>Show the plan first</button>
        </div>
      )}
      {teams.length > 0 && <h4>Teams</h4>}
      {teams.slice(0, MOST_LISTED).map((step) => {
        const status = present.standingOf(step);
        const isLeftOpen = isOver && !present.finish && !present.isOver(step);
        return (
          <button class="team" onClick={() => viewing.select({ step })}>
            <b>{titleOf(step)}</b>
            {isLeftOpen ? <Badge hue="amber">unfinished</Badge> : <Badge hue={hueOf(status)}>{wordFor(status)}</Badge>}
            <span>{teamInWords(present, step)}</span>
          </button>
        );
      })}
      {teams.length > MOST_LISTED && <p class="hint">The plan shows {teams.length - MOST_LISTED} more teams.</p>}
      {send && run.source === "embedded" && <RaiseEvent viewing={viewing} send={send} />}
      <p class="hint">Click a robot, a step or an event to see the reasons behind it.</p>
    </>
  );
}

function OfStep({ viewing, step }: Commandable & { step: string }) {
  const status = viewing.present.standingOf(step);
  return (
    <>
      <h3>
        {titleOf(step)} <Badge hue={hueOf(status)}>{wordFor(status)}</Badge>
      </h3>
      <Reasons viewing={viewing} step={step} />
    </>
  );
}

function OfEvent({ viewing, event }: Commandable & { event: TraceEvent }) {
  const step = pathOf(event);
  const steps = event.kind === "reassigned" ? event.steps.slice(0, 3).map((name) => reassignedPath(event, name)) : [];
  return (
    <>
      <h3>
        {event.agent} {wordsFor(event).text}
      </h3>
      <div class="actions">
        <button onClick={() => viewing.seek(event.t)}>Go to {formatTime(event.t)}</button>
        <button onClick={() => viewing.select({ robot: event.agent })}>Show {event.agent}</button>
      </div>
      {(steps.length > 0 ? steps : step === undefined ? [] : [step]).map((path) => (
        <Reasons viewing={viewing} step={path} />
      ))}
      <h4>As recorded</h4>
      <dl>
        {[["kind", event.kind], ...fieldsOf(event)].map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
    </>
  );
}

function OfRobot({ viewing, robot, send }: Commandable & { robot: RobotState }) {
  const { present, run } = viewing;
  const { name: agent, troubles, givenUp } = robot;
  const { sample, doing, link, battery } = readingsOf(viewing, robot);
  const { step, leads, recent } = useMemo(() => {
    const isOwn = (event: TraceEvent) => event.agent === agent || ("member" in event && event.member === agent);
    return {
      step: present.stepOf(agent),
      leads: [...present.plans]
        .filter(([, plan]) => plan.leader === agent && !plan.closed)
        .map(([path]) => titleOf(path)),
      recent: present.events
        .filter((event) => isOwn(event) && isNews(event, present))
        .slice(-MOST_LISTED)
        .reverse(),
    };
  }, [robot, present.events.length]);
  const action = (label: string, command: Command, look = "") => (
    <button class={look} onClick={() => send!(command)}>
      {label}
    </button>
  );
  const guard =
    robot.troubles.has("killed") || robot.troubles.has("dead_guard")
      ? undefined
      : guardWords(sample, kindOf(viewing.site, agent));
  return (
    <>
      <h3>
        {agent} <Badge hue={doing.hue}>{doing.text}</Badge>
      </h3>
      {send && (
        <div class="actions">
          {run.source === "embedded" && (
            <>
              {isDown(robot)
                ? action("Restart", { verb: "restart", agent })
                : action("Kill", { verb: "kill", agent }, "risky")}
              {troubles.has("cut")
                ? action("Restore link", { verb: "heal", agent })
                : action("Cut link", { verb: "cut", agent }, "risky")}
            </>
          )}
          {isReleasable(sample) && <button onClick={() => release(send, agent)}>Release</button>}
          {!(run.lost?.includes(agent) ?? givenUp) && (
            <button onClick={() => declareLost(send, agent)}>Declare lost</button>
          )}
        </div>
      )}
      <dl>
        {guard && (
          <>
            <dt>Guard</dt>
            <dd>{guard}</dd>
          </>
        )}
        <dt>Battery</dt>
        <dd class="battery">{battery}</dd>
        <dt>Link</dt>
        <dd class={link.hue}>{link.text}</dd>
        {sample?.x !== undefined && (
          <>
            <dt>Position</dt>
            <dd>{`${sample.x.toFixed(1)} m east, ${sample.y?.toFixed(1)} m north, ${sample.z?.toFixed(1)} m up`}</dd>
          </>
        )}
        {leads.length > 0 && (
          <>
            <dt>Leads</dt>
            <dd>{listOf(leads)}</dd>
          </>
        )}
      </dl>
      {send && run.source === "embedded" && !isDown(robot) && (
        <RaiseEvent viewing={viewing} send={send} agent={agent} />
      )}
      {step !== undefined && <Reasons viewing={viewing} step={step} />}
      {recent.length > 0 && <h4>Its events</h4>}
      {recent.map((event) => (
        <EventRow viewing={viewing} event={event} />
      ))}
    </>
  );
}

function Reasons({ viewing, step }: Viewed & { step: string }) {
  const { present } = viewing;
  const reasons = useMemo(() => why(present, step), [present, present.events.length, step]);
  return (
    <div class="reasons">
      {reasons.map(({ depth, text, t, step: other }, index) => {
        if (depth === 0) return index === 0 ? <p>{text}</p> : <h4>{text}</h4>;
        return (
          <button
            class={depth > 1 ? "remark" : ""}
            disabled={!other || other === step}
            onClick={() => viewing.select({ step: other })}
          >
            <time>{t !== undefined && formatTime(t)}</time>
            <span>{text}</span>
          </button>
        );
      })}
    </div>
  );
}
