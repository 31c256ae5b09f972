import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { loadDelimited } from "../../src/data/files/delimited/load-delimited.ts";
import { loadRows } from "../../src/data/files/tabular/load-rows.ts";
import { createQueryPlan, openRelation } from "../../src/data/open-relation.ts";
import { createPlan } from "../../src/data/plan.ts";
import { createCsvLoader } from "./delimited-support.ts";
import { startEngine } from "./engine-support.ts";

const { loadCsv, readTable, writeFile } = createCsvLoader({ fileBytes: 2 ** 20 });
const { engine } = startEngine();
const [OMITTED, KEPT] = ["TOTAL_ROW_OMITTED", "TOTAL_ROW_KEPT"];

/** `lines` are separated by slashes with spaces. */
const loadLines = (lines: string, options = {}) => loadCsv(lines.replaceAll(" / ", "\n"), options);

describe("the sum of amount", () => {
  test.each<[string, string, number, string[]]>([
    [
      "group totals",
      "region,item,amount / North,a,10 / North,b,20 / North Total,,30 / South,a,5 / South,b,5 / South Total,,10 / Grand Total,,40",
      40,
      [OMITTED],
    ],
    [
      "subtotals",
      "item,amount / Apples,10 / Pears,20 / Subtotal,30 / Beef,5 / Pork,5 / Subtotal,10 / Total,40",
      40,
      [OMITTED],
    ],
    [
      "nested subtotals",
      "item,amount / a,1 / b,2 / Subtotal,3 / c,4 / Subtotal,4 / Total East,7 / d,8 / e,9 / Subtotal,17 / Total West,17 / Total,24",
      24,
      [OMITTED],
    ],
    [
      "a label in the second column",
      "region,item,amount / North,a,10 / North,b,20 / North,Total,30 / South,a,7 / South,Total,7",
      37,
      [OMITTED],
    ],
    [
      "a group without a subtotal",
      "region,item,amount / North,a,5 / South,b,6 / South,c,7 / South Total,,13 / Total,,18",
      18,
      [OMITTED],
    ],
    ...["All", "All items", "Sum", "Summe", "Grand total"].flatMap(
      (label): [string, string, number, string[]][] => [
        [`the sum labelled ${label}`, `item,amount / a,5 / b,6 / ${label},11`, 11, [OMITTED]],
        [`another number labelled ${label}`, `item,amount / a,5 / b,6 / ${label},20`, 31, [KEPT]],
      ],
    ),
    ["averages of groups", "item,amount / a,4 / b,6 / Average,5 / c,1 / d,3 / Average,2", 21, [KEPT]],
    ["All as an ordinary value", "item,size,amount / All Saints,S,5 / b,M,6 / c,All,11", 22, []],
    ["a total without figures", "item,amount / a,5 / b,6 / Total,", 11, [KEPT]],
    ["angle brackets", "item,amount / a,5 / b,<3.00>", 2, []],
    ["an exponent beside decimals", "item,amount / a,1E3 / b,2.5", 1002.5, []],
    ["a total first", "item,amount / Total,30 / a,10 / b,20", 30, [OMITTED]],
    [
      "subtotals above their rows",
      "item,amount / Total,45 / North Total,30 / a,10 / b,20 / South Total,15 / c,7 / d,8",
      45,
      [OMITTED],
    ],
    [
      "a total first, and subtotals below",
      "item,amount / Total,45 / a,10 / b,20 / Subtotal,30 / c,7 / d,8 / Subtotal,15",
      45,
      [OMITTED],
    ],
    ["a rounded total", "item,amount / A,33.3 / B,33.3 / C,33.3 / Total,100.0", 99.9, [OMITTED]],
    [
      "a total with a mean and a rate",
      "item,age,rate,amount / A,20,1.5,10 / B,30,2.5,30 / Total,25,2.25,40",
      40,
      [OMITTED],
    ],
    ["a total of zero", "item,amount / A,5 / B,-5 / Total,0", 0, [OMITTED]],
    ["a German total", "Posten;amount / A;1.000,50 / B;2,25 / Gesamtsumme;1.002,75", 1002.75, [OMITTED]],
    [
      "a supplier named Total",
      "supplier,country,amount / Alpha,NL,100 / Total,,250 / Gamma,UK,50",
      400,
      [KEPT],
    ],
    [
      "that supplier and a total",
      "supplier,country,amount / Alpha,NL,100 / Total,FR,250 / Gamma,UK,50 / Total,,400",
      400,
      [OMITTED, KEPT],
    ],
    ["a total that is off by one", "item,amount / A,5 / B,7 / Total,13", 25, [KEPT]],
    [
      "a total whose quantity alone agrees",
      "customer,qty,amount / A,1,10 / B,1,25 / Total,2,70",
      105,
      [KEPT],
    ],
    ["a shop that equals the row before it", "shop,amount / Acme,5 / Total Wine,5 / Zed,9", 19, [KEPT]],
    ["a last row called All", "item,amount / A,10 / B,25 / C,60 / All,95", 95, [OMITTED]],
    ["a first row for all regions", "region,amount,n / All regions,95,7 / A,35,3 / B,60,4", 95, [OMITTED]],
    ["a total and an average", "item,amount / A,10 / B,20 / C,60 / Total,90 / Average,30", 90, [OMITTED]],
    [
      "statistics and a total",
      "item,amount / A,10 / B,21 / C,60 / Max,60 / Mean,30.3 / Total,91",
      91,
      [OMITTED],
    ],
    ["a shop before the sum of all", "shop,amount / A,10 / B,25 / All Saints,5 / All,40", 40, [OMITTED]],
    ["a shop called All Saints", "shop,amount / All Saints,5 / A,10 / B,25 / Total,40", 40, [OMITTED]],
    ["a rating called Average", "rating,amount / Good,10 / Poor,20 / Average,70", 100, [KEPT]],
    ["a person called Max", "name,amount / Ann,10 / Bo,20 / Max,20", 50, []],
    ["a last row without a name", "customer,qty,amount / A,1,10 / B,1,25 / ,2,70", 105, []],
    ["a sum without a label", "customer,amount / A,10 / B,25 / ,35", 70, [KEPT]],
    ["a negative first row", "amount,q2 / (12),(30) / 5,6 / 7,8 / 9,10", 9, []],
    ["apostrophe guards", "product,amount / Mug,12 / Cap,'-3 / Pen,0 / Bag,7 / Hat,'-1", 15, []],
    [
      "debits and credits",
      'item,amount / A,"1,200.50 CR" / B,200.25 DR / C,0.25Dr',
      1000,
      ["LEDGER_SIGN_APPLIED"],
    ],
    ["credits among charges", "item,amount / A,12.50 / B,2.50 CR", 10, ["LEDGER_SIGN_APPLIED"]],
    [
      "three decimals beside whole numbers",
      "item,amount / A,850 / B,126.329",
      976.329,
      ["DECIMAL_MARK_ASSUMED"],
    ],
  ])("with %s", async (_, lines, expected, expectedCodes) => {
    const { rows, codes } = await loadLines(lines);
    expect(rows.reduce((sum, { amount }) => sum + amount, 0)).toBeCloseTo(expected, 9);
    expect(codes).toEqual(expectedCodes);
  });
});

