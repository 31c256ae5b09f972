// The engine's tables and charts must equal those that the widgets' own code computes from the same rows.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { JsonObject } from "../../src/common/json.ts";
import { createQueryPlan, createRowsPlan, openRelation } from "../../src/data/open-relation.ts";
import type { Plan } from "../../src/data/plan.ts";
import { selectChart } from "../../src/widgets/kinds/chart/select.ts";
import { formatCsvHeader, toCsv } from "../../src/widgets/kinds/table/csv.ts";
import { selectTable } from "../../src/widgets/kinds/table/select.ts";
import { startEngine } from "./engine-support.ts";

const { engine } = startEngine();
const createSqlPlan = (sql: string, rows?: unknown, timeZone?: string) =>
  createQueryPlan({ sql, parameters: {}, timeZone }, rows ? { source: { plan: createRowsPlan(rows) } } : {});

async function openTable(plan: Plan, hints: JsonObject) {
  const { relation } = await openRelation({ engine }, plan, 100_000);
  const names = relation.columns.map(({ name }) => name);
  const { rowCount } = relation;
  const { schema } = await engine.run("describeTable", { plan, names, hints, rowCount, firstRowCount: 1 });
  return {
    names,
    input: { plan, schema, hints },
    payload: { kind: "table", data: relation.toGrid(), hints },
  };
}

const pieces = [
  "a",
  "B",
  "b",
  "é",
  "É",
  "ß",
  "Ø",
  "ł",
  "日本",
  "Ａ",
  "３",
  " ",
  "-",
  "_",
  ".",
  "%",
  "'",
  "0",
  "2",
  "10",
  "007",
  "İ",
  "ﬁ",
  "123456789012345678901234",
];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((parts) => parts.join(""));
const record = fc.record({
  label: fc.option(text),
  quantity: fc.option(fc.integer({ min: -2000, max: 20_000 })),
  price: fc.option(fc.integer({ min: -5000, max: 500_000 }).map((cents) => cents / 100)),
  ratio: fc.option(fc.constantFrom(0, 1 / 3, 1e-7, 2.5e12, 1200, -0.5)),
  day: fc.option(fc.constantFrom("2024-03-01", "2023-12-31", "2024-10-10")),
  amount: fc.option(fc.constantFrom("$1,200.50", "$3", "$12", "n/a")),
  mixed: fc.constantFrom<unknown>(null, 3, 20, "x", "", true, { a: 1 }),
  done: fc.option(fc.boolean()),
});
const word = fc.oneof(
  text,
  fc.constantFrom("1,2", "1,200", ".5", "0.33", "$", "mar", "2024-", "e-7", "tru", "00", "12"),
);
const TYPED_SQL = `SELECT * REPLACE (price::DECIMAL(18,2) AS price, ratio::DOUBLE AS ratio, amount::VARCHAR AS amount),
  day::DATE + INTERVAL (quantity::INTEGER) SECOND AS seen, day::DATE::TIMESTAMPTZ AS sent FROM source`;

test("a table sorts, searches and pages as the frame does", { timeout: 120_000 }, async () => {
  const hintChoices = [
    {},
    { formats: { price: "currency", day: "date", ratio: "percent" }, fieldFormat: { quantity: "{value} b" } },
  ];
  const property = fc.asyncProperty(
    fc.array(record, { minLength: 20, maxLength: 60 }),
    fc.constantFrom<JsonObject>(...hintChoices),
    fc.array(fc.array(word, { minLength: 1, maxLength: 2 }), { minLength: 6, maxLength: 6 }),
    fc.constantFrom("en-US", "de-DE"),
    fc.boolean(),
    fc.boolean(),
    async (rows, hints, searches, locale, descending, isQuery) => {
      const plan = isQuery
        ? createSqlPlan(TYPED_SQL, rows, descending ? "Europe/Berlin" : "UTC")
        : createRowsPlan(rows);
      const { names, input, payload } = await openTable(plan, { ...hints, pageSize: 7 });
      const queries = [
        ...names.map((sort) => ({ sort, descending, all: true })),
        ...searches.map((words, page) => ({
          search: words.join(" "),
          locale,
          sort: names[page],
          page,
          all: page > 1,
        })),
        ...[0, 1, 3, 9].map((page) => ({ sort: "label", descending, page })),
        { page: 2 },
      ];
      for (const query of queries) {
        const slice = await engine.run("selectTableSlice", { ...input, query });
        expect({ ...slice, omitted: 0 }, JSON.stringify(query)).toEqual(selectTable(payload, query));
      }
    },
  );
  await fc.assert(property, { seed: 13, numRuns: 16, endOnFailure: true });
});

