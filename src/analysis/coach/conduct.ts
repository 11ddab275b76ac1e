/** What a trainee did and knew in a drill, and what the coach makes of it. Times are seconds since the order. */
import type { AgentName } from "../../model/mission.js";
import type { History } from "../../trace/history.js";
import type { Role } from "./role.js";

export interface Deed {
  readonly t: number;
  /** By its name in its recipe. */
  readonly step: string;
  /** When the trainee was busy with it. The last has no end while it is under way. */
  readonly spells: { readonly fromT: number; toT?: number }[];
  /** The step of the team's plan that it counted for, once the plan has called for one. */
  path?: string;
}

export interface Saying {
  readonly t: number;
  readonly fact: string;
  readonly is: boolean | null;
}

/** Each list is in time order. */
export interface Conduct {
  readonly deeds: Deed[];
  /** What the trainee saw, made so, or heard `from` a teammate. */
  readonly news: (Saying & { readonly from?: AgentName })[];
  readonly tellings: Saying[];
  readonly questions: { readonly t: number; readonly fact: string }[];
}

export interface Exercise {
  readonly history: History;
  readonly role: Role;
  readonly conduct: Conduct;
  readonly endT: number;
  /** How long a person may take to act before it is late. */
  readonly graceS: number;
}

export interface Finding {
  readonly t: number;
  readonly fault: "late" | "out-of-order" | "not-passed-on" | "needless-question";
  /** A step, as its recipe calls it, or a fact. */
  readonly subject: string;
  readonly message: string;
}

/** The last word on a fact, up to and at that time. */
export const lastOn = <Each extends Saying>(sayings: readonly Each[], fact: string, t: number): Each | undefined =>
  sayings.findLast((saying) => saying.fact === fact && saying.t <= t);

/** What the trainee then knew of a fact. */
export function knownAt({ history: { mission }, conduct }: Exercise, fact: string, t: number): boolean | undefined {
  const news = lastOn(conduct.news, fact, t);
  return news ? (news.is ?? undefined) : mission.facts?.get(fact)?.initially;
}
