import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { openStore } from "../../src/store/store.ts";
import {
  callRenderView,
  createDirectoryWithFiles,
  createRowLayout,
  findElements,
  getCellElements,
  getTextContent,
  LAB_MODULE,
} from "../support/dashboards.ts";
import {
  callTool,
  connectStdioClient,
  parseResultJson,
  startServer,
  type TestServer,
} from "../support/server.ts";

const ROWS = 30_000;
const REGIONS = ["East", "North", "West"];
const lines = Array.from(
  { length: ROWS },
  (_, index) => `order-${index},${REGIONS[index % 3]},${(index % 3) + 1}`,
);

let directory: string;
let server: TestServer;
let key: string;
let client: any;

beforeAll(async () => {
  directory = createDirectoryWithFiles({
    "orders.csv": ["order,region,amount", ...lines].join("\n"),
    "other.csv": "amount\n1\n",
    "years.csv": "country,2024,2023\nPeru,5,6\nChad,7,lots\n",
    "blank.csv": "country,sales\n",
  });
  server = await startServer(["--files", directory, "--module", LAB_MODULE]);
  key = await server.createKey("execute");
  client = await server.client({ key });
});

const fields = [
  { name: "region", options: { from: "orders", field: "region" } },
  { name: "least", type: "number", value: 1 },
];
const query = {
  from: "orders",
  where: { region: { $key: "region" }, amount: { gte: { $key: "least" } } },
  aggregate: { total: { sum: "amount" } },
};
const view = {
  keys: { file: "orders.csv" },
  steps: [
    { id: "orders", step: "file:read", args: { path: { $key: "file" } } },
    { id: "totals", step: "data:query", args: query },
  ],
  layout: createRowLayout(
    { widget: "form", props: { data: { fields } } },
    { widget: "metrics", props: { from: "totals" } },
  ),
};

const refreshView = (viewId: string, keys?: unknown) => callTool(client, "refresh-view", { viewId, keys });
const readScene = async (viewId: string) =>
  JSON.parse((await callTool(client, "get_view", { viewId })).structuredContent.text);
const computeTotal = (result: any) => result.structuredContent.context.keys.totals[0].total;
const renderViewId = async (args: any = view) =>
  (await callRenderView(client, args)).structuredContent.viewId;

