/** Records an agent's process. */
import type { Run } from "../../agent/journal/run.js";
import type { TraceEvent } from "../../protocol/trace.js";
import type { Settings } from "../../record/format.js";
import { LiveRecording } from "../../record/live.js";
import type { AgentNode } from "../../ros/agent-node.js";
import { type RecordOptions, recordingOf } from "../bags/live.js";
import type { AgentConfig } from "./config.js";

/** `settings` must be the very ones that its kernel gets, or the bag will not replay. */
export function recordAgent(
  wanted: RecordOptions,
  config: AgentConfig,
  settings: Settings,
  run: Run,
  node: AgentNode | undefined,
) {
  const { self, mission, fleet, world, sources } = config;
  const manifest = { team: fleet.team, world, sources, compiled: { mission, fleet }, settings };
  const options = recordingOf(wanted, manifest, { of: "agent", name: self });
  if (!options) return undefined;
  const live = new LiveRecording(options, run.clock, node?.echo);
  return {
    tap: live.tapOf(self),
    event(event: TraceEvent): void {
      live.use((recorder) => recorder.event(event), run.originMs + event.t * 1000);
    },
    inspect: () => live.inspect(),
    close: () => live.close(),
  };
}
