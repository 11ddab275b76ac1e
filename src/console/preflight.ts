/** Keeps checking a live team that waits for its start, so that an operator sees what is wrong beforehand. */
import { exhaustMap, type Observable, timer } from "rxjs";
import type { Mission } from "../model/mission.js";
import { Control } from "../operator/control.js";
import type { Finding } from "../operator/preflight.js";

const EVERY_MS = 3000;
/** A check that fails is soon made again, so there is no need to wait for a robot as long as a start does. */
const PATIENCE_MS = 1500;

/** The warnings and failures of each check, and nothing at a time when none `isDue`. */
export function preflights(
  { caller, team }: Control,
  mission: Mission,
  isDue: () => boolean,
): Observable<Finding[] | undefined> {
  const control = new Control(caller, team, PATIENCE_MS);
  const check = async () =>
    isDue() ? (await control.preflight(mission)).filter(({ verdict }) => verdict !== "ok") : undefined;
  return timer(0, EVERY_MS).pipe(exhaustMap(check));
}
