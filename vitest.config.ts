import { defineConfig } from "vitest/config";

// Tests run the built code as Node loads it, so they share modules with what the registry imports.
const common = { server: { deps: { external: [/\/dist\//] } }, expect: { poll: { timeout: 20_000, interval: 25 } } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: "chaos",
          include: ["test/chaos/**/*.test.ts"],
          fileParallelism: false,
          testTimeout: 3_600_000,
        },
      },
      {
        test: {
          ...common,
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/integration/**", "test/chaos/**"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          ...common,
          name: "integration",
          include: ["test/integration/**/*.test.ts"],
          fileParallelism: false,
          testTimeout: 300_000,
          hookTimeout: 1_800_000,
        },
      },
    ],
  },
});
