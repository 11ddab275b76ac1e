/** The compiler holds each process to the table of operator commands. */
import { join } from "node:path";
import ts from "typescript";
import { expect, it } from "vitest";
import { scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const VERBS = {
  agent: ["propose", "assign", "start", "pause", "resume", "abort", "lost"],
  guard: ["reset", "pause", "resume", "abort", "lost", "release", "cut-motors"],
  host: ["deploy"],
};

/** The compiler's complaints about each set of handlers. */
function compile(cases: [part: string, verbs: string[]][]): string[] {
  const lines = cases.map(
    ([part, verbs], index) =>
      `export const of${index}: Handlers<"${part}"> = { ${verbs.map((verb) => `"${verb}": () => true`).join()} };`,
  );
  const table = JSON.stringify(join(ROOT, "src/model/operator-commands.js"));
  const text = [...lines, `import type { Handlers } from ${table};`].join("\n");
  const path = join(scratch({ "handlers.mts": text }), "handlers.mts");
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ["lib.es2023.d.ts"], types: [] };
  const program = ts.createProgram([path], options);
  const file = program.getSourceFile(path);
  const complaints = cases.map(() => "");
  for (const { start, messageText } of program.getSemanticDiagnostics(file))
    complaints[file.getLineAndCharacterOfPosition(start).line] += ts.flattenDiagnosticMessageText(messageText, " ");
  return complaints;
}

it("compiles a process's handlers only if they are just the commands that the table sends it", () => {
  const cases = Object.entries(VERBS).flatMap(([part, verbs]) => [
    { part, verbs, complaint: /^$/ },
    { part, verbs: [...verbs, "dance"], complaint: /dance.* does not exist/ },
    ...verbs.map((left) => ({
      part,
      verbs: verbs.filter((verb) => verb !== left),
      complaint: new RegExp(`Property '"?${left}"?' is missing`),
    })),
  ]);
  expect(compile(cases.map(({ part, verbs }) => [part, verbs]))).toEqual(
    cases.map(({ complaint }) => expect.stringMatching(complaint)),
  );
});
