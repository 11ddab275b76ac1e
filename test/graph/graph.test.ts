import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Graphviz } from "@hpcc-js/wasm-graphviz";
import { parseXml } from "@rgrove/parse-xml";
import { describe, expect, it } from "vitest";
import { muster, scratch } from "../support/cli.js";
import { ROOT } from "../support/compile.js";

const TEXT = "<b>&amp; \\N ]]>";
const FILES = {
  "all.recipe": `
    ACTION Scan(field: area, height: length = 30m) GIVES (coverage: number)
    ACTION Visit(at: place, note: text)
    ACTION Plan GIVES (route: list of place)
    ACTION Drive(route: list of place)
    ACTION Chase(at: place)
    EVENT CowSeen(at: place) SAME WITHIN 10m
    EVENT WolfSeen(at: place)

    ByDay => Herd(fields: list of area) GIVES (seen: number)
    SUBACTIONS: Scan(field), Visit(cow.at, "${TEXT}"), Plan, Home = Drive(Plan.route ELSE [Barn]), Lift, Patrol, Feed, Land
    SUCCEED_WHEN: Scan * 2 OF (Visit, Home, Feed)
    ACHIEVED_WHEN: AllIn
    UNACHIEVABLE_WHEN: NOT Calm
    IRRELEVANT_WHEN: Sold
    ONLY_IF: Daylight
    RETURNS: seen = count(Scan.coverage)
    AUTONOMOUS: Home WITHIN 10min
    STEP Scan FOR EACH field IN fields AT LEAST 2 RETRY 2 TIMES WITHIN 5min PRIORITY 2
    STEP Visit FOR EACH cow IN CowSeen UNTIL Scan @ STOP CRITICAL WITH thermal
    STEP Plan OPTIONAL WORTH 30s
    STEP Lift BY 2 TOGETHER NEEDS Calm MAKES Loaded
    STEP Patrol REPEAT 3 TIMES EVERY 1min IF NOT Loaded
    STEP Land CLEANUP USES Pad
    Feed := Lift @ FAILURE + Plan[count(route) > 3]

    Trough => Feed
    SUBACTIONS: Fill, Pour, Ring, Sweep
    SUCCEED_WHEN: Pour
    Feeder :: Fill, Pour, Ring, Sweep
    STEP Fill RETRY 2 TIMES MAKES Full USES Tap
    STEP Pour NEEDS Full MAKES NOT Full USES Tap
    Ring := Fill @ FAILURE
    Sweep := 2 OF (Fill, Pour, Ring)`,
  "mission.yaml": `
    goal: Herd
    with: { fields: [North, South] }
    recipes: [all.recipe]
    resources: { Pad: 2, Tap: 1 }
    facts: { Calm: { initially: true } }
    reactions: [{ when: WolfSeen, during: Herd, do: Chase, each: true, priority: 3 }]
    agents:
      drone: { can: [Scan, Land, Lift, Patrol, Visit], has: [thermal], observes: [Calm, Daylight] }
      rover: { can: [Visit, Plan, Drive, Lift, Chase, Fill, Pour, Ring, Sweep] }`,
  "scenario.yaml": `
    facts: [{ at: 0s, fact: Daylight, is: true }]
    actions: { Scan: { raises: [{ event: CowSeen, with: { at: [1, 2] } }] } }
    events: [{ at: 1s, event: WolfSeen, by: rover, with: { at: [1, 2] } }, { at: 2s, event: AllIn }, { at: 3s, event: Sold }]`,
};

function draw(format, mission = scratch(FILES), more = ["--scenario", join(mission, "scenario.yaml")]) {
  const out = join(scratch(), "graphs");
  const { status, stderr } = muster(["graph", mission, "--format", format, "--out", out, ...more]);
  expect(status, stderr).toBe(0);
  return Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), "utf8")]));
}

const within = (element, name) =>
  (element.children ?? []).flatMap((child) => [...(child.name === name ? [child] : []), ...within(child, name)]);
const wordsIn = (svg) =>
  within(parseXml(svg), "text")
    .map(({ text }) => text)
    .join(" ")
    .replace(/\s+/g, " ");

/** Plays a PNML net in every way. Gives each marking that it can reach, as the names of the marked places. */
function play(pnml: string): string[][] {
  const document = parseXml(pnml);
  const [places, transitions, arcs] = ["place", "transition", "arc"].map((name) => within(document, name));
  const number = (element, name) => Number(within(element, name)[0]?.text ?? 0);
  const index = new Map(places.map(({ attributes }, place) => [attributes.id, place]));
  const ends = (id, near, far) =>
    arcs
      .filter(({ attributes }) => attributes[near] === id)
      .map((arc) => [index.get(arc.attributes[far]), number(arc, "inscription")]);
  const moves = transitions.map(({ attributes: { id } }) => [
    ends(id, "target", "source"),
    ends(id, "source", "target"),
  ]);
  // Every arc joins a place and a transition.
  expect(moves.flat(2).filter(([place]) => place !== undefined)).toHaveLength(arcs.length);
  const first = places.map((place) => number(place, "initialMarking"));
  const [reached, fired] = [new Map([[first.join(), first]]), new Set()];
  for (const marking of reached.values()) {
    if (reached.size > 50_000) throw new Error("The net is not bounded.");
    for (const move of moves) {
      const next = [...marking];
      if (!move[0].every(([place, weight]) => (next[place] -= weight) >= 0)) continue;
      for (const [place, weight] of move[1]) next[place] += weight;
      reached.set(next.join(), next);
      fired.add(move);
    }
  }
  expect(fired.size).toBeGreaterThan(2);
  const names = places.map((place) => within(place, "name")[0].text);
  return [...reached.values()].map((marking) => names.filter((_, place) => marking[place] > 0));
}

