/** The capability file of the MIST thesis: a count and that many agents, then a count and that many group actions. */
import { nameFault, quote } from "../../model/names.js";
import type { Problems } from "../diagnostics.js";
import { hasTooManyWords } from "../excess.js";
import { place, type Source, type Word } from "../source.js";

export interface CapabilityFile {
  readonly agents: ReadonlyMap<string, { readonly agent: Word; readonly actions: readonly Word[] }>;
  readonly groups: readonly { readonly action: Word; readonly members: readonly Word[] }[];
}

interface Section {
  readonly count: Word;
  readonly lines: Word[][];
}

const NO_COUNT = "Expected the number of agents, on a line of its own.";

export function parseCapabilities(source: Source, problems: Problems): CapabilityFile {
  const [agentSection, groupSection] = sectionsOf(source, problems);
  const isName = ({ text, span }: Word) => {
    const fault = nameFault(text);
    if (fault) problems.error(span, "bad-name", fault);
    return !fault;
  };

  const agents = new Map<string, { agent: Word; actions: Word[] }>();
  for (const [agent, ...actions] of agentSection?.lines ?? []) {
    if (!agent || !isName(agent)) continue;
    const earlier = agents.get(agent.text)?.agent.span;
    if (earlier)
      problems.error(agent.span, "duplicate", `${quote(agent.text)} is already listed, at ${place(earlier)}.`);
    else agents.set(agent.text, { agent, actions: actions.filter(isName) });
  }

  const groups = (groupSection?.lines ?? []).flatMap(([action, ...words]) => {
    if (!action || !isName(action)) return [];
    const teams: Word[][] = [];
    for (const [index, word] of words.entries()) {
      if (word.text === ":" && teams.length > 0) continue;
      if (words[index - 1]?.text !== ":") teams.push([]);
      if (isName(word)) teams.at(-1)!.push(word);
    }
    if (words.length === 0) {
      problems.error(action.span, "syntax", `Expected a group after ${quote(action.text)}, such as Agent1:Agent2.`);
    }
    return teams.map((members) => ({ action, members }));
  });
  return { agents, groups };
}

function sectionsOf(source: Source, problems: Problems): Section[] {
  if (hasTooManyWords(source, problems)) return [];
  const sections: Section[] = [];
  for (const line of source.text.matchAll(/^[^#\n]+/gm)) {
    const words = Array.from(line[0].matchAll(/:|[^\s:,]+/g), ({ 0: text, index }): Word => {
      return { text, span: source.span(line.index + index, line.index + index + text.length) };
    });
    const [first] = words;
    if (!first) continue;
    if (words.length === 1 && /^\d+$/.test(first.text)) sections.push({ count: first, lines: [] });
    else if (sections.length > 0) sections.at(-1)!.lines.push(words);
    else {
      problems.error(first.span, "syntax", NO_COUNT);
      return [];
    }
  }
  if (sections.length === 0) problems.error(source.span(), "syntax", `The file is empty. ${NO_COUNT}`);
  for (const [index, { count, lines }] of sections.entries()) {
    const what = ["agents", "group actions"][index];
    if (!what) problems.error(count.span, "syntax", "The file has only two parts: agents, then group actions.");
    else if (Number(count.text) !== lines.length) {
      const message = `The number of ${what} is given as ${count.text}, but the lines that follow list ${lines.length}.`;
      problems.error(count.span, "wrong-count", message, "Correct the number, or the lines.");
    }
  }
  return sections;
}
