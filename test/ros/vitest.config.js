import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/ros/**/*.test.ts"],
    globalSetup: [`${import.meta.dirname}/../support/state-home.ts`, `${import.meta.dirname}/workspace.ts`],
    // Gazebo wants the machine to itself.
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 120_000,
  },
});
