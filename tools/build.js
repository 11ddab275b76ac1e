// Bundles src/ into dist/: the library, and each NAME.entry.ts as dist/NAME.js. The command itself is dist/cli.cjs,
// which the launcher starts from dist/cli.js. Bundled, it starts several times faster.
// With --package, dist/ is made afresh, and also gets the library's types and the JSON Schemas.
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { kernelDigest } from "./kernel-digest.js";

process.chdir(join(import.meta.dirname, ".."));
const forPackage = process.argv.includes("--package");
const entries = readdirSync("src", { recursive: true }).filter((path) => path.endsWith(".entry.ts"));

const forNode = {
  absWorkingDir: process.cwd(),
  bundle: true,
  platform: "node",
  target: "node20",
  // The ES builds of libraries, from which unused code can be left out.
  mainFields: ["module", "main"],
  alias: { rxjs: "./node_modules/rxjs/dist/esm/index.js", yaml: "./node_modules/yaml/browser/index.js" },
  minifySyntax: true,
  define: { KERNEL_DIGEST: JSON.stringify(await kernelDigest()) },
  // Native addons find their binaries beside their own files, only `muster agent` needs mqtt, and only
  // `muster graph` needs Graphviz.
  external: ["fs-native-extensions", "mqtt", "@hpcc-js/wasm-graphviz"],
  write: false,
  logLevel: "warning",
};
const { cli, launcher, ...others } = Object.fromEntries(
  entries.map((path) => [basename(path, ".entry.ts"), join("src", path)]),
);

const { outputFiles } = await build({
  ...forNode,
  entryPoints: { index: "src/index.ts", cli: launcher, ...others },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  splitting: true,
  format: "esm",
  // Bundled CommonJS libraries require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
}).catch(() => process.exit(1));

/** A script cannot call `import()`, so an external package becomes a thenable that the launcher imports. */
const importsByLauncher = {
  name: "imports-by-launcher",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ kind, path }) =>
      kind === "dynamic-import" && forNode.external.includes(path) ? { path, namespace: "launcher" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "launcher" }, ({ path }) => ({
      contents: `export const then = (...handlers) => importModule(${JSON.stringify(path)}).then(...handlers);`,
    }));
  },
};

// The command is a script for the launcher, which lends it what only a module has.
const command = await build({
  ...forNode,
  entryPoints: [cli],
  outfile: "dist/cli.cjs",
  format: "cjs",
  // Reading the source is a tenth of a short command. Names are kept, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  define: { ...forNode.define, "import.meta.url": "moduleUrl" },
  banner: { js: "(function (require, importModule, moduleUrl) {" },
  footer: { js: "})" },
  plugins: [importsByLauncher],
}).catch(() => process.exit(1));
outputFiles.push(...command.outputFiles);

// The page of the report and the console, which holds its script and its style within itself.
const page = await build({
  entryPoints: [
    { in: "src/views/page/main.tsx", out: "page" },
    { in: "src/views/page/page.css", out: "page" },
  ],
  absWorkingDir: process.cwd(),
  outdir: "dist",
  bundle: true,
  target: ["chrome111", "firefox115", "safari16.4"],
  minify: true,
  write: false,
  logLevel: "warning",
}).catch(() => process.exit(1));
outputFiles.push(...page.outputFiles);

// In a ROS 2 workspace, colcon would take the CMake projects inside npm packages for packages to build.
writeFileSync("node_modules/COLCON_IGNORE", "");

if (forPackage) rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/chunks", { recursive: true });
// Chunks first, and each file whole, so that a command started during a build finds all that it imports.
const isChunk = ({ path }) => Number(basename(join(path, "..")) === "chunks");
for (const { path, contents } of outputFiles.toSorted((a, b) => isChunk(b) - isChunk(a))) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

if (forPackage) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tools/tsconfig.types.json"], {
    stdio: "inherit",
  });
  const { FILE_KINDS, jsonSchema } = await import("../dist/index.js");
  mkdirSync("dist/schemas");
  for (const kind of FILE_KINDS) writeFileSync(`dist/schemas/${kind}.json`, JSON.stringify(jsonSchema(kind), null, 2));
}