test("a page of a text sort keeps the row order of values that have equal keys", async () => {
  const labels = ["item 7", "item 007", null, "item 07", "item 10", "", "item 2"];
  const rows = Array.from({ length: 35 }, (_, id) => ({ id, label: labels[id % labels.length] }));
  const { input, payload } = await openTable(createRowsPlan(rows), { pageSize: 5 });
  for (const descending of [false, true]) {
    for (let page = 0; page < 7; page++) {
      const query = { sort: "label", descending, page };
      const slice = await engine.run("selectTableSlice", { ...input, query });
      expect(slice.rows, JSON.stringify(query)).toEqual(selectTable(payload, query).rows);
    }
  }
});

test("the batches of an export add up to the frame's CSV", async () => {
  const plan = createSqlPlan(
    `SELECT '=n, "' || (i * 7919 % 1000) AS name, i - 5 AS size FROM range(20000) t(i)`,
  );
  const { input, payload } = await openTable(plan, {});
  const query = { sort: "name", descending: true };
  const first = await engine.run("readCsvBatch", { ...input, query, offset: 0 });
  const second = await engine.run("readCsvBatch", { ...input, query, offset: Number(first.nextOffset) });
  expect(second.nextOffset).toBeUndefined();
  const csv = formatCsvHeader(input.schema.fields) + first.text + second.text;
  expect(csv === toCsv(selectTable(payload, { ...query, all: true }))).toBe(true);
});

test("a page is refused if its query no longer returns the same rows", async () => {
  const { input } = await openTable(createSqlPlan("FROM range(100)"), {});
  const schema = { ...input.schema, checksum: "another run" };
  await expect(
    engine.run("selectTableSlice", { ...input, schema, query: { page: 1 } }),
  ).rejects.toMatchObject({ code: "SOURCE_CHANGED" });
});

const SALES_SQL = `SELECT CASE WHEN i % 97 > 0 THEN DATE '2024-01-01' + (i * 31 % 400)::INTEGER END AS day,
  TIMESTAMP '2024-01-01' + INTERVAL (i * 61) SECOND AS time,
  ['North', 'South', NULL, 'West'][i % 4 + 1] AS region, 'Product ' || (i * i % 41) AS product,
  CASE WHEN i % 13 > 0 THEN ((i * 37 % 1000 - 100) / 4)::DECIMAL(18,2) END AS revenue, (i * 11 % 64) / 8 AS price,
  ['USD', 'EUR'][i % 2 + 1] AS currency, ['$5', 'none', '$7.50', '$1', '$2', '$3'][i % 6 + 1] AS tip, i % 24 AS hour
  FROM range(6000) t(i)`;

test.for<JsonObject>([
  {},
  { x: "day", y: "revenue" },
  { x: "day", y: "price", series: "region" },
  { x: "time", y: "price" },
  { x: "region", y: ["price", "hour"], aggregate: "max" },
  { x: "region", y: "hour", series: "product", stacked: true },
  { x: "hour", y: "price", series: "product", aggregate: "min" },
  { x: "product", aggregate: "count", limit: 5 },
  { x: "product", y: "revenue", aggregate: "count", type: "donut" },
  { x: "region", y: "tip" },
  { x: "price", y: "revenue" },
  { y: "price", type: "scatter" },
  { x: "missing", y: "absent" },
])("a chart with the hints %j has the same slice", async (hints) => {
  const plan = createSqlPlan(SALES_SQL);
  const { relation } = await openRelation({ engine }, plan, 100_000);
  const slice = await engine.run("selectChartSlice", { plan, rowCount: relation.rowCount, hints });
  // A running mean and a sum divided by a count differ in their last digits.
  const round = (value: unknown) =>
    JSON.parse(
      JSON.stringify(value, (_, item) =>
        typeof item === "number" && !Number.isInteger(item) ? +item.toPrecision(11) : item,
      ),
    );
  expect(round(slice)).toEqual(round(selectChart({ kind: "chart", data: relation.toGrid(), hints })));
});

test("a chart that is computed in a worker has the same slice", { timeout: 60_000 }, async () => {
  const rowCount = 120_000;
  const plan = createSqlPlan(
    `SELECT TIMESTAMP '2024-01-01' + to_minutes(i) AS time, ['North', 'South'][i % 2 + 1] AS region, i * 37 % 1000 AS revenue FROM range(${rowCount}) t(i)`,
  );
  const hints = { x: "time", y: "revenue", series: "region" };
  const { relation } = await openRelation({ engine }, plan, rowCount);
  const slice = await engine.run("selectChartSlice", { plan, rowCount, hints });
  expect(slice).toEqual(selectChart({ kind: "chart", data: relation.toGrid(), hints }));
});
