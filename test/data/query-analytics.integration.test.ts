import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { EngineSession } from "../../src/data/engine/client.ts";
import { createQueryPlan, openRelation } from "../../src/data/open-relation.ts";
import { compareText } from "../../src/values/compare.ts";
import { createQueryRunner } from "./query-support.ts";

const { engine, runQuery, queryRows } = createQueryRunner();
const aggregate = { n: { count: "*" } };
const toValues = (rows: object[]) => rows.map(Object.values);
const openSql = async (sql: string) =>
  (await openRelation({ engine }, createQueryPlan({ sql, parameters: {} }, {}))).relation;

test.each([
  ["weekday", ["Monday", "Friday", "Sunday"]],
  ["hourOfDay", [2, 9, 23]],
  ["monthOfYear", ["February", "April", "December"]],
])("the date part %s is in its natural order", async (by, labels) => {
  const rows = ["2024-12-01T23:00:00", "2024-04-05T02:00:00", "2025-02-03T09:00:00"].map((at) => ({ at }));
  const groupBy = { column: "at", by };
  expect(toValues(await queryRows(rows, { groupBy })).flat()).toEqual(labels);
  expect(toValues(await queryRows(rows, { groupBy, sort: "-at" })).flat()).toEqual(labels.toReversed());
});

test.each([
  ["UTC", "2024-03-31"],
  ["Asia/Tokyo", "2024-04-01"],
])("one instant in three zones is one day in %s", async (timeZone, day) => {
  const rows = ["2024-03-31T23:30:00Z", "2024-04-01T08:30:00+09:00", "2024-03-31T15:30-08:00"].map((at) => ({
    at,
  }));
  const args = { where: { at: day }, groupBy: { column: "at", by: "day" }, aggregate };
  expect((await runQuery({ rows }, args, { timeZone })).relation.rows).toEqual([[day, 3]]);
});

test("a date without a zone stays in its day beside instants", async () => {
  const rows = [{ at: "2024-01-01" }, { at: "2024-02-01T03:00:00Z" }];
  const args = { groupBy: { column: "at", by: "day" } };
  const { relation } = await runQuery({ rows }, args, { timeZone: "America/Los_Angeles" });
  expect(relation.rows.flat()).toEqual(["2024-01-01", "2024-01-31"]);
});

test.each(["DECIMAL(18,2)", "DOUBLE"])("a bin of %s includes its lower bound", async (sqlType) => {
  const rows = await openSql(`SELECT unnest([0.3, 0.39, -0.01, 0.7, NULL])::${sqlType} AS x`);
  expect(toValues(await queryRows(rows, { groupBy: { column: "x", bin: 0.1 }, aggregate }))).toEqual([
    [-0.1, 1],
    [0.3, 2],
    [0.7, 1],
    [null, 1],
  ]);
});

test("percentiles interpolate", async () => {
  const rows = [1, 2, 3, 4, null].map((x) => ({ x }));
  const args = { aggregate: { a: { p0: "x" }, b: "p95(x)", c: { "p99.9": "x" }, d: { p100: "x" } } };
  expect(toValues(await queryRows(rows, args))).toEqual([[1, 3.85, 3.997, 4]]);
});

test("shares are of the total before the limit, and running totals follow the sort", async () => {
  const rows = [
    { g: "a", x: 0.1 },
    { g: "b", x: 0.5 },
    { g: "a", x: 0.3 },
    { g: "b", x: 0.1 },
  ];
  const select = [
    { share: "x", as: "share" },
    { share: "x", per: "g", as: "groupShare" },
    { runningTotal: "x", as: "total" },
    { runningTotal: "x", per: ["g"], as: "groupTotal" },
  ];
  expect(toValues(await queryRows(rows, { select, sort: "-x", limit: 3 }))).toEqual([
    [0.5, 0.5 / 0.6, 0.5, 0.5],
    [0.3, 0.3 / 0.4, 0.8, 0.3],
    [0.1, 0.25, 0.9, 0.4],
  ]);
  await expect(queryRows(rows, { select, sort: "total" })).rejects.toThrow("cannot name the running total");
});

test("decimal arithmetic keeps every digit, or fails", async () => {
  const rows = await openSql("SELECT 9999999999999999.99::DECIMAL(18,2) AS x");
  const multiply = (...factors: string[]) => queryRows(rows, { select: { multiply: factors, as: "y" } });
  expect(await multiply("x", "x")).toEqual([{ y: "99999999999999999800000000000000.0001" }]);
  await expect(multiply("x", "x", "x")).rejects.toThrow("more than 38 digits");
});

