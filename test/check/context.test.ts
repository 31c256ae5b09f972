import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { createHostPagePool } from "../../src/check/browser/pool.ts";
import { CheckContext, type CheckContextOptions } from "../../src/check/context.ts";
import { createGuard } from "../../src/network/guard.ts";

const waitForever = () => new Promise<never>(() => {});

function createContext(options: Partial<CheckContextOptions> = {}): CheckContext {
  const { signal } = new AbortController();
  return new CheckContext({
    pool: createHostPagePool({}),
    guard: createGuard(),
    timeoutMs: 10_000,
    signal,
    ...options,
  });
}

test("a timeout rejects with the last stage, and aborts the server's requests", async () => {
  await using context = createContext({ timeoutMs: 20 });
  context.reportProgress("Rendering");
  await expect(context.run(waitForever)).rejects.toMatchObject({
    code: "TIMEOUT",
    message: "The check timed out after 0.02 s. Its last stage was: Rendering.",
  });
  expect(context.callOptions.signal?.aborted).toBe(true);
});

test("the caller's abort rejects with its reason", async () => {
  const caller = new AbortController();
  await using context = createContext({ signal: caller.signal });
  const pendingRun = context.run(waitForever);
  caller.abort(new Error("Aborted"));
  await expect(pendingRun).rejects.toBe(caller.signal.reason);
});

test("after `run` resolves, neither the timeout nor the caller's abort applies", async () => {
  const caller = new AbortController();
  await using context = createContext({ signal: caller.signal, timeoutMs: 10 });
  expect(await context.run(async () => "opened")).toBe("opened");
  caller.abort();
  await sleep(30);
  expect(context.signal.aborted).toBe(false);
});

test("every disposal waits for all clean-ups, which run once even if one throws", async () => {
  const context = createContext();
  const closeServer = vi.fn(() => sleep(20));
  context.defer(closeServer);
  context.defer(() => Promise.reject(new Error("Failed")));
  void context[Symbol.asyncDispose]();
  await context[Symbol.asyncDispose]();
  expect(closeServer).toHaveResolvedTimes(1);
  expect(context.signal.aborted).toBe(true);
});

test("a clean-up that is registered after disposal runs immediately", async () => {
  const context = createContext();
  await context[Symbol.asyncDispose]();
  const cleanUp = vi.fn();
  context.defer(cleanUp);
  expect(cleanUp).toHaveBeenCalledOnce();
});
