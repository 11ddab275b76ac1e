import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/ros/**/*.test.ts"],
    globalSetup: ["test/support/state-home.ts", "test/ros/workspace.ts"],
    // Gazebo wants the machine to itself.
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 120_000,
  },
});
