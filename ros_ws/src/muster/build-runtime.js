/** Installs Muster's npm package, with rclnodejs and its messages, into a folder that owes nothing to the source. */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { generateMessages } from "./generate-messages.js";

const [root, runtime] = process.argv.slice(2);
const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const npm = (cwd, ...args) => run(cwd, "npm", "--loglevel=error", ...args);
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

// A checkout has to be bundled. A package from the registry already is.
if (existsSync(join(root, "src"))) {
  if (!existsSync(join(root, "node_modules"))) npm(root, "ci", "--ignore-scripts");
  npm(root, "run", "build");
}
// A copy with no scripts is packed, since npm before version 11 runs `prepare` even when told to run none.
const copy = join(runtime, "package");
rmSync(copy, { recursive: true, force: true });
mkdirSync(copy, { recursive: true });
for (const path of ["LICENSE", ...manifest.files].filter((path) => existsSync(join(root, path)))) {
  cpSync(join(root, path), join(copy, path), { recursive: true });
}
writeFileSync(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }, null, 2));
const tarball = npm(copy, "pack", "--pack-destination", runtime).trim().split("\n").at(-1);

const dependencies = {
  [manifest.name]: `file:${tarball}`,
  // Not optional here, so that a failure to compile it fails the build.
  rclnodejs: manifest.peerDependencies.rclnodejs,
  // rclnodejs compiles itself through `npx rimraf`, without declaring it.
  rimraf: "^6",
};
writeFileSync(join(runtime, "package.json"), JSON.stringify({ private: true, dependencies }));
rmSync(join(runtime, "node_modules", manifest.name), { recursive: true, force: true });
rmSync(join(runtime, "node_modules", ".package-lock.json"), { force: true });
npm(runtime, "install", "--no-package-lock", "--prefer-offline");

// rclnodejs never notices an edited definition, and would then swap fields in silence.
generateMessages(runtime);
// That generator exits 0 when it fails. Making a client needs both its output and the compiled type support.
const proof = `
  const rcl = require("rclnodejs");
  rcl.init().then(() => {
    const node = new rcl.Node("muster_build", "", undefined, { enableRosout: false });
    new rcl.ActionClient(node, "muster_interfaces/action/Perform", "perform");
    rcl.shutdown();
  });`;
Object.assign(process.env, { ROS_LOCALHOST_ONLY: "1", CYCLONEDDS_URI: join(root, "sim", "cyclonedds.xml") });
run(runtime, "node", "-e", proof);