test("keepAllRows keeps totals, footers and repeated headers", async () => {
  const lines = "item,amount / A,1 / item,amount / B,2 / Total,3 / Source: the ledger,";
  expect((await loadLines(lines)).rows).toHaveLength(2);
  expect((await loadLines(lines, { keepAllRows: true })).rows).toHaveLength(5);
});

test.each([
  "Created account page,,",
  "Printed flyers,,",
  "Created by hand,,",
  "3 rows of corn,,",
  "Note: call the bank,,",
  "\nPlan the next sprint,,",
  "End of year party,,",
])("the sparse last row %j is data", async (line) => {
  const { rows, codes } = await loadLines(
    `task,owner,due / Write docs,A,2024-01-01 / Fix bug,B,2024-01-02 / ${line}`,
  );
  expect([rows.length, codes]).toEqual([3, []]);
});

test("formula guards are removed from labels and cells", async () => {
  const { rows } = await loadLines(
    '="job",="unit",="amount" / ="0012",="North, East",="3.5" / ="0013",\'90s,="12"',
  );
  expect(rows).toEqual([
    { job: "0012", unit: "North, East", amount: 3.5 },
    { job: "0013", unit: "'90s", amount: 12 },
  ]);
});

test("identifiers that look like numbers stay text", async () => {
  const { cells } = await loadLines(
    "version,sku,area_code,well,amount / 1.1,12E3,(212),2E5,5 / 1.10,12000,(415),310,7",
  );
  expect(cells).toEqual([
    ["1.1", "12E3", "(212)", "2E5", 5],
    ["1.10", "12000", "(415)", "310", 7],
  ]);
});

