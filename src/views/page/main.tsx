/** Where the page begins. It draws at most once a frame, and not at all while nothing changes. */
import { render } from "preact";
import type { RunModel } from "../../trace/run-model.js";
import { runOfBag } from "../feed.js";
import { Colours, DARK, FONT, LIGHT } from "../palette.js";
import { Connection } from "./connection.js";
import { Console } from "./console.js";
import { Inbox, PersonPage } from "./person.js";
import { Report } from "./report.js";
import { Viewing } from "./viewing.js";

const darkness = matchMedia("screen and (prefers-color-scheme: dark)");
let palette = LIGHT;
let due = false;
let printing = false;

const data = document.getElementById("run")?.textContent;
const root = document.getElementById("page")!;
const subject = data
  ? reportOn(JSON.parse(data) as RunModel)
  : root.dataset.for === "person"
    ? new Inbox(redraw)
    : new Connection(redraw);
const current = () =>
  subject instanceof Viewing ? subject : subject instanceof Connection ? subject.viewing : undefined;

darkness.addEventListener("change", recolour);
addEventListener("keydown", ({ key }) => key === "Escape" && current()?.select({}));
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
recolour();

function reportOn(runModel: RunModel): Viewing {
  return new Viewing(runModel, runOfBag(runModel), redraw);
}

/** The browser lays out its pages as soon as this returns, and gives no frame in between. */
function setPrinting(isOn: boolean): void {
  printing = isOn;
  recolour();
  draw();
}

function recolour(): void {
  palette = darkness.matches && !printing ? DARK : LIGHT;
  for (const [name, value] of Object.entries({ ...palette, font: FONT })) {
    document.documentElement.style.setProperty(`--${name}`, String(value));
  }
  redraw();
}

function redraw(): void {
  if (!due) requestAnimationFrame(draw);
  due = true;
}

function draw(): void {
  current()?.tick();
  due = false;
  const page =
    subject instanceof Connection ? (
      <Console connection={subject} />
    ) : subject instanceof Inbox ? (
      <PersonPage inbox={subject} />
    ) : (
      <Report viewing={subject} printing={printing} />
    );
  render(<Colours.Provider value={palette}>{page}</Colours.Provider>, root);
  if (current()?.moving) redraw();
}
