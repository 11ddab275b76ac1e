/**
 * A machine of its own for one test: a network with only loopback, so that nothing in it can reach a real robot, its
 * own /tmp and shared memory, through which two simulators would meet, and processes that all end with the test.
 */
import { spawn } from "node:child_process";
import type { Socket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { TestContext } from "vitest";
import { stringify } from "yaml";
import { needProgram } from "./installed.js";

/** The first process. It waits for the end of its input, and when it goes the kernel ends all the others. */
const INIT = `
  set -e
  "$0" link set lo up multicast on
  mkdir .tmp && mount -t tmpfs tmpfs .tmp && mount -t tmpfs tmpfs /dev/shm
  for kept; do mkdir ".tmp/\${kept#/tmp/}"; mount --bind "$kept" ".tmp/\${kept#/tmp/}"; done
  mount --rbind .tmp /tmp
  echo ready
  read -r`;

const BIND = `
  const socket = require("node:dgram").createSocket("udp4");
  socket.bind(Number(process.argv[1]), "127.0.0.1", () => process.send("bound", socket));
  process.on("message", () => process.exit());`;

const asRoot = process.getuid() === 0;

export type Run = ReturnType<Sandbox["start"]>;

export class Sandbox {
  readonly folder = mkdtempSync(join(tmpdir(), "muster-"));
  private readonly stories: (() => string)[] = [];
  private init: number;

  constructor(readonly test: TestContext) {}

  async open(): Promise<this> {
    const { test, folder } = this;
    let close = async () => {};
    test.onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail" || (process.env.MUSTER_TEST_KEEP && task.result?.state === "pass")) {
        writeFileSync(join(folder, "story.log"), this.stories.map((story) => story()).join("\n\n"));
        console.log(`${task.name}: what each process said, and the true track, are in ${folder}/story.log`);
        return close();
      }
      await close();
      rmSync(folder, { recursive: true, force: true });
    });
    const [unshare, ip] = ["unshare", "ip", "nsenter"].map((name) => needProgram(test, name));
    const spaces = [...(asRoot ? [] : ["--map-root-user"]), "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
    const holder = spawn(unshare, [...spaces, "bash", "-c", INIT, ip, ...this.neededInTmp()], { cwd: folder });
    const closed = once(holder, "close");
    let complaint = "";
    holder.stderr.on("data", (text) => (complaint += text));
    await Promise.race([once(holder.stdout, "data"), closed]);
    test.skip(holder.exitCode !== null, `This user cannot make namespaces: ${complaint.trim()}`);
    close = async () => void (holder.stdin.end(), await closed);
    [this.init] = childrenOf(holder.pid);
    return this;
  }

  write(name: string, content: string | object): void {
    writeFileSync(join(this.folder, name), typeof content === "string" ? content : stringify(content));
  }

  /** Adds to the log that a failed test leaves. */
  tell(story: () => string): void {
    this.stories.push(story);
  }

  /** With ROS 2's default discovery, as on a lab's network. */
  start(program: string, args: string[] = [], { env = {}, cwd = this.folder, ipc = false } = {}) {
    const { ROS_LOCALHOST_ONLY: _local, CYCLONEDDS_URI: _peers, ROS_DOMAIN_ID: _domain, ...inherited } = process.env;
    const own = Object.fromEntries(["XDG_STATE_HOME", "XDG_CACHE_HOME", "ROS_HOME"].map((name) => [name, this.folder]));
    const spaces = [...(asRoot ? [] : ["--user", "--preserve-credentials"]), "--net", "--mount", "--pid"];
    const child = spawn("nsenter", [`--target=${this.init}`, ...spaces, "env", "-C", cwd, program, ...args], {
      env: { ...inherited, ...own, NO_COLOR: "1", PYTHONUNBUFFERED: "1", ...env },
      // Linux shares the processor between sessions, so in one session a command that starts would starve a simulator.
      detached: true,
      stdio: ["ignore", "pipe", "pipe", ...(ipc ? ["ipc" as const] : [])],
    });
    const run = {
      child,
      output: "",
      stdout: "",
      /** Its exit status, once it has one. */
      status: undefined as number | null | undefined,
      exited: once(child, "close").then(([status]): number => (run.status = status)),
      kill: (signal: NodeJS.Signals) => {
        childrenOf(child.pid).forEach((pid) => process.kill(pid, signal));
        // nsenter stops when its program does.
        if (signal === "SIGCONT") child.kill(signal);
      },
    };
    let log = `${clock()} $ ${basename(program)} ${args.join(" ")}\n`;
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        run.output += text;
        log += `${clock()} ${text}`;
      });
    }
    child.stdout.on("data", (text) => (run.stdout += text));
    child.on("exit", (status, signal) => (log += `${clock()} exit ${status ?? signal}\n`));
    this.tell(() => log);
    return run;
  }

  /** The processes in here whose command line holds all of these words. */
  pids(...words: string[]): number[] {
    const space = readlinkSync(`/proc/${this.init}/ns/pid`);
    const matches = (pid: string) => {
      try {
        const line = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
        return readlinkSync(`/proc/${pid}/ns/pid`) === space && words.every((word) => line.includes(word));
      } catch {
        return false;
      }
    };
    return readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && matches(name))
      .map(Number);
  }

  /** A UDP socket on the sandbox's loopback. It stays on that network when it is handed out. */
  async socket(port: number): Promise<Socket> {
    const binder = this.start(process.execPath, ["-e", BIND, String(port)], { ipc: true });
    const failed = binder.exited.then(() => Promise.reject(new Error(`Cannot bind port ${port}: ${binder.output}`)));
    const [, socket] = await Promise.race([once(binder.child, "message"), failed]);
    binder.child.send("taken");
    await binder.exited;
    return socket.unref();
  }

  /** Loses every UDP packet to or from this port, until what it gives is called. */
  async cut(port: number): Promise<() => Promise<void>> {
    const nft = async (rules: string) => {
      const run = this.start(needProgram(this.test, "nft"), [rules]);
      if ((await run.exited) !== 0) throw new Error(run.output);
    };
    const drops = `udp sport ${port} drop; udp dport ${port} drop;`;
    await nft(`table ip cut${port} { chain in { type filter hook input priority 0; ${drops} }; }`);
    return () => nft(`delete table ip cut${port}`);
  }

  /** The folders in /tmp that hold this one, the checkout, or something that is installed. */
  private neededInTmp(): string[] {
    const paths = [this.folder, import.meta.dirname, ...Object.values(process.env).flatMap((it) => it.split(":"))];
    const folders = new Set(paths.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []));
    return [...folders].filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  }
}

export const clock = (ms = Date.now()) => new Date(ms).toISOString().slice(11, 23);

function childrenOf(parent: number): number[] {
  const parentOf = (pid: string) => {
    try {
      return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
    } catch {
      return undefined;
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && parentOf(name) === parent)
    .map(Number);
}
