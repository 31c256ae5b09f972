import { buffer } from "node:stream/consumers";
import { createZipArchive, ZipEntry } from "node:zlib";
import { expect, test } from "vitest";
import writeXlsxFile from "write-excel-file/node";
import { createFileReader } from "./file-support.ts";

const { readContent } = createFileReader({ workbookBytes: 2 ** 20 });

const createWorkbook = (...sheets: [name: string, data: any[][]][]) =>
  writeXlsxFile(sheets.map(([sheet, data]) => ({ sheet, data }))).toBuffer();
const readSheet = async (data: any[][], options = {}) =>
  readContent(await createWorkbook(["Data", data]), "xlsx", options);
const createDate = (iso: string, format = "yyyy-mm-dd") => ({
  value: new Date(`${iso}Z`),
  type: Date,
  format,
});

/** Replaces the XML of the first sheet's rows, and reads the result. */
async function readRowsXml(rowsXml: string) {
  const entries = [...ZipEntry.read(await createWorkbook(["Data", [["a"]]]))].map((entry) => {
    const xml = entry
      .contentSync()
      .toString()
      .replace(/<sheetData>.*<\/sheetData>/s, `<sheetData>${rowsXml}</sheetData>`);
    return ZipEntry.createSync(entry.name, Buffer.from(xml));
  });
  return readContent(await buffer(createZipArchive(entries)), "xlsx");
}

test("cells keep their types, and identifiers stay text", async () => {
  const { rows, types, codes } = await readSheet([
    ["day", "at", "opens", "amount", "paid", "job", "zip", "weight"],
    [
      createDate("2024-01-31T00:00"),
      createDate("2024-01-31T10:10:10", "yyyy-mm-dd hh:mm"),
      { value: 0.375, format: "hh:mm" },
      0.1 + 0.2,
      true,
      "0012",
      { value: 2134, format: "00000" },
      1.234,
    ],
    [createDate("2024-02-01T00:00"), createDate("2024-02-01T00:00"), null, 1.234, false, "13", 90210, "2,5"],
  ]);
  expect(rows.map(Object.values)).toEqual([
    ["2024-01-31", "2024-01-31T10:10:10", "09:00:00", 0.3, true, "0012", "02134", 1.234],
    ["2024-02-01", "2024-02-01T00:00:00", null, 1.234, false, "13", "90210", 2.5],
  ]);
  expect(types).toMatchObject({ day: "DATE", at: "TIMESTAMP", amount: "DECIMAL(18,3)" });
  expect(codes).toEqual([]);
});

test("a title, a margin and a total are left out", async () => {
  const data = [
    [null, null, { value: "Sales report", columnSpan: 2 }, null],
    [null, null, "region", "amount"],
    [null, null, "North", 5],
    [null, null, "South", 7],
    [null, null, "Total", 12],
  ];
  const { rows, codes } = await readSheet(data);
  expect(rows).toEqual([
    { region: "North", amount: 5 },
    { region: "South", amount: 7 },
  ]);
  expect(codes).toEqual(["TOTAL_ROW_OMITTED", "HEADER_BELOW_TITLE"]);
  expect((await readSheet(data, { keepAllRows: true })).rows).toHaveLength(3);
});

test("merged cells name each column and label each row, and repeat no amount", async () => {
  const { rows } = await readSheet([
    [{ value: "Budget", columnSpan: 5 }, null, null, null, null],
    [
      { value: "Region", rowSpan: 2 },
      { value: "Q1", columnSpan: 2 },
      null,
      { value: "Q2", columnSpan: 2 },
      null,
    ],
    [null, "Plan", "Actual", "Plan", "Actual"],
    [{ value: "North", rowSpan: 2 }, { value: 10, rowSpan: 2 }, 2, 3, 4],
    [null, null, 6, 7, 8],
  ]);
  expect(rows).toEqual([
    { Region: "North", "Q1 Plan": 10, "Q1 Actual": 2, "Q2 Plan": 3, "Q2 Actual": 4 },
    { Region: "North", "Q1 Plan": null, "Q1 Actual": 6, "Q2 Plan": 7, "Q2 Actual": 8 },
  ]);
});

test("a merged label above records takes no record into the header", async () => {
  const { rows } = await readSheet([
    [{ value: "Name", columnSpan: 2 }, null, "City"],
    ["first", "last", "Oslo"],
  ]);
  expect(rows).toEqual([{ Name: "first", Name_2: "last", City: "Oslo" }]);
});

test("`sheet` selects a sheet, and the default is the first with data", async () => {
  const workbook = await createWorkbook(["Cover", [[null]]], ["R&D", [["a"], [1]]], ["2024", [["b"], [2]]]);
  const { rows, notes } = await readContent(workbook, "xlsx");
  expect(rows).toEqual([{ a: 1 }]);
  expect(notes).toMatchObject([{ code: "SHEET_ASSUMED", modelText: expect.stringMatching(/"R&D".*"2024"/) }]);
  for (const sheet of ["2024", 2024, 3, "3"])
    expect(await readContent(workbook, "xlsx", { sheet })).toMatchObject({ rows: [{ b: 2 }], notes: [] });
  await expect(readContent(workbook, "xlsx", { sheet: "Sales" })).rejects.toThrow(
    'Its sheets are "Cover", "R&D", "2024"',
  );
});

test("a cover sheet is skipped, and the sheet's other columns decide a number that is stored as text", async () => {
  const table = [
    ["price", "quantity", "weight"],
    ["12,5", "1.500", 1.234],
    ["7", "12", 2],
  ];
  const { rows, codes } = await readContent(
    await createWorkbook(["Cover", [["Export"], ["Confidential"]]], ["Data", table]),
    "xlsx",
  );
  expect(rows[0]).toEqual({ price: 12.5, quantity: 1500, weight: 1.234 });
  expect(codes).toContain("SHEET_ASSUMED");
});

test("a formula gives its saved result, and one without a result is reported", async () => {
  const { rows, codes } = await readRowsXml(
    [
      '<c r="A1" t="inlineStr"><is><t>n</t></is></c><c r="B1" t="str"><f>"m"</f><v>m</v></c>',
      '<c r="A2"><v>1</v></c><c r="B2"><f>A2*2</f><v>2</v></c>',
      '<c r="A3"><v>2</v></c><c r="B3" t="e"><f>1/0</f><v>#DIV/0!</v></c>',
      '<c r="A4"><v>3</v></c><c r="B4"><f>A4*2</f><v></v></c>',
    ]
      .map((cells, index) => `<row r="${index + 1}">${cells}</row>`)
      .join(""),
  );
  expect(rows.map(({ m }: any) => m)).toEqual([2, null, null]);
  expect(codes).toEqual(["FORMULA_ERROR", "FORMULA_NOT_CALCULATED"]);
});

test("a workbook that unpacks or spans too much, and a file that is none, are refused", async () => {
  await expect(readRowsXml(" ".repeat(6 * 2 ** 20))).rejects.toThrow("5 times --max-workbook-bytes");
  await expect(readRowsXml('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')).rejects.toThrow(
    "spans more than",
  );
  await expect(readContent("a,b\n1,2\n", "xlsx")).rejects.toThrow("no valid xlsx workbook");
});
