/** Facts that were not passed on, or were passed on late or with no grounds, and needless questions. */
import { listOf } from "../../model/names.js";
import { literalText } from "../graphs/words.js";
import { formatTime } from "../narration/phrases.js";
import { type Exercise, type Finding, knownAt, lastOn } from "./conduct.js";
import { type Owed, writtenName } from "./role.js";
import { span } from "./words.js";

export function* unfoundedTellings(exercise: Exercise): Iterable<Finding> {
  for (const { t, fact, is } of exercise.conduct.tellings) {
    const known = knownAt(exercise, fact, t);
    if (is === null || is === known) continue;
    const grounds = known === undefined ? "before you knew it" : "when you knew otherwise";
    yield { t, fault: "out-of-order", subject: fact, message: `You said ${literalText({ fact, is })} ${grounds}.` };
  }
}

export function* withheldFacts(exercise: Exercise): Iterable<Finding> {
  for (const [fact, owed] of exercise.role.owed) {
    for (const { fromT, toT, is, told } of debtsOf(exercise, fact, owed)) {
      if (toT - fromT <= exercise.graceS) continue;
      const [literal, to] = [literalText({ fact, is }), listOf(owed.to)];
      yield told
        ? {
            t: fromT,
            fault: "late",
            subject: fact,
            message: `You told ${to} that ${literal} ${span(toT - fromT)} late.`,
          }
        : {
            t: fromT,
            fault: "not-passed-on",
            subject: fact,
            message: `You knew that ${literal}, and did not tell ${to}.`,
          };
    }
  }
}

/** Each time that the trainee knew better than the team did, and the team had a use for it. */
function* debtsOf(exercise: Exercise, fact: string, owed: Owed) {
  const { history, role, conduct, endT } = exercise;
  const askedT =
    history.index.all("asked").find((event) => event.fact === fact && event.of.includes(role.trainee))?.t ?? Infinity;
  const neededUntilT = lastNeedT(exercise, owed);
  const changes = [...conduct.news, ...conduct.tellings].filter((each) => each.fact === fact).map(({ t }) => t);
  let debt: { fromT: number; is: boolean } | undefined;
  for (const t of [...new Set([0, askedT, ...changes])].filter((t) => t <= endT).sort((a, b) => a - b)) {
    const [known, telling] = [knownAt(exercise, fact, t), lastOn(conduct.tellings, fact, t)];
    const news = lastOn(conduct.news, fact, t);
    // Whoever has volunteered a fact must keep it up to date. What a teammate has said is theirs to spread.
    const due = (owed.unasked || t >= askedT || telling) && t <= neededUntilT && news?.from === undefined;
    const said = telling ? telling.is : owed.presumed;
    if (debt && (said === debt.is || known !== debt.is)) {
      yield { ...debt, toT: t, told: said === debt.is };
      debt = undefined;
    }
    if (due && known !== undefined && known !== said) debt ??= { fromT: t, is: known };
  }
  if (debt) yield { ...debt, toT: endT, told: false };
}

/** When the last of the teammates' steps that need a fact began. Infinite if one never did. */
function lastNeedT({ history }: Exercise, { steps }: Owed): number {
  const begunT = (name: string) => {
    const starts = [...history.steps.values()].flatMap(
      ({ path, start }) => (writtenName(path) === name && start) || [],
    );
    return starts.length > 0 ? Math.max(...starts.map(({ t }) => t)) : Infinity;
  };
  return steps ? Math.max(...steps.map(begunT)) : Infinity;
}

export function* needlessQuestions(exercise: Exercise): Iterable<Finding> {
  const firstT = new Map<string, number>();
  for (const { t, fact } of exercise.conduct.questions) {
    const why = whyNeedless(exercise, fact, t, firstT.get(fact));
    if (!firstT.has(fact)) firstT.set(fact, t);
    if (why) yield { t, fault: "needless-question", subject: fact, message: `You asked whether ${fact}, but ${why}.` };
  }
}

function whyNeedless({ role, conduct, history }: Exercise, fact: string, t: number, earlierT?: number) {
  const wanted = role.wanted.get(fact);
  if (!wanted) return role.own.has(fact) ? "you are the one who knows" : "no step of yours needs it";
  // On a radio with no delay, the answer bears the time of its question.
  const heard = conduct.news.findLast((news) => news.fact === fact && news.t < t);
  if (heard?.from !== undefined && heard.is !== null) return `${heard.from} had told you at ${formatTime(heard.t)}`;
  if (earlierT !== undefined) return `you had asked at ${formatTime(earlierT)}, and are told as soon as anybody knows`;
  // News that is overdue is worth asking for, and the trainee's own agent then asks too.
  const overdue = history.index
    .all("asked")
    .some((event) => event.agent === role.trainee && event.fact === fact && event.t <= t);
  return wanted.unasked && !overdue ? `${listOf(wanted.from, "or")} tells you that unasked` : undefined;
}
