import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dataQueryStep } from "../../src/data/index.ts";
import { startEngine } from "./engine-support.ts";
import { createQueryRunner } from "./query-support.ts";

const { runQuery, queryRows } = createQueryRunner();
const { engine: limitedEngine } = startEngine({ queryTimeoutMs: 1000 });

const ORDERS = [
  {
    id: 1,
    day: "2024-03-31T15:30:00-08:00",
    region: "North",
    amount: 0.1,
    units: 3,
    shop: { city: "Zürich" },
  },
  { id: 2, day: "2024-01-01", region: "South", amount: 0.2, units: 1, shop: { city: "Lima" } },
  { id: 3, day: "2023-12-31", region: "North", amount: 0.2, units: 2, shop: { city: "Lima" } },
  { id: 4, day: null, region: null, amount: null, units: 5, shop: null },
];
const queryIds = async (args: object) => (await queryRows(ORDERS, args)).map((row) => row.id);

describe("where", () => {
  test.each<[unknown, number[]]>([
    [{ region: "North" }, [1, 3]],
    [{ Region: ["South", null] }, [2, 4]],
    [{ region: { ne: "North" } }, [2, 4]],
    [{ region: { isNull: false } }, [1, 2, 3]],
    [{ units: "3" }, [1]],
    [{ units: { $gte: 2, "<": "5" } }, [1, 3]],
    [{ units: { between: [3, undefined] } }, [1, 4]],
    [[{ column: "units", op: "notIn", value: [1, 2] }], [1, 4]],
    [{ day: 2024 }, [1, 2]],
    [{ day: "2024-03" }, [1]],
    [{ day: "2023-Q4" }, [3]],
    [{ day: { gt: "31 Dec 2023", lte: "2024-03-31" } }, [1, 2]],
    [{ "shop.city": { contains: "zur" } }, [1]],
    [{ region: { startsWith: "so" } }, [2]],
    [{ search: "lima north" }, [3]],
    [{ or: [{ id: 1 }, { not: { units: { gt: 1 } } }] }, [1, 2]],
    [
      { region: undefined, units: "", id: [], day: { gte: null }, not: { id: undefined }, or: [{ id: "" }] },
      [1, 2, 3, 4],
    ],
  ])("%j", async (where, expected) => {
    expect(await queryIds({ where })).toEqual(expected);
  });

  test("times with a space in them are dates", async () => {
    const rows = [{ at: "2024-03-31 22:00:00" }, { at: "2024-04-01 08:00:00" }];
    for (const at of [{ lte: "2024-03-31" }, ["2024-03", "2020-01-01"], "2024-03-31T22:00Z"]) {
      expect(await queryRows(rows, { where: { at } })).toEqual([rows[0]]);
    }
  });

  test("a column's name wins over a word of the syntax", async () => {
    expect(
      await queryRows(
        [
          { search: "a", column: "x" },
          { search: "ab", column: "x" },
        ],
        { where: { search: "a", column: "x" } },
      ),
    ).toHaveLength(1);
  });
});

describe("groups", () => {
  test.each([
    ["year", ["2023", "2024"]],
    ["quarter", ["2023-Q4", "2024-Q1"]],
    ["month", ["2023-12", "2024-01", "2024-03"]],
    ["week", ["2023-12-25", "2024-01-01", "2024-03-25"]],
    ["day", ["2023-12-31", "2024-01-01", "2024-03-31"]],
    ["hour", ["2023-12-31", "2024-01-01", "2024-03-31T23:00"]],
  ])("by %s, in order and as written", async (by, periods) => {
    const rows = await queryRows(ORDERS, { groupBy: [{ column: "day", by, as: "period" }] });
    expect(rows.map((row) => row.period)).toEqual([...periods, null]);
  });

  test("timestamps and spelled dates have buckets too", async () => {
    const rows = [{ at: 1711927800 }, { at: 1711927800000 }, { at: 20240331 }, { at: "31 March 2024" }];
    expect(
      await queryRows(rows, { groupBy: { column: "at", by: "day" }, aggregate: { count: "count(*)" } }),
    ).toEqual([{ at: "2024-03-31", count: 4 }]);
  });

  test("money adds up without drift", async () => {
    const aggregate = {
      sum: { sum: "amount" },
      mean: "avg(amount)",
      median: { median: "amount" },
      sales: { sum: { multiply: ["amount", "units"] } },
    };
    expect(await queryRows(ORDERS, { where: { region: "North" }, aggregate })).toEqual([
      { sum: 0.3, mean: 0.15, median: 0.15, sales: 0.7 },
    ]);
  });

  test("numeric text is summed, and other text is reported until it is filtered out", async () => {
    const rows = [{ n: "1.5" }, { n: 2 }, { n: "" }, { n: "pending" }];
    const aggregate = { n: { sum: "n" } };
    await expect(queryRows(rows, { aggregate })).rejects.toThrow(/1 row.*"pending"/);
    expect(await queryRows(rows, { aggregate, where: { n: { ne: "pending" } } })).toEqual([{ n: 3.5 }]);
  });

  test("an empty list has no groups, and a count of 0", async () => {
    expect(await queryRows([], { groupBy: "region", aggregate: { n: "count(*)" } })).toEqual([]);
    expect(await queryRows([], { aggregate: { n: "count(*)", total: { sum: "amount" } } })).toEqual([
      { n: 0, total: null },
    ]);
  });

  test("values that repeat only late in a column of ids are still one group", async () => {
    const rows = Array.from({ length: 30_000 }, (_, index) => ({ id: `id-${index % 20_000}` }));
    expect(await queryRows(rows, { aggregate: { n: { distinct: "id" } } })).toEqual([{ n: 20_000 }]);
  });
});

describe("sort and select", () => {
  test("a descending sort keeps ties in order and nulls last", async () => {
    expect(await queryIds({ sort: "-amount" })).toEqual([2, 3, 1, 4]);
  });

  test("text sorts as in a table", async () => {
    const rows = await queryRows(
      { columns: ["name"], rows: [["item 10"], ["Item 2"], ["école"]] },
      { sort: "name" },
    );
    expect(rows.map((row) => row.name)).toEqual(["école", "Item 2", "item 10"]);
  });

  test("select renames, and sort sees old and new names", async () => {
    const select = ["id", { column: "shop.city", as: "__proto__" }];
    const rows = await queryRows(
      { orders: ORDERS, total: 4 },
      { select, sort: ["__proto__", "-units"], limit: "1" },
    );
    expect(JSON.stringify(rows)).toBe('[{"id":3,"__proto__":"Lima"}]');
  });
});

describe("join", () => {
  test("keeps rows without a match and says so, and renames a clash", async () => {
    const keys = { rows: ORDERS.slice(0, 2), notes: [{ order: "1", region: "Alps" }] };
    const args = {
      from: "rows",
      join: { from: "notes", on: { id: "order" } },
      select: ["region", "notes.region"],
    };
    const { relation, notes } = await runQuery(keys, args);
    expect(relation.toRecords()).toEqual([
      { region: "North", "notes.region": "Alps" },
      { region: "South", "notes.region": null },
    ]);
    expect(notes).toEqual(['"notes" has no match for 1 row.']);
    expect(dataQueryStep.reads?.(args)).toEqual(["rows", "notes"]);
  });

  test("a result that exceeds the engine's limits is refused", async () => {
    const rows = Array.from({ length: 100_000 }, () => ({ key: 1 }));
    const query = runQuery({ rows }, { join: { from: "rows", on: "key" } }, { engine: limitedEngine });
    await expect(query).rejects.toThrow("--query-timeout-ms");
  });
});

