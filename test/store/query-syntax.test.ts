// The expected rows are those that the release with store format 1 returned for the original query.
import { expect, test } from "vitest";
import { resolveReferences } from "../../src/dashboards/references.ts";
import { migrateQuerySyntax } from "../../src/store/migrations/002-query-syntax.ts";
import { createQueryRunner } from "../data/query-support.ts";

const { queryRows } = createQueryRunner();
const KEYS = {
  rows: [
    { id: 1, day: "2024-01-05", region: "North", amount: 10, units: 2 },
    { id: 2, day: "2024-01-20", region: "South", amount: 30, units: 3 },
    { id: 3, day: "2024-04-02", region: "North", amount: 20, units: null },
  ],
  regions: [{ code: "North", region: "North", manager: "A" }],
  minimum: 20,
  column: "amount",
  unit: "month",
  flag: true,
  cleared: null,
};

function migrateArgs(args: object, keys?: object) {
  const params = { keys, steps: [{ id: "result", step: "data:query", args: { from: "rows", ...args } }] };
  const original = structuredClone(params);
  const migrated = migrateQuerySyntax(params);
  expect(params).toEqual(original);
  expect(migrateQuerySyntax(migrated)).toEqual(migrated);
  const { from: _, ...clauses } = migrated.steps[0].args;
  return clauses;
}

/** The migration does not get `KEYS`, so it knows no column names, as for the rows of a file. */
function runMigratedQuery(args: object) {
  const resolved = resolveReferences(migrateArgs(args), new Map(Object.entries(KEYS)), {
    cleared: undefined,
  });
  return queryRows(KEYS.rows, resolved as object, KEYS);
}

test.each<[unknown, number[]]>([
  [{ amount: { min: 15, max: 25 } }, [3]],
  [{ amount: { min: 15, ge: 25 } }, [2]],
  [{ amount: { since: { $key: "minimum" } } }, [2, 3]],
  [{ region: { "NOT IN": ["South"] } }, [1, 3]],
  [{ units: { exists: { $key: "flag" } } }, [1, 2]],
  [{ units: { exists: { $key: "cleared" } } }, [1, 2, 3]],
  [{ units: { notNull: false } }, [3]],
  [{ field: "amount", operator: "greater_than", value: 10 }, [2, 3]],
  [{ col: "region", values: ["South"] }, [2]],
  [{ column: "units", op: "notNull" }, [1, 2]],
  [{ field: { $key: "column" }, op: "==", value: { $key: "minimum" } }, [3]],
  [{ and: [{ region: "North" }, { amount: { after: 10 } }] }, [3]],
  [{ region: "North", $and: [{ region: "South" }] }, []],
  [{ all: { region: "North", id: 3 } }, [3]],
  [{ any: [{ id: 1 }, { and: [{ id: { ge: 2 } }, { id: { le: 2 } }] }] }, [1, 2]],
  [{ or: { id: 1, region: "South" } }, [1, 2]],
  [{ NOT: { region: { is: "North" } } }, [2]],
  [{ $search: "south" }, [2]],
  [[[{ id: { neq: 1 } }], [[{ id: { neq: 2 } }]]], [3]],
  [{ and: [{ field: "id", op: "gt", value: 1 }], region: "North" }, [3]],
])("where %j selects the ids %j", async (where, expectedIds) => {
  expect((await runMigratedQuery({ where })).map(({ id }) => id)).toEqual(expectedIds);
});

test.each<[unknown, number[]]>([
  [{ amount: "desc" }, [2, 3, 1]],
  ["amount DESC", [2, 3, 1]],
  [
    ["region:asc", "amount:desc"],
    [3, 1, 2],
  ],
  [{ region: 1, amount: -1 }, [3, 1, 2]],
  [[{ field: "amount", order: "descending" }], [2, 3, 1]],
  [{ by: ["region", "amount"], desc: true }, [2, 3, 1]],
  [{ column: { $key: "column" } }, [1, 3, 2]],
])("sort %j orders the ids as %j", async (sort, expectedIds) => {
  expect((await runMigratedQuery({ sort })).map(({ id }) => id)).toEqual(expectedIds);
});

