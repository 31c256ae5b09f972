import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createRowsPlan, openRelation } from "../../src/data/open-relation.ts";
import { createFileReader } from "./file-support.ts";

const { engine, readContent, runSql } = createFileReader();
const readJson = (text: string, options = {}) => readContent(text, "json", options);
const loadRows = async (rows: unknown) => (await openRelation({ engine }, createRowsPlan(rows))).relation;

/** Ignores the order of keys and the prototype. */
function toEntries(value: any): unknown {
  if (!value || typeof value !== "object") return value;
  const keys = Object.keys(value).sort();
  return [Array.isArray(value), keys.map((key) => [key, toEntries(value[key])])];
}

test("any list of records reads back unchanged", async () => {
  const date = fc.date({ min: new Date("0000-01-01"), max: new Date("9999-12-31"), noInvalidDate: true });
  const iso = date.map((value) => value.toISOString());
  const cents = fc.integer().map((value) => value / 100);
  const kinds: fc.Arbitrary<unknown>[] = [
    fc.jsonValue({ maxDepth: 2 }),
    fc.string({ unit: "binary" }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.maxSafeInteger(),
    fc.bigInt().map(String),
    fc.boolean(),
    cents,
    cents.map((value) => `${value.toLocaleString("de-DE")} €`),
    fc.stringMatching(/^[-+( ]?\$?\d{0,4}[.,]?\d{0,4}(k|M|e\d{1,3}|%|\))?$/),
    fc.constantFrom("", "n/a", "-", "NULL", "a\0b", "2023-02-30", "2024-Q1", "Mar 2026", "Jun 12 1998"),
    fc.stringMatching(/^2024-01-31[T ][0-2]\d:[0-5]\d(:[0-6]0(\.\d{1,9})?)?(Z|[-+][0-2]\d:[03]0)?$/),
    iso,
    iso.map((text) => text.slice(0, 10)),
    iso.map((text) => text.slice(0, 19)),
    date.map((value) => value.toLocaleDateString("en-GB")),
  ];
  const names = ["a", "id", "version", "__proto__", "constructor", "rowid", 'a "b".c '];
  const records = fc
    .array(fc.subarray(kinds, { minLength: 1, maxLength: 2 }), { minLength: 7, maxLength: 7 })
    .chain((columns) => {
      const cells = columns.map((column) =>
        fc.oneof({ arbitrary: fc.oneof(...column), weight: 12 }, fc.constantFrom(null, undefined)),
      );
      return fc.array(fc.tuple(...cells), { maxLength: 5 });
    })
    .map((rows) => rows.map((row) => Object.fromEntries(row.map((value, index) => [names[index], value]))));
  await fc.assert(
    fc.asyncProperty(records, async (rows) => {
      const expected = JSON.parse(JSON.stringify(rows));
      expect(toEntries((await loadRows(rows)).toRecords())).toEqual(toEntries(expected));
    }),
    { numRuns: 100 },
  );
});

test("any JSON file reads back unchanged, as a table or not", async () => {
  const value = fc.jsonValue({ maxDepth: 3 }).filter((json) => !/\d{16}|""/.test(JSON.stringify(json)));
  await fc.assert(
    fc.asyncProperty(value, async (json) => {
      const text = JSON.stringify(json);
      expect(toEntries((await readJson(text)).rows)).toEqual(toEntries(JSON.parse(text)));
    }),
    { numRuns: 25 },
  );
});

test.each([
  [[1, null], "BIGINT", [1, null]],
  [[0.1, 12.25], "DECIMAL(18,2)", [0.1, 12.25]],
  [[0.1 + 0.2, 1e21], "DOUBLE", [0.1 + 0.2, 1e21]],
  [["1.234,50", "99,00", "n/a"], "DECIMAL(18,2)", [1234.5, 99, null]],
  [["1.2M", "900k"], "BIGINT", [1_200_000, 900_000]],
  [["5 €", "(7 €)", 2], "BIGINT", [5, -7, 2]],
  [[5, "12345678901234567890"], "DECIMAL(38,0)", [5, "12345678901234567890"]],
  [["1,5", "2,5", "unknown"], "JSON", [1.5, 2.5, "unknown"]],
  [["5 €", "$5"], "VARCHAR", ["5 €", "$5"]],
  [["1,200"], "VARCHAR", ["1,200"]],
  [["007", "12"], "VARCHAR", ["007", "12"]],
  [["12B", "3M", "14A"], "VARCHAR", ["12B", "3M", "14A"]],
  [["Jun 12 1998", "31/01/2024", ""], "DATE", ["1998-06-12", "2024-01-31", null]],
  [["01/02/2024"], "VARCHAR", ["01/02/2024"]],
  [["Jun 12 1998", "Jun 13 1998", "2023-02-30"], "VARCHAR", ["1998-06-12", "1998-06-13", "2023-02-30"]],
  [["2024-01-31 10:00"], "TIMESTAMP", ["2024-01-31T10:00:00"]],
  [["2024-01-31T23:00:00-02:00"], "TIMESTAMP WITH TIME ZONE", ["2024-02-01T01:00:00Z"]],
  [[true, ""], "BOOLEAN", [true, null]],
  [[1, "x"], "JSON", [1, "x"]],
  [[[1], { a: 2 }], "JSON", [[1], { a: 2 }]],
])("the values %j are typed as %s", async (values, sqlType, typedValues) => {
  const relation = await loadRows(values.map((value) => ({ value })));
  expect(relation.columns).toMatchObject([{ sqlType }]);
  expect(relation.rows.flat()).toEqual(values);
  expect((await runSql(relation, "FROM t")).flat()).toEqual(typedValues);
});

test("a grid keeps its columns without rows, and names that DuckDB cannot take are changed", async () => {
  expect((await loadRows({ columns: ["b", "2024"], rows: [] })).toGrid().columns).toEqual(["b", "2024"]);
  const { rows, codes } = await readJson('[{"a":1,"A":2,"":3,"vitrine:row":4}]');
  expect(rows).toEqual([{ a: 1, A_2: 2, column3: 3, vitrine_row: 4 }]);
  expect(codes).toEqual(["COLUMN_RENAMED"]);
});

test("records with disjoint fields stay JSON in a file, and are refused as a table", async () => {
  const records = Array.from({ length: 1000 }, (_, index) => ({ [`field${index}`]: index }));
  expect((await readJson(JSON.stringify(records))).value).toEqual(records);
  await expect(loadRows(records)).rejects.toThrow("1,000 different fields");
});

test.each(["json", "jsonl"])("lines and a whole list are both read as %s", async (extension) => {
  for (const text of ['{"a":1}\r\n\r\n{"a":2}\r\n', '[{"a":1},{"a":2}]', '[\n{"a":1},\n{"a":2}\n]'])
    expect((await readContent(text, extension)).rows).toEqual([{ a: 1 }, { a: 2 }]);
  expect((await readContent(gzipSync('[{"a":1}]'), `${extension}.gz`)).rows).toEqual([{ a: 1 }]);
});

test("long ids keep their digits, and Python's NaN is a missing value", async () => {
  const { rows } = await readJson('[{"id":1234567890123456789,"n":NaN,"s":":NaN,1234567890123456789,"}]');
  expect(rows).toEqual([{ id: "1234567890123456789", n: null, s: ":NaN,1234567890123456789," }]);
});

test("`at` selects a part", async () => {
  const text = '{"data":{"items":[{"a":1}]}}';
  expect((await readJson(text, { at: "data.items" })).value.rowCount).toBe(1);
  await expect(readJson(text, { at: "items" })).rejects.toThrow('Its fields are "data"');
});

test("invalid JSON is refused with its line", async () => {
  await expect(readContent('{"a":1}\n\n{"a":}', "jsonl")).rejects.toThrow("Line 3 is not valid JSON");
  await expect(readJson("[".repeat(100) + "]".repeat(100))).rejects.toThrow("levels deep");
});

describe.each([
  ["json", (lines: string[]) => `[${lines.join(",\n")}]\n`],
  ["jsonl", (lines: string[]) => `${lines.join("\r\n")}\r\n`],
])("a large %s file", (extension, joinLines) => {
  const ROW_COUNT = 20_000;
  const createRecord = (index: number) => ({
    index,
    amount: 0.07,
    at: "2024-01-31T10:00:00Z",
    text: '},{"é\\'.repeat(5),
    nested: index % 2 ? { list: [1, "]"] } : "x",
  });
  const lines = Array.from({ length: ROW_COUNT }, (_, index) => JSON.stringify(createRecord(index)));
  const readWithLastLine = (line: string) => readContent(joinLines([...lines, line]), extension);

  test.each([
    [JSON.stringify(createRecord(ROW_COUNT)), 1400.07],
    [`{"index":${ROW_COUNT},"amount":"1,500.001 €","late":NaN}`, 2900.001],
  ])("is typed by all of its rows, the last being %s", async (line, expectedSum) => {
    const { value, rows } = await readWithLastLine(line);
    expect(rows.slice(0, 2)).toEqual([createRecord(0), createRecord(1)]);
    const sql = 'SELECT sum(amount), count(*) FILTER (index = "vitrine:row") FROM t';
    expect(await runSql(value, sql, true)).toEqual([[expectedSum, ROW_COUNT + 1]]);
  });

  test("keeps every digit of a long integer in its last row", async () => {
    const { value } = await readWithLastLine('{"index":12345678901234567891}');
    expect(await runSql(value, "SELECT max(index) FROM t")).toEqual([["12345678901234567891"]]);
  });

  test("is refused with the line of an error, and stays JSON if an item is no record", async () => {
    await expect(readWithLastLine("{a:1}")).rejects.toThrow(`Line ${ROW_COUNT + 1} is not valid JSON`);
    expect((await readWithLastLine("7")).value.at(-1)).toBe(7);
  });
});

test("a file of {columns, rows} becomes a table", async () => {
  const { types, rows } = await readJson('{"columns":["item","amount"],"rows":[["a",5]]}');
  expect([types, rows]).toEqual([{ item: "VARCHAR", amount: "BIGINT" }, [{ item: "a", amount: 5 }]]);
});

test("JSON of over 4 MB is read only as a table, or in part", async () => {
  const rows = Array.from({ length: 6000 }, () => ({ text: "x".repeat(1000) }));
  const text = JSON.stringify({ meta: { page: 1 }, rows });
  await expect(readJson(text)).rejects.toMatchObject({
    code: "TOO_LARGE",
    path: "at",
    message: expect.stringMatching(/Set "at".*"rows"/),
  });
  expect((await readJson(text, { at: "rows" })).value.rowCount).toBe(6000);
  expect((await readJson(text, { at: "meta" })).value).toEqual({ page: 1 });
  expect((await readJson(JSON.stringify({ title: "Log", columns: ["text"], rows }))).value.rowCount).toBe(
    6000,
  );
});

test("versions in JSON stay text whatever their field is called", async () => {
  const { types } = await readJson('[{"a":"1.1","b":"1.1"},{"a":"1.10","b":"1.10"},{"a":"1.2","b":"2.25"}]');
  expect(types).toEqual({ a: "VARCHAR", b: "DECIMAL(18,2)" });
});

describe.each(["json", "jsonl"])("one record amid uniform ones in a large %s file", (extension) => {
  test.each<[object, string, string]>([
    [{}, "amount", "DECIMAL(18,2)"],
    [{ amount: 0.125 }, "amount", "DECIMAL(18,3)"],
    [{ id: 1.5 }, "id", "DECIMAL(18,1)"],
    [{ id: true }, "id", "JSON"],
    [{ day: "2023-02-29" }, "day", "VARCHAR"],
    [{ day: "2024-02-29T10:00:00Z" }, "day", "TIMESTAMP WITH TIME ZONE"],
    [{ extra: 1 }, "extra", "BIGINT"],
  ])("with %j types %s as %s", async (fields, name, sqlType) => {
    const records = Array.from({ length: 40_000 }, (_, id) => ({
      id,
      day: new Date((id % 2000) * 86_400_000).toISOString().slice(0, 10),
      product: `Product ${id}`,
      amount: id / 100,
      ...(id === 30_000 ? fields : {}),
    }));
    const text =
      extension === "json"
        ? JSON.stringify(records, null, 1)
        : records.map((record) => JSON.stringify(record)).join("\n");
    const { value, types, rows } = await readContent(text, extension);
    expect([types[name], value.rowCount, rows[1]]).toEqual([sqlType, 40_000, records[1]]);
  });
});
