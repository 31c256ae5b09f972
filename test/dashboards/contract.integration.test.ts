import { beforeAll, describe, expect, test } from "vitest";
import { callRenderView, createRowLayout, getCellElements, getTextContent } from "../support/dashboards.ts";
import { callTool, parseResultJson, startServer, type TestServer } from "../support/server.ts";

let server: TestServer;
let client: any;

beforeAll(async () => {
  server = await startServer(["--demo"]);
  client = await server.client();
});

const article = {
  keys: { "articles:articleId": "1" },
  steps: [{ id: "article", step: "articles:resolve-article" }],
  layout: { rows: [{ row: [{ widget: "articles:article-card", span: 6 }] }] },
};

const orders = {
  keys: { "orders:customerId": "c-1" },
  steps: [
    { id: "customer", step: "orders:resolve-customer" },
    { id: "orders", step: "orders:list-customer-orders" },
  ],
  layout: createRowLayout({ widget: "orders:kpi" }, { widget: "orders:table", span: 7 }),
};

const getSummary = (result: any) => result.content[0].text.split("\n\n")[0];
const getSpans = (result: any) => getCellElements(result).map((cell) => cell.attrs.style);

describe("render-view", () => {
  test("answers a bare POST with no key and no handshake", async () => {
    const response = await fetch(`${server.url}/mcp`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method: "tools/call",
        params: { name: "render-view", arguments: article },
      }),
    });
    const { result } = await response.json();
    const { _refreshParams, layout, context } = result.structuredContent;
    const found = context.keys["articles:article"];

    expect(_refreshParams).toEqual(article);
    expect(layout).toEqual(article.layout);
    expect(Object.keys(found)).toEqual(["id", "title", "author", "publishedAt", "body"]);
    expect(context).toEqual({
      keys: { "articles:articleId": "1", "articles:article": found },
      stepIds: ["article"],
      stepData: {
        article: {
          data: found,
          keys: { "articles:article": found },
          _app: "articles",
          _dataType: "articles:article",
        },
      },
      errors: [],
    });
    expect(getSummary(result)).toBe("View\nSteps: article\nKeys: articles:articleId, articles:article");
    expect(getTextContent(result.structuredContent.tree)).toContain(found.title);
    expect(result._meta).toBeUndefined();
  });

  test("takes every form of a layout, also as JSON text", async () => {
    const { rows } = article.layout;
    const forms = [rows, { rows }, { tabs: [{ label: "Article", rows }] }];
    for (const layout of [...forms, JSON.stringify(rows), JSON.stringify(JSON.stringify({ rows }))]) {
      const result = await callRenderView(client, { ...article, layout });
      expect(result.structuredContent.layout).toEqual(layout);
      expect(getSpans(result)).toEqual(["--wg-span:6"]);
    }
  });

  test("gives a cell without a span its widget's size", async () => {
    expect(getSpans(await callRenderView(client, orders))).toEqual(["--wg-span:6", "--wg-span:7"]);
  });

  test("leaves cancelled orders out of the demo's revenue, and lists the newest first", async () => {
    const { keys, stepData } = (await callRenderView(client, orders)).structuredContent.context;
    const days = keys["orders:orderList"].map((order) => order.placedAt);
    expect(days).toEqual(days.toSorted().reverse());
    expect(stepData.orders.data.kpi).toMatchObject({
      counts: { total: 7, open: 1, paid: 2, shipped: 3, cancelled: 1 },
      revenueCents: 1_145_600,
    });
  });

  test("formats its summary for an empty view, an empty title and errors", async () => {
    expect(getSummary(await callRenderView(client, { layout: [], title: "" }))).toBe("Steps: none\nKeys: ");
    const failed = await callRenderView(client, {
      ...orders,
      keys: { "orders:customerId": "c-9" },
      title: "Orders",
    });
    expect(failed.isError).toBeFalsy();
    expect(getSummary(failed).split("\n")).toEqual([
      "Orders",
      "Steps: none",
      "Keys: orders:customerId",
      'Errors: customer: Unknown customer id: "c-9".; orders: Missing required keys: orders:customer',
    ]);
  });

  test("refuses a pipeline with every issue in its exact text, and the advice separately", async () => {
    const steps = [{ id: "a", step: "articles:resolve-articel" }, orders.steps[1]];
    const result = await callRenderView(client, {
      steps,
      layout: createRowLayout({ widget: "orders:kpis" }),
    });
    expect(result.isError).toBe(true);
    expect(result.structuredContent).toBeUndefined();
    expect(result.content[0].text).toBe(
      'Pipeline validation failed: Step "articles:resolve-articel" not registered; ' +
        'Step "orders" requires key "orders:customer" but no earlier step produces it',
    );
    expect(result.content[1].text).toContain('Did you mean "articles:resolve-article"?');
    expect(result.content[1].text).toContain("list the step orders:resolve-customer first");
    expect(result.content[1].text).toContain('Did you mean "orders:kpi"?');
  });

  test("skips an optional step that is unknown, lacks keys, lacks the scope or fails", async () => {
    const steps = [
      { id: "unknown", step: "no:such" },
      orders.steps[1],
      { id: "file", step: "file:read", args: { path: "a.csv" } },
      article.steps[0],
    ].map((step) => ({ ...step, optional: true }));
    const result = await callRenderView(client, { keys: { "articles:articleId": "9" }, steps, layout: [] });
    expect(result.structuredContent.context).toMatchObject({ stepIds: [], errors: [] });
  });

  test("treats __proto__ as a name like any other", async () => {
    const args = JSON.parse('{"keys": {"__proto__": [{"n": 41}]}}');
    const result = await callRenderView(client, {
      ...args,
      layout: createRowLayout({ widget: "table", props: { from: "__proto__" } }),
    });
    expect(getTextContent(getCellElements(result)[0])).toContain("41");
    const missing = await callRenderView(client, {
      layout: createRowLayout({ widget: "table", props: { from: "constructor" } }),
    });
    expect(parseResultJson(missing).code).toBe("UNKNOWN_KEY");
  });
});

