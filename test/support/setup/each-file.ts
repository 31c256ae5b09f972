import * as fc from "fast-check";
import { afterAll, vi } from "vitest";
import { runCleanups } from "../cleanup.ts";

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20270102), numRuns: Number(process.env.RUNS ?? 200) });

// The developer's own settings and store must not reach the code under test.
for (const name of Object.keys(process.env))
  if (/^VITRINE_(?!CHROMIUM|NO_SANDBOX)/.test(name)) delete process.env[name];

afterAll(async () => {
  vi.useRealTimers().restoreAllMocks().unstubAllEnvs();
  await runCleanups();
});
