/** Sets up the proxy of a program or a person, for `muster agent` and for the console. */
import { join } from "node:path";
import { isatty } from "node:tty";
import { from } from "rxjs";
import { renderUnicodeCompact } from "uqr";
import type { RealMember } from "../../console/real-members.js";
import { servePerson } from "../../console/phone.js";
import { isLoopback } from "../../language/fleet/radio.js";
import { Deputy } from "../../members/autonomy/deputy.js";
import { PersonBody } from "../../members/person.js";
import { ProgramBody, type Proxying } from "../../members/program.js";
import { atTerminal } from "../../members/terminal.js";
import type { AgentState } from "../../operator/messages.js";
import { cannot, InputError } from "../errors.js";
import { printError } from "../output.js";
import { stopTyping, typedLines } from "../typed-lines.js";

export interface Proxy extends RealMember {
  /** For an operator. */
  state(): Pick<AgentState, "duty" | "doubt">;
  close(): void | Promise<void>;
}

export interface Seating {
  /** Holds a person's link and rules. */
  readonly folder: string;
  /** A person answers on standard input, and has no page. */
  readonly terminal?: boolean;
}

export async function openProxy(proxying: Proxying, seating: Seating): Promise<Proxy> {
  const { name, foreign, person } = proxying.member;
  if (foreign) {
    throw new InputError(
      `${name} is not as in this machine's fleet file, and no member that comes over the radio is run. Copy the fleet file here.`,
    );
  }
  if (person) return openPerson(proxying, seating);
  const body = new ProgramBody(proxying);
  return { body, note() {}, state: () => ({ duty: "program" }), close: () => body.close() };
}

async function openPerson(proxying: Proxying, { folder, terminal }: Seating): Promise<Proxy> {
  const { member, mission, fleet, notice: warn } = proxying;
  const body = new PersonBody(proxying, new Deputy({ mission, fleet, person: member.name, folder, warn }));
  const seat = terminal ? seatAtTerminal(body) : await seatAtPage(body, proxying, folder);
  return {
    body,
    note(event) {
      if (event.kind === "finished") body.conclude(event.result);
    },
    state() {
      const { task, away } = body.tasks();
      const duty = task ? `person, ${task.stage === "accepted" ? "at work" : "asked"}` : "person";
      return { duty, doubt: seat.viewers() === 0 ? "their page is not open" : away && "they are not available" };
    },
    close() {
      body.close();
      seat.close();
    },
  };
}

function seatAtTerminal(body: PersonBody) {
  from(typedLines()).subscribe(atTerminal(body, (line) => printError(`${line}\n`)));
  return { viewers: () => 1, close: stopTyping };
}

async function seatAtPage(body: PersonBody, { member: { name, person } }: Proxying, folder: string) {
  const [linkPath, { host, port }] = [join(folder, `${name}.link`), person!.listen];
  const server = await servePerson(body, person!, linkPath).catch((error: unknown) => {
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
