/** Plays a transcript's commands to real kernels on a radio that it controls, and writes down what they say. */
import { decodePacket, encodePacket, type Packet } from "../../src/protocol/packet.js";
import { Robot } from "../../src/sim/robot.js";
import { Schedule } from "../../src/sim/schedule.js";
import { Scripts } from "../../src/sim/scripts.js";
import { compileInline } from "../support/compile.js";

const DELAY_MS = 10;

const fields = (object, names: string) =>
  names.split(" ").flatMap((name) => (object[name] === undefined ? [] : `${name}=${object[name]}`));

function describeRecord(record): string {
  if (record.kind === "plan") return `plan(${record.roles.map((role) => `${role.state}:${role.holder ?? ""}`)})`;
  if (record.kind !== "team") return record.kind;
  const voters = record.councils.map((config) => config.voters.join("")).join("+");
  return `team(${[voters, ...record.absent.map(({ agent }) => `-${agent}`), ...record.orders.map(({ verb }) => verb)]})`;
}

/** Leaves out clock readings, so that a repeat reads the same. */
function describeMessage(message): string {
  const { type, lease, silent, records = [], record, told = [] } = message;
  return [
    type,
    ...(lease ? [`term=${lease[0]}`, `roll=${lease[1]}`, lease[3] === null ? "unbacked" : "backed"] : []),
    ...fields(message, "term lastTerm lastIndex against forced granted base index seat serial version"),
    ...(silent ? [`silent=${silent.map(({ agent }) => agent).join("") || "nobody"}`] : []),
    ...[...records, ...told, ...(record ? [record] : [])].map(describeRecord),
  ].join(" ");
}

/** `links` is such as "a>b", "a>bc" or "*>a". With no `types`, it catches whole packets, heartbeats too. */
interface Filter {
  links: string;
  types: string[];
  holds: boolean;
}

function joins(links: string, from: string, to: string): boolean {
  const [senders, receivers] = links.split(">");
  return (senders === "*" || senders.includes(from)) && (receivers === "*" || receivers.includes(to));
}

class Bench {
  /** What the command at hand has brought about. A repeat is listed once. */
  readonly lines = new Set<string>();
  private readonly schedule = new Schedule();
  private readonly robots: Robot[] = [];
  private stage;
  private shown: string[] = [];
  private filters: Filter[] = [];
  private held: (() => void)[] = [];
  private orders = 0;

  /** Names are single letters. The first leads, and the last is the cheapest for the one step, which takes an hour. */
  team(...names: string[]) {
    const agents = names.map((name, index) => [name, { can: ["Work"], costs: { Work: names.length - index } }]);
    const options = compileInline({
      recipes: "Job => Goal\nSUBACTIONS: Work\nSUCCEED_WHEN: Work",
      mission: { goal: "Goal", agents: Object.fromEntries(agents) },
      scenario: { actions: { Work: { takes: "1h" } } },
    });
    this.stage = {
      options: { ...options, seed: 1 },
      schedule: this.schedule,
      scripts: new Scripts(options.scenario.actions, 1),
      inPlainSight: [],
      radio: { send: (from, to, bytes) => this.send(from, to, bytes) },
      note: (agent, event) => this.note(agent, event),
    };
    for (const name of names) this.copy(name);
  }

  /** Starts an agent with an empty journal. */
  copy(name: string) {
    const robot = new Robot(name, this.stage);
    this.robots.push(robot);
    robot.boot();
  }

  /** Types of message and kinds of trace event. "append:a>b" shows that type on those links only. */
  show(...what: string[]) {
    this.shown = what;
  }

  run(seconds: string) {
    const untilMs = this.schedule.nowMs + 1000 * parseFloat(seconds);
    this.schedule.at(untilMs, () => undefined);
    while (this.schedule.nextMs <= untilMs) this.schedule.advance();
  }

  kill(...names: string[]) {
    for (const name of names) this.named(name)[0].kill();
  }

  restart(name: string) {
    this.named(name)[0].boot();
  }

  unable(name: string) {
    this.named(name)[0].give({ kind: "fitness", fit: false, because: "its vehicle has failed" });
  }

