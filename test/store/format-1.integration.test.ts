// test/fixtures/store-1 is a store of format 1 and its backup, with every kind of row, dated so that none expires.
// Every later release must open both completely. Never regenerate them: a new format gets its own directory.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { authenticateKey } from "../../src/auth/keys.ts";
import { decryptSecret } from "../../src/catalog/secrets.ts";
import { getCookieName } from "../../src/interfaces/web/session.ts";
import type { StoreOptions } from "../../src/store/store.ts";
import { resolveProjectPath } from "../support/dashboards.ts";
import { fetchToolResult, postToolCall, runCliOnStore, startServerOnStore } from "../support/deployment.ts";
import { createSqliteOptions, describeEachEngine, openTestStore } from "../support/store.ts";

const fixture = (name: string) => resolveProjectPath(`test/fixtures/store-1/${name}`);
const {
  masterKey: secretKey,
  key,
  limitedKey,
  session,
  dashboard,
  views,
} = JSON.parse(readFileSync(fixture("known.json"), "utf8"));

async function expectAllRows(location: StoreOptions) {
  const { url } = await startServerOnStore(location, ["--public-url", "https://vitrine.example"]);
  const fetchResultText = async (name: string, args = {}) =>
    JSON.stringify(await fetchToolResult(url, key, name, args));

  expect(
    await fetchResultText("render_widget", { widget: "berth", data: { port: "Porto" }, theme: "harbour" }),
  ).toMatch(/Berth in Porto.*#0a7f5a|#0a7f5a.*Berth in Porto/);
  expect(await fetchResultText("list_schemas")).toContain("berth");
  expect(await fetchResultText("list_actions")).toContain("berths");
  expect(await fetchResultText("get_view", { viewId: views.anonymous })).toContain("Porto");
  expect(await fetchResultText("get_view", { viewId: views.widget })).toContain("Berth in ");
  expect(
    await fetchResultText("get_view", { viewId: views.paged, live: 0, query: { search: "Valpara" } }),
  ).toContain("Valparaíso");
  expect(await fetchResultText("get_view", { viewId: views.dashboard })).toMatch(/Ghent.{1,20}42/);
  expect(await fetchResultText("refresh-view", { viewId: views.dashboard })).toMatch(/Ghent.{1,20}42/);
  const readCompressedFixture = async (args) =>
    JSON.parse(
      (await fetchToolResult(url, key, "get_view", { viewId: views.packed, ...args })).structuredContent.text,
    );
  expect(await readCompressedFixture({ live: 0, query: { sort: "id", descending: true } })).toMatchObject({
    total: 6000,
    rows: expect.arrayContaining([[6000, "Valparaíso", "2026-12-15", null, 6.25, false]]),
  });
  const chart = await readCompressedFixture({ live: 1 });
  expect(chart.series).toMatchObject([{ ys: [5940, 5940, 5940] }]);
  expect(JSON.stringify(chart.notes)).toContain("Rows with the same Port are summed.");
  expect(await fetchResultText("render-view", { dashboard: "Crates" })).toContain("Second");
  expect(await fetchResultText("load-dashboard", { id: dashboard, previous: true })).toContain("First");

  const store = openTestStore(location);
  const { id } = await store.accounts.getByName("owner");
  const limited = { account: { name: "finance" }, scopes: ["read", "check"], modules: ["orders"] };
  expect(await authenticateKey(store, limitedKey)).toMatchObject(limited);
  const sealed = (await store.entries.list(id)).find(({ type }) => type === "secret");
  expect(decryptSecret(store, id, "port-token", sealed.body)).toBe("harbour-token");
  expect(await store.projects.list(id)).toMatchObject([
    { id: "default" },
    { details: { description: "Ports and crates" } },
  ]);
  expect(await store.servers.list(id)).toMatchObject([
    {
      projectId: "logistics",
      allowedTools: ["search"],
      timeoutMs: 9000,
      target: { headers: { "X-Key": "harbour-header" } },
    },
    { enabled: false, target: { command: "stock-server", args: ["--quiet"] } },
  ]);
  return url;
}

test("a store of format 1 opens with every row", async () => {
  const location = { ...(await createSqliteOptions()), secretKey };
  writeFileSync(join(location.dataDir, "vitrine.db"), gunzipSync(readFileSync(fixture("vitrine.db.gz"))));
  const url = await expectAllRows(location);

  // A backup leaves these two out.
  const signedIn = {
    headers: { cookie: `${getCookieName({ publicUrl: "https://vitrine.example" })}=${session}` },
  };
  expect((await fetch(`${url}/v/${views.widget}`, signedIn)).status).toBe(200);
  expect((await postToolCall(url, undefined, "list_themes", {})).status).toBe(429);
});

describeEachEngine((newLocation) => {
  test("a backup of format 1 restores every row", async () => {
    const location = { ...(await newLocation()), secretKey };
    await runCliOnStore(location, ["restore", fixture("backup.jsonl.gz")]);
    await expectAllRows(location);
  });
});
