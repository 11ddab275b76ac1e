/** Stays with a team that has been started, until its vehicles are at rest. */
import { type Observable, first, firstValueFrom, tap } from "rxjs";
import { Narrator } from "../../analysis/narration/narrator.js";
import type { Mission } from "../../model/mission.js";
import { listOf } from "../../model/names.js";
import type { Control } from "../../operator/control.js";
import type { Robot } from "../../operator/roll-call.js";
import type { News } from "../../operator/watch.js";
import type { Verdict } from "../../protocol/trace.js";
import { EXIT, paintFor, printableLine, printError, printJson, printLines } from "../../runtime/output.js";
import { tellOutcome, tellWaiting } from "./session.js";

/** How long a vehicle that was last seen moving is waited for, once it has gone silent or lost its pose. */
const SILENT_MS = 10_000;

/** Aborts the mission if `stopped` does. Gives the exit status. */
export async function follow(
  control: Control,
  mission: Mission,
  news$: Observable<News>,
  stopped: AbortSignal,
  json = false,
): Promise<number> {
  const narrator = new Narrator(mission, paintFor("stdout"));
  const moving = new Map<string, number>();
  const takenOver = new Map<string, string>();
  const finished = new Set<string>();
  let verdict: Verdict | undefined;
  let aborted = false;
  let aborting = false;
  /** The exit status of this command's own abort, once that has seen what it can of the vehicles. */
  let ownAbort: number | undefined;
  let [underWay, missed] = [false, false];

  const abort = async () => {
    aborting = true;
    const outcome = control.stop("abort", { meanwhile: tellWaiting() });
    printError("Aborting: every vehicle lands or stops.\n");
    ownAbort = tellOutcome(await outcome, { say: printError });
    [aborting, aborted] = [false, true];
  };
  if (stopped.aborted) void abort();
  else stopped.addEventListener("abort", () => void abort());

  const tell = ({ events, robots }: News) => {
    for (const event of events) {
      // Its host starts it on the next run while drones are still coming down.
      if (finished.has(event.agent)) continue;
      if (event.kind === "finished") {
        verdict = event.result;
        finished.add(event.agent);
      }
      if (json) printJson(event);
      else printLines(narrator.tell(event));
    }
    const phases = robots.flatMap(({ agents }) => agents.map(({ state }) => state.phase));
    aborted ||= phases.includes("aborted");
    // Its end may have come while this process was out of touch, and the hosts have since begun another run.
    missed =
      underWay && phases.length > 0 && robots.every(({ lost, agents }) => lost || agents[0]?.state.phase === "waiting");
    underWay ||= phases.includes("running");
    robots.forEach(track);
  };
  const track = ({ name, guards: [guard] }: Robot) => {
    if (!guard) return;
    const { parked, pose, takenOver: words } = guard.state;
    if (words !== undefined && words !== takenOver.get(name))
      printError(`${printableLine(`${name} is not under Muster's command: ${words}.`)}\n`);
    if (words === undefined) takenOver.delete(name);
    else takenOver.set(name, words);
    if (parked || words !== undefined) moving.delete(name);
    else if (pose) moving.set(name, guard.atMs);
  };
  const over = () =>
    ownAbort !== undefined ||
    (!aborting &&
      (aborted || missed || verdict !== undefined) &&
      [...moving.values()].every((atMs) => performance.now() - atMs > SILENT_MS));
  await firstValueFrom(news$.pipe(tap(tell), first(over)));

  const unseen = ownAbort === undefined && moving.size > 0;
  if (unseen)
    printError(
      `Last seen moving, and no longer seen: ${printableLine(listOf([...moving.keys()], "and", Infinity))}.\n`,
    );
  if (!verdict && !aborted) {
    printError("The run ended while the team was out of touch. Its recordings say how.\n");
    return EXIT.noVerdict;
  }
  if (!verdict) printError("The mission was aborted.\n");
  else if (!json) printLines(narrator.conclude("as the team stops"));
  if (verdict !== "success") return EXIT.failure;
  return unseen ? EXIT.noVerdict : (ownAbort ?? EXIT.success);
}
