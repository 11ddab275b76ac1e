/** Has rclnodejs generate JavaScript for every interface that is sourced. */
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import process from "node:process";

const INDEX = "share/ament_index/resource_index/rosidl_interfaces";

export function generateMessages(runtime) {
  const sourced = process.env.AMENT_PREFIX_PATH.split(delimiter);
  const overlay = join(runtime, "services");
  rmSync(overlay, { recursive: true, force: true });
  mkdirSync(join(overlay, INDEX), { recursive: true });
  for (const { pack, name, text } of ruledServices(sourced)) {
    const copy = join(overlay, "share", pack, name);
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, text.replace(/#.*/g, withoutRulers));
    appendFileSync(join(overlay, INDEX, pack), `${name}\n`);
  }
  execFileSync("node", ["node_modules/rclnodejs/scripts/generate_messages.cjs"], {
    cwd: runtime,
    env: { ...process.env, AMENT_PREFIX_PATH: [overlay, ...sourced].join(delimiter) },
    stdio: ["ignore", "ignore", "inherit"],
  });
}

const withoutRulers = (comment) => comment.replace(/-{3,}/g, "");

/**
 * Jazzy installs a service whole, where Humble also installs its two halves. rclnodejs then splits it at every `---`, and
 * leaves out one that has a ruled line in a comment, as all of Aerostack2's have.
 */
function ruledServices(prefixes) {
  const packs = prefixes.flatMap((prefix) =>
    existsSync(join(prefix, INDEX)) ? readdirSync(join(prefix, INDEX)).map((pack) => [pack, prefix]) : [],
  );
  // A package in an earlier prefix hides one of the same name in a later.
  return [...new Map(packs.reverse())].flatMap(([pack, prefix]) => {
    const names = readFileSync(join(prefix, INDEX, pack), "utf8").split("\n");
    return names
      .filter((name) => name.endsWith(".srv") && !names.includes(name.replace(/\.srv$/, "_Request.msg")))
      .map((name) => ({ pack, name, text: readFileSync(join(prefix, "share", pack, name), "utf8") }))
      .filter(({ text }) => /#.*---/.test(text));
  });
}
