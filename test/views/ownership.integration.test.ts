// A view belongs to the key that made it.
import { beforeAll, expect, test } from "vitest";
import { ANONYMOUS_CALLER, createFullScopeCaller, toViewWriter } from "../../src/auth/permissions.ts";
import { generateViewId } from "../../src/store/views.ts";
import {
  callRenderView,
  createDirectoryWithFiles,
  createRowLayout,
  LAB_MODULE,
} from "../support/dashboards.ts";
import { callTool, parseResultJson, startServer, type TestServer } from "../support/server.ts";
import { describeEachEngine, openTestStore } from "../support/store.ts";

let server: TestServer;
beforeAll(async () => {
  const files = createDirectoryWithFiles({ "salaries.csv": "grade,salary\nA,91000\n" });
  server = await startServer([
    "--files",
    files,
    "--module",
    LAB_MODULE,
    "--max-account-view-bytes",
    String(2 ** 20),
  ]);
});

const connectWithKey = async (scopes: string, modules?: string[]) =>
  server.client({ key: await server.createKey(scopes, { modules }) });
const getErrorCode = (result: any) => (result.isError ? parseResultJson(result).code : undefined);
const salaries = {
  steps: [{ id: "salaries", step: "file:read", args: { path: "salaries.csv" } }],
  layout: createRowLayout({ widget: "table", props: { from: "salaries" } }),
};

test("a key with fewer scopes or modules can neither read nor change another key's view", async () => {
  const owner = await connectWithKey("execute");
  const { viewId } = (await callRenderView(owner, salaries)).structuredContent;
  const derivedId = (await callTool(owner, "refresh-view", { viewId })).structuredContent.viewId;
  for (const other of [await connectWithKey("read"), await connectWithKey("execute", ["lab"])]) {
    for (const id of [viewId, derivedId]) {
      expect(getErrorCode(await callTool(other, "get_view", { viewId: id }))).toBe("FORBIDDEN_VIEW");
      expect(getErrorCode(await callTool(other, "refresh-view", { viewId: id, steps: [], layout: [] }))).toBe(
        "FORBIDDEN_VIEW",
      );
    }
  }
  expect(JSON.stringify(await callTool(owner, "get_view", { viewId }))).toContain("91000");
});

test("a key with the same permissions reads and filters it, and runs none of its actions", async () => {
  const [owner, successor] = [await connectWithKey("execute"), await connectWithKey("execute")];
  const { viewId } = (await callRenderView(owner, salaries)).structuredContent;
  expect(JSON.stringify(await callTool(successor, "refresh-view", { viewId }))).toContain("91000");
  const action = { viewId, widget: "table", cell: "0.0.0", action: "load" };
  expect(getErrorCode(await callTool(successor, "execute_action", action))).toBe("FORBIDDEN_VIEW");
});

test("a heavy key loses its own views, and the message names the quota", async () => {
  const [light, heavy] = [await connectWithKey("read"), await connectWithKey("read")];
  const renderText = async (client, length: number) =>
    (await callTool(client, "render_widget", { widget: "custom", data: "x".repeat(length) }))
      .structuredContent;
  const { viewUrl } = await renderText(light, 10);
  const heavyViews = [];
  for (let index = 0; index < 15; index++) heavyViews.push(await renderText(heavy, 200_000));
  expect((await fetch(viewUrl)).status).toBe(200);
  expect((await fetch(heavyViews.at(-1).viewUrl)).status).toBe(200);
  const evicted = await fetch(heavyViews[0].viewUrl);
  expect([evicted.status, await evicted.text()]).toEqual([404, expect.stringContaining("quota of 1 MB")]);
  expect(
    parseResultJson(await callTool(heavy, "get_view", { viewId: heavyViews[0].viewId })).message,
  ).toContain("quota of 1 MB");
});

describeEachEngine((newLocation) => {
  async function openSmallStore() {
    const store = openTestStore({ ...(await newLocation()), maxAccountViewBytes: 160_000 });
    const operator = createFullScopeCaller(await store.accounts.getByName("owner"));
    async function createViews(count: number, keyId?: string, baseId?: string) {
      const ids = Array.from({ length: count }, generateViewId);
      for (const id of ids)
        await store.views.create(id, toViewWriter({ ...operator, keyId }), "x".repeat(10_001), baseId);
      return ids;
    }
    const countStored = async (ids: string[]) =>
      (await Promise.all(ids.map(store.views.findHead))).filter(Boolean).length;
    return { store, createViews, countStored };
  }

  test("derived views are evicted first, and never evict a base view", async () => {
    const { createViews, countStored } = await openSmallStore();
    const baseIds = await createViews(10, "key_a");
    const derivedIds = await createViews(30, "key_a", baseIds[0]);
    expect([await countStored(baseIds), await countStored(derivedIds)]).toEqual([10, 4]);
    const laterIds = await createViews(4, "key_b");
    expect([await countStored([...baseIds, ...laterIds]), await countStored(derivedIds)]).toEqual([14, 0]);
    const lastIds = await createViews(2, "key_b", laterIds[0]);
    expect([await countStored([...baseIds, ...laterIds]), await countStored(lastIds.slice(1))]).toEqual([
      14, 1,
    ]);
  });

  test("keys over the quota converge on equal shares, and a light key loses nothing", async () => {
    const { store, createViews, countStored } = await openSmallStore();
    const anonymousId = generateViewId();
    await store.views.create(anonymousId, toViewWriter(ANONYMOUS_CALLER), "{}");
    const groups = [await createViews(2), await createViews(20, "key_a"), await createViews(20, "key_b")];
    expect(await Promise.all([[anonymousId], ...groups].map(countStored))).toEqual([1, 2, 6, 6]);
  });
});
