import { stringify } from "yaml";
import { Conversation, type Parties } from "../../src/briefing/conversation.js";
import { compileLibrary } from "../../src/briefing/library.js";
import { formatDiagnostic } from "../../src/language/diagnostics.js";
import { dedent } from "../support/compile.js";

export const tryLibrary = (library: string | object) =>
  compileLibrary(["cases.yaml"], () =>
    typeof library === "string" ? dedent(library) : stringify({ format: 1, ...library }),
  );

export function libraryOf(written: string | object) {
  const { library, diagnostics } = tryLibrary(written);
  if (!library) throw new Error(diagnostics.map(formatDiagnostic).join("\n"));
  return library;
}

/** Holds a briefing in which the person says these lines. */
export async function converse(
  written: string | object,
  lines: string[],
  { listen = false, consult = undefined as Parties["consult"] } = {},
) {
  const [rest, remarks] = [[...lines], []];
  const parties = { hear: async () => rest.shift(), tell: (remark) => void remarks.push(remark), consult };
  const conversation = new Conversation(libraryOf(written), parties, listen);
  const standing = await conversation.run();
  return {
    standing,
    briefing: conversation.briefing,
    remarks,
    cases: standing.kind === "settled" ? standing.cases.map(({ name }) => name) : undefined,
    asked: remarks.filter(({ kind }) => kind === "asked").map(({ question }) => question.name),
    answers: Object.fromEntries([...conversation.briefing.answers].map(([{ name }, answer]) => [name, answer])),
  };
}
