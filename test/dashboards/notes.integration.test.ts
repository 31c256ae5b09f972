// What the reader and the model are each told of a dashboard.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import {
  callRenderView,
  createDirectoryWithFiles,
  createRowLayout,
  findElements,
  getCellElements,
  getTextContent,
} from "../support/dashboards.ts";
import { callTool, runCli, startServer } from "../support/server.ts";

let files: string;
let client;
let leanClient;
beforeAll(async () => {
  files = createDirectoryWithFiles({
    "sales.csv": "region,product,amount\nEast,Tea,10\nEast,Rum,1\nWest,Rum,30\nNorth,Gin,2\nTotal,,43\n",
    "pay.csv": "name,team,salary\nAda,Ops,61000\nBo,Ops,52000\nCy,Ops,48000\nDee,Board,ask: 250000\n",
    "days.csv": [
      "day",
      ...Array.from({ length: 84 }, (_, day) => new Date(Date.UTC(2026, 0, day + 1)).toJSON().slice(0, 10)),
    ].join("\n"),
    "clean.csv": "region,amount\nEast,1\n",
  });
  const server = await startServer(["--files", files]);
  const key = await server.createKey("execute");
  [client, leanClient] = await Promise.all([server.client({ key }), server.client({ key, lean: true })]);
});

const groupByRegion = { from: "sales", groupBy: ["region"], aggregate: { total: { sum: "amount" } } };
const steps = [
  { id: "sales", step: "file:read", args: { path: "sales.csv" } },
  { id: "clean", step: "file:read", args: { path: "clean.csv" } },
  { id: "byRegion", step: "data:query", args: groupByRegion },
];
const chart = { widget: "chart", props: { from: "byRegion", hints: { type: "bar" } } };
const listNotes = (cell) =>
  findElements(cell, ({ attrs }) => attrs?.class?.startsWith("wg-note ")).map(getTextContent);

test("a step's note is shown in each cell downstream of it, and in no other", async () => {
  const tables = ["sales", "byRegion", "clean"].map((from) => ({ widget: "table", props: { from } }));
  const result = await callRenderView(client, { steps, layout: createRowLayout(...tables) });
  const [note] = result.structuredContent.context.notes;
  expect(note).toMatchObject({ keys: ["sales", "byRegion"], readerText: expect.stringMatching(/total/i) });
  expect(note.readerText).not.toMatch(/sales|\.csv/);
  expect(result.content[0].text).toContain(note.modelText);
  expect(getCellElements(result).map(listNotes)).toEqual([[note.readerText], [note.readerText], []]);
  const marks = findElements(result.structuredContent.tree, ({ live }) => live).map(({ live }) => live.notes);
  expect(marks).toEqual([[note.readerText], [note.readerText], undefined]);
});

test("the model reads what each cell shows, also in a lean result", async () => {
  const layout = createRowLayout(chart, {
    widget: "table",
    props: { from: "sales", meta: { title: "Sales" } },
  });
  for (const each of [client, leanClient]) {
    expect((await callRenderView(each, { steps, layout })).content[0].text).toContain(
      'Cells:\nchart (bar chart of total by region, 3 bars)\ntable "Sales" (4 rows, 3 columns)',
    );
  }
});

test("an unknown chart type is told to the reader and the model, and an unknown form option to the model", async () => {
  const form = {
    widget: "form",
    props: { data: { fields: [{ name: "region", options: ["East"], multiple: true }] } },
  };
  const layout = createRowLayout(
    { widget: "chart", props: { from: "clean", hints: { type: "heatmap" } } },
    form,
  );
  const result = await callRenderView(client, { steps, layout });
  expect(listNotes(getCellElements(result)[0]).join()).toContain("heatmap");
  expect(result.content[0].text).toMatch(/chart at layout\.0\.row\.0.*heatmap/);
  expect(result.content[0].text).toContain(
    "form at layout.0.row.1, hint data.fields.0.multiple: A form has no such option",
  );
});

test("a failed optional step that would have filtered its source is told to the reader", async () => {
  const filter = {
    id: "clean",
    step: "data:query",
    optional: true,
    args: { from: "clean", where: { regoin: "West" } },
  };
  const result = await callRenderView(client, {
    steps: [...steps, filter],
    layout: createRowLayout({ widget: "table", props: { from: "clean" } }),
  });
  expect(listNotes(getCellElements(result)[0])).toEqual([
    expect.stringContaining("Part of the data could not be"),
  ]);
});

