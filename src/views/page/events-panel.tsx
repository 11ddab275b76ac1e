import { useMemo, useState } from "preact/hooks";
import type { TraceEvent } from "../../protocol/trace.js";
import { isNews, wordsFor } from "../wording.js";
import { Card, EventRow, type Viewed } from "./parts.js";

const PAGE_EVENTS = 50;

/** The newest first, up to the moment that is shown. */
export function EventsPanel({ viewing }: Viewed) {
  const { present, versions, selection } = viewing;
  const [most, setMost] = useState(PAGE_EVENTS);
  const [search, setSearch] = useState("");
  const list = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    const matches = (event: TraceEvent) =>
      !wanted || `${event.agent} ${wordsFor(event).text}`.toLowerCase().includes(wanted);
    const found: number[] = [];
    for (let index = present.events.length - 1; index >= 0 && found.length <= most; index--) {
      if (isNews(present.events[index]!, present) && matches(present.events[index]!)) found.push(index);
    }
    return (
      <div class="scroll">
        {found.slice(0, most).map((index) => (
          <EventRow key={index} viewing={viewing} event={present.events[index]!} />
        ))}
        {found.length === 0 && <p class="hint">{wanted ? "No event matches." : "Nothing has happened yet."}</p>}
        {found.length > most && (
          <button class="more" onClick={() => setMost(most * 4)}>
            Show earlier events
          </button>
        )}
      </div>
    );
  }, [present, versions.present, selection, most, search]);
  const tools = (
    <input
      type="search"
      placeholder="Filter"
      aria-label="Filter events"
      onInput={({ currentTarget }) => setSearch(currentTarget.value)}
    />
  );
  return (
    <Card name="Events" tools={tools}>
      {list}
    </Card>
  );
}