  /** An operator's command, which reaches one agent. */
  tell(name: string, verb, ...agents: string[]) {
    for (const agent of agents.length > 0 ? agents : [undefined])
      this.named(name)[0].give({ kind: "command", command: { id: String(++this.orders), verb, agent } });
  }

  drop(links: string, ...types: string[]) {
    this.filters.push({ links, types, holds: false });
  }

  hold(links: string, ...types: string[]) {
    this.filters.push({ links, types, holds: true });
  }

  /** These hear each other and nobody else. */
  cut(side: string) {
    const rest = this.robots.flatMap(({ name }) => (side.includes(name) ? [] : name)).join("");
    this.drop(`${side}>${rest}`);
    this.drop(`${rest}>${side}`);
  }

  heal() {
    this.filters = [];
  }

  /** Delivers what was held, the latest first. */
  release() {
    for (const deliver of this.held.splice(0).reverse()) deliver();
  }

  private named = (name: string) => this.robots.filter((robot) => robot.name === name);

  private note(agent: string, event) {
    if (!this.shown.includes(event.kind)) return;
    const details = fields(event, "term member from because").join(" ");
    this.lines.add(`${(this.schedule.nowMs / 1000).toFixed(1)} s, ${agent}: ${event.kind} ${details}`.trim());
  }

  private send(from: string, receivers: string[], bytes: Uint8Array) {
    const packet = decodePacket(bytes, this.schedule.nowMs) as Packet;
    for (const to of receivers) {
      const filterFor = (type?: string) =>
        this.filters.find(({ links, types }) => joins(links, from, to) && (types.length === 0 || types.includes(type)));
      const deliver = (part: Packet) => () => {
        for (const robot of this.named(to)) robot.give({ kind: "packet", bytes: encodePacket(part) });
      };
      const list = (type: string, text: string) => {
        const filter = filterFor(type);
        const wanted = this.shown.map((each) => each.split(":"));
        if (wanted.some(([name, links = "*>*"]) => name === type && joins(links, from, to)))
          this.lines.add(`${from} -> ${to}: ${text}${filter ? (filter.holds ? " (held)" : " (lost)") : ""}`);
      };
      if (packet.pulse) {
        const granted = packet.pulse[6].some(([place, , , forMs]) => forMs > 0 && this.robots[place].name === to);
        list("heartbeat", granted ? "heartbeat with a grant" : "heartbeat");
      }
      for (const message of packet.messages.flatMap((each) => carried(each)?.messages ?? each))
        list(message.type, describeMessage(message));
      const [held, passing] = [
        partOf(packet, (type) => filterFor(type)?.holds === true),
        partOf(packet, (type) => !filterFor(type)),
      ];
      if (held) this.held.push(deliver(held));
      if (passing) this.schedule.at(this.schedule.nowMs + DELAY_MS, deliver(passing));
    }
  }
}

/** The packet that a fragment holds whole, with its times as they were sent. Part of one is only a `fragment`. */
function carried(message): Packet | undefined {
  const whole = message.type === "fragment" && message.bytes.length === message.size;
  return whole ? (decodePacket(message.bytes, 0, { leftMs: 0 }) as Packet) : undefined;
}

/** With only the chosen types of message, in a fragment or not. Undefined if that leaves nothing. */
function partOf(packet: Packet, chosen: (type: string) => boolean): Packet | undefined {
  const messages = packet.messages.flatMap((message) => {
    const inner = carried(message);
    if (!inner) return chosen(message.type) ? message : [];
    const part = partOf(inner, chosen);
    const bytes = part && encodePacket(part);
    return bytes ? { ...message, bytes, size: bytes.length } : [];
  });
  const pulse = chosen("heartbeat") ? packet.pulse : null;
  return pulse || messages.length > 0 ? { ...packet, pulse, messages } : undefined;
}

/** Keeps the comments and commands, and puts under each line of commands what it brought about this time. */
export function play(transcript: string): string {
  const bench = new Bench();
  const lines = transcript.split("\n").flatMap((line) => {
    if (!line.startsWith(">")) return line.startsWith("#") ? [line] : [];
    bench.lines.clear();
    for (const command of line.slice(1).split(";")) {
      const [verb, ...words] = command.trim().split(" ");
      bench[verb](...words);
    }
    return [line, ...bench.lines];
  });
  return `${lines.join("\n")}\n`;
}