test.each([
  ["as a cell", (hints) => ({ widget: "chart", props: { from: "chosen", hints } })],
  [
    "in a group",
    (hints) => ({
      widget: "group",
      props: { data: { items: [{ kind: "chart", data: { $key: "chosen" }, hints }] } },
    }),
  ],
])("a series of a chart %s keeps its colour under a filter", async (_, createCell) => {
  const chosen = {
    id: "chosen",
    step: "data:query",
    args: { from: "sales", where: { region: { $key: "region" } } },
  };
  const layout = createRowLayout(
    createCell({ type: "bar", x: "region", y: "amount", series: "product", stacked: true }),
  );
  const getColor = (result) => {
    const legend = findElements(
      result.structuredContent.tree,
      (node) => node.attrs?.class === "wg-chart-entry" && getTextContent(node) === "Gin",
    );
    return JSON.stringify(legend).match(/wg-chart-swatch [^"]+/)[0];
  };
  const all = await callRenderView(client, { keys: { region: null }, steps: [steps[0], chosen], layout });
  const { viewId } = all.structuredContent;
  expect(
    getColor(await callTool(client, "refresh-view", { viewId, keys: { region: ["North", "West"] } })),
  ).toBe(getColor(all));
});

test("a donut never adds the means that a query computed, whatever they are called", async () => {
  const means = {
    id: "means",
    step: "data:query",
    args: { ...groupByRegion, aggregate: { amount: { mean: "amount" } } },
  };
  const layout = createRowLayout({ widget: "chart", props: { from: "means", hints: { type: "donut" } } });
  const result = await callRenderView(client, { steps: [steps[0], means], layout });
  expect(result.content[0].text).toContain("chart (bar chart of amount by region, 3 bars)");
});

test("a page of a data file shows what its reading omitted", async () => {
  const { stdout } = await runCli(["render", join(files, "sales.csv")]);
  expect(stdout).toMatch(/<li class="wg-note [^>]*>[^<]*total/i);
});

const createTable = (from: string) => ({ widget: "table", props: { from } });
const createQuery = (id: string, args: object) => ({ id, step: "data:query", args });
const createRead = (id: string) => ({ id, step: "file:read", args: { path: `${id}.csv` } });

test("a column's note quotes no value, and reaches only the cells that use the column", async () => {
  const result = await callRenderView(client, {
    steps: [
      createRead("pay"),
      createQuery("names", { from: "pay", where: { team: "Ops" }, select: ["name"] }),
    ],
    layout: createRowLayout(createTable("names"), createTable("pay")),
  });
  const [namesNotes, payNotes] = getCellElements(result).map(listNotes);
  expect([namesNotes, payNotes]).toEqual([[], [expect.stringContaining("salary")]]);
  expect(payNotes[0]).not.toContain("250000");
});

test("a partial period is noted only in the cells that list it", async () => {
  const monthly = {
    from: "days",
    groupBy: [{ column: "day", by: "month", as: "month" }],
    aggregate: { days: { count: "*" } },
  };
  const result = await callRenderView(client, {
    steps: [
      createRead("days"),
      createQuery("monthly", monthly),
      createQuery("february", { from: "monthly", where: { month: "2026-02" } }),
    ],
    layout: createRowLayout(createTable("monthly"), createTable("february")),
  });
  expect(getCellElements(result).map(listNotes)).toEqual([["March 2026 has data up to 25 March only."], []]);
});

test("a lean result names every failed step, and holds a small answer beside many steps", async () => {
  const failing = ["first", "second", "third"].map((id) =>
    createQuery(id, { from: "sales", sort: [id.repeat(12)] }),
  );
  const { content } = await callRenderView(leanClient, { steps: [...steps, ...failing], layout: [] });
  expect(content[0].text).toMatch(/Errors: first: .*; second: .*; third: /);

  const copies = ["one", "two", "three"].map((id) => createQuery(id, { from: "days" }));
  const cells = ["sales", "one", "two", "three"].map(createTable);
  const answered = await callRenderView(leanClient, {
    steps: [...steps, createRead("days"), ...copies],
    layout: createRowLayout(chart, ...cells),
  });
  expect(answered.content[0].text).toContain('[["East",11],["West",30],["North",2]]');
});

test("a refresh in which an optional step fails keeps its figures and their time", async () => {
  writeFileSync(join(files, "optional.csv"), "amount\n4711\n");
  const steps = [{ ...createRead("optional"), optional: true }];
  const first = (await callRenderView(client, { steps, layout: createRowLayout(createTable("optional")) }))
    .structuredContent;
  rmSync(join(files, "optional.csv"));
  const refreshed = await callTool(client, "refresh-view", { viewId: first.viewId });
  expect(getTextContent(getCellElements(refreshed)[0])).toMatch(/4,711.*Not refreshed/);
  expect(refreshed.structuredContent.refresh.renderedAt).toBe(first.refresh.renderedAt);
});
