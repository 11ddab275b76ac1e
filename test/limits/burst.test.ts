import { expect, it } from "vitest";
import { decodePacket } from "../../src/protocol/packet.js";
import { range } from "../bench/shapes.js";
import { compileInline } from "../support/compile.js";
import { runChecked } from "../support/run.js";

/** Sub-plans that all form, and all end, at the same moment. */
function burst(count: number, radio: object, faults: object[] = []) {
  const plans = range(count).map((i) => `P${i}`);
  const recipes = [
    `R => Goal\nSUBACTIONS: ${plans}\nSUCCEED_WHEN: ${plans.join(" * ")}`,
    ...plans.map((plan) => `By${plan} => ${plan}\nSUBACTIONS: Do${plan}\nSUCCEED_WHEN: Do${plan}`),
  ];
  const agents = { boss: {}, ...Object.fromEntries(plans.map((plan, i) => [`r${i}`, { can: [`Do${plan}`] }])) };
  const mission = { goal: "Goal", leader: "boss", agents };
  return compileInline({ recipes: recipes.join("\n"), mission, scenario: { radio, faults } });
}

it("sends the voters a burst of ledger entries a bounded number of times", () => {
  let records = 0;
  const tap = (_agent, _input, _nowMs, effects) => {
    for (const { bytes } of effects.filter(({ kind }) => kind === "send"))
      for (const message of decodePacket(bytes, 0).messages)
        if (message.type === "append") records += message.records.length;
  };
  expect(runChecked({ ...burst(40, { delay: "20ms" }), tap }).verdict).toBe("success");
  // Each plan is written twice. Repeating every unconfirmed entry each time would be quadratic.
  expect(records).toBeLessThan(4 * 40 + 100);
});

it.each(range(6))("commits a burst on a radio that loses and reorders, while the leader dies (seed %i)", (seed) => {
  const radio = { delay: "20ms", jitter: "30ms", loss: 0.2 };
  const faults = [{ at: `${400 + 200 * seed}ms`, kill: "boss" }];
  expect(runChecked({ ...burst(20, radio, faults), seed }).verdict).toBe("success");
});
