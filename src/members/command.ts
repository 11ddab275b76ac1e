/** Calls a command, through its watchdog and through no shell. */
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { entryPath } from "../installation.js";
import { Unable } from "../model/errors.js";
import type { CommandCall, Result } from "../model/member.js";
import { printableLine, quote } from "../model/names.js";
import type { Values } from "../model/value.js";
import { type Exchange, redacted, requireSuccess, secretText, tooLong } from "./exchange.js";
import { fill } from "./fill.js";
import { endFamily } from "./processes.js";

export interface ToWatchdog {
  readonly run?: {
    readonly argv: string[];
    readonly folder: string;
    readonly env: NodeJS.ProcessEnv;
    readonly mark: string;
  };
  readonly leaseUntilMs?: number;
}

export interface FromWatchdog {
  readonly pid?: number;
  readonly status?: number;
  readonly trouble?: string;
}

/** Linux passes no longer argument. */
const MOST_ARGUMENT_BYTES = 128 * 1024 - 1;
const COMPLAINT_KEPT = 4096;
const COMPLAINT_SHOWN = 200;

/** 69 and 75 are "unavailable" and "try again" in sysexits.h. From 126 on, it could not be run or was killed. */
const usualResult = (status: number): Result =>
  status === 0 ? "success" : status === 69 || status === 75 || status >= 126 ? "unable" : "failure";

function argvOf({ argv }: CommandCall, variables: Values): string[] {
  const optionsEnd = argv.includes("--") ? argv.indexOf("--") : Infinity;
  return argv.map((template, index) => {
    const text = fill(template, variables);
    if (text.includes("\0") || Buffer.byteLength(text) > MOST_ARGUMENT_BYTES)
      throw new Unable(`no command line can hold this value of ${template}; read it from standard input`);
    if (text.startsWith("-") && !template.startsWith("-") && index < optionsEnd)
      throw new Unable(
        `${template} is ${quote(text)}, which would be taken for an option; write --name=${template}, or put -- before it`,
      );
    return text;
  });
}

/** It is given its own secrets, and none of the others that the fleet names. */
function environmentOf(call: CommandCall, { variables }: Exchange) {
  // Python would otherwise hold back a stream's lines.
  const env: NodeJS.ProcessEnv = { PYTHONUNBUFFERED: "1", ...process.env };
  for (const name of call.hidden) delete env[name];
  const secrets: string[] = [];
  for (const [name, value] of call.env) {
    const text = (env[name] = typeof value === "string" ? fill(value, variables) : secretText(name, value));
    if (typeof value !== "string") secrets.push(text);
  }
  return { env, secrets };
}

async function read(stdout: Readable, mostBytes: number, onLine: Exchange["onReply"]): Promise<string> {
  let [text, bytes] = ["", 0];
  for await (const chunk of stdout.setEncoding("utf8") as AsyncIterable<string>) {
    for (const piece of onLine ? chunk.split(/(?<=\n)/) : [chunk]) {
      if ((bytes += Buffer.byteLength(piece)) > mostBytes) throw tooLong(mostBytes);
      text += piece;
      if (!onLine || !piece.endsWith("\n")) continue;
      if (text.trim() !== "") onLine(text);
      [text, bytes] = ["", 0];
    }
  }
  if (onLine && text.trim() !== "") onLine(text);
  return text;
}

export async function callCommand(call: CommandCall, exchange: Exchange): Promise<string> {
  const { signal, args, variables, onReply, leaseUntilMs$ } = exchange;
  const [argv, { env, secrets }] = [argvOf(call, variables), environmentOf(call, exchange)];
  const mark = `MUSTER_TASK_${randomBytes(8).toString("hex")}`;
  const watchdog = spawn(process.execPath, [entryPath("command-watchdog")], {
    detached: true,
    env: {},
    stdio: ["pipe", "pipe", "pipe", "ipc"],
  });
  const heard: { -readonly [Key in keyof FromWatchdog]: FromWatchdog[Key] } = {};
  let complaint = "";
  const tell = (message: ToWatchdog) => watchdog.send(message, () => undefined);
  const lease = leaseUntilMs$?.subscribe((leaseUntilMs) => tell({ leaseUntilMs }));
  tell({ run: { argv, folder: call.folder, env, mark } });
  watchdog.on("message", (report: FromWatchdog) => Object.assign(heard, report));
  watchdog
    .stderr!.setEncoding("utf8")
    .on("data", (chunk: string) => (complaint = (complaint + chunk).slice(-COMPLAINT_KEPT)));
  // A command need not read its input.
  watchdog.stdin!.on("error", () => undefined).end(`${JSON.stringify(args)}\n`);
  // A watchdog that is killed cannot do its work, which then falls to the proxy.
  const gone = once(watchdog, "exit").then(([, killed]) => (killed ? endFamily({ pid: heard.pid, mark }) : undefined));
  let reply: string;
  try {
    [reply] = await Promise.all([
      read(watchdog.stdout!, call.mostBytes, onReply),
      once(watchdog, "close", { signal }),
      gone,
    ]);
  } finally {
    lease?.unsubscribe();
    watchdog.kill("SIGTERM");
    await gone;
    for (const stream of watchdog.stdio) stream?.destroy();
  }
  const { status, trouble = "lost its watchdog" } = heard;
  // "wind.py" says more than "python3" does.
  const name = call.argv.find((word, index) => index > 0 && /^[^$-].*\.\w+$/.test(word)) ?? call.argv[0];
  if (status === undefined) throw new Unable(`${heard.pid ? name : call.argv[0]} ${trouble}`);
  const said = printableLine(redacted(secrets, complaint).trim().split("\n").at(-1)!).slice(0, COMPLAINT_SHOWN);
  requireSuccess(
    call.statuses[status] ?? usualResult(status),
    `${name} exited with status ${status}${said && `: ${said}`}`,
  );
  return reply;
}
