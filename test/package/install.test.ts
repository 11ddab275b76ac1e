/** Installs Muster outside the checkout, as a user would. Needs the npm registry, so `npm test` leaves it out. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const MINUTES = 600_000;
const USER_CODE = `
  import { load, simulate, worldOf, type TraceEvent } from "muster-ros";
  const { verdict, trace } = simulate({ ...worldOf(load({ mission: "site" })), seed: 1 });
  const first: TraceEvent | undefined = trace[0];
  // @ts-expect-error A mission is named by its path.
  export const wrong = () => load({ mission: 3 });
  console.log(first && verdict);
`;

/** npm passes its own settings to what it runs, and they would point the inner npm at the checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/.test(name)),
);
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

/** Packing rebuilds dist/, so it is done on a copy of the tracked files. */
function copyOfCheckout(): string {
  const copy = scratch();
  const tracked = run(ROOT, "git", "ls-files", "-z").split("\0");
  for (const file of tracked) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
  return copy;
}

async function expectWorkingInstall(source: string) {
  const project = scratch({ "package.json": '{ "type": "module" }', "use.ts": USER_CODE });
  run(project, "npm", "install", "--no-audit", "--no-fund", source, "@types/node@20");
  const [command, installed] = [".bin/muster", "muster-ros"].map((path) => join(project, "node_modules", path));
  const muster = (...args: string[]) => run(project, command, ...args);
  expect(muster("doctor", "desk")).toContain("Ready: desk");
  expect(muster("run")).toContain("succeeded");
  muster("init", "site");
  expect(muster("run", "site")).toContain("InspectSite succeeded");
  expect(JSON.parse(muster("stress", "site", "--runs", "4", "--json"))).toMatchObject({ runs: 4 });
  expect(readdirSync(join(installed, "dist/schemas"))).toContain("mission.json");
  expect(muster("run", join(installed, "recipes/launch_status"))).toContain("succeeded");
  // These two load libraries that are not in the bundle.
  expect(muster("graph", "site")).toContain("plan.svg");
  writeFileSync(join(project, "site/experiment.yaml"), "seeds: 1");
  expect(muster("experiment", "site")).toContain("1 succeeded");

  const server = spawn(command, ["console", "site"], { cwd: project, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void server.kill());
  const [address] = await once(server.stdout, "data");
  expect(await (await fetch(String(address))).text()).toContain("<title>Muster console</title>");

  const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
  run(project, process.execPath, tsc, "--strict", "--module", "nodenext", "--types", "node", "use.ts");
  expect(run(project, process.execPath, "use.js")).toBe("success\n");
}

it("the tarball gives a working command and a typed library", { timeout: MINUTES }, async () => {
  const copy = copyOfCheckout();
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  mkdirSync(join(copy, "packed"));
  run(copy, "npm", "pack", "--pack-destination", "packed");
  await expectWorkingInstall(join(copy, "packed", readdirSync(join(copy, "packed"))[0]));
});

it("so does a git URL", { timeout: MINUTES }, async () => {
  await expectWorkingInstall(`git+file://${ROOT}`);
});
