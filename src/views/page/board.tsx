/** The panels that the console and the report share. */
import { useErrorBoundary, useState } from "preact/hooks";
import { DetailsPanel } from "./details-panel.js";
import { EventsPanel } from "./events-panel.js";
import { hasMap, MapPanel } from "./map-panel.js";
import type { Commandable, Viewed } from "./parts.js";
import { PlanPanel } from "./plan-panel.js";
import { RobotsPanel } from "./robots-panel.js";
import { TasksPanel } from "./tasks-panel.js";

interface Props extends Commandable {
  readonly critical?: ReadonlySet<string>;
}

export function Board({ viewing, send, critical }: Props) {
  // Whatever goes wrong in a panel, the bar above it must go on working: it has the abort button.
  const [error, retry] = useErrorBoundary((error) => reportError(error)) as [Error | undefined, () => void];
  if (error) {
    return (
      <button class="splash" onClick={() => (viewing.select({}), retry())}>
        This could not be drawn, which is a fault in Muster: {error.message}. Click to try again.
      </button>
    );
  }
  return (
    <div class={hasMap({ viewing }) ? "board" : "board mapless"}>
      {hasMap({ viewing }) && <MapPanel viewing={viewing} />}
      {viewing.mission.accepts ? <TasksOrPlan viewing={viewing} send={send} /> : <PlanPanel viewing={viewing} />}
      <RobotsPanel viewing={viewing} critical={critical} />
      <aside
        class={
          Object.keys(viewing.selection).length > 0 || viewing.run.proposal || viewing.run.preflight?.length
            ? "asking"
            : ""
        }
      >
        <DetailsPanel viewing={viewing} send={send} />
        <EventsPanel viewing={viewing} />
      </aside>
    </div>
  );
}

function TasksOrPlan({ viewing, send }: Commandable) {
  const [shown, show] = useState("Tasks");
  const tabs = ["Tasks", "Plan"].map((name) => (
    <button class="tab" aria-pressed={name === shown} onClick={() => show(name)}>
      {name}
    </button>
  ));
  return shown === "Tasks" ? <TasksPanel {...{ viewing, send, tabs }} /> : <PlanPanel {...{ viewing, tabs }} />;
}

export function Notes({ viewing }: Viewed) {
  return viewing.notes.map((note) => <p class="banner amber">{note}</p>);
}
