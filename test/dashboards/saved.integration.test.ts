import { beforeAll, expect, test } from "vitest";
import { createOperatorContext } from "../../src/app/context.ts";
import { restoreDashboard } from "../../src/app/saved-dashboards.ts";
import { createServices } from "../../src/app/services.ts";
import { callRenderView, createRowLayout } from "../support/dashboards.ts";
import { callTool, parseResultJson, startServer, type TestServer } from "../support/server.ts";

let server: TestServer;
let client: any;

beforeAll(async () => {
  server = await startServer(["--demo"]);
  client = await server.client({ key: await server.createKey("execute") });
});

const view = {
  keys: { "articles:articleId": "1", note: "kept" },
  steps: [{ id: "article", step: "articles:resolve-article" }],
  layout: createRowLayout({ widget: "articles:article-card" }),
};

const saveDashboard = async (args: any) => (await callTool(client, "save-dashboard", args)).structuredContent;
const loadDashboard = async (id: string, more = {}) =>
  (await callTool(client, "load-dashboard", { id, ...more })).structuredContent;

test("saves, lists, loads and deletes", async () => {
  const first = await saveDashboard({ ...view, name: "First" });
  const saved = await callTool(client, "save-dashboard", {
    ...view,
    name: "Second",
    description: "More",
    title: "T",
  });
  const { id, createdAt, updatedAt } = saved.structuredContent;
  expect(saved.content[0].text).toBe(`Saved dashboard "Second" (${id}).`);
  expect(await loadDashboard(id)).toMatchObject({
    ...view,
    id,
    name: "Second",
    schemaVersion: 1,
    createdAt,
    updatedAt,
  });

  const listed = await callTool(client, "list-dashboards");
  expect(parseResultJson(listed)).toEqual(listed.structuredContent);
  expect(listed.structuredContent.items).toEqual([
    { id, name: "Second", description: "More", title: "T", updatedAt },
    { id: first.id, name: "First", updatedAt: first.updatedAt },
  ]);

  expect(await callTool(client, "delete-dashboard", { id })).toMatchObject({
    content: [{ text: `Deleted dashboard "${id}"` }],
    structuredContent: { deleted: true },
  });
  for (const tool of ["load-dashboard", "delete-dashboard"]) {
    expect(await callTool(client, tool, { id })).toMatchObject({
      isError: true,
      content: [{ text: `Dashboard "${id}" not found.` }],
    });
  }
});

test("an update keeps the omitted fields, and the previous version can be loaded and restored", async () => {
  await saveDashboard({ ...view, id: "mine", name: "Old", description: "Stays" });
  await saveDashboard({ id: "mine", name: "New", layout: [] });
  expect(await loadDashboard("mine")).toMatchObject({
    name: "New",
    description: "Stays",
    steps: view.steps,
    layout: [],
  });
  expect(await loadDashboard("mine", { previous: true })).toMatchObject({ name: "Old", layout: view.layout });

  const services = await createServices({ dataDir: server.dataDir });
  const account = await services.store.accounts.getByName("owner");
  await restoreDashboard(createOperatorContext(services, account), { id: "mine" });
  await services.close();
  expect([
    (await loadDashboard("mine")).name,
    (await loadDashboard("mine", { previous: true })).name,
  ]).toEqual(["Old", "New"]);
});

test("saves a view by its id, and opens it by name with other keys", async () => {
  const { viewId } = (await callRenderView(client, view)).structuredContent;
  await saveDashboard({ viewId, name: "Reading" });
  const opened = await callRenderView(client, { dashboard: "reading", keys: { "articles:articleId": "2" } });
  expect(opened.structuredContent).toMatchObject({
    title: "Reading",
    context: { keys: { note: "kept", "articles:article": { id: "2" } } },
  });
  expect(parseResultJson(await callRenderView(client, { dashboard: "Readng" })).message).toContain(
    'Did you mean "Reading"?',
  );
});

test("warns of an unknown widget, and refuses an invalid layout", async () => {
  expect(
    (await saveDashboard({ name: "Early", layout: createRowLayout({ widget: "later:card" }) }))
      .unknownWidgets,
  ).toEqual(["later:card"]);
  const getSaveError = async (args: any) =>
    parseResultJson(await callTool(client, "save-dashboard", { name: "Bad", ...args }));
  expect(
    (await getSaveError({ layout: createRowLayout({ widget: "articles:article-card", span: 20 }) })).path,
  ).toBe("layout.0.row.0.span");
  expect((await getSaveError({})).path).toBe("layout");
  expect((await getSaveError({ layout: [], steps: [{ id: "a" }] })).path).toBe("steps.0.step");
  expect((await getSaveError({ layout: [], name: " " })).path).toBe("name");
  expect((await getSaveError({ layout: [], keys: { big: "x".repeat(100_000) } })).code).toBe(
    "LIMIT_EXCEEDED",
  );
});

test("belongs to its account, and needs the scope execute", async () => {
  await saveDashboard({ ...view, id: "ours", name: "Ours" });
  await server.addAccount("other");
  const other = await server.client({ key: await server.createKey("execute", { account: "other" }) });
  expect((await callTool(other, "list-dashboards")).structuredContent.items).toEqual([]);
  expect((await callRenderView(other, { dashboard: "Ours" })).isError).toBe(true);
  await callTool(other, "save-dashboard", { id: "ours", name: "Theirs", layout: [] });
  await callTool(other, "delete-dashboard", { id: "ours" });
  expect((await loadDashboard("ours")).name).toBe("Ours");

  const reader = await server.client({ key: await server.createKey() });
  expect(parseResultJson(await callRenderView(reader, { dashboard: "Ours" })).code).toBe("FORBIDDEN_SCOPE");
  expect(parseResultJson(await callTool(reader, "load-dashboard", { id: "ours" })).code).toBe(
    "FORBIDDEN_SCOPE",
  );
});
