/** A fleet's programs and people, compiled and held against what the mission says of their actions and events. */
import type { Member, Person, ProgramAction, ProgramCall, ProgramMonitor, Types } from "../../model/member.js";
import type { AgentName, Mission } from "../../model/mission.js";
import { listOf, quote, similar } from "../../model/names.js";
import { fits, TYPES } from "../../model/types.js";
import { didYouMean } from "../diagnostics.js";
import { typesOf } from "../recipe/fields.js";
import type { FleetFile } from "./file.js";
import type { WrittenMember, WrittenProgramCall, WrittenProgramMonitor } from "./member-keys.js";
import { checkSecrets } from "./member-secrets.js";
import { radioOf, type Resolve, secretOf, secretsIn } from "./radio.js";
import { TESTS } from "./shared-keys.js";
import type { Spot } from "./site.js";
import { mentionsIn, PLACE_PARTS, REQUEST } from "./templates.js";
import type { FleetUse } from "./use.js";

const DEADLINE_MS = 30_000;
const MOST_BYTES = 256 * 1024;
const EVERY_MS = 10_000;
const STALE_MS = 60_000;
const NONE: Types = new Map();

/** What a call may use and must give. Absent where no mission says. */
type Contract = { readonly owner: string; readonly takes: Types; readonly gives: Types } | undefined;

/** Those that have a part in the mission, or all if there is none. */
export function compileMembers(file: FleetFile, root: Spot, use: FleetUse, resolve: Resolve): Map<AgentName, Member> {
  const [members, compiler] = [new Map<AgentName, Member>(), new MemberCompiler(file, use, resolve)];
  for (const [name, written] of file.members) {
    const spot = root.in("members", name);
    if (file.vehicles.has(name)) spot.error("duplicate", `${quote(name)} is also a vehicle.`, undefined, "key");
    else if (use.mission?.agents.has(name) ?? true) members.set(name, compiler.compile(name, written, spot));
  }
  return members;
}

/** Where anything real can move, nothing but a person's yes approves. */
export function checkApprovals(
  { agents, decisions }: Mission,
  members: ReadonlyMap<AgentName, Member>,
  root: Spot,
): void {
  for (const { name, can } of agents.values()) {
    const approval = [...(decisions ?? [])].find(([action, { options }]) => !options && can.has(action))?.[0];
    if (approval === undefined || members.get(name)?.person) continue;
    const message = `In a real team only a person can approve ${quote(approval)}, and ${quote(name)} is not one.`;
    root.in("members", name).error("unbound-action", message, `Write "members: { ${name}: person }".`, "key");
  }
}

class MemberCompiler {
  private readonly hidden: string[];

  constructor(
    private readonly file: FleetFile,
    private readonly use: FleetUse,
    private readonly resolve: Resolve,
  ) {
    this.hidden = secretsIn([file.radio, file.members]).flatMap((secret) => ("env" in secret ? secret.env : []));
  }

  compile(name: AgentName, written: WrittenMember, spot: Spot): Member {
    const { mission, signatures: declared } = this.use;
    const can = [...(mission?.agents.get(name)?.can.keys() ?? [])];
    const signatures = new Map(
      can.map((action) => {
        const { takes, gives } = declared?.actions.get(action) ?? {};
        return [action, { takes: typesOf(takes), gives: typesOf(gives) }];
      }),
    );
    const wanted = can.filter((action) => this.use.actions?.has(action) ?? true);
    if (!written.person) this.checkBound(name, wanted, [...(written.actions?.keys() ?? [])], spot);
    const actions = [...(written.actions ?? [])].map(([action, call]): [string, ProgramAction] => {
      const contract = wanted.includes(action) ? { owner: action, ...signatures.get(action)! } : undefined;
      const { unable: unableWhen, failure: failureWhen, success: successWhen } = call;
      const at = spot.in("actions", action);
      if (
        call.publish !== undefined &&
        call.reply === undefined &&
        (contract?.gives.size || (unableWhen ?? failureWhen ?? successWhen))
      )
        at.error("missing-key", `${quote(action)} needs an answer, so this needs the topic of the "reply".`);
      return [action, { ...this.call(call, at, contract), unableWhen, failureWhen, successWhen, arms: call.arms }];
    });
    return {
      name,
      written: JSON.stringify(written, (_, value: unknown) => (value instanceof Map ? [...value] : value)),
      person: written.person && this.person(written.person, spot.in("person")),
      arms: written.arms,
      actions: new Map(actions),
      monitors: [...(written.monitors ?? [])].map(([event, each]) =>
        this.monitor(event, each, spot.in("monitors", event)),
      ),
      signatures,
    };
  }

  private checkBound(name: AgentName, wanted: readonly string[], bound: readonly string[], spot: Spot): void {
    const unused = bound.filter((action) => !wanted.includes(action));
    for (const action of wanted.filter((each) => !bound.includes(each))) {
      const slip = similar(action, unused);
      if (slip === undefined)
        spot
          .in("actions", action)
          .error(
            "unbound-action",
            `Nothing says how ${quote(name)} does ${quote(action)}.`,
            'Add it under "actions".',
            "key",
          );
      else
        spot
          .in("actions", slip)
          .error(
            "unknown-action",
            `${quote(slip)} is not an action of ${quote(name)}.`,
            `Did you mean ${quote(action)}?`,
            "key",
          );
    }
  }

  private person({ accept, finish, late, listen, tls, url }: NonNullable<WrittenMember["person"]>, spot: Spot): Person {
    const carries = typesOf(this.use.signatures?.events.get(late ?? "")?.takes);
    if ([...carries].some(([name, type]) => name !== "delay" || !fits(type, TYPES.duration)))
      spot.in("late").error("unknown-value", `${quote(late!)} can carry only "delay: duration".`);
    return {
      acceptMs: accept,
      finishMs: finish,
      late: late === undefined ? undefined : { event: late, carries },
      listen,
      tls: tls && { cert: this.resolve(tls.cert), key: this.resolve(tls.key) },
      url,
    };
  }

