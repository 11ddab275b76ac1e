/** The console: the shared panels under a bar that always has start, pause and abort. */
import { hueOf, wordFor } from "../palette.js";
import type { Words } from "../wording.js";
import { Past, Takeovers } from "./banners.js";
import { Board, Notes } from "./board.js";
import type { Connection } from "./connection.js";
import { Badge, Icon, Notice, type Viewed } from "./parts.js";
import { warningsOf } from "./preflight.js";
import { clockTime, SpeedChoice } from "./transport.js";
import type { Viewing } from "./viewing.js";

const SOURCES = { embedded: "Simulation", live: "Live team", bag: "Recording" };

export function Console({ connection }: { connection: Connection }) {
  const { viewing, silentS, refused, send } = connection;
  const wrongToken = "This address has no valid token. Open the one that muster console printed, whole.";
  if (!viewing) return <p class="splash">{refused ? wrongToken : "Connecting to the console's server…"}</p>;
  const { run, mission, following } = viewing;
  const unheard =
    silentS === undefined &&
    (run.outage !== undefined ||
      [...viewing.whole.robots.keys()].every((name) => Object.hasOwn(run.silentS ?? {}, name)));
  const isStale = silentS !== undefined || (unheard && (!viewing.whole.finish || run.showsLastRun === true));
  const { text, hue } = isStale ? { text: "no news", hue: "red" as const } : phaseOf(viewing);
  const command = following && run.stage !== "over" ? send : undefined;
  const isSlow = run.stage === "underway" && run.reachedSpeed < 0.8 * run.speed;
  return (
    <div class={isStale ? "console stale" : "console"}>
      <header class="bar">
        <span class="brand">
          <Icon name="logo" />
          <span>Muster</span>
        </span>
        <h1>{mission.goal}</h1>
        <span role="status">
          <Badge hue={hue}>{text}</Badge>
        </span>
        <time class={following || run.source === "bag" ? "clock" : "clock amber"}>{clockTime(viewing.t)}</time>
        <span class={`source ${run.source}`}>
          {SOURCES[run.source]}
          {isSlow && <span class="amber">reaching {run.reachedSpeed.toPrecision(2)}×</span>}
          {run.hasRealMembers && ", with real members"}
          {run.source === "embedded" && !run.hasRealMembers && (
            <SpeedChoice
              label="Simulation speed"
              canFreeze
              speed={run.speed}
              onChoose={(speed) => send({ verb: "speed", speed })}
            />
          )}
        </span>
        {run.source !== "bag" && <Controls viewing={viewing} connection={connection} />}
      </header>
      {silentS !== undefined && (
        <p class="banner red" role="alert">
          No news from the console's server for {Math.round(silentS)} s. All that you see is that old.{" "}
          {refused ? wrongToken : run.source === "live" && "The team goes on without it: muster abort stops it."}
        </p>
      )}
      <Past viewing={viewing} />
      <Takeovers viewing={viewing} send={command} />
      {run.warning && <p class="banner amber">{run.warning}</p>}
      {unheard && (
        <p class="banner red" role="alert">
          {run.outage ?? "No robot answers."} Nothing here is up to date.
        </p>
      )}
      <Notes viewing={viewing} />
      <Board key={viewing} viewing={viewing} send={command} />
      <Notice line={connection} />
    </div>
  );
}

function phaseOf({ present: { lastCommand, finish }, run, t }: Viewing): Words {
  if (run.showsLastRun) return { text: "waiting", hue: "soft" };
  if ((lastCommand === "abort" || (run.aborted && t >= run.t)) && finish?.result !== "success")
    return { text: "aborted", hue: "red" };
  if (finish) return { text: wordFor(finish.result), hue: hueOf(finish.result) };
  if (run.stage === "ready")
    return { text: run.proposal ? "proposed" : "ready", hue: run.proposal ? "violet" : "soft" };
  if (run.stage === "over" && t >= run.t) return { text: "no verdict", hue: "amber" };
  return lastCommand === "pause" ? { text: "paused", hue: "amber" } : { text: "running", hue: "blue" };
}

function Controls({ viewing: { run, whole }, connection: { send } }: Viewed & { connection: Connection }) {
  const isEnded = whole.finish !== undefined || whole.lastCommand === "abort" || run.stage === "over";
  const again = run.source === "embedded" && isEnded;
  const paused = whole.lastCommand === "pause" && !isEnded;
  const start = () => {
    const question = `Start ${whole.mission.goal}? If the preflight check passes, vehicles will move.`;
    if (run.source === "live" && !confirm([question, ...warningsOf(run.preflight)].join("\n"))) return;
    send({ verb: again ? "again" : "start" });
  };
  // A live team can always be told to stop, whatever this page believes of it.
  const canAbort = run.source === "live" || run.stage === "underway" || run.proposal !== undefined;
  return (
    <div class="controls">
      <button class="primary" disabled={!again && run.stage !== "ready"} onClick={start}>
        <Icon name="play" />
        {again ? "Again" : run.proposal ? "Approve" : "Start"}
      </button>
      <button
        disabled={run.stage !== "underway" || isEnded}
        onClick={() => send({ verb: paused ? "resume" : "pause" })}
      >
        <Icon name={paused ? "play" : "pause"} />
        {paused ? "Resume" : "Pause"}
      </button>
      <button class="danger" disabled={!canAbort} onClick={() => send({ verb: "abort" })}>
        <Icon name="stop" />
        {run.proposal ? "Reject" : "Abort"}
      </button>
    </div>
  );
}
