// One account's heavy work is in progress, and another's small render must finish before it does.
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { createRowLayout, resolveProjectPath } from "../../support/dashboards.ts";
import {
  createCardInput,
  createFullScopeKey,
  fetchToolResult,
  runCliOnStore,
  startBlockingApi,
  startServerOnStore,
  writeTempFile,
} from "../../support/deployment.ts";
import { createAppHtml } from "../../support/mcp-app.ts";
import { createSqliteOptions, describeEachEngine } from "../../support/store.ts";

const smallView = {
  keys: { rows: [{ port: "Ghent" }] },
  steps: [{ id: "ports", step: "data:query", args: { from: "rows" } }],
  layout: createRowLayout({ widget: "table", props: { from: "ports" } }),
};

async function expectSmallRenders(url: string, key: string) {
  const results = await Promise.all([
    fetchToolResult(url, key, "render_widget", createCardInput("Ghent")),
    fetchToolResult(url, key, "render-view", smallView),
  ]);
  for (const { structuredContent } of results) {
    expect(structuredContent.viewId).toBeDefined();
    expect(JSON.stringify(structuredContent.tree)).toContain("Ghent");
  }
}

describeEachEngine((createLocation) => {
  test("many large views", async () => {
    const location = await createLocation();
    const [heavy, light] = [await createFullScopeKey(location), await createFullScopeKey(location, "light")];
    const lines = Array.from({ length: 100_000 }, (_, index) => `${index},Port ${index % 977},${index % 31}`);
    const file = writeTempFile("crates.csv", `id,port,crates\n${lines.join("\n")}`);
    const { url } = await startServerOnStore(location, ["--files", dirname(file)]);
    await expectSmallRenders(url, light);

    let done = 0;
    const largeRenders = Array.from({ length: 20 }, async () => {
      const { structuredContent } = await fetchToolResult(url, heavy, "render-view", {
        steps: [
          { id: "rows", step: "file:read", args: { path: "crates.csv" } },
          { id: "sorted", step: "data:query", args: { from: "rows", sort: "port" } },
        ],
        layout: createRowLayout({ widget: "table", props: { from: "sorted" } }),
      });
      done++;
      return structuredContent.viewId;
    });
    await Promise.race(largeRenders);
    for (let round = 0; round < 3; round++) await expectSmallRenders(url, light);
    expect(done).toBeLessThan(largeRenders.length);
    expect(await Promise.all(largeRenders)).not.toContain(undefined);
  });
});

test("a slow upstream", async () => {
  const [location, api] = [await createSqliteOptions(), await startBlockingApi()];
  const [heavy, light] = [await createFullScopeKey(location), await createFullScopeKey(location, "light")];
  await runCliOnStore(location, ["import", api.actionFile]);
  const { url } = await startServerOnStore(location, api.trust);

  const blockedRenders = Array.from({ length: 40 }, () =>
    fetchToolResult(url, heavy, "render-view", api.view),
  );
  await expect.poll(api.waiting).toBe(40);
  await expectSmallRenders(url, light);
  api.release();
  for (const result of await Promise.all(blockedRenders))
    expect(JSON.stringify(result)).toContain("Released");
});

test("a hung widget", async () => {
  const location = await createSqliteOptions();
  const [heavy, light] = [await createFullScopeKey(location), await createFullScopeKey(location, "light")];
  const view = writeTempFile("view.html", createAppHtml({ onResult: 'await call("hanging"); for (;;);' }));
  const api = await startBlockingApi();
  const server = [process.execPath, resolveProjectPath("test/fixtures/hanging-app.js"), view, api.trust[1]];
  await runCliOnStore(location, ["server", "add", "hung", "--", ...server]);
  await runCliOnStore(location, [
    "server",
    "add",
    "stock",
    "--account",
    "light",
    "--",
    process.execPath,
    resolveProjectPath("examples/check/server.js"),
  ]);
  const { url } = await startServerOnStore(location, ["--check-concurrency", "1"]);

  let done = false;
  const hungCheck = fetchToolResult(url, heavy, "check_app", { serverId: "hung", toolName: "show" }).finally(
    () => (done = true),
  );
  await expect.poll(api.waiting, { timeout: 60_000 }).toBe(1);
  api.release();
  await expectSmallRenders(url, light);
  expect(done).toBe(false);
  const other = await fetchToolResult(url, light, "check_app", { serverId: "stock", toolName: "show-stock" });
  expect(JSON.stringify(other)).toContain("12 crates in stock");
  expect(JSON.stringify(await hungCheck)).toMatch(/hung|unresponsive|TIMEOUT/i);
});
