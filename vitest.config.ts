import { availableParallelism } from "node:os";
import { defineConfig, type TestUserConfig } from "vitest/config";

/** A project's global set-up runs only if one of its test files does. */
function defineProject(name: string, services: string[], options: TestUserConfig) {
  const globalSetup = services.map((service) => `test/support/setup/${service}.ts`);
  return { extends: true as const, test: { name, globalSetup, ...options } };
}

export default defineConfig({
  test: {
    projects: [
      defineProject("unit", [], {
        include: ["test/**/*.test.ts"],
        exclude: ["**/*.{integration,browser}.test.ts", "test/package/**"],
      }),
      defineProject("integration", ["chromium", "postgres"], { include: ["test/**/*.integration.test.ts"] }),
      // A designer test audits many pages, which takes minutes on a loaded machine.
      defineProject("browser", ["chromium"], {
        include: ["test/**/*.browser.test.ts"],
        testTimeout: 300_000,
      }),
      defineProject("package", ["chromium"], { include: ["test/package/*.test.ts"] }),
    ],
    setupFiles: ["test/support/setup/each-file.ts"],
    // A worker loads src/ and the libraries once for all of its files, so a file must undo what it changes globally.
    isolate: false,
    // The default clears every mock before each test, including those of concurrent tests.
    clearMocks: false,
    // Tests spend much of their time waiting for timers and child processes.
    maxWorkers: availableParallelism() + 1,
    // Timeouts only detect a hang. Speed is measured in bench/.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
