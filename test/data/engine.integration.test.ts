import { expect, test } from "vitest";
import { createQueryPlan, createRowsPlan, openRelation } from "../../src/data/open-relation.ts";
import { createParameters } from "../../src/data/plan.ts";
import { startEngine } from "./engine-support.ts";

const call = startEngine({ queryMemoryBytes: 2 ** 27, queryTimeoutMs: 3000 });
const runSql = async (sql: string, inputs = {}, parameters = {}) =>
  (await openRelation(call, createQueryPlan({ sql, parameters }, inputs))).relation;

test("a query reads other relations, with bound parameters", async () => {
  const orders = {
    plan: createRowsPlan([
      { region: "East", amount: 2 },
      { region: "O'Hare", amount: 3 },
    ]),
  };
  const parameters = createParameters();
  const chosen = await runSql(
    `FROM orders WHERE region = ${parameters.bind("O'Hare")}`,
    { orders },
    parameters.values,
  );
  expect((await runSql("SELECT *, amount * 2 AS twice FROM chosen", { chosen })).toRecords()).toEqual([
    { region: "O'Hare", amount: 3, twice: 6 },
  ]);
});

test("values arrive as JSON, with every digit", async () => {
  const sql =
    "SELECT 0.1 + 0.2, 1234567890123456789, DATE '2024-01-31', TIMESTAMPTZ '2024-01-31 10:00+02', [1.5], {a: 7::BIGINT}, 1 / 0";
  expect((await runSql(sql)).rows).toEqual([
    [0.3, "1234567890123456789", "2024-01-31", "2024-01-31T08:00:00Z", [1.5], { a: 7 }, null],
  ]);
});

test("a large result has a row count and a sample, and a slow small one is computed once", async () => {
  const large = await runSql("FROM range(1000000)");
  expect([large.rowCount, large.rows.length, large.rows[199]]).toEqual([1_000_000, 200, [199]]);
  const slow = await runSql("SELECT sum(random()) AS total FROM range(20000000)");
  expect((await runSql("FROM slow", { slow })).rows).toEqual(slow.rows);
});

test("a query past the time limit is interrupted", async () => {
  await expect(runSql("SELECT sum(random()) FROM range(1000000000000)")).rejects.toThrow(
    "time limit of 3000 ms",
  );
});

test("a query past the memory limit fails by name, and the next one runs", async () => {
  await expect(runSql("SELECT length(repeat(md5(range::VARCHAR), 60000000)) FROM range(1)")).rejects.toThrow(
    "memory limit of 128 MB",
  );
  expect((await runSql("SELECT 1")).rows).toEqual([[1]]);
});
