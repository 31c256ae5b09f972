import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findDynamicPivots } from "../../src/data/sql/pivot.ts";
import { createDirectoryWithFiles } from "../support/dashboards.ts";
import { startEngine } from "./engine-support.ts";
import { createSqlRunner } from "./sql-support.ts";

const directory = createDirectoryWithFiles({ "private.csv": "word\nclassified\n" });
const { engine } = startEngine({}, [directory]);
const sales = [
  { id: 1, region: "North", amount: 10 },
  { id: 2, region: "North East", amount: 20 },
  { id: 3, region: "East", amount: 30 },
];
const { step, runSql, queryRows, getSqlError } = createSqlRunner(engine, { sales });
const queryIds = async (condition: string, keys: object) =>
  (await queryRows(`SELECT id FROM sales WHERE ${condition} ORDER BY id`, keys)).flat();

describe("dependencies", () => {
  it.each([
    ["SELECT * FROM a JOIN b USING (id) WHERE x = $c", ["a", "b", "c"]],
    [`SELECT '$a', "$b", $$ $c $$ -- $d\n/* $e /* $f */ */ FROM t`, ["t"]],
    [`FROM "shop:orders" WHERE x = $"my filter";`, ["shop:orders", "my filter"]],
    ["WITH a AS (FROM t), b AS (FROM A) FROM b", ["t"]],
    ["WITH a AS (FROM a) FROM a", ["a"]],
    ["WITH a AS (FROM b), b AS (SELECT 1) FROM a", ["b"]],
    ["FROM (WITH a AS (SELECT 1) FROM a), a", ["a"]],
    ["WITH RECURSIVE a AS (SELECT 1 n UNION ALL SELECT n + 1 FROM a) FROM a", []],
    ["WITH RECURSIVE a AS (FROM a UNION ALL SELECT 1) FROM a", ["a"]],
    [`WITH "É" AS (SELECT 1) FROM "é"`, ["é"]],
    ["SELECT 1 ORDER BY (FROM a) LIMIT (FROM b)", ["a", "b"]],
    ["FROM SALES WHERE $Sales IS NULL", ["sales", "sales"]],
  ])("of %s", async (sql, expected) => {
    expect(await step.reads?.({ sql }, ["sales"])).toEqual(expected);
  });

  it("cannot come from a key's value", async () => {
    await expect(step.reads?.({ sql: { $key: "filter" } })).rejects.toThrow("literal text");
  });
});

