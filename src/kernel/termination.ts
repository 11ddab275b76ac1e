/** The end of a mission. An agent that knows the verdict does nothing more, except to tell anybody who does not. */
import type { AgentName } from "../model/mission.js";
import type { MessageOf } from "../protocol/messages.js";
import type { Packet } from "../protocol/packet.js";
import type { Context } from "./context.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Ending } from "./journal.js";
import type { Link } from "./transport/link.js";

/** The leader says it again this often. Whoever misses them all is told when it next sends anything. */
const REPEATS = 4;
const REPEAT_GAP_MS = 50;

export class Termination {
  /** Set once the verdict is known, which may be before the input at hand is over. */
  ending: Ending | undefined;
  private announced = false;

  constructor(
    private readonly context: Context,
    private readonly link: Link,
  ) {
    this.ending = context.recall("finished").at(-1)?.ending;
  }

  handleOver({ result, because, incarnation }: MessageOf<"over">, run: number): void {
    const { identity } = this.link;
    // An agent that never joined takes it only as an answer to something that it said in this incarnation.
    if (identity.run === 0 && incarnation !== identity.incarnation) return;
    identity.join(run);
    this.ending ??= { result, because };
  }

  /** Stops the vehicle and every timer, if the verdict has just come. */
  finish(dispatcher: Dispatcher | undefined): boolean {
    const { context } = this;
    const ending = (this.ending ??= dispatcher?.ending);
    if (!ending || this.announced) return false;
    this.announced = true;
    if (dispatcher) {
      dispatcher.executor.intentions.cancelAll(
        `the mission has ${ending.result === "success" ? "succeeded" : "failed"}`,
      );
      context.write({ kind: "finished", ending });
    }
    context.trace({ kind: "finished", ...ending });
    context.timers.clear();
    if (dispatcher?.consensus.election.leading) this.repeat(dispatcher.views.roster.everyone, ending, REPEATS);
    return true;
  }

  answer(packet: Packet): void {
    if (this.ending) this.link.answerOver(packet, this.link.identity.run, this.ending);
  }

  private repeat(team: readonly AgentName[], ending: Ending, times: number): void {
    const { context } = this;
    const timer = context.timers.create(() => {
      const others = team.filter((agent) => agent !== context.self);
      this.link.send(others, { type: "over", ...ending }, "link");
      if (times > 1) this.repeat(team, ending, times - 1);
    });
    timer.set(context.nowMs + REPEAT_GAP_MS);
  }
}