  private monitor(event: string, written: WrittenProgramMonitor, spot: Spot): ProgramMonitor {
    const { mission, signatures } = this.use;
    const { fact, field = [], above, below, equals, differs, hysteresis = 0, stale = STALE_MS } = written;
    if (!fact && mission?.facts?.has(event))
      spot.error("bad-value", `${quote(event)} is a fact of this mission.`, "Add fact: true.");
    const carries = fact ? NONE : typesOf(signatures?.events.get(event)?.takes);
    const streams = written.subscribe !== undefined || (written.command !== undefined && written.every === undefined);
    // With no test, a fact or a named field is taken as a flag, and any other reply is an event.
    const isFlag = !TESTS.some((test) => written[test] !== undefined) && (fact === true || field.length > 0);
    return {
      event,
      fact: fact ? { staleMs: streams ? stale : Infinity, hysteresis } : undefined,
      call: this.call(written, spot, mission && { owner: event, takes: NONE, gives: carries }),
      everyMs: streams ? undefined : (written.every ?? EVERY_MS),
      when: { field, above, below, equals: isFlag ? true : equals, differs },
      carries,
    };
  }

  private call(written: WrittenProgramCall, spot: Spot, contract: Contract): ProgramCall {
    const { command, get, post, put, send, statuses = {} } = written;
    const paths = written.outputs ?? new Map<string, string[]>();
    const reading = { deadlineMs: written.deadline ?? DEADLINE_MS, mostBytes: written.limit ?? MOST_BYTES, paths };
    const settings = (given: WrittenProgramCall["env"]) =>
      new Map(
        [...(given ?? [])].map(([name, value]) => [
          name,
          typeof value === "string" ? value : secretOf(value, this.resolve),
        ]),
      );
    if (contract) checkContract(written, spot, contract);
    checkSecrets(written, spot);
    if (command) {
      checkCommas(command, spot);
      return {
        ...reading,
        via: "command",
        argv: command,
        folder: this.resolve("."),
        env: settings(written.env),
        hidden: this.hidden,
        statuses,
      };
    }
    const url = get ?? post ?? put;
    if (url !== undefined) {
      const [method, token] = [
        get ? "GET" : post ? "POST" : "PUT",
        written.token && secretOf(written.token, this.resolve),
      ] as const;
      return {
        ...reading,
        via: "http",
        method,
        url,
        query: settings(written.query),
        headers: settings(written.headers),
        token,
        send,
        statuses,
      };
    }
    if ((written.broker ?? this.file.radio).mqtt === undefined)
      spot.error("missing-key", "This needs a broker.", 'Add "broker: { mqtt: mqtt://127.0.0.1 }".');
    const broker = written.broker && radioOf(written.broker, this.resolve);
    return {
      ...reading,
      via: "mqtt",
      broker,
      publish: written.publish,
      send,
      listen: written.reply ?? written.subscribe,
    };
  }
}

/** A path may have spaces in it, so only what can hardly be one is taken for several words. */
function checkCommas(command: readonly string[], spot: Spot): void {
  const runTogether = [/^[^/\s]+\s|\s[-$]|\/(python[\d.]*|node|(ba)?sh|env)\s/, /^[\w./-]+\.(py|sh|js)\s+[-$]/];
  const index = runTogether.findIndex((pattern, at) => pattern.test(command[at] ?? ""));
  if (index >= 0)
    spot
      .in("command", index)
      .error(
        "bad-value",
        "This is taken as one word, spaces and all, as there is no shell.",
        "Put a comma between words, as in [python3, plan.py]. Begin a path that has a space in it with ./",
      );
  else if (mentionsIn(command[0]!).length > 0)
    spot.in("command", 0).error("bad-value", "An argument cannot choose the program.");
}

function checkContract(written: WrittenProgramCall, spot: Spot, { owner, takes, gives }: NonNullable<Contract>): void {
  const absent = (name: string, verb: string, types: Types) =>
    [
      `${quote(owner)} ${verb} no ${quote(name)}.`,
      didYouMean(
        name,
        types.keys(),
        types.size > 0 ? `It ${verb} ${listOf([...types.keys()].map(quote))}.` : "Declare it in a recipe file.",
      ),
    ] as const;
  function check(value: unknown, at: Spot): void {
    if (typeof value === "object" && value !== null) {
      for (const [key, item] of value instanceof Map || Array.isArray(value) ? value.entries() : Object.entries(value))
        check(item, at.in(key as string | number));
    }
    for (const { name, part } of typeof value === "string" ? mentionsIn(value) : []) {
      const type = takes.get(name) ?? (name === REQUEST ? TYPES.text : undefined);
      if (!type) at.error("unknown-value", ...absent(name, "takes", takes));
      else if (part !== undefined && (type.kind !== "place" || !PLACE_PARTS.includes(part)))
        at.error(
          "wrong-type",
          `${quote(name)} has no part ${quote(part)}.`,
          `A place has ${listOf(PLACE_PARTS)}. If that is plain text, write \${${name}}.${part}.`,
        );
    }
  }
  for (const key of [
    "command",
    "env",
    "get",
    "post",
    "put",
    "query",
    "headers",
    "publish",
    "reply",
    "subscribe",
    "send",
  ] as const)
    check(written[key], spot.in(key));
  for (const name of written.outputs?.keys() ?? [])
    if (!gives.has(name)) spot.in("outputs", name).error("unknown-value", ...absent(name, "gives", gives), "key");
}
