import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listFiles } from "../../src/data/files/directories.ts";
import { getFileVersion } from "../../src/data/files/file-version.ts";
import { createFileReadStep } from "../../src/data/files/step.ts";
import { openRelation } from "../../src/data/open-relation.ts";
import { createPlan } from "../../src/data/plan.ts";
import { createTestDirectory, runStep } from "../support/data.ts";
import { createFileReader } from "./file-support.ts";

const MAX_FILE_BYTES = 2 ** 23;
const { parentDirectory, directory, engine, createSession, writeFile, readFile, readContent, runSql } =
  createFileReader({ fileBytes: MAX_FILE_BYTES, workbookBytes: 2 ** 20 });

for (const name of [
  "access/sales.csv",
  "access/2024/q1.csv",
  "access/.private/a.csv",
  "access/notes.md",
  "../files-too/b.csv",
])
  writeFile(name, "n\n1\n");
symlinkSync(join(parentDirectory, "files-too"), join(directory, "access/link"), "junction");

describe("readable files", () => {
  test("are those under a directory, by a relative or an absolute path", async () => {
    for (const path of [
      "access/sales.csv",
      "access/2024/../2024/q1.csv",
      join(directory, "access/sales.csv"),
    ])
      expect((await readFile(path)).rows).toEqual([{ n: 1 }]);
    expect(await listFiles([join(directory, "access"), join(directory, "absent")])).toEqual([
      { path: "2024/q1.csv", bytes: 4 },
      { path: "sales.csv", bytes: 4 },
    ]);
  });

  test.each([
    "../files-too/b.csv",
    "../files-too/*.csv",
    "../absent.csv",
    join(parentDirectory, "files-too/b.csv"),
    "access/link/b.csv",
    "access/link/*.csv",
    "access/.private/a.csv",
    "access/.*/a.csv",
  ])("exclude %s, whether it exists or not", async (path) => {
    await expect(readFile(path)).rejects.toThrow(/outside the directories.*--files DIR/);
  });

  test("are none for an account without a directory, also through a stored plan", async () => {
    await expect(runStep(createFileReadStep([]), { path: "a.csv" })).rejects.toThrow("--files ACCOUNT=DIR");
    const { plan } = (await readFile("access/sales.csv")).value;
    const otherEngine = createSession({ id: "team", directories: [join(parentDirectory, "files-too")] });
    await expect(openRelation({ engine: otherEngine }, plan)).rejects.toMatchObject({
      code: "FILE_NOT_ALLOWED",
    });
  });

  test("are ordinary data files", async () => {
    await expect(readFile("access/sale.csv")).rejects.toThrow('Did you mean "access/sales.csv"?');
    await expect(readFile("access/notes.md")).rejects.toThrow("no data file");
    // Windows has no named pipes among its files, so a directory is used there.
    if (process.platform === "win32") mkdirSync(join(directory, "pipe.csv"));
    else execFileSync("mkfifo", [join(directory, "pipe.csv")]);
    await expect(readFile("pipe.csv")).rejects.toThrow("not an ordinary file");
  });

  test.each([
    ["large.csv", MAX_FILE_BYTES, "8 MB (--max-file-bytes)"],
    ["large.xlsx", 2 ** 20, "1 MB (--max-workbook-bytes)"],
  ])("exclude %s above its size limit", async (name, maxBytes, limit) => {
    truncateSync(writeFile(name, ""), maxBytes + 1);
    await expect(readFile(name)).rejects.toMatchObject({
      code: "TOO_LARGE",
      message: expect.stringContaining(limit),
    });
  });

  test("are listed up to a limit", async () => {
    const listedDirectory = createTestDirectory();
    for (let index = 0; index < 120; index++) writeFileSync(join(listedDirectory, `${index}.csv`), "");
    expect(await listFiles([listedDirectory])).toHaveLength(100);
  });
});

