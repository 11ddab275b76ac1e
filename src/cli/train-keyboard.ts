/** A trainee at the keyboard, in a drill that runs by the wall clock. */
import { setTimeout as sleep } from "node:timers/promises";
import { MOST_MOVES, readMove, type TimedMove } from "../analysis/coach/moves.js";
import type { Role } from "../analysis/coach/role.js";
import { roleCard } from "../analysis/coach/words.js";
import { Problems } from "../language/diagnostics.js";
import { lineFault, linesOf } from "../language/lines.js";
import { Source } from "../language/source.js";
import type { Mission } from "../model/mission.js";
import { stopTyping, typedLines } from "../runtime/typed-lines.js";
import type { Drill } from "../sim/drill/drill.js";

const MOVES = 'Type "do STEP", "tell FACT", "tell NOT FACT", "ask FACT", "role" or "quit".';
const GLANCE_MS = 20;
/** A saved script gives times to a hundredth of a second, and must replay exactly. */
const TICK_MS = 10;

interface KeyboardOptions {
  readonly mission: Mission;
  readonly role: Role;
  readonly speed: number;
  readonly play: (move: TimedMove) => void;
  readonly say: (...lines: string[]) => void;
}

/** Returns when the drill is over or the input ends. */
export async function attend(drill: Drill, options: KeyboardOptions): Promise<void> {
  const { speed, say } = options;
  const typed: string[] = [];
  const quit = () => typed.push("quit");
  const listen = async () => {
    let count = 0;
    for await (const line of typedLines()) {
      // The last move is the quit, so that what is saved is still a script.
      if (line.trim() !== "" && ++count === MOST_MOVES) {
        say(`A drill has at most ${MOST_MOVES} moves.`);
        return void quit();
      }
      if (line.trim() !== "" || typed.length === 0) typed.push(line);
    }
  };
  drill.attended = true;
  void listen().then(() => (drill.attended = false));
  process.once("SIGINT", quit);
  try {
    say(MOVES);
    if (process.stdin.isTTY) {
      say("Press Enter to begin.");
      while (drill.attended && typed.length === 0) await sleep(GLANCE_MS);
    }
    const startMs = performance.now();
    for (let atMs = 0; drill.runUntil(atMs) && (drill.attended || typed.length > 0);) {
      for (const text of typed.splice(0)) take(text, atMs, options);
      await sleep(GLANCE_MS);
      atMs = Math.ceil(((performance.now() - startMs) * speed) / TICK_MS) * TICK_MS;
    }
  } finally {
    process.off("SIGINT", quit);
    stopTyping();
  }
}

function take(text: string, atMs: number, { mission, role, play, say }: KeyboardOptions): void {
  const fault = lineFault(text);
  if (fault) return say(fault);
  const problems = new Problems();
  const [line] = linesOf(new Source("", text), problems);
  if (line?.accept("role") || line?.accept("help")) return say(...roleCard(role), MOVES);
  const move = line && readMove(line, mission, role);
  if (move) play({ ...move, atMs });
  say(...problems.list().map(({ message, suggestion = "" }) => `${message} ${suggestion}`.trim()));
}
