/** Sets up the proxy of a program or a person, for `muster agent` and for the console. */
import { join } from "node:path";
import { isatty } from "node:tty";
import { from } from "rxjs";
import { renderUnicodeCompact } from "uqr";
import { servePerson } from "../../console/phone.js";
import type { RealMember } from "../../console/real-members.js";
import { isLoopback } from "../../language/fleet/radio.js";
import { AutonomyLearner } from "../../members/autonomy/learner.js";
import { PersonMemory } from "../../members/person-memory.js";
import { PersonBody } from "../../members/person.js";
import { ProgramBody, type ProxyContext } from "../../members/program.js";
import { atTerminal } from "../../members/terminal.js";
import type { AgentState } from "../../operator/messages.js";
import { ABORTED } from "../../protocol/trace.js";
import { cannot, InputError } from "../errors.js";
import { printError } from "../output.js";
import { stopTyping, typedLines } from "../typed-lines.js";

export interface Proxy extends RealMember {
  /** For an operator. */
  state(): Pick<AgentState, "duty" | "doubt">;
  close(): void | Promise<void>;
}

/** What a proxy that is a process of its own has besides. */
interface Standalone {
  /** A person answers on standard input, and has no page. */
  readonly terminal?: boolean;
  /** When its agent first started in this run. */
  readonly originMs: number;
  /** Its radio's. */
  readonly outage: () => string | undefined;
}

/** `folder` holds a person's link, rules and tasks. */
export async function openProxy(context: ProxyContext, folder: string, standalone?: Standalone): Promise<Proxy> {
  const { name, foreign, person } = context.member;
  if (foreign) {
    throw new InputError(
      `${name} is not as in this machine's fleet file, and no member that comes over the radio is run. Copy the fleet file here.`,
    );
  }
  if (person) return openPerson(context, folder, standalone);
  const body = new ProgramBody(context);
  return { body, note() {}, state: () => ({ duty: "program" }), close: () => body.close() };
}

async function openPerson(context: ProxyContext, folder: string, standalone?: Standalone): Promise<Proxy> {
  const { member, mission, fleet, notice: warn } = context;
  const learner = new AutonomyLearner({ mission, fleet, person: member.name, folder, warn });
  const memory = standalone && new PersonMemory(join(folder, `${member.name}.tasks`), standalone.originMs, warn);
  const body = new PersonBody(context, learner, memory);
  const frontEnd = standalone?.terminal
    ? openTerminal(body)
    : await openPage(body, context, folder, standalone?.outage);
  return {
    body,
    note(event) {
      if (event.kind === "commanded" && event.verb === "abort") body.conclude("aborted");
      if (event.kind === "finished") body.conclude(event.because === ABORTED ? "aborted" : event.result);
    },
    state() {
      const { task, away } = body.tasks();
      const duty = task ? `person, ${task.stage === "accepted" ? "at work" : "asked"}` : "person";
      return { duty, doubt: frontEnd.viewers() === 0 ? "their page is not open" : away && "they are not available" };
    },
    close() {
      body.close();
      frontEnd.close();
    },
  };
}

function openTerminal(body: PersonBody) {
  from(typedLines()).subscribe(atTerminal(body, (line) => printError(`${line}\n`)));
  return { viewers: () => 1, close: stopTyping };
}

async function openPage(
  body: PersonBody,
  { member: { name, person } }: ProxyContext,
  folder: string,
  outage?: Standalone["outage"],
) {
  const [linkPath, { host, port }] = [join(folder, `${name}.link`), person!.listen];
  const server = await servePerson(body, person!, linkPath, outage).catch((error: unknown) => {
    throw cannot(`serve ${name}'s page on ${host}:${port}`, error);
  });
  printError(`${name}'s secret link is in ${linkPath}. Give it to nobody else.\n`);
  // Anywhere but on a terminal, it would end up in a log.
  if (isatty(2)) {
    const isLocal = isLoopback(new URL(server.url).hostname);
    printError(`${isLocal ? "" : `${renderUnicodeCompact(server.url)}\n`}${server.url}\n`);
  }
  return server;
}