test.each<[object, object[]]>([
  [{ groupBy: "month(day)" }, [{ day: "2024-01" }, { day: "2024-04" }]],
  [
    { groupBy: ["region", "day:quarterly"] },
    [
      { region: "North", day: "2024-Q1" },
      { region: "South", day: "2024-Q1" },
      { region: "North", day: "2024-Q2" },
    ],
  ],
  [{ groupBy: { day: "year" } }, [{ day: "2024" }]],
  [{ groupBy: { month: "day", as: "m" } }, [{ m: "2024-01" }, { m: "2024-04" }]],
  [{ groupBy: { period: { month: "day" } } }, [{ period: "2024-01" }, { period: "2024-04" }]],
  [
    { groupBy: { field: "day", granularity: { $key: "unit" }, alias: "m" } },
    [{ m: "2024-01" }, { m: "2024-04" }],
  ],
  [{ groupBy: { day: { $key: "unit" } } }, [{ day: "2024-01" }, { day: "2024-04" }]],
  [{ groupBy: { col: "region", name: 2024 } }, [{ "2024": "North" }, { "2024": "South" }]],
  [{ groupBy: "hour(day)" }, [{ day: "2024-01-05" }, { day: "2024-01-20" }, { day: "2024-04-02" }]],
  [{ aggregate: "count" }, [{ count: 3 }]],
  [{ aggregate: ["avg(amount)", "count"] }, [{ mean_amount: 20, count: 3 }]],
  [{ aggregate: { n: "count" } }, [{ n: 3 }]],
  [{ aggregate: { count: true } }, [{ count: 3 }]],
  [{ aggregate: { amount: "sum" } }, [{ amount: 60 }]],
  [{ aggregate: { sum: "amount" } }, [{ sum: 60 }]],
  [{ aggregate: { sum: { $key: "column" } } }, [{ sum: 60 }]],
  [{ aggregate: { n: { count: {} } } }, [{ n: 3 }]],
  [{ aggregate: { n: { nunique: "region" } } }, [{ n: 2 }]],
  [{ aggregate: { x: "average(amount)" } }, [{ x: 20 }]],
  [{ aggregate: [{ fn: "max", field: { $key: "column" }, name: "top" }] }, [{ top: 30 }]],
  [{ aggregate: [{ sum: { product: ["amount", "units"] } }] }, [{ sum_amount_units: 110 }]],
  [{ aggregate: { n: { op: "count" } } }, [{ n: 3 }]],
  [{ select: { field: "amount", alias: "revenue" }, limit: 1 }, [{ revenue: 10 }]],
  [
    { select: ["id", { revenue: "amount", name: "region" }], limit: 1 },
    [{ id: 1, revenue: 10, name: "North" }],
  ],
  [{ select: { price: { divide: ["amount", "units"] } }, limit: 1 }, [{ price: 5 }]],
  [{ select: { column: { $add: ["amount", 1] }, name: "x" }, limit: 1 }, [{ x: 11 }]],
  [{ select: { value: { $key: "column" } }, limit: 1 }, [{ value: 10 }]],
  [
    { join: { with: "regions", using: "region", how: "inner" }, select: ["id", "manager"] },
    [
      { id: 1, manager: "A" },
      { id: 3, manager: "A" },
    ],
  ],
  [
    { join: [{ table: "regions", leftOn: "region", rightOn: "code" }], select: ["id", "manager"] },
    [
      { id: 1, manager: "A" },
      { id: 2, manager: null },
      { id: 3, manager: "A" },
    ],
  ],
  [
    {
      join: { from: "regions", on: [{ left: "region", right: "code" }], kind: "inner" },
      select: ["id", "manager"],
    },
    [
      { id: 1, manager: "A" },
      { id: 3, manager: "A" },
    ],
  ],
  [
    { unpivot: ["amount", "units"], limit: 1 },
    [{ id: 1, day: "2024-01-05", region: "North", name: "amount", value: 10 }],
  ],
  [
    { unpivot: { ids: "id", on: ["amount"], key: "measure" }, limit: 1 },
    [{ id: 1, measure: "amount", value: 10 }],
  ],
])("%j returns the same rows after the migration", async (args, expectedRows) => {
  expect(await runMigratedQuery(args)).toEqual(expectedRows);
});

