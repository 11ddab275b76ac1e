/** The one HTML page, with its script and style inside it. With a run model it is a report; without, the console. */
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { packagePath } from "../installation.js";
import { historyOf } from "../trace/history.js";
import { type RunModel, unpackMission } from "../trace/run-model.js";
import { conclusionOf } from "./wording.js";

/** How the page begins, by which an earlier report is known. */
export const REPORT_OPENING =
  '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="generator" content="Muster">';

export function consolePage(): string {
  return page("Muster console", ["The console needs JavaScript."], "");
}

export function personPage(): string {
  return page("Muster", ["This page needs JavaScript."], "", "person");
}

export function reportPage(runModel: RunModel): string {
  const conclusion = conclusionOf(historyOf(unpackMission(runModel.mission), runModel.events));
  // With no `<` in it, nothing that a user wrote can end the element.
  const data = JSON.stringify(runModel).replaceAll("<", "\\u003c");
  return page(conclusion[0]!, conclusion, `<script type="application/json" id="run">${data}</script>`);
}

function page(title: string, summary: readonly string[], data: string, kind = "team"): string {
  const [script, style] = ["page.js", "page.css"].map((name) => readFileSync(packagePath("dist", name), "utf8"));
  const hash = (text = "") => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const sources = `script-src ${hash(script)}; style-src ${hash(style)}; img-src data:`;
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; ${sources}${data ? "" : "; connect-src 'self'"}`;
  return `${REPORT_OPENING}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
${renderToString(h("title", null, title))}
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
${renderToString(
  h(
    "noscript",
    null,
    summary.map((line) => h("p", null, line)),
  ),
)}
<div id="page" data-for="${kind}"></div>
${data}
<script>${script}</script>
</body>
</html>
`;
}
