/** Muster as a library. */
export { Narrator } from "./analysis/narrate.js";
export { DiagnosticsError, InputError } from "./cli/errors.js";
export { load, type Loaded } from "./cli/load.js";
export { worldOf } from "./cli/world.js";
export { compile, type Compiled, type CompileOptions, type MissionPaths } from "./language/compile.js";
export { type Diagnostic, formatDiagnostic } from "./language/diagnostics.js";
export type { Fleet } from "./language/fleet/model.js";
export type * from "./language/model.js";
export type * from "./language/scenario-model.js";
export { printScenario } from "./language/scenario-print.js";
export { FILE_KINDS, type FileKind, jsonSchema } from "./language/schemas.js";
export type * from "./protocol/trace.js";
export type { RunOptions, RunResult } from "./sim/run.js";
export { simulate } from "./sim/simulate.js";
