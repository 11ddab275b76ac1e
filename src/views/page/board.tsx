/** The panels that the console and the report share. */
import { useErrorBoundary } from "preact/hooks";
import { DetailsPanel } from "./details-panel.js";
import { EventsPanel } from "./events-panel.js";
import { hasMap, MapPanel } from "./map-panel.js";
import type { Commandable, Viewed } from "./parts.js";
import { PlanPanel } from "./plan-panel.js";
import { RobotsPanel } from "./robots-panel.js";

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
      <PlanPanel viewing={viewing} />
      <RobotsPanel viewing={viewing} critical={critical} />
      <aside class={Object.keys(viewing.selection).length > 0 || viewing.run.proposal ? "asking" : ""}>
        <DetailsPanel viewing={viewing} send={send} />
        <EventsPanel viewing={viewing} />
      </aside>
    </div>
  );
}

export function Notes({ viewing }: Viewed) {
  return viewing.notes.map((note) => <p class="banner amber">{note}</p>);
}
