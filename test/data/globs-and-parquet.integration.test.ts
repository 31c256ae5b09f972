import { readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { describe, expect, test } from "vitest";
import { quoteLiteral } from "../../src/data/plan.ts";
import { createFileReader } from "./file-support.ts";

const { parentDirectory, directory, writeFile, readFile, readContent, runSql } = createFileReader();

async function createParquet(select: string): Promise<Buffer> {
  const path = join(parentDirectory, "generated.parquet");
  using instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  using connection = await instance.connect();
  await connection.run(`COPY (${select}) TO ${quoteLiteral(path)}`);
  return readFileSync(path);
}

describe("Parquet", () => {
  test("keeps its types and its order, under a name with glob characters", async () => {
    const select =
      "SELECT range AS n, 1.25::DECIMAL(9,2) AS amount, DATE '2024-01-31' AS day, {a: [1]} AS nested FROM range(6000)";
    writeFile("year=2024/[a].parquet", await createParquet(select));
    const { value, rows } = await readFile("year=2024/[a].parquet");
    expect(value.rowCount).toBe(6000);
    expect(rows[1]).toEqual({ n: 1, amount: 1.25, day: "2024-01-31", nested: { a: [1] } });
    expect(await runSql(value, 'SELECT count(*) FROM t WHERE n = "vitrine:row"', true)).toEqual([[6000]]);
  });

  test("is checked on every use, and is read anew after a rewrite of the same size and time", async () => {
    const writeValue = async (n: number) =>
      utimesSync(writeFile("changed.parquet", await createParquet(`SELECT ${n} AS n`)), 1e9, 1e9);
    await writeValue(1);
    const { value } = await readFile("changed.parquet");
    await writeValue(2);
    await expect(runSql(value, "FROM t")).rejects.toMatchObject({ code: "SOURCE_CHANGED" });
    expect((await readFile("changed.parquet")).rows).toEqual([{ n: 2 }]);
  });

  test("is refused if it is invalid", async () => {
    await expect(readContent("a,b\n1,2\n", "parquet")).rejects.toThrow("not valid Parquet");
  });

  test("files are united in place", async () => {
    writeFile("parts/1.parquet", await createParquet("SELECT 1 AS n"));
    writeFile("parts/2.parquet", await createParquet("SELECT 'x' AS label, 2.5 AS n"));
    const { value, rows } = await readFile("parts/*.parquet");
    expect(rows).toEqual([
      { n: 1, label: null },
      { n: 2.5, label: "x" },
    ]);
    writeFile("parts/2.parquet", await createParquet("SELECT 3 AS n"));
    await expect(runSql(value, "FROM t")).rejects.toMatchObject({ code: "SOURCE_CHANGED" });
  });
});

describe("a glob", () => {
  test("keeps number and date types if one file has only missing-value markers", async () => {
    writeFile("markers/a.csv", "id,amount,day,country\n1,1,2024-01-01,DE\n2,2,2024-01-02,FR\n");
    writeFile("markers/b.csv", "id,amount,day,country\n3,n/a,n/a,NA\n4,-,-,NA\n");
    const { value, rows, types } = await readFile("markers/*.csv");
    expect(types).toMatchObject({ amount: "BIGINT", day: "DATE" });
    expect(rows[2]).toEqual({ id: 3, amount: null, day: null, country: "NA" });
    expect(await runSql(value, "SELECT max(amount), max(day) FROM t")).toEqual([[2, "2024-01-02"]]);
  });

  test("unites files by column name, in natural order, each in its own dialect", async () => {
    writeFile("sales/2.csv", "day,amount,job,note\n2024-01-31,5,007,\n2024-01-31,7,008,\nTotal,12,,\n");
    writeFile("sales/10.csv.gz", gzipSync("Amount;day;job;note;channel\n1,25;28.02.2024;12;4;web\n"));
    writeFile("sales/.hidden.csv", "amount\n100\n");
    writeFile("sales/readme.md", "");
    symlinkSync(join(directory, "sales/2.csv"), join(directory, "sales/latest.csv"));
    const { value, rows, types, notes } = await readFile("sales/*");
    expect(rows).toEqual([
      { day: "2024-01-31", amount: 5, job: "007", note: null, channel: null },
      { day: "2024-01-31", amount: 7, job: "008", note: null, channel: null },
      { day: "2024-02-28", amount: 1.25, job: "12", note: 4, channel: "web" },
    ]);
    expect(types).toMatchObject({ day: "DATE", amount: expect.stringContaining("DECIMAL"), note: "BIGINT" });
    expect(notes).toMatchObject([
      { code: "COLUMN_TYPES_DIFFER", columns: ["job"] },
      { code: "COLUMN_NOT_IN_ALL_FILES", columns: ["channel"] },
      { code: "TOTAL_ROW_OMITTED", modelText: expect.stringContaining('In "2.csv"') },
    ]);
    expect(notes.map(({ readerText }) => readerText).join()).not.toContain(".csv");
    expect((await runSql(value, 'SELECT "vitrine:row" AS n FROM t', true)).flat()).toEqual([0, 1, 2]);
  });

  test("keeps JSON as it was written, through nested directories", async () => {
    writeFile("events/a.json", '[{"day":"Jun 12 1998","value":[1]}]');
    writeFile("events/x/y/b.json", '[{"day":"2024-01-31","value":"text"}]');
    writeFile("events/x/z.json", "[]");
    expect((await readFile("events/**/?.json")).rows).toEqual([
      { day: "Jun 12 1998", value: [1] },
      { day: "2024-01-31", value: "text" },
    ]);
  });

  test("warns of different units, and names the file of an error", async () => {
    writeFile("units/a.csv", "amount\n$5\n");
    writeFile("units/b.csv", "amount\n5 €\n");
    expect((await readFile("units/*.csv")).codes).toContain("MIXED_UNITS");
    writeFile("units/c.csv", "day\n01/02/2024\n");
    await expect(readFile("units/*.csv")).rejects.toMatchObject({
      code: "AMBIGUOUS_FILE",
      message: expect.stringContaining('In "c.csv"'),
    });
  });

  test("is refused if a match links outside, or if nothing matches", async () => {
    writeFile("linked/a.csv", "n\n1\n");
    symlinkSync(writeFile("../outside.csv", "n\n2\n"), join(directory, "linked/b.csv"));
    await expect(readFile("linked/*.csv")).rejects.toMatchObject({ code: "FILE_NOT_ALLOWED" });
    await expect(readFile("linked/*.tsv")).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
  });
});
