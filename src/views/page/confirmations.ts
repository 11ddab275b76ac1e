/** The commands that an operator is asked about first. */
import type { AgentName } from "../../model/mission.js";
import type { Command } from "../commands.js";
import type { Send } from "./line.js";

export function declareLost(send: Send<Command>, agent: AgentName): void {
  if (confirm(`Declare ${agent} lost? The team will hand its steps to others, so be sure that it has stopped.`))
    send({ verb: "lost", agent });
}

export function release(send: Send<Command>, agent: AgentName): void {
  if (confirm(`Take ${agent} back? Muster may then move it, so be sure that nobody is steering it or near it.`))
    send({ verb: "release", agent });
}

export function finish(send: Send<Command>): void {
  if (confirm("Take no more tasks? The run ends when those in hand have.")) send({ verb: "finish" });
}
