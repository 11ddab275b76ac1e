// The import rule, for dependency-cruiser: each folder of src/ imports only those before it in this list.
const LAYERS = `
  model geometry language protocol kernel agent motion guard radio operator members briefing
  record trace analysis sim ros views console runtime cli
`
  .trim()
  .split(/\s+/);
const PURE = "^src/(model|geometry|language|protocol|kernel|briefing)/";

export default {
  forbidden: [
    ...LAYERS.map((layer, index) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/((${LAYERS.slice(0, index + 1).join("|")})/|installation\\.ts$)` },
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
      name: "no-cycles",
      severity: "error",
      from: { path: "^src/" },
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    {
      name: "no-tools-in-the-product",
      severity: "error",
      from: { path: "^src/" },
      to: { dependencyTypes: ["npm-dev", "npm-no-pkg"] },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
