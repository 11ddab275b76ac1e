import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** Left to the end, one of these would run alone. The first counts the heap, which is smallest in a new worker. */
const LONGEST = ["missions/memory", "property/generated", "operator/commands", "console/firefox", "cases/", "system/"];

class LongestFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    const longest = LONGEST.flatMap((part) => sorted.filter(({ moduleId }) => moduleId.includes(`/test/${part}`)));
    return [...new Set([...longest, ...sorted])];
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/state-home.ts",
    // Many tests start real processes, on machines that may be busy. The timeouts only catch a hang.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Files share a worker's modules, since loading and warming up the kernel costs more than most files' tests.
    isolate: false,
    restoreMocks: true,
    // Tests of live teams mostly wait, and the others use the processors meanwhile.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: LongestFirst },
    // A simulation makes short-lived objects quickly, and a larger nursery collects them a tenth faster.
    execArgv: ["--max-semi-space-size=64"],
  },
});
