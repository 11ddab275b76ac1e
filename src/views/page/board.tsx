/** The panels that the console and the report share. */
import type { Command } from "../feed.js";
import { DetailsPanel } from "./details-panel.js";
import { EventsPanel } from "./events-panel.js";
import { hasMap, MapPanel } from "./map-panel.js";
import type { Viewed } from "./parts.js";
import { PlanPanel } from "./plan-panel.js";
import { RobotsPanel } from "./robots-panel.js";

interface Props extends Viewed {
  readonly send?: (command: Command) => void;
  readonly critical?: ReadonlySet<string>;
}

export function Board({ viewing, send, critical }: Props) {
  return (
    <div class={hasMap({ viewing }) ? "board" : "board mapless"}>
      {hasMap({ viewing }) && <MapPanel viewing={viewing} />}
      <PlanPanel viewing={viewing} />
      <RobotsPanel viewing={viewing} critical={critical} />
      <aside>
        <DetailsPanel viewing={viewing} send={send} />
        <EventsPanel viewing={viewing} />
      </aside>
    </div>
  );
}

export function Notes({ viewing }: Viewed) {
  return viewing.notes.map((note) => <p class="banner amber">{note}</p>);
}