test("the sum of doubles skips NaN and has no drift", async () => {
  const rows = await openSql("SELECT unnest([0.1, 0.2, 'NaN'::DOUBLE]) AS x");
  expect(await queryRows(rows, { aggregate: { x: { sum: "x" } } })).toEqual([{ x: 0.3 }]);
  expect(await queryRows(rows, { where: { x: { gt: 0.1 } } })).toEqual([{ x: 0.2 }]);
});

test("written values pass through a join, a sort and a rename", async () => {
  const rows = [
    { id: 1, price: "12 €" },
    { id: 2, price: "5 €" },
  ];
  const args = {
    join: { from: "days", on: "id" },
    sort: "price",
    select: [{ column: "price", as: "cost" }, "day"],
  };
  expect(await queryRows(rows, args, { days: [{ id: 1, day: "Jun 12 1998" }] })).toEqual([
    { cost: "5 €", day: null },
    { cost: "12 €", day: "Jun 12 1998" },
  ]);
});

test("a later step filters and regroups buckets", async () => {
  const rows = ["2023-12-05", "2024-02-05", "2024-04-05"].map((at) => ({ at }));
  for (const by of ["year", "quarter", "month"]) {
    const { relation } = await runQuery({ rows }, { groupBy: { column: "at", by }, aggregate });
    const args = {
      where: { at: { gte: 2024 } },
      groupBy: { column: "at", by: "year" },
      aggregate: { n: "sum(n)" },
    };
    expect(await queryRows(relation, args)).toEqual([{ at: "2024", n: 2 }]);
  }
});

test("a large input gets the same notes", async () => {
  const rows = await openSql(
    "SELECT DATE '2026-01-01' + (i % 84)::INTEGER AS day, if(i < 9000, 'Oslo', 'New York') AS city FROM range(10000) t(i)",
  );
  const args = {
    join: { from: "cities", on: "city" },
    where: { city: { ne: "new york" } },
    groupBy: { column: "day", by: "month" },
  };
  const { noteRecords } = await runQuery({ rows, cities: [{ city: "Oslo" }, { city: "Oslo" }] }, args);
  expect(noteRecords).toMatchObject([
    { modelText: '"cities" has no match for 1,000 rows.' },
    { code: "JOIN_ROWS_REPEATED" },
    { code: "FILTER_VALUE_NOT_FOUND" },
    { code: "PARTIAL_PERIOD", period: "2026-03" },
  ]);
});

test("a small query with notes takes two requests", async () => {
  const rows = await openSql(
    "SELECT DATE '2026-01-01' + (i % 84)::INTEGER AS day, i, 'Oslo' AS city FROM range(1000) t(i)",
  );
  let requestCount = 0;
  const run: EngineSession["run"] = (...args) => {
    requestCount++;
    return engine.run(...args);
  };
  const args = {
    join: { from: "rows", on: "i" },
    where: { city: ["Oslo", "oslo"] },
    groupBy: { column: "day", by: "month" },
  };
  const { notes } = await runQuery({ rows }, args, { engine: { ...engine, run } });
  expect([notes.length, requestCount]).toEqual([2, 2]);
});

test("names that differ only in case are told apart", async () => {
  const { relation, noteRecords } = await runQuery(
    { rows: [{ x: 1 }] },
    { select: ["x", { column: "x", as: "X" }] },
  );
  expect(relation.toRecords()).toEqual([{ x: 1, X_2: 1 }]);
  expect(noteRecords).toMatchObject([{ code: "COLUMN_RENAMED" }]);
});

test("any name and value stay data, and text sorts as in a table", async () => {
  const text = fc
    .string({ unit: fc.constantFrom(..."aBé019 '\"$;-\\%_?"), maxLength: 6 })
    .map((suffix) => `x${suffix}x`);
  await fc.assert(
    fc.asyncProperty(text, fc.uniqueArray(text, { minLength: 2 }), async (name, [excluded, ...values]) => {
      const rows = [excluded, ...values].map((value) => ({ [name]: value }));
      const result = await queryRows(rows, {
        where: { [name]: { ne: excluded } },
        groupBy: name,
        sort: name,
      });
      expect(result).toEqual(values.toSorted(compareText).map((value) => ({ [name]: value })));
    }),
    { numRuns: 30, seed: 1 },
  );
});

test("a sorted input of millions of rows has its last period checked", async () => {
  const rows = await openSql(
    "SELECT DATE '2026-01-01' + (i // 50000)::INTEGER AS day FROM range(4200000) t(i)",
  );
  const { noteRecords } = await runQuery({ rows }, { groupBy: { column: "day", by: "month" } });
  expect(noteRecords).toMatchObject([{ readerText: "March 2026 has data up to 25 March only." }]);
});
