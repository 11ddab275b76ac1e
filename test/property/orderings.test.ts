import { describe, expect, it } from "vitest";
import { explore } from "./orderings.js";

// These are the quick ones. explore.ts runs every fault.
describe("three agents, under every order of plan and report deliveries", { timeout: 300_000 }, () => {
  it.each(["none", "lose", "delay", "kill:b", "crash:b"])("succeed and keep their promises with fault %s", (fault) => {
    const { failures, states } = explore(fault);
    expect(failures).toEqual([]);
    expect(states).toBeGreaterThan(20);
  });
});
