import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { getAtPath } from "../../src/common/json.ts";
import { getLayoutCells, parseLayout } from "../../src/dashboards/layout.ts";
import { callRenderView, createRowLayout, LAB_MODULE } from "../support/dashboards.ts";
import { parseResultJson, startServer } from "../support/server.ts";

const cell = fc.record(
  { widget: fc.string(), span: fc.integer({ min: 1, max: 12 }), props: fc.dictionary(fc.string(), fc.nat()) },
  { requiredKeys: ["widget"] },
);
const rows = fc.array(fc.record({ row: fc.array(cell, { maxLength: 4 }) }), { maxLength: 4 });
const tabs = fc
  .array(rows, { maxLength: 4 })
  .map((all) => all.map((rows, index) => ({ label: `Tab ${index}`, rows })));
const layout = fc.oneof(rows, fc.record({ rows }), fc.record({ tabs }));

test("each cell of a valid layout has its own id, and a path that leads back to it", async () => {
  await fc.assert(
    fc.property(layout, (layout) => {
      const { pages, problems } = parseLayout(layout);
      const cells = getLayoutCells(pages);
      expect(problems).toEqual([]);
      expect(new Set(cells.map(({ id }) => id)).size).toBe(cells.length);
      for (const { path, widget } of cells)
        expect(getAtPath({ layout }, [...path.split("."), "widget"])).toBe(widget);
      expect(parseLayout(JSON.stringify(layout)).pages).toEqual(pages);
    }),
  );
});

test("a bad span anywhere is the one problem, at its own path", async () => {
  const badSpan = fc.oneof(fc.constantFrom(0, 13, -1, 2.5, "6", true), fc.array(fc.nat()));
  await fc.assert(
    fc.property(layout, fc.nat(), badSpan, (valid, pick, span) => {
      const layout = structuredClone(valid);
      const cells = getLayoutCells(parseLayout(layout).pages);
      fc.pre(cells.length > 0);
      const { path } = cells[pick % cells.length];
      Object.assign(getAtPath({ layout }, path.split(".")) as object, { span });
      expect(parseLayout(layout).problems.map((problem) => problem.path)).toEqual([`${path}.span`]);
    }),
  );
});

test("any JSON gives pages or problems, and never an exception", async () => {
  const key = fc.constantFrom("rows", "tabs", "row", "label", "widget", "span", "props", "__proto__");
  await fc.assert(
    fc.property(
      fc.anything({ key, values: [fc.string(), fc.integer(), fc.constant(null)], maxDepth: 6 }),
      (value) => {
        const { pages, problems } = parseLayout(value);
        for (const { path } of problems) expect(path).toMatch(/^layout/);
        for (const { widget } of getLayoutCells(pages)) expect(typeof widget).toBe("string");
      },
    ),
    { numRuns: 500 },
  );
});

let client: any;

beforeAll(async () => {
  const server = await startServer(["--module", LAB_MODULE]);
  client = await server.client({ key: await server.createKey() });
});

const table = { widget: "table", props: { from: "rows" } };
const createFilterCell = (field: unknown) => ({ widget: "form", props: { data: { fields: [field] } } });

test.each([
  [{ columns: [] }, "layout", "A layout is one of"],
  ["[{", "layout", "not a layout in JSON"],
  [[table], "layout.0", 'A row is {"row"'],
  [{ tabs: [{ rows: [] }] }, "layout.tabs.0", "A tab is"],
  [{ tabs: ["A", "A"].map((label) => ({ label, rows: [] })) }, "layout.tabs.1.label", "Two tabs"],
  [createRowLayout({ widget: "tabel" }), "layout.0.row.0.widget", 'Did you mean "table"?'],
  [createRowLayout({ ...table, span: 13 }), "layout.0.row.0.span", "from 1 to 12; got 13"],
  [createRowLayout({ ...table, hints: {} }), "layout.0.row.0.hints", 'goes inside "props"'],
  [createRowLayout({ widget: "table" }), "layout.0.row.0.props", 'either "from"'],
  [
    createRowLayout({ widget: "table", props: { from: "row" } }),
    "layout.0.row.0.props.from",
    'Did you mean "rows"?',
  ],
  [
    createRowLayout({ widget: "chart", props: { from: "rows", x: "n" } }),
    "layout.0.row.0.props.x",
    '"x" is a hint',
  ],
  [
    createRowLayout({ widget: "table", props: { data: { $key: "rows", at: 0 } } }),
    "layout.0.row.0.props",
    "A reference",
  ],
  [
    createRowLayout({ widget: "lab:value", props: { unit: 5 } }),
    "layout.0.row.0.props.unit",
    "must be string",
  ],
  [
    createRowLayout({ widget: "lab:value", props: { units: "K" } }),
    "layout.0.row.0.props.units",
    'Did you mean "unit"?',
  ],
  [
    createRowLayout(createFilterCell({ name: "n", type: "slider" })),
    "layout.0.row.0.props.data.fields.0.type",
    "must be one of",
  ],
  [
    createRowLayout(createFilterCell({ name: "n", options: { from: "rowz" } })),
    "layout.0.row.0.props.data",
    'Did you mean "rows"?',
  ],
  [
    createRowLayout(createFilterCell({ name: "sorted" })),
    "layout.0.row.0.props.data.fields",
    "Give the step another id",
  ],
  [createRowLayout(...Array(101).fill(table)), "layout", "at most 100 cells"],
])("refuses invalid layout %# at its path, before any step runs", async (layout, path, words) => {
  const steps = [
    { id: "never", step: "lab:hang" },
    { id: "sorted", step: "data:query", args: { from: "rows" } },
  ];
  const result = await callRenderView(client, { keys: { rows: [{ n: 1 }] }, steps, layout });
  expect(result.isError).toBe(true);
  expect(parseResultJson(result)).toMatchObject({ path, message: expect.stringContaining(words) });
});

test("reports every problem at once", async () => {
  const result = await callRenderView(client, {
    layout: createRowLayout({ widget: "tabel", span: 0 }, table),
  });
  expect(parseResultJson(result).violations.map(({ path }) => path)).toEqual([
    "layout.0.row.0.span",
    "layout.0.row.0.widget",
    "layout.0.row.1.props.from",
  ]);
});