describe("what leaves the server", () => {
  test("the model reads columns and small values, and a sample stands for rows that no cell shows", async () => {
    const result = await callRenderView(client, view);
    const { context, truncated, viewId } = result.structuredContent;
    expect(result.content[0].text).toContain(
      'orders: 30000 rows; columns order (text), region (text: "East" "North" "West"), amount (number)\n',
    );
    expect(result.content[0].text).toContain("totals: 1 row; columns total (number) = [[60000]]");
    expect(result.content[0].text).not.toContain("order-0");
    expect(context.keys.orders).toHaveLength(10);
    expect(truncated).toEqual([{ path: "context.keys.orders", unit: "items", kept: 10, total: ROWS }]);

    const store = openStore({ dataDir: server.dataDir });
    expect((await store.views.read(viewId))?.text).not.toContain("order-0");
    await store.close();
  });

  test("a lean result stays under 2,000 characters, however many keys there are", async () => {
    const keys = Object.fromEntries(
      Array.from({ length: 300 }, (_, index) => [`key${index}`, "x".repeat(index)]),
    );
    const lean = await server.client({ key, lean: true });
    for (const args of [view, { keys, layout: [] }]) {
      const { content, structuredContent } = await callRenderView(lean, args);
      expect(JSON.stringify({ content, structuredContent }).length).toBeLessThan(2000);
    }
    expect((await callRenderView(lean, view)).content[0].text).toContain("[[60000]]");
  });

  test("in a lean result, a wide source does not displace a small result", async () => {
    const names = Array.from({ length: 150 }, (_, index) => `measure_${index}`);
    const keys = {
      wide: { columns: ["site", ...names], rows: Array(70).fill(["Oslo", ...names.map(() => 2)]) },
    };
    const args = { from: "wide", groupBy: "site", aggregate: { total: { sum: "measure_7" } } };
    const steps = [{ id: "sums", step: "data:query", args }];
    const { content } = await callRenderView(await server.client({ key, lean: true }), {
      keys,
      steps,
      layout: [],
    });
    expect(content[0].text).toContain("wide: 70 rows; columns site (text), measure_0, measure_1, ");
    expect(content[0].text).toContain('[["Oslo",140]]');
  });

  test("a run of years is named by its first and last", async () => {
    const columns = ["country", ...Array.from({ length: 60 }, (_, index) => String(1960 + index)), "note"];
    const keys = { gdp: { columns, rows: Array(70).fill(columns.map((name) => Number(name) || null)) } };
    expect((await callRenderView(client, { keys, layout: [] })).content[0].text).toContain(
      "columns country (text), 1960, …, 2019 (each number), note (text)",
    );
  });

  test("the model reads the values to filter by, also of a list inside an answer", async () => {
    const matches = Array.from({ length: 300 }, (_, index) => ({
      league: index === 299 ? "Late" : REGIONS[index % 2],
      day: `${2000 + (index % 20)}-01-01`,
      id: `m${index}`,
    }));
    const { content } = await callRenderView(client, {
      keys: { answer: { total: 300, matches } },
      layout: [],
    });
    expect(content[0].text).toContain(
      'matches: 300 rows; columns league (text: "East" "Late" "North"), day (date: 2000-01-01 to 2019-01-01), id (text)}',
    );
  });

  test.each([
    ["years.csv", ["country", "2024", "2023"]],
    ["blank.csv", ["country", "sales"]],
  ])("a table has the columns of %s, in their order", async (path, names) => {
    const steps = [{ id: "rows", step: "file:read", args: { path } }];
    const result = await callRenderView(client, {
      steps,
      layout: createRowLayout({ widget: "table", props: { from: "rows" } }),
    });
    const headers = findElements(result.structuredContent.tree, ({ tag }) => tag === "th");
    expect(headers.map((header) => getTextContent(header).toLowerCase())).toEqual(names);
  });

  test("the model reads what a chart left out, and the length of a key is its row count", async () => {
    const steps = [{ id: "rows", step: "file:read", args: { path: "years.csv" } }];
    const layout = createRowLayout(
      { widget: "chart", props: { from: "rows", hints: { x: "country", y: "2023" } } },
      { widget: "custom", props: { data: { $key: "rows", path: "length" } } },
    );
    const result = await callRenderView(client, { steps, layout });
    expect(result.content[0].text).toContain(
      "chart at layout.0.row.0: Left out 1 non-numeric value of 2023.",
    );
    expect(getTextContent(getCellElements(result)[1].children[0])).toBe("2");
  });

  test("a module step reads every row, and a table of them all fits the budget", async () => {
    const steps = [
      { id: "rows", step: "file:read", args: { path: "orders.csv" } },
      { id: "last", step: "lab:count" },
    ];
    const result = await callRenderView(client, {
      steps,
      layout: createRowLayout({ widget: "table", props: { from: "rows" } }),
    });
    expect(result.structuredContent.context.stepData.last.data.order).toBe(`order-${ROWS - 1}`);
    expect(JSON.stringify(result).length).toBeLessThanOrEqual(100_000);
  });

  test("a table of many rows keeps its first page, and the frame still sorts and searches them all", async () => {
    const layout = createRowLayout({ widget: "table", props: { from: "orders" } });
    const { viewId, tree } = (
      await callRenderView(client, { ...view, layout, steps: view.steps.slice(0, 1) })
    ).structuredContent;
    const [{ live }] = findElements(tree, (element) => element.live);
    expect([live.at, live.slice.total, live.slice.rows[1]]).toEqual([
      undefined,
      ROWS,
      ["order-1", "North", 2],
    ]);
    const query = { search: "north", sort: "order", descending: true };
    const later = await callTool(client, "get_view", { viewId, live: live.id, query });
    expect(JSON.stringify(later).replaceAll("\\", "")).toContain('"rows":[["order-29998","North",2],');
  });

  test("a cell too large for the view fails alone, and a chart of its rows still fits", async () => {
    const small = await startServer(["--files", directory, "--max-view-bytes", String(2 ** 19)]);
    const chart = { widget: "chart", props: { from: "orders", hints: { x: "region", y: "amount" } } };
    const layout = createRowLayout({ widget: "custom", props: { from: "orders" } }, chart);
    const result = await callRenderView(await small.client({ key: await small.createKey("execute") }), {
      ...view,
      steps: view.steps.slice(0, 1),
      layout,
    });
    expect(getCellElements(result).map(getTextContent)).toEqual([
      "This could not be shown. It has too much data to show.",
      expect.stringContaining("West"),
    ]);
    expect(result.content[0].text).toContain("does not fit in the 0.5 MB");
    expect(result.structuredContent.viewId).toBeDefined();
  });

  test("a chart of many rows keeps only its slice, which the frame gets now and later", async () => {
    const hints = { x: "region", y: "amount", stackd: true };
    const layout = createRowLayout({ widget: "chart", props: { from: "orders", hints } });
    const { content, structuredContent } = await callRenderView(client, {
      ...view,
      steps: view.steps.slice(0, 1),
      layout,
    });
    const { viewId, tree } = structuredContent;
    expect(content[0].text).toContain('Did you mean "stacked"?');
    const [{ live }] = findElements(tree, (element) => element.live);
    expect(live.slice.series[0].ys.toSorted()).toEqual([10_000, 20_000, 30_000]);
    const later = await callTool(client, "get_view", { viewId, live: live.id });
    expect(JSON.stringify(later).replaceAll("\\", "")).toContain(JSON.stringify(live.slice));

    const store = openStore({ dataDir: server.dataDir });
    expect((await store.views.read(viewId))?.text.length).toBeLessThan(5_000);
    await store.close();
  });

  test("a refresh is never computed from truncated keys", async () => {
    const keys = { orders: Array.from({ length: ROWS }, () => ({ region: "East", amount: 2 })) };
    const { structuredContent } = await callRenderView(client, { ...view, keys, steps: view.steps.slice(1) });
    expect(structuredContent._refreshParams).toEqual({ viewId: structuredContent.viewId });
    expect(computeTotal(await callTool(client, "refresh-view", structuredContent._refreshParams))).toBe(
      2 * ROWS,
    );
  });
});