test("identifiers stay text whatever their columns are called", async () => {
  const { cells } = await loadLines("a,b,c,d / 1.1,12E3,(212),5 / 1.10,12000,(415),7 / 1.2,4521,(650),1");
  expect(cells).toEqual([
    ["1.1", "12E3", "(212)", 5],
    ["1.10", "12000", "(415)", 7],
    ["1.2", "4521", "(650)", 1],
  ]);
});

test.each([
  ["app", "1.1 1.9 1.10 1.12 2.0", {}, "VARCHAR", ["CODES_ASSUMED"]],
  ["app", "1.1 1.10 2.25 1.2.3", {}, "VARCHAR", ["CODES_ASSUMED"]],
  ["app", "1.1 1.10 1.2", { decimal: "." }, "DECIMAL(18,2)", []],
  ["value", "1.1 1.10 2.25", {}, "DECIMAL(18,2)", ["NUMBERS_ASSUMED"]],
  ["value", "1.5 1.50 2", {}, "DECIMAL(18,2)", ["NUMBERS_ASSUMED"]],
  ["value", "1.1 1.20 1.3", {}, "DECIMAL(18,2)", []],
  ["price", "1.1 1.10 1.2", {}, "DECIMAL(18,2)", []],
  ["amount", "(212) (415)", {}, "BIGINT", []],
])("the column %s with %s and %j is %s", async (name, values, options, sqlType, expectedCodes) => {
  const { types, codes } = await loadLines(`item,${name} / x,${values.replaceAll(" ", " / x,")}`, options);
  expect([types[name], codes]).toEqual([sqlType, expectedCodes]);
});

test("a short row is named by its line", async () => {
  const { notes, codes } = await loadLines("id,name,qty,amount / 1,A,2,100 / 2,3,200 / 3,C,1,300");
  expect([codes, notes]).toEqual([["ROW_TOO_SHORT"], expect.stringContaining("line 3")]);
});

test("columns get SQL types, and a time keeps its zone as written", async () => {
  const { types, cells } = await loadLines(
    "n,price,ratio,day,local,at,ok / 1,$0.10,1e-3,2024-03-01,2024-03-01 10:00,2024-03-01T23:30:00-05:00,true",
  );
  expect(Object.values(types)).toEqual([
    "BIGINT",
    "DECIMAL(18,2)",
    "DOUBLE",
    "DATE",
    "TIMESTAMP",
    "TIMESTAMP WITH TIME ZONE",
    "BOOLEAN",
  ]);
  expect(cells).toEqual([
    [1, 0.1, 0.001, "2024-03-01", "2024-03-01T10:00:00", "2024-03-01T23:30:00-05:00", true],
  ]);
});

