import { defineConfig } from "vitest/config";

// Many tests start real processes, on machines that may be busy. The timeouts only catch a hang.
export default defineConfig({ test: { include: ["test/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } });
