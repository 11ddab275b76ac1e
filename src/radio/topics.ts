/**
 * MQTT topics. A topic lists its addressees, `muster/TEAM/scout/rover`, and each agent subscribes to its own name in
 * every position. So a multicast is one publication, and the broker delivers it to nobody else.
 */
import type { AgentName } from "../model/mission.js";
import type { Station } from "./station.js";

/** With the prefix this makes eight levels, the most that some hosted brokers take. */
const NAMES_PER_TOPIC = 6;
/** No encoded name holds an `@`. */
const EVERYONE = "@all";

export class Topics {
  private readonly prefix: string;
  private readonly teammates: ReadonlySet<AgentName>;

  constructor(private readonly station: Station) {
    this.prefix = `muster/${level(station.team)}/`;
    this.teammates = new Set(station.members.filter((name) => name !== station.self));
  }

  filters(): string[] {
    const { self } = this.station;
    const named = Array.from({ length: NAMES_PER_TOPIC }, (_, before) => `${"+/".repeat(before)}${level(self)}/#`);
    const everyone = this.station.members.includes(self) ? [EVERYONE] : [];
    return [...named, ...everyone].map((filter) => this.prefix + filter);
  }

  /** The topics that between them reach each addressee once. */
  reaching(to: readonly AgentName[]): string[] {
    const addressees = new Set(to);
    const topics: string[] = [];
    if (this.teammates.size > 1 && addressees.size >= this.teammates.size) {
      if ([...this.teammates].every((name) => addressees.has(name))) {
        topics.push(this.prefix + EVERYONE);
        for (const name of this.teammates) addressees.delete(name);
      }
    }
    const levels = [...addressees].map(level);
    for (let at = 0; at < levels.length; at += NAMES_PER_TOPIC) {
      topics.push(this.prefix + levels.slice(at, at + NAMES_PER_TOPIC).join("/"));
    }
    return topics;
  }
}

/** Keeps `/`, `+` and `#` in a name from being read as MQTT's own. */
const level = (name: string): string => encodeURIComponent(name);