test("one instant in three zones is one day", async () => {
  const text = "at,amount\n2024-03-01T23:30:00-05:00,1\n2024-03-02T04:30:00Z,1\n2024-03-02T05:30:00+01:00,1";
  const source = createPlan({ type: "text", format: "csv", text, options: {} });
  const plan = createQueryPlan(
    { sql: 'SELECT "at"::DATE, sum(amount) FROM rows GROUP BY ALL', parameters: {} },
    { rows: { plan: source } },
  );
  expect((await openRelation({ engine }, plan)).relation.rows).toEqual([["2024-03-02", 3]]);
});

test.each([
  ["name,born / A,31/12/55 / B,13/01/99", "CENTURY_ASSUMED", "born"],
  ["start,end / 01/02/2024,01/13/2024", "DATE_ORDER_ASSUMED", "start"],
])("an assumption in %j is told to the reader of that column", async (lines, code, name) => {
  expect((await loadLines(lines)).table.notes).toMatchObject([
    { code, columns: [name], readerText: expect.any(String) },
  ]);
});

test("a reader's note quotes no value of the source", async () => {
  const { table } = await loadLines(
    "item,amount,cost / A,1,$4 / B,2,€5 / C,secret,$6 / short / Total secret,77,$1 / Source: secret",
  );
  expect(table.notes.length).toBeGreaterThan(3);
  expect(table.notes.map(({ readerText }) => readerText).join()).not.toMatch(/secret|short|77|€/);
});

test("names that differ only in case, and rowid, are ordinary columns", async () => {
  expect((await loadLines("a,A,rowid / x,y,9 / z,w,3")).rows).toEqual([
    { a: "x", A_2: "y", rowid: 9 },
    { a: "z", A_2: "w", rowid: 3 },
  ]);
});

test("a date in the year 0 is reported", async () => {
  const { cells, codes } = await loadLines("name,day / a,2024-01-31 / b,0000-01-01");
  expect([cells[1], codes]).toEqual([["b", "0000-01-01"], ["VALUE_NOT_PARSED"]]);
});

test("a sheet's cells follow the same rules", async () => {
  const cells = [["Sales"], [], ["item", "weight"], ["A", "1.234"], ["B", "2"], ["Total", "3.234"]];
  const rows = cells.map((row, index) => ({ cells: row, line: index + 1 }));
  const result = await readTable((context, tableName) =>
    loadRows(context, { rows, options: {}, decimalPoint: "fixed" }, tableName),
  );
  expect([result.cells, result.codes]).toEqual([
    [
      ["A", 1.234],
      ["B", 2],
    ],
    [OMITTED, "HEADER_BELOW_TITLE"],
  ]);
});

describe("gzip", () => {
  test("is unpacked and then decoded", async () => {
    const bytes = gzipSync(iconv.encode("city,n\n東京,5", "utf16-be", { addBOM: true }));
    expect((await loadCsv(bytes)).rows).toEqual([{ city: "東京", n: 5 }]);
  });

  test("is refused if it is cut off, or unpacks to more than the limit", async () => {
    const bytes = gzipSync("a,b\n".repeat(2 ** 19));
    await expect(loadCsv(bytes.subarray(0, 100))).rejects.toThrow(/gzip file is damaged/);
    await expect(loadCsv(bytes)).rejects.toThrow(/unpacked file exceeds the size limit of 1 MB/);
  });
});

test("a file's name is no glob and no partition", async () => {
  writeFile(`name,n\n${"other,2\n".repeat(20_000)}`, "n=1 a.csv");
  const path = writeFile(`name,n\n${"first,3\n".repeat(20_000)}`, "n=1 [a].csv");
  const { rows } = await readTable((context, tableName) =>
    loadDelimited(context, { path, options: {} }, tableName),
  );
  expect(rows[0]).toEqual({ name: "first", n: 3 });
});
