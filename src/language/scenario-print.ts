/** A scenario back as YAML. */
import { Document, isMap, isSeq, visit } from "yaml";
import type { Fault, Scenario } from "./scenario-model.js";
import { defaultScenario, mapValues } from "./scenario.js";
import { formatDuration } from "./units.js";

/** Compiles to the same scenario. Defaults are left out. */
export function printScenario({ actions, events, radio, faults, late, clocks, limitMs }: Scenario): string {
  const unlessZero = (ms: number) => (ms === 0 ? undefined : formatDuration(ms));
  const document = new Document(
    {
      actions: mapValues(actions, ({ takesMs, result, raises }) => ({
        takes: formatDuration(takesMs),
        result: result === "success" ? undefined : result,
        raises:
          raises.length === 0 ? undefined : raises.map(({ event, afterMs }) => ({ event, after: unlessZero(afterMs) })),
      })),
      events: events.map(({ atMs, event, by }) => ({ at: formatDuration(atMs), event, by })),
      radio: {
        delay: unlessZero(radio.delayMs),
        jitter: unlessZero(radio.jitterMs),
        loss: radio.loss || undefined,
        duplicate: radio.duplicate || undefined,
        range: radio.rangeM === undefined ? undefined : `${radio.rangeM}m`,
        bandwidth: radio.bytesPerSecond,
      },
      faults: faults.map(writtenFault),
      late: mapValues(late, formatDuration),
      clocks: mapValues(clocks, ({ offsetMs, drift }) => ({ offset: unlessZero(offsetMs), drift: drift || undefined })),
      limit: limitMs === defaultScenario().limitMs ? undefined : formatDuration(limitMs),
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Pair(_, { key, value }, { length: depth }) {
      if (depth > 2 || !(isMap(value) || isSeq(value))) return undefined;
      if (value.items.length === 0) return visit.REMOVE;
      value.flow = ["radio", "late"].includes(String(key));
      return undefined;
    },
    Map(_, map, { length: depth }) {
      map.flow ||= depth > 3;
    },
  });
  return document.toString({ lineWidth: 0 });
}

function writtenFault(fault: Fault): object {
  const at = formatDuration(fault.atMs);
  const length = "forMs" in fault && fault.forMs !== undefined ? formatDuration(fault.forMs) : undefined;
  if (fault.kind === "blackout") return { at, blackout: length };
  return { at, [fault.kind]: "agent" in fault ? fault.agent : fault.agents, for: length };
}