describe("the tools", () => {
  test("refresh-view gives the same view from _refreshParams", async () => {
    const first = (await callRenderView(client, orders)).structuredContent;
    const again = (await callTool(client, "refresh-view", first._refreshParams)).structuredContent;
    expect([again.context, again.tree]).toEqual([first.context, first.tree]);
  });

  test("the refresh tool is app-only, and may be renamed", async () => {
    const renamed = await (await startServer(["--refresh-tool-name", "again"])).client();
    const { tools } = await renamed.listTools();
    const [view, refresh] = ["render-view", "again"].map(
      (name) => tools.find((tool) => tool.name === name) as any,
    );
    expect(refresh._meta.ui).toEqual({ resourceUri: view._meta.ui.resourceUri, visibility: ["app"] });
    expect(view._meta["vitrine/refreshTool"]).toBe("again");
    expect(tools.map(({ name }) => name)).not.toContain("refresh-view");
    expect((await callRenderView(renamed, { layout: [] })).structuredContent.refresh.tool).toBe("again");
  });

  test("their definitions take at most 5,000 characters of the model's context", async () => {
    const { tools } = await (await server.client({ key: await server.createKey("execute") })).listTools();
    const ours = tools.filter(({ name }) => /^render-view$|manifest|dashboard/.test(name));
    const seen = ours.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    expect(seen).toHaveLength(6);
    expect(JSON.stringify(seen).length).toBeLessThanOrEqual(5000);
  });

  test("the manifest lists modules, built-in steps and catalog kinds", async () => {
    const manifest = parseResultJson(await callTool(client, "get-framework-manifest"));
    expect(manifest).toMatchObject({
      activeApps: ["articles", "orders"],
      pipelines: [],
      files: [],
      servers: [],
    });
    expect(manifest.steps.map(({ id }) => id)).toEqual(
      expect.arrayContaining([
        "orders:resolve-customer",
        "mcp:call",
        "action:run",
        "file:read",
        "data:query",
      ]),
    );
    expect(manifest.widgets.find(({ id }) => id === "orders:kpi")).toMatchObject({
      app: "orders",
      requires: ["orders:customer"],
      consumes: ["orders:dashboard"],
      size: "half",
    });
    expect(manifest.widgets.find(({ id }) => id === "chart")).toEqual({
      id: "chart",
      app: "catalog",
      description: expect.any(String),
      requires: [],
      size: "half",
    });
    expect(manifest.keyContracts).toContainEqual({
      key: "orders:customer",
      producedBy: ["orders:resolve-customer"],
      consumedBy: ["orders:list-customer-orders"],
      optionallyConsumedBy: [],
    });
  });
});