test.each<[object, RegExp]>([
  [{ groupBy: ["regoin"] }, /Did you mean "region"\? The columns are "id", "day"/],
  [{ where: "amount > 5" }, /evaluates no expressions.*\{"gte": 100\}/],
  [{ where: { amount: { like: 5 } } }, /"like" is no operator/],
  [{ where: { amount: "many" } }, /holds numbers/],
  [{ where: { day: { gte: "01/02/2024" } } }, /"2024-03-31"/],
  [{ groupBy: { column: "day", by: "decade" } }, /by year, quarter/],
  [{ groupBy: { column: "region", by: "month" } }, /"North" is no date/],
  [{ groupBy: ["year", "month"].map((by) => ({ column: "day", by })) }, /Rename one with "as"/],
  [{ aggregate: { total: { add: "amount" } } }, /\{"total": \{"sum": "amount"\}/],
  [{ sort: { amount: "down" } }, /- means descending/],
  [{ join: { from: "rows" } }, /"on"/],
  [{ select: [{ as: "net", power: ["amount", "units"] }] }, /subtract, multiply/],
  [{ select: [{ as: "net", add: ["amount", "region"] }] }, /Cannot add column "region"/],
  [{ unpivot: { stack: ["amount"] } }, /"keep"/],
  ...["year(day)", "day:year", { year: "day" }, { day: "year" }, { field: "day", bucket: "year" }].map(
    (groupBy): [object, RegExp] => [{ groupBy }, /"by": "month"/],
  ),
  ...[
    "amount DESC",
    { amount: "desc" },
    [{ by: "amount", desc: true }],
    { column: "amount", order: "desc" },
  ].map((sort): [object, RegExp] => [{ sort }, /- means descending/]),
  ...["count", { amount: "sum" }, { mid: { op: "median", field: "amount" } }].map(
    (aggregate): [object, RegExp] => [{ aggregate }, /"orders": \{"count": "\*"\}/],
  ),
  [{ where: [{ field: "units", op: "not in", value: [1] }] }, /\{"gte": 100\}/],
  [{ where: { and: [{ id: 1 }] } }, /\{"gte": 100\}/],
  [{ select: { x: { add: ["id", 1] } } }, /"as": "margin"/],
  [{ unpivot: ["id", "units"] }, /"keep"/],
  [{ join: { with: "rows", using: "id" } }, /"from": "customers"/],
  [{ select: { column: "id", as: "vitrine:row" } }, /reserved name/],
  [{ from: "other" }, /The keys are "rows"/],
])("%j is answered with the right form", async (args, message) => {
  await expect(queryRows(ORDERS, args)).rejects.toThrow(message);
});

test("joins, filters, groups and sorts agree with SQLite", async () => {
  const small = fc.option(fc.integer({ min: -3, max: 3 }));
  const word = fc.option(fc.constantFrom("a", "b", "c"));
  const lefts = fc.array(fc.record({ k: small, g: word, n: small }), {
    minLength: 1,
    maxLength: 30,
    size: "max",
  });
  const rights = fc.array(fc.record({ k: small, h: word }), { minLength: 1 });
  const how = fc.record({
    type: fc.constantFrom("left", "inner"),
    operator: fc.constantFrom("<", "<=", ">", ">=", "="),
    bound: fc.integer({ min: -3, max: 3 }),
    either: fc.boolean(),
    limit: fc.nat(8),
  });
  const db = new DatabaseSync(":memory:");
  await fc.assert(
    fc.property(lefts, rights, how, async (left, right, { type, operator, bound, either, limit }) => {
      const test = { n: { [operator]: bound } };
      const ours = await queryRows(
        left,
        {
          join: { from: "right", on: "k", type },
          where: either ? { or: [test, { h: "a" }] } : test,
          groupBy: ["g", "h"],
          aggregate: {
            rows: "count(*)",
            c: "count(n)",
            d: "distinct(n)",
            s: "sum(n)",
            m: "mean(n)",
            mid: "median(n)",
            lo: "min(n)",
            hi: "max(h)",
          },
          sort: ["-s", "g", "-h"],
          limit,
        },
        { right },
      );
      const sql = `
        with l as (select value->>'k' k, value->>'g' g, value->>'n' n from json_each(?)),
             r as (select value->>'k' k, value->>'h' h from json_each(?))
        select g, h, count(*) rows, count(n) c, count(distinct n) d, sum(n) s, avg(n) m, median(n) mid, min(n) lo, max(h) hi
        from l ${type} join r using (k) where n ${operator} ${bound} ${either ? "or h = 'a'" : ""}
        group by g, h order by s desc nulls last, g nulls last, h desc nulls last limit ${limit}`;
      expect(ours).toEqual(db.prepare(sql).all(JSON.stringify(left), JSON.stringify(right)));
    }),
    { numRuns: 60, seed: 1 },
  );
  db.close();
});

describe("numbers that JSON holds as people write them", () => {
  const receipts = (...amounts: unknown[]) => amounts.map((amount) => ({ amount }));
  const aggregate = { sum: { sum: "amount" }, max: { max: "amount" } };

  test.each([
    [["1,200,000", "950", "", "1,500"], 1_202_450, 1_200_000],
    [["1.200,50 €", "950 €"], 2150.5, 1200.5],
    [["1,200.50", 950.125], 2150.625, 1200.5],
  ])("%j are summed and compared", async (amounts, sum, max) => {
    expect(await queryRows(receipts(...amounts), { aggregate })).toEqual([{ sum, max }]);
    expect(await queryRows(receipts(...amounts), { where: { amount: { gt: 1000 } }, limit: 1 })).toEqual(
      receipts(amounts[0]),
    );
  });

  test("are refused where either mark could be the decimal one", async () => {
    await expect(queryRows(receipts("1,200", "950"), { aggregate })).rejects.toThrow(
      /"1,200".*marks decimals/,
    );
  });
});

describe("unpivot", () => {
  const wide = {
    columns: ["Country", "2023", "2024"],
    rows: [
      ["Peru", 5, 6],
      ["Chad", null, 8],
    ],
  };

  test.each([{ keep: "country" }, { columns: [2023, 2024] }])(
    "%j turns columns into rows",
    async (unpivot) => {
      expect((await queryRows(wide, { unpivot })).map(Object.values)).toEqual([
        ["Peru", "2023", 5],
        ["Peru", "2024", 6],
        ["Chad", "2023", null],
        ["Chad", "2024", 8],
      ]);
    },
  );

  test("comes before the other parts, which use its names", async () => {
    const unpivot = { keep: ["Country"], name: "year", value: "sales" };
    const parts = { where: { year: { gte: 2024 } }, groupBy: "year", aggregate: { total: { sum: "sales" } } };
    expect(await queryRows(wide, { unpivot, ...parts })).toEqual([{ year: "2024", total: 14 }]);
  });
});

describe("a computed column", () => {
  const sales = [
    { shop: "A", income: 0.3, cost: 0.1 },
    { shop: "B", income: 0, cost: 2 },
    { shop: "A", income: 1.1, cost: null },
  ];

  test.each([
    [{ subtract: ["income", "cost"] }, [0.2, -2, null]],
    [{ add: ["income", "cost", 0.2] }, [0.6, 2.2, null]],
    [{ multiply: ["income", 100] }, [30, 0, 110]],
    [{ divide: ["cost", "income"] }, [0.1 / 0.3, null, null]],
  ])("%j has no drift, and is null without an answer", async (formula, values) => {
    const expected = values.map((x) => ({ x }));
    expect(await queryRows(sales, { select: [{ ...formula, as: "x" }] })).toEqual(expected);
  });

  test("reads aggregates, and can be sorted by", async () => {
    const aggregate = { income: { sum: "income" }, cost: { sum: "cost" } };
    const select = ["shop", { subtract: ["income", "cost"], as: "profit" }];
    expect(await queryRows(sales, { groupBy: "shop", aggregate, select, sort: "profit" })).toEqual([
      { shop: "B", profit: -2 },
      { shop: "A", profit: 1.3 },
    ]);
  });
});

test("non-additive columns are tracked through later queries", async () => {
  const rows = [
    { team: "a", score: 4 },
    { team: "b", score: 6 },
  ];
  const aggregate = { total: "sum(score)", n: "count(*)", mean: "avg(score)", best: "max(score)" };
  const { relation: teams } = await runQuery({ rows }, { groupBy: "team", aggregate });
  const { relation } = await runQuery(
    { rows, teams },
    {
      join: { from: "teams", on: "team" },
      where: { score: { gt: 0 } },
      sort: "-mean",
      select: [
        "total",
        "best",
        { column: "mean", as: "rating" },
        { divide: ["total", "n"], as: "ratio" },
        { divide: ["total", 100], as: "dollars" },
        { multiply: ["mean", 100], as: "percent" },
        { multiply: ["mean", "n"], as: "product" },
      ],
    },
  );
  expect(relation.columns.filter(({ isNonAdditive }) => isNonAdditive).map(({ name }) => name)).toEqual([
    "best",
    "rating",
    "ratio",
    "percent",
  ]);
});
