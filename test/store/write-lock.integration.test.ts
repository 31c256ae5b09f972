import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { issueApiKey } from "../../src/auth/keys.ts";
import { SCOPES } from "../../src/auth/permissions.ts";
import type { StoreOptions } from "../../src/store/store.ts";
import {
  createCardInput,
  createFullScopeKey,
  fetchStatus,
  fetchToolResult,
  postToolCall,
  startServerOnStore,
} from "../support/deployment.ts";
import { createSqliteOptions, openTestStore } from "../support/store.ts";

/** Takes the write lock on a separate connection, and returns the function that releases it. */
function acquireWriteLock({ dataDir }: StoreOptions) {
  const database = new DatabaseSync(join(dataDir, "vitrine.db"), { timeout: 10_000 });
  database.exec("begin immediate");
  const release = () => database[Symbol.dispose]();
  onTestFinished(release);
  return release;
}

const isPending = (promise: Promise<unknown>) =>
  Promise.race([Promise.allSettled([promise]).then(() => false), sleep(200, true)]);

test("a server answers reads while its writes wait for the lock, and then completes the writes", async () => {
  const location = await createSqliteOptions();
  const key = await createFullScopeKey(location);
  const { url } = await startServerOnStore(location, ["--public-url", "https://vitrine.example"]);
  const renderCard = async (key: string | undefined, args: unknown) =>
    (await fetchToolResult(url, key, "render_widget", args)).structuredContent.viewId;
  const [keyViewId, anonymousViewId] = [
    await renderCard(key, createCardInput("Ghent")),
    await renderCard(undefined, createCardInput("Porto")),
  ];
  const store = openTestStore(location);
  const owner = await store.accounts.getByName("owner");
  const unusedKey = await issueApiKey(store, owner.id, { scopes: SCOPES });

  const releaseLock = acquireWriteLock(location);
  const writes = [
    renderCard(key, createCardInput("Oslo")),
    renderCard(key, { widget: "card", data: { note: "x".repeat(600_000) } }),
    fetchToolResult(url, key, "save-dashboard", { name: "Ports", layout: [] }),
  ];
  expect(await isPending(Promise.race(writes))).toBe(true);

  expect(await fetchStatus(`${url}/healthz`)).toBe(200);
  expect(
    (await fetchToolResult(url, key, "get_view", { viewId: keyViewId })).structuredContent.text,
  ).toContain("Ghent");
  // These two reads also update a rate bucket and `last_used_at`.
  const anonymousView = await fetchToolResult(url, undefined, "get_view", { viewId: anonymousViewId });
  expect(anonymousView.structuredContent.text).toContain("Porto");
  expect((await fetchToolResult(url, unusedKey.key, "list-dashboards")).structuredContent.items).toEqual([]);
  expect(await isPending(Promise.race(writes))).toBe(true);

  releaseLock();
  const [smallViewId, largeViewId] = await Promise.all(writes);
  expect((await store.views.read(smallViewId))?.text).toContain("Oslo");
  expect((await store.views.read(largeViewId))?.text.length).toBeGreaterThan(600_000);
  expect(await store.dashboards.list(owner.id)).toMatchObject([{ name: "Ports" }]);
  await expect.poll(async () => (await store.keys.list(owner.id))[1].lastUsedAt).toBeDefined();
});

test("a server that starts under the lock serves reads", async () => {
  const location = await createSqliteOptions();
  const key = await createFullScopeKey(location);
  acquireWriteLock(location);
  const { url } = await startServerOnStore(location);
  expect((await postToolCall(url, key, "list-dashboards", {})).status).toBe(200);
  expect(await openTestStore(location).facts.get("url")).toBeUndefined();
});

test("a rate limit holds under the lock, and its tokens are stored afterwards", async () => {
  const location = await createSqliteOptions();
  const store = openTestStore(location);
  const rate = { perMinute: 1, burst: 4 };
  expect(await store.rates.tryAcquire("client", rate)).toBe(0);

  const releaseLock = acquireWriteLock(location);
  const delays = await Promise.all(Array.from({ length: 8 }, () => store.rates.tryAcquire("client", rate)));
  expect(delays.filter((delay) => delay === 0)).toHaveLength(3);
  expect(await store.rates.tryAcquire("client", rate)).toBeGreaterThan(0);
  expect(await store.rates.tryAcquire("other client", rate)).toBe(0);

  releaseLock();
  await store.ping();
  expect(await openTestStore(location).rates.tryAcquire("client", rate)).toBeGreaterThan(0);
});

test("a waiting sweep or large write does not delay reads", async () => {
  const location = await createSqliteOptions();
  const store = openTestStore(location);
  const owner = await store.accounts.getByName("owner");

  const releaseLock = acquireWriteLock(location);
  const writes = [
    store.sweep(),
    store.database.transactLarge((trx) => trx.updateTable("accounts").set({ name: "renamed" }).execute()),
  ];
  await setImmediate();
  expect(await store.accounts.findById(owner.id)).toMatchObject({ name: "owner" });
  expect(await isPending(Promise.race(writes))).toBe(true);

  releaseLock();
  await Promise.all(writes);
  expect(await store.accounts.findById(owner.id)).toMatchObject({ name: "renamed" });
});

test("a migration waits for the lock without blocking the event loop", async () => {
  const location = await createSqliteOptions();
  const releaseLock = acquireWriteLock(location);
  const owner = openTestStore(location).accounts.getByName("owner");
  expect(await isPending(owner)).toBe(true);
  releaseLock();
  expect(await owner).toMatchObject({ name: "owner" });
});

test("queued writes time out 10 s after they were issued, and the store recovers", async () => {
  const location = await createSqliteOptions();
  const store = openTestStore(location);
  await store.ping();
  const releaseLock = acquireWriteLock(location);
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());

  const writes = [store.accounts.add("finance"), store.facts.set("url", "https://vitrine.example")];
  expect(await isPending(Promise.race(writes))).toBe(true);
  vi.advanceTimersByTime(10_001);
  const reason = { code: "STORE_UNAVAILABLE", message: expect.stringContaining("timed out after 10000 ms") };
  expect(await Promise.allSettled(writes)).toMatchObject([{ reason }, { reason }]);

  releaseLock();
  expect(await store.accounts.add("finance")).toMatchObject({ name: "finance" });
});

test("a read neither waits for nor sees this process's open transaction", async () => {
  const store = openTestStore(await createSqliteOptions());
  await store.facts.set("url", "committed");
  const transaction = store.database.transact(async (trx) => {
    await trx.updateTable("facts").set({ value: "uncommitted" }).where("name", "=", "url").execute();
    return store.facts.get("url");
  });
  expect(await transaction).toBe("committed");
});