describe("parameters", () => {
  it.each([
    ["region IN $r", "North East", [2]],
    ["region IN ($r, 'East')", ["North"], [1, 3]],
    ["region = $r", ["North", "East"], [1, 3]],
    ["region NOT IN $r", ["North", null], [2, 3]],
    ["region NOT IN $r", [], [1, 2, 3]],
    ["NOT region IN $r", "North", [2, 3]],
    ["region IN (SELECT unnest($r))", "East", [3]],
    ["list_contains($r, region)", "North East", [2]],
    ["contains($r, region)", "North East", [1, 2, 3]],
    ["amount > ALL($r)", [10, 20], [3]],
    ["amount IN $r", [10.4, 20], [2]],
    ["$r IS NULL OR region IN $r", "", [1, 2, 3]],
    ["$r IS NULL OR region IN $r", [], [1, 2, 3]],
    ["$r IS NULL OR region = $r", null, [1, 2, 3]],
    ["DATE '2026-01-01' + id::INT BETWEEN $r[1] AND $r[2]", ["2026-01-03", "2026-01-09"], [2, 3]],
    ["($r[1] IS NULL OR id >= $r[1]) AND id <= $r[2]", ["", 2], [1, 2]],
    ["CASE $r WHEN 1 THEN id = 1 WHEN 2 THEN id = 3 END", 2, [3]],
    ["region = $r", "' OR true --", []],
    ["'é😀' <> ''\u00a0AND region IN /* ) */ ( $r -- (\n)", "East", [3]],
  ])("%s with %j", async (condition, r, expected) => {
    expect(await queryIds(condition, { r })).toEqual(expected);
  });

  it("binds the values of a key that holds one column", async () => {
    const { relation } = await runSql("SELECT region FROM sales WHERE id > 1");
    expect(await queryIds("region IN $top", { top: relation })).toEqual([2, 3]);
    expect(await getSqlError("SELECT $sales")).toContain("Use it as a table");
  });

  it("tests membership in a column of any type, in any notation", async () => {
    const valuesByType = {
      VARCHAR: ["a", "ab", "$v", 7, "it's"],
      DATE: ["2026-01-01", "2026-01-02", "2026-02-01"],
      TIMESTAMPTZ: ["2026-01-01T10:00:00Z", "2026-01-01T11:00:00Z"],
      BIGINT: [1, "2", 3_000_000_000, "9007199254740993"],
      "DECIMAL(9,2)": [1.1, 2, "3.25"],
      BOOLEAN: [true, false],
      JSON: ["a", 1, true],
    };
    const tables = new Map<string, object>();
    for (const [type, values] of Object.entries(valuesByType)) {
      const toText = type === "JSON" ? JSON.stringify : String;
      const tuples = values.map((value, index) => `(${index}, $$${toText(value)}$$::${type})`);
      tables.set(type, (await runSql(`FROM (VALUES ${tuples}) t(id, x)`)).relation);
    }
    const notations = ["IN $v", "IN ( $v )", "= ANY ( $v )", "NOT IN $v", "not in ( $v )", "<> ALL ( $v )"];
    const gap = fc.constantFrom(" ", "\n", " /* $v é ' */ ", " -- $v 😀\n", "\u00a0");
    const selection = fc
      .constantFrom(...Object.entries<unknown[]>(valuesByType))
      .chain(([type, values]) =>
        fc.tuple(fc.constant({ type, values }), fc.subarray(values, { minLength: 1 })),
      );
    await fc.assert(
      fc.asyncProperty(
        selection,
        fc.constantFrom(...notations),
        gap,
        fc.boolean(),
        async ([{ type, values }, items], notation, space, isSingle) => {
          const selected = isSingle ? items.slice(0, 1) : items;
          const sql = `SELECT id, '$v' FROM t WHERE x ${notation} ORDER BY id ;`.replaceAll(" ", () => space);
          const isNegated = /not|<>/i.test(notation);
          const expected = values.flatMap((value, id) =>
            selected.includes(value) === isNegated ? [] : [[id, "$v"]],
          );
          expect(await queryRows(sql, { t: tables.get(type), v: isSingle ? items[0] : items })).toEqual(
            expected,
          );
        },
      ),
      { seed: 1, numRuns: 120 },
    );
  });

  it("notes a cleared parameter that empties the result", async () => {
    const { notes } = await runSql("SELECT sum(amount) FROM sales WHERE region = $r", { r: null });
    expect(notes.map(({ modelText }) => modelText)).toEqual([
      expect.stringContaining("($r IS NULL OR region = $r)"),
    ]);
    expect(
      (await runSql("FROM sales WHERE id > 9 AND ($r IS NULL OR region = $r)", { r: "" })).notes,
    ).toEqual([]);
  });
});

describe("results", () => {
  it("have distinct column names without placeholders", async () => {
    const { relation } = await runSql("SELECT id, id, id + $n FROM sales; -- end", { n: 1 });
    expect(relation.columns.map(({ name }) => name)).toEqual(["id", "id_1", "(id + $n)"]);
  });

  it("keep their order for the steps that read them", async () => {
    const { relation } = await runSql("SELECT range AS n FROM range(300000) ORDER BY n DESC");
    expect(relation.rows[0]).toEqual([299_999]);
    expect(await queryRows("FROM t LIMIT 2 OFFSET 200000", { t: relation })).toEqual([[99_999], [99_998]]);
  });

  it("differ between runs of a volatile query, and are the same for its readers", async () => {
    const [first, second] = [await runSql("SELECT random() AS x"), await runSql("SELECT random() AS x")];
    expect(first.relation.rows).not.toEqual(second.relation.rows);
    expect(await queryRows("FROM t", { t: first.relation })).toEqual(first.relation.rows);
  });

  it("mark the columns whose sum means nothing", async () => {
    const listMarked = ({ relation }: Awaited<ReturnType<typeof runSql>>) =>
      relation.columns.filter(({ isNonAdditive }) => isNonAdditive).map(({ name }) => name);
    const result = await runSql(`
      WITH g AS (SELECT region, sum(amount) total, round(avg(amount), 1) mean, median(amount) FROM sales GROUP BY ALL)
      SELECT total, total / 1000 thousands, mean, total / mean ratio, sum(total) OVER (ORDER BY region) running FROM g`);
    expect(listMarked(result)).toEqual(["mean", "ratio", "running"]);
    expect(
      listMarked(await runSql("SELECT * EXCLUDE (running), mean AS m FROM t", { t: result.relation })),
    ).toEqual(["mean", "ratio", "m"]);
  });

  it.each([
    "SELECT extract(year FROM DATE '2026-01-01'), trim(BOTH 'x' FROM 'xa'), substring('abc' FROM 2), position('b' IN 'ab')",
    "SELECT 'a' LIKE 'a' ESCAPE '!', 'a' SIMILAR TO 'a', 'a' ILIKE 'A', 'a' GLOB 'a', 'a' COLLATE nocase, 2 ** 3, 7 // 2",
    "SELECT now() AT TIME ZONE 'UTC', INTERVAL 3 DAY, [x + 1 FOR x IN [1] IF x > 0], {a: 1}.a, MAP {1: 2}, date('2026-01-01')",
    "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id), count(*) FILTER (id > 1), grouping(region) FROM sales GROUP BY ROLLUP (region)",
    "SELECT region.lower(), try(id::INT), rank() OVER w FROM sales WINDOW w AS (ORDER BY id DESC NULLS LAST) QUALIFY true LIMIT 50%",
    "SELECT DISTINCT ON (region) COLUMNS('id'), ARRAY(SELECT id FROM sales ORDER BY id) FROM sales USING SAMPLE 5",
    "UNPIVOT sales ON id, amount",
    "PIVOT sales ON region IN ('North', 'East') USING sum(amount) GROUP BY id",
    `FROM json_each('{"a": 1}'), generate_series(1, 2), unnest([1]) WITH ORDINALITY`,
    "WITH a AS (SELECT 1 n) FROM range((SELECT n FROM a)) UNION ALL BY NAME FROM a",
  ])("come from %s", async (sql) => {
    expect((await queryRows(sql)).length).toBeGreaterThan(0);
  });
});

