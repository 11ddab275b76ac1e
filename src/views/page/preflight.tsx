/** What the preflight check of a live team finds wrong, before anybody presses Start. */
import { append } from "../../model/graph.js";
import { counted, listOf } from "../../model/names.js";
import type { Finding } from "../../operator/preflight.js";
import { declareLost } from "./confirmations.js";
import { Badge, type Commandable } from "./parts.js";

export function Preflight({ viewing, send }: Commandable) {
  const { preflight } = viewing.run;
  if (!preflight) return null;
  const failures = preflight.filter(({ verdict }) => verdict === "failed").length;
  const summary =
    failures > 0 ? "fails" : preflight.length > 0 ? `passes with ${counted(preflight.length, "warning")}` : "passes";
  return (
    <section class="preflight" aria-label="Preflight check">
      <h3>
        Preflight check <Badge hue={failures > 0 ? "red" : preflight.length > 0 ? "amber" : "green"}>{summary}</Badge>
      </h3>
      {alike(preflight).map((findings) => {
        const { what, verdict, robot } = findings[0]!;
        const isAbsent = findings.length === 1 && what === "agent" && Object.hasOwn(viewing.run.silentS ?? {}, robot);
        return (
          <div class={`finding ${verdict === "failed" ? "red" : "amber"}`}>
            <p>
              <b>{verdict === "failed" ? "Failed:" : "Warning:"}</b> {wordsOf(findings)}
            </p>
            {send && isAbsent && verdict === "failed" && (
              <div class="actions">
                <button onClick={() => declareLost(send, robot)}>Declare {robot} lost</button>
              </div>
            )}
          </div>
        );
      })}
    </section>
  );
}

/** What several robots have in common is said once. Failures come first. */
function alike(findings: readonly Finding[]): Finding[][] {
  const groups = new Map<string, Finding[]>();
  for (const each of findings) append(groups, JSON.stringify([each.verdict, each.what, each.detail]), each);
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

const wordsOf = (group: readonly Finding[]): string =>
  `${listOf(group.map(({ robot }) => robot))}, ${group[0]!.what}: ${group[0]!.detail.replaceAll("`", "")}`;

export const warningsOf = (findings: readonly Finding[] = []): string[] =>
  alike(findings.filter(({ verdict }) => verdict === "warning")).map((group) => `Warning: ${wordsOf(group)}`);