describe("a first guess", () => {
  test("may take a table's rows and a filter's options from the one list in a tool's answer", async () => {
    const answer = { total: 2, results: [{ port: "Oslo" }, { port: "Riga" }] };
    const ports = { name: "port", options: { from: "answer", field: "port" } };
    const layout = createRowLayout(
      { widget: "form", props: { data: { fields: [ports] } } },
      { widget: "table", props: { from: "answer" } },
    );
    const result = await callRenderView(client, { keys: { answer }, layout });
    expect(result.content[0].text).not.toContain("could not be shown");
    expect(findElements(getCellElements(result)[1], ({ tag }) => tag === "td").map(getTextContent)).toEqual([
      "Oslo",
      "Riga",
    ]);
  });

  test("may be the example in the tool's description", async () => {
    const { description } = (await client.listTools()).tools.find(({ name }) => name === "render-view");
    const files = createDirectoryWithFiles({
      "orders.csv": "date,region,amount\n2026-01-05,East,2\n2026-01-20,West,3\n",
    });
    const example = JSON.parse(description.match(/^\{.*\}$/m)[0]);
    const { content, structuredContent } = await callRenderView(
      await connectStdioClient(["--files", files]),
      example,
    );
    expect(structuredContent.context.keys.monthly).toEqual([{ month: "2026-01", revenue: 5 }]);
    expect(content[0].text).not.toMatch(/Errors|Notes/);
  });

  test("may name a query's source as a reference, and leave a select's column to its name", async () => {
    const steps = [view.steps[0], { ...view.steps[1], args: { ...query, from: { $key: "orders" } } }];
    const guessed = [{ name: "region", options: { from: "orders" } }, fields[1]];
    const result = await callRenderView(client, {
      ...view,
      steps,
      layout: createRowLayout({ widget: "form", props: { data: { fields: guessed } } }),
    });
    expect(computeTotal(result)).toBe(60_000);
    expect(result.structuredContent.sources[0].fields[0].options).toEqual(REGIONS);
  });

  test("gets notes on an unused filter, an invalid hint and args outside `args`", async () => {
    const steps = [view.steps[0], { ...view.steps[1], args: { ...query, where: { region: "$region" } } }];
    const chart = { widget: "chart", props: { from: "orders", hints: { x: "regoin" } } };
    const [{ text }] = (
      await callRenderView(client, { ...view, steps, layout: [...view.layout, ...createRowLayout(chart)] })
    ).content;
    expect(text).toContain('The filter "region" changes nothing.');
    expect(text).toMatch(/chart at layout\.1\.row\.0, hint x: .*Did you mean "region"/);
    const misplaced = await callRenderView(client, {
      steps: [{ id: "a", step: "file:read", path: "a.csv" }],
      layout: [],
    });
    expect(parseResultJson(misplaced).message).toContain('goes inside "args"');
  });
});

