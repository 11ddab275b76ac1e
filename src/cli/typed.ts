/** What a person names on the command line: their own agent, and a file that they have typed. */
import { didYouMean, Problems } from "../language/diagnostics.js";
import { Files } from "../language/files.js";
import type { AgentName, Mission } from "../language/model.js";
import { listOf, quote } from "../language/names.js";
import type { Source } from "../language/source.js";
import { DiagnosticsError, InputError } from "./errors.js";
import { readText } from "./load.js";

export function agentNamed({ agents }: Mission, name: string): AgentName {
  if (agents.has(name.normalize("NFC"))) return name.normalize("NFC");
  const advice = didYouMean(name, agents.keys(), `It has ${listOf([...agents.keys()])}.`) as () => string;
  throw new InputError(`The mission has no agent ${quote(name)}. ${advice()}`);
}

/** Throws a `DiagnosticsError` if the file has any error. */
export function readTyped<Value>(path: string, read: (source: Source, problems: Problems) => Value): Value {
  const problems = new Problems();
  const source = new Files(readText, problems).open(path);
  const value = source && read(source, problems);
  if (problems.errorCount > 0) throw new DiagnosticsError(problems.list());
  return value!;
}
