import { expect, test } from "vitest";
import { createCheckSemaphore } from "../../src/check/semaphore.ts";

const { signal } = new AbortController();
const rateLimited = { code: "RATE_LIMITED" };

test("one extra permit is granted only while a single other tenant holds all permits", async () => {
  const { acquire } = createCheckSemaphore(2, false);
  const permit = await acquire(signal, "heavy");
  await acquire(signal, "heavy");
  await expect(acquire(signal, "heavy")).rejects.toMatchObject(rateLimited);
  await acquire(signal, "light");
  await expect(acquire(signal, "third")).rejects.toMatchObject(rateLimited);
  permit[Symbol.dispose]();
  await expect(acquire(signal, "heavy")).rejects.toMatchObject(rateLimited);
  await expect(acquire(signal, "third")).rejects.toMatchObject(rateLimited);
});

test("an aborted waiter leaves the queue, and the next waiter gets the released permit", async () => {
  const { acquire } = createCheckSemaphore(1, true);
  const permit = await acquire(signal);
  const caller = new AbortController();
  const [aborted, queued] = [acquire(caller.signal), acquire(signal)];
  caller.abort(new Error("Aborted"));
  await expect(aborted).rejects.toThrow("Aborted");
  permit[Symbol.dispose]();
  await expect(queued).resolves.toBeDefined();
});