describe("a refresh by id", () => {
  test("yields a derived view that keeps its keys, and leaves the given view as it is", async () => {
    const viewId = await renderViewId();
    const before = await readScene(viewId);
    const west = await refreshView(viewId, { region: "West" });
    const { viewId: westId, baseViewId, viewUrl } = west.structuredContent;
    expect([baseViewId, computeTotal(west)]).toEqual([viewId, 30_000]);
    expect(viewUrl).toBe(`${server.url}/v/${viewId}?region=West#view=${westId}`);
    expect((await fetch(`${server.url}/v/${westId}`, { redirect: "manual" })).headers.get("location")).toBe(
      viewUrl.slice(server.url.length),
    );
    expect(getTextContent(getCellElements(west)[0])).toContain("West");
    expect(computeTotal(await refreshView(westId))).toBe(30_000);
    const cleared = await refreshView(westId, { region: null, least: 2 });
    expect([cleared.structuredContent.baseViewId, computeTotal(cleared)]).toEqual([viewId, 50_000]);

    expect(computeTotal(await refreshView(viewId))).toBe(60_000);
    const replaced = await callTool(client, "refresh-view", { viewId, steps: [], layout: [] });
    expect(replaced.structuredContent.baseViewId).toBeUndefined();
    expect(await readScene(viewId)).toEqual(before);
  });

  test("sees a file that has changed", async () => {
    const writeDataFile = (amount: number) =>
      writeFileSync(join(directory, "small.csv"), `region,amount\nEast,${amount}\n`);
    writeDataFile(4);
    const viewId = await renderViewId({ ...view, keys: { file: "small.csv" }, refreshSeconds: 30 });
    writeDataFile(7);
    const again = await refreshView(viewId);
    expect([computeTotal(again), again.structuredContent.refresh.everySeconds]).toEqual([7, 30]);
  });

  test("keeps a cell's last data when its step fails, but never under other filters", async () => {
    const file = join(directory, "fleeting.csv");
    writeFileSync(file, "region,amount\nEast,4711\n");
    const first = (await callRenderView(client, { ...view, keys: { file: "fleeting.csv" } }))
      .structuredContent;
    rmSync(file);
    let { viewId } = first;
    for (const keys of [undefined, { region: null, least: 1 }, { least: 5000 }, undefined]) {
      const failed = await refreshView(viewId, keys);
      const { context, tree, refresh: state } = failed.structuredContent;
      viewId = failed.structuredContent.viewId;
      expect(context.errors[0].stepId).toBe("orders");
      expect([state.keys, context.keys.least]).toEqual([{ region: null, least: 1 }, 1]);
      expect(getTextContent(getCellElements(failed)[1])).toContain("4,711");
      expect(JSON.stringify(getCellElements(failed)[1])).toContain(
        new Date(first.refresh.renderedAt).toISOString(),
      );
      expect(getTextContent(tree).includes("The filter change was not applied.")).toBe(keys?.least === 5000);
      expect(failed.content[0].text.includes("The keys were not changed")).toBe(keys?.least === 5000);
      expect(getTextContent(tree)).not.toMatch(/orders|\.csv/);
      expect(failed.structuredContent.sources[0].fields[0].options).toEqual(["East"]);
    }
  });

  test("applies a filter when only some sources fail, and keeps the cells that it does not affect", async () => {
    const file = join(directory, "partial.csv");
    writeFileSync(file, "region,amount\nEast,4711\n");
    const steps = [
      ...view.steps,
      { id: "partial", step: "file:read", args: { path: "partial.csv" } },
      { id: "filtered", step: "data:query", args: { ...query, from: "partial" } },
    ];
    const cells = ["partial", "filtered"].map((from) => ({ widget: "table", props: { from } }));
    const viewId = await renderViewId({
      ...view,
      steps,
      layout: [...view.layout, ...createRowLayout(...cells)],
    });
    rmSync(file);
    const [, total, unaffected, affected] = getCellElements(
      await refreshView(viewId, { region: "West" }),
    ).map(getTextContent);
    expect(total).toContain("30,000");
    expect(unaffected).toMatch(/4,711.*Not refreshed/);
    expect(affected).toMatch(/^This could not be shown/);
  });

  test("reaches only the caller's own dashboards, with the caller's own scopes", async () => {
    const viewId = await renderViewId();
    const anonymous = await server.client();
    expect(parseResultJson(await callTool(anonymous, "refresh-view", { viewId })).code).toBe("UNKNOWN_VIEW");
    const reader = await server.client({ key: await server.createKey() });
    expect((await callTool(reader, "refresh-view", { viewId })).content[0].text).toContain("execute");
    const anonymousViewId = (await callRenderView(anonymous, { layout: [] })).structuredContent.viewId;
    expect(parseResultJson(await refreshView(anonymousViewId)).code).toBe("UNKNOWN_VIEW");
  });
});