describe("muster graph", { timeout: 120_000 }, () => {
  it("shows every construct in the plan, and keeps users' text as text", () => {
    const { "plan.svg": svg } = draw("svg");
    const constructs = `ByDay => Herd|Trough => Feed|fields = [North, South]|height = 30|Home = Drive|any 2|ACHIEVED_WHEN
      route = Plan.route ELSE [Barn]|UNACHIEVABLE_WHEN|IRRELEVANT_WHEN|ONLY_IF|RETURNS seen = count(Scan.coverage)
      AUTONOMOUS 10min|FOR EACH field IN fields AT LEAST 2|RETRY 2 TIMES|WITHIN 5min|PRIORITY 2|CRITICAL|WITH thermal
      FOR EACH cow IN CowSeen UNTIL Scan @ STOP|SAME WITHIN 10m|OPTIONAL WORTH 30s|BY 2 TOGETHER|NEEDS|MAKES NOT|IF NOT
      REPEAT 3 TIMES EVERY 1min|CLEANUP|USES|Pad 2 units|@ FAILURE|[count(Plan.route) > 3]|role Feeder|initially true
      a reaction during Herd|each time|priority 3|note = "${TEXT}"`;
    const words = wordsIn(svg);
    expect(constructs.split(/\||\n +/).filter((construct) => !words.includes(construct))).toEqual([]);
  });

  it("joins the providers of each fact, event and output to those who need it", async () => {
    const { objects, edges } = JSON.parse((await Graphviz.load()).dot(draw("dot")["information.dot"], "json0"));
    const name = (node) => objects[node].label.split("\\n")[0];
    expect(edges.map(({ tail, head }) => `${name(tail)} > ${name(head)}`).sort()).toEqual(
      `drone > Calm|drone > Daylight|Calm > Lift|Calm > ByDay|Daylight > ByDay|Lift > Loaded|Loaded > Patrol|Fill > Full
      Pour > Full|Full > Pour|Scan > CowSeen|CowSeen > Visit|rover > WolfSeen|WolfSeen > Chase|every agent > AllIn
      every agent > Sold|AllIn > ByDay|Sold > ByDay|Scan > Scan.coverage|Scan.coverage > ByDay|Plan > Plan.route
      Plan.route > Home = Drive|Plan.route > Feed`
        .split(/\||\n +/)
        .sort(),
    );
  });

  it("writes nets that can be played, and that keep the recipe's order, facts and resources", () => {
    const nets = draw("pnml");
    for (const pnml of Object.values(nets)) {
      expect(parseXml(pnml).root.attributes.xmlns).toBe("http://www.pnml.org/version-2009/grammar/pnml");
      expect(play(pnml).flat()).toContainEqual(expect.stringMatching(/ succeeded$/));
    }
    const markings = play(nets["Trough.Feeder.pnml"]);
    const when = (place) => markings.filter((marking) => marking.includes(place));
    const always = (place, ...others) =>
      expect([
        when(place).length > 0,
        when(place).filter((marking) => !others.every((other) => marking.includes(other))),
      ]).toEqual([true, []]);
    always("Ring running", "Fill failed");
    expect(when("Fill failed").flat()).not.toContain("Fill: retry left");
    always("Pour running", "believes Full");
    always("Pour succeeded", "believes NOT Full");
    always("Sweep running", "Fill succeeded", "Pour succeeded");
    expect(when("Fill running").flat()).not.toContain("Tap free");
    for (const marking of markings) expect(marking.filter((place) => /^believes|unknown$/.test(place))).toHaveLength(1);
  });

  it.each(["evacuation", "launch_status", "patrol", "river_crossing"])("draws %s, with bounded nets", (name) => {
    const [svgs, nets] = ["svg", "pnml"].map((format) => draw(format, join(ROOT, "recipes", name), []));
    for (const svg of Object.values(svgs)) expect(parseXml(svg).root.name).toBe("svg");
    for (const pnml of Object.values(nets))
      expect(play(pnml).flat()).toContainEqual(expect.stringMatching(/ running$/));
  });

  it("replaces nothing unasked, and refuses to lay out what nobody could read", () => {
    const steps = Array.from({ length: 1000 }, (_, index) => `S${index}`).join(", ");
    const cwd = scratch({
      "mission.yaml": `goal: G\nrecipes: [big.recipe]\nagents: { a: { can: [${steps}] } }`,
      "big.recipe": `Big => G\nSUBACTIONS: ${steps}\nSUCCEED_WHEN: S0`,
      "graphs/plan.dot": "mine",
    });
    expect(muster(["graph"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining("--format dot") });
    expect(muster(["graph", "--format", "dot"], { cwd }).stderr).toContain("--force");
    expect(readdirSync(join(cwd, "graphs"))).toEqual(["plan.dot"]);
    expect(muster(["graph", "--format", "dot", "--force"], { cwd }).status).toBe(0);
    expect(readdirSync(join(cwd, "graphs"))).toHaveLength(1002);
  });
});
