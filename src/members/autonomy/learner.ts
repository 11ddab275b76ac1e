/** Stands in for one person: learns from their answers, and answers for them by the rules that they have agreed to. */
import type { Fleet } from "../../model/fleet.js";
import type { AgentName, Mission } from "../../model/mission.js";
import type { Values } from "../../model/value.js";
import type { Advice, Autonomy } from "../person.js";
import { flightAfter, workAfter } from "./flight.js";
import type { Reader } from "./rules-file.js";
import { answerTree, learnRules, type Lesson, overrides, type Rule, ruleFor } from "./rules.js";
import { type Agreement, type Answer, Store } from "./store.js";
import { declarationOf, featuresOf, type Topic, topicsOf, typesOf } from "./topic.js";
import { classify } from "./tree.js";
import { ruleInWords, type Section } from "./words.js";

export interface LearnerOptions {
  readonly mission: Mission;
  readonly fleet?: Fleet;
  readonly person: AgentName;
  /** The agent's state folder. */
  readonly folder: string;
  /** Told once of each thing on the disk that cannot be used. */
  readonly warn: (text: string) => void;
}

/** Of each decision, the latest are learned from. People change, and a question must not wait on a long history. */
const MOST_LESSONS = 1000;

export class AutonomyLearner implements Autonomy, Reader {
  readonly person: AgentName;
  readonly topics: ReadonlyMap<string, Topic>;
  private readonly store: Store;
  private readonly bars = new Map<string, string | undefined>();
  private readonly warned = new Set<string>();
  private texts: Map<string, Set<string>> | undefined;

  constructor(private readonly options: LearnerOptions) {
    const { mission, fleet, person, folder } = options;
    this.person = person;
    this.topics = topicsOf(mission, person);
    this.store = new Store(folder, person);
    for (const name of this.topics.keys()) this.bars.set(name, flightAfter(name, mission, fleet));
  }

  barred(decision: string): string | undefined {
    return this.bars.get(decision);
  }

  /** Reads the agreement afresh, so that rules which are withdrawn in mid-mission answer no more. */
  consult(decision: string, args: Values, recruited = false): Advice {
    const topic = this.topics.get(decision);
    // Not even a suggestion, which a tired person would take.
    if (!topic || this.barred(decision)) return { learnable: false };
    const leadsToWork = workAfter(decision, this.options.mission) !== undefined;
    if (recruited && leadsToWork) return { learnable: false };
    const features = featuresOf(topic, args);
    try {
      const agreement = this.agreement();
      const rule = ruleFor(this.inForce(topic, agreement).rules, features);
      if (rule?.answer !== undefined && topic.options.includes(rule.answer)) {
        const words = `by ${this.person}'s rule "${ruleInWords(rule, topic)}" (agreement ${agreement.number})`;
        return { answer: rule.answer, rule: words, ...(leadsToWork && { closesTeam: true }) };
      }
      return { suggests: classify(answerTree(this.lessons(topic)), features), learnable: true };
    } catch (error) {
      this.warn(`${(error as Error).message}, so ${this.person} is asked`);
      return { learnable: true };
    }
  }

  /** The mission has its answer whether or not it can be kept. */
  learn(decision: string, args: Values, answer: string, alone = false): void {
    const topic = this.topics.get(decision);
    if (!topic) return;
    const types = typesOf(topic);
    const values: Answer["values"] = Array.from(featuresOf(topic, args), ([name, it]) => [name, types[name]!, it]);
    const line = { at: new Date().toISOString(), decision, values, answer, alone };
    try {
      this.store.keep(line);
    } catch (error) {
      this.options.warn(`${(error as Error).message}. This answer was not kept: ${JSON.stringify(line)}`);
    }
  }

  seen(decision: string, parameter: string): ReadonlySet<string> {
    if (!this.texts) {
      this.texts = new Map();
      for (const { decision, values } of this.store.answers().answers) {
        for (const [name, , value] of values) {
          const key = `${decision} ${name}`;
          if (typeof value === "string") this.texts.set(key, (this.texts.get(key) ?? new Set<string>()).add(value));
        }
      }
    }
    return this.texts.get(`${decision} ${parameter}`) ?? new Set();
  }

  /** What the answers so far suggest. None of it is in force. */
  learned(): Section[] {
    return this.sections((topic) => {
      const rules = learnRules(this.lessons(topic));
      return { topic, rules, remark: rules.length === 0 ? "No answers yet." : undefined };
    });
  }

  agreed(): Section[] {
    const agreement = this.agreement();
    return this.sections((topic) => this.inForce(topic, agreement));
  }

  /** These take the place of the rules for this mission's decisions. Those for other decisions stay. Gives its number. */
  agree(book: ReadonlyMap<string, readonly Rule[]>): number {
    const last = this.agreement();
    const at = new Date().toISOString();
    const fresh = [...book].flatMap(([decision, rules]) =>
      rules.length === 0 ? [] : { decision, declaration: declarationOf(this.topics.get(decision)!), at, rules },
    );
    const others = last.decisions.filter(({ decision }) => !this.topics.has(decision));
    this.store.agree({ number: last.number + 1, decisions: [...others, ...fresh] });
    return last.number + 1;
  }

  private sections(describe: (topic: Topic) => Section): Section[] {
    return Array.from(this.topics.values(), (topic) => {
      const barred = this.barred(topic.name);
      return barred ? { topic, rules: [], remark: `You are always asked, since ${barred}.` } : describe(topic);
    });
  }

  private inForce(topic: Topic, { decisions }: Agreement): Section {
    const agreed = decisions.find(({ decision }) => decision === topic.name);
    if (!agreed) return { topic, rules: [], remark: "No rules, so you are asked." };
    if (agreed.declaration === declarationOf(topic)) {
      const { rules, at } = agreed;
      const idle = rules.length > 1 && rules.some((rule) => overrides(rule) && rule.clauses.length === 0);
      const caveat = idle ? ' No other rule counts while "always ask me" stands.' : "";
      return { topic, rules, remark: `Agreed on ${at.slice(0, 10)}.${caveat}` };
    }
    return { topic, rules: [], remark: "Its options or parameters have changed since you agreed, so you are asked." };
  }

  private agreement(): Agreement {
    const agreement = this.store.agreement();
    if (agreement.fault) this.warn(`${agreement.fault}, so none of ${this.person}'s rules is in force`);
    return agreement;
  }

  private lessons(topic: Topic): Lesson[] {
    const { answers, unread } = this.store.answers();
    if (unread.length > 0) this.warn(`${unread[0]}, and is not learned from (${unread.length} such in all)`);
    const types = typesOf(topic);
    return answers
      .filter(({ decision, answer }) => decision === topic.name && topic.options.includes(answer))
      .slice(-MOST_LESSONS)
      .map(({ values, answer, alone }) => {
        const current = values.filter(([name, type]) => types[name] === type).map(([name, , value]) => [name, value]);
        return { features: featuresOf(topic, Object.fromEntries(current) as Values), answer, alone };
      });
  }

  private warn(text: string): void {
    if (!this.warned.has(text)) this.options.warn(text);
    this.warned.add(text);
  }
}
