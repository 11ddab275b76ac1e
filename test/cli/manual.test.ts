/** The manual's links, and the commands that it tells people to type. */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import { marked } from "marked";
import { expect, it } from "vitest";
import { MUSTER, scratch } from "../support/cli.js";
import { EVERY_COMMAND, usageFault } from "../support/commands.js";
import { ROOT } from "../support/compile.js";

const TOPICS = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const PAGES = ["README.md", "CHANGELOG.md", ...TOPICS];
const textOf = (page: string) => readFileSync(join(ROOT, page), "utf8");

const tokens = new Map<string, any[]>();
function partsOf(page: string, ...types: string[]) {
  if (!tokens.has(page)) {
    tokens.set(page, []);
    marked.walkTokens(marked.lexer(textOf(page)), (token) => void tokens.get(page).push(token));
  }
  return tokens.get(page).filter(({ type }) => types.includes(type));
}

it("has no link to a file or a heading that does not exist", () => {
  const headingsOf = (page: string, slugger = new Slugger()) =>
    partsOf(page, "heading").map(({ text }) => slugger.slug(text));
  const broken = PAGES.flatMap((page) =>
    partsOf(page, "link", "image").flatMap(({ href }) => {
      if (/^\w+:/.test(href)) return [];
      const [path, heading] = href.split("#");
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!heading || headingsOf(target).includes(heading))
        ? []
        : `${page}: ${href}`;
    }),
  );
  expect(broken).toEqual([]);
});

it("lists every page in the README", () => {
  expect(TOPICS.filter((page) => !textOf("README.md").includes(`](${page})`))).toEqual([]);
});

it("shows only commands and options that exist", () => {
  const lines = PAGES.filter((page) => page !== "docs/commands.md")
    .flatMap((page) => partsOf(page, "code").filter(({ lang }) => lang?.startsWith("sh")))
    .flatMap(({ text }) => text.replaceAll("\\\n", " ").match(/^muster .*/gm) ?? []);
  expect(lines.length).toBeGreaterThan(30);
  expect(lines.flatMap((line) => usageFault(line) ?? [])).toEqual([]);
});

it("gives every command with just the options that it has", () => {
  const sections = textOf("docs/commands.md").split(/^## /m);
  const faults = [...EVERY_COMMAND].flatMap(([name, command]) => {
    const synopsis = new RegExp(`^muster ${name}(?: .*(?:\n +.*)*)?$`, "gm");
    const section = sections.find((text) => text.match(synopsis));
    if (!section) return `${name} is not there`;
    const options = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long);
    const shown =
      section
        .match(synopsis)
        .join()
        .match(/--[\w-]+/g) ?? [];
    return [
      ...options
        .filter((option) => option !== "--json" && !section.includes(option))
        .map((option) => `${name} ${option} is not there`),
      ...shown.filter((option) => !options.includes(option)).map((option) => `${name} has no ${option}`),
    ];
  });
  expect(faults).toEqual([]);
});

it("names the rclnodejs that the build installs", () => {
  expect(textOf("docs/install.md")).toContain(
    `rclnodejs@${JSON.parse(textOf("package.json")).peerDependencies.rclnodejs}`,
  );
});

/**
 * A page is followed from the top. A block whose label ends in a file's name is saved, `sh tested` is run, and each line
 * of `text output` must be among what the last of those printed.
 */
it.each(PAGES.filter((page) => textOf(page).includes("```sh tested")))("%s works when it is followed", (page) => {
  const [cwd, bin] = [scratch(), scratch()];
  cpSync(join(ROOT, "recipes"), join(cwd, "recipes"), { recursive: true });
  symlinkSync(MUSTER, join(bin, "muster"));
  const env = { PATH: [bin, dirname(process.execPath), process.env.PATH].join(":"), HOME: cwd, TMPDIR: bin };
  let output = "";
  for (const { lang = "", text } of partsOf(page, "code")) {
    const [, label = ""] = lang.split(" ");
    if (label.includes(".")) writeFileSync(join(cwd, label), `${text}\n`);
    if (label === "tested") output = execFileSync("sh", ["-ec", text], { cwd, env, encoding: "utf8", stdio: "pipe" });
    if (label === "output")
      for (const line of text.split("\n"))
        expect(output.replace(/ +/g, " ")).toContain(line.trim().replace(/ +/g, " "));
  }
  expect(output).not.toBe("");
});
