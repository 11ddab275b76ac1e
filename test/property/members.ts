/** Generated missions under faults, whose team also changes: by recruits, transfers, an operator, and urgent work. */
import { actionOf, labelOf } from "../../src/protocol/paths.js";
import { RandomSource } from "../../src/sim/stress/random.js";
import { constructFaults } from "./faults.js";
import type { Suite } from "./trial.js";

const stepsOf = ({ mission }) => [...mission.recipes.values()].flatMap(({ steps }) => steps);
const basicSteps = (made) =>
  stepsOf(made).filter((step) => !step.series && made.scenario.actions.has(actionOf(step.name)));
const agentsOf = ({ mission }): any[] => [...mission.agents.values()];

const CHANGES: Record<string, (made, dice: RandomSource) => void> = {
  recruits(made, dice) {
    const { mission, scenario } = made;
    // Three founders outlive any one loss.
    const others = agentsOf(made).filter(({ name }) => name !== mission.leader);
    for (const agent of dice.some(others, Math.max(0, others.length - 2))) {
      agent.recruit = true;
      mission.wanted = new Set([...(mission.wanted ?? []), ...agent.can.keys()]);
      if (dice.chance(0.5)) scenario.late = new Map([...scenario.late, [agent.name, dice.int(0, 6000)]]);
    }
  },

  negotiation({ mission }) {
    mission.allocator = "negotiated";
  },

  checkpoints(made, dice) {
    for (const step of dice.some(basicSteps(made), 2)) {
      const { raises } = made.scenario.actions.get(actionOf(step.name));
      step.checkpoints = [{ event: "Passed", withinMs: dice.pick([100, 400]) }];
      if (dice.chance(0.8)) raises.push({ event: "Passed", afterMs: 200 });
    }
  },

  handicaps(made, dice) {
    const { scenario } = made;
    for (const agent of dice.some(agentsOf(made), 2)) {
      agent.loses = new Map([["Broken", [...agent.can.keys()].filter(() => dice.chance(0.6))]]);
      const atMs = dice.int(0, 5000);
      scenario.facts.push({ atMs, fact: "Broken", is: true, by: agent.name });
      scenario.facts.push({ atMs: atMs + dice.int(1, 3000), fact: "Broken", is: false, by: agent.name });
    }
  },

  transfers(made, dice) {
    for (const agent of agentsOf(made)) agent.groups = [dice.pick(["Red", "Blue"])];
    for (const step of dice.some(basicSteps(made), 2)) step.joins = { group: "Blue", leaves: ["Red"] };
    for (const step of dice.some(basicSteps(made), 2)) step.requires = [{ from: [dice.pick(["Red", "Blue"])] }];
  },

  assignments(made, dice) {
    const roles = [...made.mission.recipes.values()].flatMap(({ roles }) => roles.map(({ name }) => labelOf(name)));
    const assign = (role) => ({ atMs: dice.int(0, 3000), verb: "assign", role, agent: dice.pick(agentsOf(made)).name });
    // An operator repeats the start until it is heard.
    const starts = [dice.int(0, 3000), 10_000, 40_000, 120_000].map((atMs) => ({ atMs, verb: "start" }));
    made.scenario.commands = [...dice.some(roles, 3).map(assign), ...starts];
  },

  urgency(made, dice) {
    // As the missions of a team are: the steps of the topmost plan, none of which holds a resource that another needs.
    if (made.mission.resources) return;
    const tops = [...made.mission.recipes.values()].filter(({ achieves }) => achieves.includes(made.mission.goal));
    for (const step of tops.flatMap(({ steps }) => steps)) if (!step.series) step.urgency = dice.int(0, 2);
  },
};

export const CHANGE_NAMES = Object.keys(CHANGES);

export const memberFaults: Suite = {
  ...constructFaults,
  name: "member-faults",

  make(seed) {
    const made = constructFaults.make(seed);
    const dice = new RandomSource(~seed >>> 0);
    const names = dice.some(CHANGE_NAMES, dice.int(1, 3));
    for (const name of names) CHANGES[name](made, dice);
    const sunny = made.sunny && names.every((name) => name === "negotiation" || name === "urgency");
    return { ...made, sunny, constructs: [...(made.constructs ?? []), ...names] };
  },
};