describe("PIVOT without an IN list", () => {
  it.each([
    [
      "PIVOT sales ON region USING sum(amount) GROUP BY id ORDER BY id LIMIT 1;",
      { id: 1, East: null, North: 10, "North East": null },
    ],
    ["PIVOT (SELECT id * 4 AS n FROM sales WHERE id IN $ids) ON n", { 8: 1, 12: 1 }],
    ["WITH a AS (SELECT $text AS x), b AS (PIVOT a ON x USING count(*)) FROM b", { "it's $text": 1 }],
    [
      "PIVOT (SELECT id > 2 AS a, DATE '2026-01-01' AS b FROM sales) ON a, b",
      { "false_2026-01-01": 2, "true_2026-01-01": 1 },
    ],
    ["WITH a AS (PIVOT (SELECT 'n' AS x) ON x) PIVOT a ON n + 1", { 2: 1 }],
  ])("%s", async (sql, expected) => {
    const { relation } = await runSql(sql, { ids: [2, 3], text: "it's $text" });
    expect(relation.toRecords()).toEqual([expected]);
  });

  it("has the dependencies and the error positions of the caller's text", async () => {
    expect(await step.reads?.({ sql: "PIVOT t ON x USING sum(y * $rate)" })).toEqual(["t", "rate"]);
    expect(await getSqlError("PIVOT sales ON regio")).toContain("column 16:\nPIVOT sales ON regio\n");
    expect(await getSqlError("PIVOT sales ON region USING sum(amont)")).toContain("column 33:");
    expect(await getSqlError("PIVOT range(501) ON range")).toContain("more than 500");
    expect(await getSqlError("PIVOT sales ON current_setting('threads')")).toContain("is not available");
  });
});

describe("errors", () => {
  it.each([" ", "e'\\' ", "IN "])("take linear time in the server for a long run of %j", (text) => {
    const startedAt = performance.now();
    findDynamicPivots(`PIVOT t ON ${text.repeat(100_000)} END`);
    expect(performance.now() - startedAt).toBeLessThan(2000);
  });

  it("give the position in the caller's text, and the tables", async () => {
    const message = await getSqlError("SELECT 'é'\nFROM sales WHERE region IN $r AND amont > 1", {
      r: ["a", "b"],
    });
    expect(message).toContain('Referenced column "amont" not found');
    expect(message).toContain(
      `At line 2, column 35:\nFROM sales WHERE region IN $r AND amont > 1\n${" ".repeat(34)}^`,
    );
    expect(message).toMatch(/Tables:\nsales\(id \w+, region VARCHAR, amount \w+\)$/);
    expect(message).not.toMatch(/vitrine|\$p[\da-f]/);
  });

  it.each([
    ["SELECT 'é' FROM sales WHERE WHERE", "line 1, column 29"],
    ["SELECT region::DATE FROM sales", "line 1, column 14"],
    ["PIVOT sales ON region IN (SELECT 1) USING sum(amount)", "ON year IN (2025, 2026)"],
    ["SELECT medien(id) FROM sales", 'Did you mean "median"'],
    ["FROM sales WHERE id = ?", "named after a key"],
    ["FROM shop:orders, a b c", "line 1"],
    ["", "one SELECT"],
  ])("explain %s", async (sql, expected) => {
    expect(await getSqlError(sql)).toContain(expected);
  });
});

