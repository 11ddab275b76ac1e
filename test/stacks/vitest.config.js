import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** A run in which nothing was installed must not pass for a run on the real stacks. */
const whatDidNotRun = {
  onTestRunEnd(files) {
    const results = files.flatMap((file) => [...file.children.allTests("skipped")].map((test) => test.result()));
    const reasons = results.flatMap(({ note }) => note ?? []);
    for (const reason of new Set(reasons)) {
      console.log(`WARNING: ${reasons.filter((each) => each === reason).length} OF THE TESTS DID NOT RUN. ${reason}`);
    }
  },
};

export default defineConfig({
  test: {
    include: ["test/stacks/**/*.test.ts"],
    globalSetup: [`${import.meta.dirname}/../support/state-home.ts`, `${import.meta.dirname}/../ros/workspace.ts`],
    // A simulator that is short of processor time falls behind the clock that Muster goes by.
    fileParallelism: false,
    sequence: { concurrent: true },
    maxConcurrency: availableParallelism(),
    reporters: ["verbose", whatDidNotRun],
    testTimeout: 600_000,
  },
});
