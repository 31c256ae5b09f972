// Values that need parsing, through `render-view` and `render_widget`.
import { beforeAll, expect, test } from "vitest";
import { callRenderView, createRowLayout } from "../support/dashboards.ts";
import { callTool, startServer } from "../support/server.ts";
import { getTextsByClass, listElements } from "../support/widgets.ts";

let client;
beforeAll(async () => {
  client = await (await startServer(["--results", "full"])).client();
});

const toRows = (values: unknown[]) => values.map((value, index) => ({ name: `row ${index}`, value }));

async function runQuery(values: unknown[], query: object) {
  const { structuredContent } = await callRenderView(client, {
    keys: { rows: toRows(values) },
    steps: [{ id: "result", step: "data:query", args: { from: "rows", ...query } }],
    layout: createRowLayout({ widget: "table", props: { from: "result" } }),
  });
  return structuredContent.context;
}

async function queryValues(values: unknown[], query: object): Promise<unknown[]> {
  const { keys, errors } = await runQuery(values, query);
  expect(errors).toEqual([]);
  return keys.result.map(({ value }) => value);
}

async function renderWidget(widget: string, data: unknown, hints?: object) {
  return (await callTool(client, "render_widget", { widget, data, hints })).structuredContent.tree;
}

async function describeChart(values: unknown[]): Promise<string> {
  const tree = await renderWidget("chart", toRows(values));
  return listElements(tree).find(({ attrs }) => attrs?.role === "img").attrs["aria-label"];
}

async function formatCells(values: unknown[], format: string): Promise<string[]> {
  const tree = await renderWidget("table", toRows(values), {
    columns: ["value"],
    formats: { value: format },
  });
  return getTextsByClass(tree, "wg-table-cell");
}

test("strings with a decimal comma", async () => {
  const values = ["1.234,50", "99,00", "200,00"];
  expect(await queryValues(values, { aggregate: { value: "max(value)" } })).toEqual([1234.5]);
  expect(await queryValues(values, { sort: "-value" })).toEqual(["1.234,50", "200,00", "99,00"]);
  expect(await describeChart(values)).toContain("1,234.5 (row 0), 99 (row 1), 200 (row 2)");
  expect(await formatCells([...values, "1.234"], "EUR")).toEqual([
    "€1,234.50",
    "€99.00",
    "€200.00",
    "€1,234.00",
  ]);
  const metrics = await renderWidget("metrics", { label: "Sales", value: "1.500", previous: "750,00" });
  expect(getTextsByClass(metrics, "wg-metric-change")).toEqual(["↑ 100.0%"]);
});

test("strings with a magnitude suffix", async () => {
  const values = ["1.2M", "900k"];
  expect(await describeChart(values)).toContain("1,200,000 (row 0), 900,000 (row 1)");
  expect(await queryValues(values, { aggregate: { value: "sum(value)" } })).toEqual([2_100_000]);
  expect(await queryValues(values, { aggregate: { value: "min(value)" } })).toEqual([900_000]);
  expect(await queryValues([...values, "tbd"], { where: { value: { gt: 1000 } } })).toEqual(values);
  expect(await queryValues(values, { where: { value: { gt: "1M" } } })).toEqual(["1.2M"]);
  expect(await queryValues(["12B", "14A"], { aggregate: { value: "max(value)" } })).toEqual(["14A"]);
});

test.each(["2023-02-30", "2023-04-31T10:00", "2023-02-29 10:00:00", "2023-01-01T25:00"])(
  "%s is not a date",
  async (invalidDate) => {
    const bounds = [{ gte: "2030-01-01T00:00" }, { lte: "1990-01-01T00:00" }, { gte: "1990-01-01" }];
    for (const value of bounds) expect(await queryValues([invalidDate], { where: { value } })).toEqual([]);

    const values = ["2023-01-31", invalidDate, "2023-03-31T18:00"];
    const { keys, notes } = await runQuery(values, { where: { value: { lte: "2023-03-31" } } });
    expect(keys.result.map(({ value }) => value)).toEqual([values[0], values[2]]);
    expect(notes).toMatchObject([
      {
        code: "VALUE_NOT_PARSED",
        modelText: expect.stringContaining(invalidDate),
        readerText: expect.stringContaining("not valid dates"),
      },
    ]);
    expect(
      (await runQuery(values, { groupBy: { column: "value", by: "month" } })).errors[0].reason,
    ).toContain(invalidDate);
    expect(await formatCells([invalidDate], "date")).toEqual([invalidDate]);
  },
);

test.each([
  [20_240_131, "2024-01", "Jan 31, 2024"],
  ["20240131", "2024-01", "Jan 31, 2024"],
  [20_240_131_235_959, "2024-01", "Jan 31, 2024"],
  [202_401, "2024-01", "Jan 2024"],
  [5e10, "1971-08", "Aug 2, 1971"],
  [-5e10, "1968-06", "Jun 1, 1968"],
  [1_706_659_200, "2024-01", "Jan 31, 2024"],
])("the number %j is grouped as %s and shown as %s", async (value, month, text) => {
  expect(await queryValues([value], { groupBy: { column: "value", by: "month" } })).toEqual([month]);
  expect(await formatCells([value], "date")).toEqual([text]);
});

test("empty text is missing for count, isNull and groupBy alike", async () => {
  const values = ["", "x", null];
  expect(await queryValues(values, { aggregate: { value: "count(value)" } })).toEqual([1]);
  expect(await queryValues(values, { where: { value: { isNull: false } } })).toEqual(["x"]);
  expect(await queryValues(values, { groupBy: "value" })).toHaveLength(2);
});
