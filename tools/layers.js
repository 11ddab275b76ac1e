// The import rule, for dependency-cruiser: each folder of src/ imports only those before it in this list.
const LAYERS = `
  model geometry language protocol kernel agent motion guard radio operator members briefing
  record trace analysis sim ros views console runtime cli
`
  .trim()
  .split(/\s+/);
const KERNEL = "clauses transport consensus leases beliefs planning execution leader".split(" ");
const PURE = "^src/(model|geometry|language|protocol|kernel|briefing)/";

export default {
  forbidden: [
    ...LAYERS.map((layer, index) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/((${LAYERS.slice(0, index + 1).join("|")})/|installation\\.ts$)` },
    })),
    ...KERNEL.slice(0, -1).map((folder, index) => ({
      name: `kernel-${folder}-imports-only-earlier-folders`,
      severity: "error",
      from: { path: `^src/kernel/${folder}/` },
      to: { path: `^src/kernel/(${KERNEL.slice(index + 1).join("|")})/` },
    })),
    {
      name: "every-folder-is-a-layer",
      severity: "error",
      from: {},
      to: { path: "^src/[^/]+/", pathNot: `^src/(${LAYERS.join("|")})/` },
    },
    { name: "no-node-in-the-core", severity: "error", from: { path: PURE }, to: { dependencyTypes: ["core"] } },
    {
      name: "no-io-in-the-core",
      severity: "error",
      from: { path: PURE },
      to: { path: "node_modules/(rxjs|rclnodejs|mqtt)/|^src/installation" },
    },
    {
      name: "only-the-cli-reads-arguments",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/cli/" },
      to: { path: "node_modules/commander/" },
    },
    {
      name: "no-files-or-processes-in-the-cli",
      severity: "error",
      from: { path: "^src/cli/", pathNot: "launcher" },
      to: { dependencyTypes: ["core"], path: "fs|child_process|worker_threads|net|http" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: { path: "^src/" },
      to: { circular: true },
    },
    {
      name: "no-tools-in-the-product",
      severity: "error",
      from: { path: "^src/" },
      // Dagre is only in the page's own bundle, so a robot need not install it.
      to: { dependencyTypes: ["npm-dev", "npm-no-pkg"], pathNot: "node_modules/@dagrejs/" },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
