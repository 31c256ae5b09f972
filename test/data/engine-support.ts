import { afterAll } from "vitest";
import { createEngine } from "../../src/data/engine/client.ts";

export const TEST_LIMITS = {
  queryTimeoutMs: 60_000,
  queryMemoryBytes: 2 ** 30,
  querySpillBytes: 2 ** 30,
  resultBytes: 2 ** 26,
  fileBytes: 2 ** 30,
  workbookBytes: 2 ** 26,
};

/** Starts an engine that stops when the test file ends. Call it at the top level of the file. */
export function startEngine(limits = {}, directories: string[] = []) {
  const engine = createEngine({ limits: { ...TEST_LIMITS, ...limits }, anonymousLimits: TEST_LIMITS });
  afterAll(() => engine.close());
  return { engine: engine.createSession({ id: "owner", directories }), createSession: engine.createSession };
}