describe("versions", () => {
  test("a file has one plan, and another after each rewrite of the same size and time", async () => {
    for (let round = 0; round < 10; round++) {
      utimesSync(writeFile("rewritten.csv", `n\n${round}\n`), 1e9, 1e9);
      const [first, second] = await Promise.all([readFile("rewritten.csv"), readFile("rewritten.csv")]);
      expect(first.rows).toEqual([{ n: round }]);
      expect(second.value.plan).toEqual(first.value.plan);
    }
  });

  test("an earlier version is read from the cache, and is otherwise refused", async () => {
    const file = await getFileVersion(writeFile("versions.csv", "n\n1\n"));
    const { value } = await readFile("versions.csv");
    writeFile("versions.csv", "n\n2\n");
    expect(await runSql(value, "FROM t")).toEqual([[1]]);
    const uncachedPlan = createPlan({ type: "file", files: [file], options: { keepAllRows: true } });
    await expect(openRelation({ engine }, uncachedPlan)).rejects.toMatchObject({ code: "SOURCE_CHANGED" });
  });

  test("a file that changes during every load is read from a copy", async () => {
    const path = writeFile("log.csv", "n\n1\n");
    using _writer = setInterval(() => appendFileSync(path, "1\n"), 2);
    const { value } = await readFile("log.csv");
    expect(await runSql(value, "SELECT sum(n) FROM t")).toEqual([[value.rowCount]]);
  });
});

describe("notes", () => {
  test("a clean file has none for the reader", async () => {
    const { notes, codes } = await readContent("Sales\n\nregion,amount\nNorth,$5\nSouth,$7\n", "csv");
    expect(codes).toEqual(["HEADER_BELOW_TITLE", "COLUMN_UNIT"]);
    expect(notes.filter(({ readerText }) => readerText)).toEqual([]);
  });

  test("an omitted row is reported on a cached read too", async () => {
    writeFile("total.csv", "region,amount\nNorth,5\nSouth,7\nTotal,12\n");
    const expected = { code: "TOTAL_ROW_OMITTED", readerText: "Left out 1 total row of the source." };
    expect((await readFile("total.csv")).notes).toMatchObject([expected]);
    expect((await readFile("total.csv")).notes).toMatchObject([expected]);
    expect((await readFile("total.csv", { keepAllRows: true })).rows).toHaveLength(3);
  });

  test("their limit drops no warning", async () => {
    const createLine = (getCell: (index: number) => string) =>
      Array.from({ length: 15 }, (_, index) => getCell(index)).join();
    const lines = [
      createLine((index) => `c${index}`),
      ...[1, 2, 3, 4].map((amount) => createLine(() => `$${amount}`)),
      createLine((index) => `x${index}`),
    ];
    expect((await readContent(lines.join("\n"), "csv")).codes).toEqual(
      new Array(15).fill("VALUE_NOT_PARSED"),
    );
  });

  test("the reader's text for a missing file names no file", async () => {
    expect(await readFile("other.csv").catch(createFileReadStep([]).describeFailure)).toBe(
      "The data file is missing.",
    );
  });
});

describe("large files", () => {
  test("a public data set has the figures that a plain split of its lines gives", async () => {
    const text = readFileSync("node_modules/vega-datasets/data/zipcodes.csv", "utf8");
    const zipCodes = text
      .split("\n")
      .map((line) => line.split(","))
      .flatMap((cells) => (cells[4] === "MA" ? cells[0] : []));
    const { value } = await readContent(text, "csv");
    expect(await runSql(value, "SELECT count(*), min(zip_code) FROM t WHERE state = 'MA'")).toEqual([
      [zipCodes.length, zipCodes.sort()[0]],
    ]);
  });

  test("more than 1,000,000 rows are read, and sum exactly", async () => {
    const { value } = await readContent(`n\n${"0.1\n".repeat(1_000_001)}`, "csv");
    expect(await runSql(value, "SELECT sum(n) FROM t")).toEqual([[100_000.1]]);
  });
});