describe("the check of the parse tree", () => {
  const path = join(directory, "private.csv");

  it.each([
    `FROM '${path}'`,
    `WITH "${path}" AS (FROM "${path}") FROM "${path}"`,
    `WITH RECURSIVE "${path}" AS (FROM "${path}" UNION ALL SELECT 'a') FROM "${path}"`,
    `WITH RECURSIVE "${path}" AS (FROM "${path}") FROM "${path}"`,
    `WITH RECURSIVE "${path}" AS (SELECT 'a' EXCEPT FROM "${path}") FROM "${path}"`,
    `(WITH "${path}" AS (SELECT 'a') SELECT 'b') UNION ALL FROM "${path}"`,
    "FROM duckdb_tables",
    "SELECT (SELECT count(*) FROM sqlite_master)",
    "FROM pg_settings",
  ])("takes the table of %s for a key", async (sql) => {
    expect(await getSqlError(sql)).toMatch(/^The key .* does not exist/);
  });

  it("reads a key that is named like a path, and not the file", async () => {
    expect(await queryRows(`FROM '${path}'`, { [path]: [{ word: "inline" }] })).toEqual([["inline"]]);
  });

  it.each([
    ...[
      `read_csv('${path}')`,
      `read_text('${path}')`,
      "glob('*')",
      "duckdb_settings()",
      "query('SELECT 1')",
      "query_table('a')",
      "histogram(sales, id)",
    ].map((call) => [`FROM sales, LATERAL (FROM ${call})`, "The table function"]),
    ...[
      "current_setting('threads')",
      "'threads'.current_setting()",
      "system.main.CURRENT_SETTING('threads')",
      "getvariable('a')",
      "getenv('TZ')",
      "json_serialize_plan('SELECT 1')",
      "write_log('a')",
      "sleep_ms(1)",
      "pg_sleep(1)",
      "pg_get_viewdef(1)",
      "current_query()",
      "nextval('a')",
      "stats(1)",
      "[1].apply(lambda x: version())",
    ].map((call) => [`FROM range(1) ORDER BY ${call}`, "is not available"]),
    ["FROM range(length(current_query()))", "is not available"],
    ["FROM information_schema.tables", "is qualified"],
    ['FROM cache."a"', "is qualified"],
    ...[
      "SELECT current_catalog",
      "SHOW TABLES",
      "FROM (DESCRIBE sales)",
      "FROM (SHOW ALL TABLES)",
      "SUMMARIZE sales",
      "WITH a AS (INSERT INTO sales VALUES (1) RETURNING *) FROM a",
      "WITH a AS (DELETE FROM sales RETURNING *) FROM a",
      `COPY sales TO '${path}'`,
      "SELECT 1; SELECT 2",
      "SET threads = 1",
      "CREATE TABLE a AS SELECT 1",
      "PRAGMA version",
      "EXPLAIN SELECT 1",
    ].map((sql) => [sql, "must be one SELECT"]),
    ["SELECT 1) UNION (SELECT 2", "Parser Error"],
    ["SELECT 1 /*", "comment"],
    ["SELECT 1\0", "U+0000"],
  ])("refuses %j", async (sql = "", expected = "") => {
    expect(await getSqlError(sql)).toContain(expected);
  });
});

describe("mixed scalars", () => {
  it("are numbers if most are, with a note", async () => {
    const payments = [900, 1200, "pending", 85, 10000, 40].map((amount) => ({ amount }));
    const { relation, notes } = await runSql("SELECT max(amount), median(amount) FROM payments", {
      payments,
    });
    expect(relation.rows).toEqual([[10000, 900]]);
    expect(notes.map(({ code }) => code)).toContain("VALUE_NOT_PARSED");
  });

  it("are otherwise unquoted text", async () => {
    const movies = ["The Fly", 1776, "Titanic"].map((title) => ({ title }));
    const sql = "SELECT length(title) FROM movies WHERE title LIKE 'The %' OR title = '1776'";
    expect(await queryRows(sql, { movies })).toEqual([[7], [4]]);
  });
});

describe("a fraction passed as text", () => {
  it.each([
    ["id >= $v", "1.4", [2, 3]],
    ["id = $v", "1.5", []],
    ["$v = id", "1.5", []],
    ["id + 1 IN $v", ["2.5", "2"], [1]],
    ["id BETWEEN $v[1] AND $v[2]", ["1.4", "2.6"], [2]],
    ["id || '.50' = $v", "1.5", []],
    ["id || '.50' >= $v", "10.5", [2, 3]],
  ])("%s with %j", async (condition, v, expected) => {
    expect(await queryIds(condition, { v })).toEqual(expected);
  });
});