test.each<object>([
  { unpivot: { keep: ["id", "day", "region"], name: "year", value: "sales" } },
  { join: { from: "regions", on: { region: "code" }, type: "inner" } },
  { join: [{ from: "regions", on: "region" }] },
  { where: { region: "North", id: [1, 3], amount: { gte: 10 } } },
  {
    groupBy: ["region", { column: "day", by: "month", as: "month" }],
    aggregate: { total: { sum: "amount" }, orders: { count: "*" } },
    sort: ["-total", "region"],
    limit: 10,
    select: ["region", { column: "total", as: "revenue" }, { divide: ["orders", "total"], as: "margin" }],
  },
  {
    aggregate: {
      t: "sum(amount)",
      a: { avg: "amount" },
      b: "avg(amount)",
      p: { sum: { multiply: ["amount", "units"] } },
    },
  },
  { where: { amount: { $gte: 20 } } },
  { where: { column: "amount", op: ">", value: 10 } },
  { where: { or: [{ id: 1 }, { id: 2 }], not: { id: 2 }, search: "north" } },
  {
    where: {
      day: "2024-Q1",
      units: { isNull: false },
      amount: { between: [1, 20], notIn: [3], ne: 4 },
      REGION: { startsWith: "n", endsWith: "h", contains: "or" },
    },
  },
])("the documented query %j is unchanged and returns rows", async (args) => {
  expect(migrateArgs(args)).toEqual(args);
  expect(await runMigratedQuery(args)).not.toEqual([]);
});

test.each<object>([
  { where: { all: true, any: ["a", "b"], OR: { gt: 1 }, Search: "paid" } },
  { where: { field: "Physics", operator: "Night shift" } },
  { where: { field: "Physics", value: { gte: 3 } } },
  { groupBy: "Rent (monthly)", sort: "Item Desc" },
  { aggregate: { "amount desc": { max: "amount" } }, sort: "amount desc" },
  {
    where: { $key: "filter" },
    groupBy: { $key: "groups" },
    aggregate: { $key: "totals" },
    sort: { $key: "order" },
  },
  { select: { divide: { $key: "operands" }, as: "ratio" } },
  { sort: { column: "amount", direction: { $key: "direction" } } },
  { where: "amount > 3", groupBy: 7, aggregate: ["mode(amount)"], sort: { amount: "up" }, join: "regions" },
  { where: { amount: { near: 3 } }, aggregate: ["count", "count"], select: { x: { power: ["amount", 2] } } },
])("column names, references and invalid clauses in %j are unchanged", (args) => {
  expect(migrateArgs(args)).toEqual(args);
});

test("a column of inline rows takes precedence over an alias", () => {
  const args = { where: { field: "Physics", value: 3 }, groupBy: "month(day)", sort: "value desc" };
  const columns = ["field", "value", "month(day)", "value desc"];
  const records = [Object.fromEntries(columns.map((name) => [name, 1]))];
  for (const rows of [records, { records }, { columns, rows: [] }])
    expect(migrateArgs(args, { rows })).toEqual(args);
});

test("other steps are unchanged", () => {
  const params = { steps: [{ id: "result", step: "orders:list", args: { sort: { amount: "desc" } } }] };
  expect(migrateQuerySyntax(params)).toEqual(params);
});
