/** `muster agent --host`: runs one machine's agents and guards, and takes new missions over the radio. */
import { once } from "node:events";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { listOf, quote } from "../../model/names.js";
import type { Handlers } from "../../model/operator-commands.js";
import { robotsChannel } from "../../operator/channel.js";
import { type Endpoint, Refused, Responder } from "../../operator/responder.js";
import { type Team, hostOf } from "../../operator/team.js";
import type { LogOptions } from "../agent/logger.js";
import type { ProcessOptions } from "../agent/process.js";
import { InputError, causeOf } from "../errors.js";
import { loadFleet } from "../load-fleet.js";
import { load } from "../load.js";
import { teamIn, tuningOf } from "../operator/connect.js";
import { type Deployment, deploymentOf, loadDeployment, readDeployment } from "../operator/deployment.js";
import { print, printError, warn } from "../output.js";
import { stateFolder } from "../state.js";
import { Supervised } from "./supervised.js";

export interface HostOptions extends ProcessOptions, LogOptions {
  readonly host: string;
  readonly fleet: string;
  readonly scenario?: string;
}

/** With no `mission`, the one that it was last given. */
export async function serveHost(
  mission: string | undefined,
  options: HostOptions,
  stopped: AbortSignal,
): Promise<void> {
  const team = teamIn(loadFleet(options.fleet));
  const hosts = new Set(["localhost", ...[...team.fleet.vehicles.keys()].map((name) => hostOf(team.fleet, name))]);
  if (!hosts.has(options.host)) {
    throw new InputError(
      `${options.fleet} has no host ${quote(options.host)}. It has ${listOf([...hosts].map(quote))}.`,
    );
  }
  const given = mission === undefined ? undefined : load({ mission, fleet: options.fleet, scenario: options.scenario });
  const service = new HostService(team, options, mission);
  const channel = await robotsChannel(tuningOf(team, warn));
  new Responder(channel, service);
  try {
    await service.begin(given && deploymentOf(given));
    if (!stopped.aborted) await once(stopped, "abort");
  } finally {
    await service.close();
    await channel.close();
  }
}

class HostService implements Endpoint<"host"> {
  readonly part = "host";
  readonly name;
  private readonly folder;
  private readonly stored;
  private processes: Supervised[] = [];
  /** Changes of mission wait for each other. */
  private changes = Promise.resolve();
  private closed = false;

  constructor(
    private readonly team: Team,
    private readonly options: HostOptions,
    /** The one on its own disk, whose allocator is the only one that it will run. */
    private readonly mission: string | undefined,
  ) {
    this.name = options.host;
    this.folder = options.journal ?? stateFolder(team.fleet.team);
    this.stored = join(this.folder, `${encodeURIComponent(options.host)}.deployed.json`);
  }

  async begin(given: Deployment | undefined): Promise<void> {
    const { fresh, rejoin } = this.options;
    const atFirst = [...(fresh ? ["--fresh"] : []), ...(rejoin ? ["--rejoin"] : [])];
    if (given) return this.change(given, atFirst);
    try {
      if (existsSync(this.stored)) return await this.change(readDeployment(this.stored), atFirst);
    } catch (error) {
      // It must stay on the air, since only a new deployment can put this right.
      warn(`The mission in ${this.stored} cannot be run: ${(error as Error).message}`);
    }
    this.say(`${this.name} has no mission yet. \`muster deploy\` sends it one.`);
  }

  readonly handlers: Handlers<"host"> = {
    deploy: async ({ mission, fleet, files }) => {
      try {
        await this.change({ mission, fleet, files }, ["--fresh"]);
      } catch (error) {
        throw error instanceof InputError ? new Refused(error.message) : error;
      }
      return true;
    },
  };

  state() {
    const problems = this.processes.flatMap(({ agent, problem }) => (problem ? [{ agent, because: problem }] : []));
    return { part: "host", problems } as const;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.changes;
    await this.stopAll();
  }

  private change(deployment: Deployment, atFirst: readonly string[]): Promise<void> {
    const { fleet, scenario } = this.options;
    const loaded = loadDeployment(deployment, { mission: this.mission, fleet, scenario });
    const { world, guarded, fleet: deployed } = teamIn(loaded.fleet!);
    if (this.team.world === "real" && world !== "real") {
      throw new InputError("its vehicles are real, and those of the fleet that it was sent are not");
    }
    // It would run on this host's radio, which need not have a key.
    if (this.team.world !== "real" && world === "real") {
      throw new InputError(
        "the fleet that it was sent has real vehicles, and its own fleet file has none: copy that one here",
      );
    }
    const agents = [...loaded.mission.agents.keys()].filter((agent) => hostOf(deployed, agent) === this.name);
    const changed = this.changes.then(async () => {
      if (this.closed) throw new InputError("it is shutting down");
      this.store(deployment, `${this.stored}.new`);
      // Its processes read the stored mission whenever they start, so they must be gone before it changes.
      await this.stopAll();
      renameSync(`${this.stored}.new`, this.stored);
      this.processes = agents.flatMap((agent) => [
        ...(guarded.has(agent) ? [new Supervised(agent, this.command("vehicle", agent))] : []),
        new Supervised(agent, [...this.command("agent", agent), ...this.agentOptions()], atFirst),
      ]);
      this.say(`${this.name} runs ${agents.length > 0 ? listOf(agents) : "no agent"} for ${loaded.mission.goal}.`);
    });
    this.changes = changed.catch(() => undefined);
    return changed;
  }

  private store(deployment: Deployment, path: string): void {
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(path, JSON.stringify(deployment), { flush: true, mode: 0o600 });
    } catch (error) {
      throw new InputError(`cannot keep the mission in ${this.folder}: ${causeOf(error)}`);
    }
  }

  private async stopAll(): Promise<void> {
    await Promise.all(this.processes.splice(0).map((each) => each.stop()));
  }

  private command(part: "agent" | "vehicle", agent: string): string[] {
    const { fleet, record } = this.options;
    const recording = record === false ? ["--no-record"] : record === undefined ? [] : [`--record=${record}`];
    const mission = this.mission === undefined ? [] : [resolve(this.mission)];
    return [part, ...mission, `--name=${agent}`, `--fleet=${fleet}`, `--deployed=${this.stored}`, ...recording];
  }

  /** An agent that is started again after its verdict begins a new run, so it must always wait for a person. */
  private agentOptions(): string[] {
    const { scenario, linger, json, traceLink, quiet } = this.options;
    const options = { scenario, linger: linger === undefined ? undefined : `${linger}ms`, journal: this.folder };
    const flags = { wait: true, json, "trace-link": traceLink, quiet };
    return [
      ...Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
      ...Object.entries(flags).flatMap(([name, set]) => (set ? `--${name}` : [])),
    ];
  }

  private say(text: string): void {
    if (!this.options.quiet) (this.options.json ? printError : print)(`${text}\n`);
  }
}
