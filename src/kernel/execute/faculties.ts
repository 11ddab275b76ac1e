/** The parts that carrying out a plan is built on. */
import type { Abilities } from "../beliefs/abilities.js";
import type { Beliefs } from "../beliefs/beliefs.js";
import type { Facts } from "../beliefs/facts.js";
import type { Context } from "../context.js";
import type { Rounds } from "../establish/rounds.js";
import type { Link } from "../transport/link.js";
import type { Outbox } from "../transport/outbox.js";
import type { Membership } from "../membership.js";
import type { Views } from "../consensus/views.js";
import type { Goals } from "./goals.js";
import type { Knowledge } from "./knowledge.js";

export interface Faculties {
  readonly context: Context;
  readonly link: Link;
  readonly outbox: Outbox;
  readonly membership: Membership;
  readonly views: Views;
  readonly abilities: Abilities;
  readonly beliefs: Beliefs;
  readonly facts: Facts;
  readonly rounds: Rounds;
  readonly knowledge: Knowledge;
  readonly goals: Goals;
}