describe("a view's link", () => {
  const getScene = (result: any) => result._meta["vitrine/scene"];

  async function callThroughLink(viewId: string, args: unknown) {
    const response = await fetch(`${server.url}/v/${viewId}/call`, {
      method: "POST",
      headers: { "content-type": "application/json", origin: server.url },
      body: JSON.stringify({ name: "refresh-view", arguments: args }),
    });
    return response.json();
  }

  test("sets its filters, and runs no steps but its own", async () => {
    const viewId = await renderViewId();
    const result = await callThroughLink(viewId, {
      keys: { region: "North", least: null },
      steps: [],
      layout: [],
    });
    expect(result.isError).toBeFalsy();
    expect(computeTotal(await refreshView(getScene(result).viewId))).toBe(20_000);
    expect(JSON.stringify([result.content, result.structuredContent])).not.toMatch(/orders|totals/);
  });

  test("sets the filters of a form inside a group, which starts as its default and shows its keys", async () => {
    const items = [{ kind: "form", data: { fields: [fields[0], { ...fields[1], value: 2 }] } }];
    const layout = createRowLayout({ widget: "group", props: { data: { items } } }, view.layout[0].row[1]);
    const first = await callRenderView(client, { ...view, layout });
    expect(computeTotal(first)).toBe(50_000);
    const { viewId } = first.structuredContent;
    const north = await refreshView(
      getScene(await callThroughLink(viewId, { keys: { region: "North" } })).viewId,
    );
    expect([computeTotal(north), getTextContent(getCellElements(north)[0])]).toEqual([
      20_000,
      expect.stringContaining("North"),
    ]);
    expect(parseResultJson(await callThroughLink(viewId, { keys: { region: "South" } })).code).toBe(
      "FORBIDDEN_KEY",
    );
  });

  test("sets a filter whose options depend on another filter, in one call", async () => {
    const cities = [
      { state: "Texas", city: "Austin" },
      { state: "Ohio", city: "Dayton" },
    ];
    const filters = [
      { name: "state", value: "Texas", options: { from: "cities" } },
      { name: "city", options: { from: "inState" } },
    ];
    const viewId = await renderViewId({
      keys: { cities },
      steps: [
        { id: "inState", step: "data:query", args: { from: "cities", where: { state: { $key: "state" } } } },
      ],
      layout: createRowLayout({ widget: "form", props: { data: { fields: filters } } }),
    });
    const keys = { state: "Ohio", city: "Dayton" };
    expect(getScene(await callThroughLink(viewId, { keys })).refresh.keys).toEqual(keys);
    expect(parseResultJson(await callThroughLink(viewId, { keys: { city: "Dayton" } })).code).toBe(
      "FORBIDDEN_KEY",
    );
  });

  test("reaches the views derived from it, and no others", async () => {
    const [viewId, otherId] = [await renderViewId(), await renderViewId()];
    const [own, other] = await Promise.all(
      [viewId, otherId].map((id) => refreshView(id, { region: "West" })),
    );
    expect((await callThroughLink(viewId, { viewId: own.structuredContent.viewId })).isError).toBeFalsy();
    expect(
      parseResultJson(await callThroughLink(viewId, { viewId: other.structuredContent.viewId })).code,
    ).toBe("UNKNOWN_VIEW");
  });

  test.each([{ file: "other.csv" }, { region: "South" }, { region: { ne: "East" } }, { least: "2" }])(
    "cannot set %j, which no form offers",
    async (keys) => {
      expect(parseResultJson(await callThroughLink(await renderViewId(), { keys })).code).toBe(
        "FORBIDDEN_KEY",
      );
    },
  );
});
