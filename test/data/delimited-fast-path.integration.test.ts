import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadDelimited } from "../../src/data/files/delimited/load-delimited.ts";
import type { ReadOptions } from "../../src/data/files/options.ts";
import { createCsvLoader } from "./delimited-support.ts";

const { readTable, writeFile, loadCsv } = createCsvLoader();
const ROW_COUNT = 1500;

const pad = (value: number) => String(value).padStart(2, "0");
const getIso = (index: number) => new Date(Date.UTC(2023, 0, 1) + index * 40_000_123).toISOString();
const getCents = (index: number) => ((index * 7919) % 500_000) - 20_000;
const createMoneyFormatter = (locale: string, options: Intl.NumberFormatOptions) => {
  const format = new Intl.NumberFormat(locale, { minimumFractionDigits: 2, ...options });
  return (index: number) => format.format(getCents(index) / 100);
};
const formatDay = (index: number, template: string) =>
  getIso(index).replace(/^(\d\d(\d\d))-(\d\d)-(\d\d).*/, template);

const formatMonthName = (index: number, locale: string, month: "short" | "long") =>
  new Date(getIso(index)).toLocaleDateString(locale, {
    day: "numeric",
    month,
    year: "numeric",
    timeZone: "UTC",
  });

const CELL_GENERATORS: Record<string, (index: number) => string> = {
  id: (index) => String(index),
  quantity: (index) => String(index % 7),
  amount: (index) => (getCents(index) / 100).toFixed(2),
  ratio: (index) => String(index / 7000),
  tiny: (index) => (index / 7e9).toExponential(3),
  grams: (index) => (1 + index / 1000).toFixed(3),
  german: createMoneyFormatter("de-DE", {}),
  euros: createMoneyFormatter("fr-FR", { style: "currency", currency: "EUR" }),
  dollars: createMoneyFormatter("en-US", { style: "currency", currency: "USD", currencySign: "accounting" }),
  sparse: (index) => ["", "NA", String(index), "-"][index % 4] ?? "",
  region: (index) => ["North", "Zürich", "a, b", "NULL", 'say "hi"', "Q1"][index % 6] ?? "",
  size: (index) => ["S", "M", "L", "10"][index % 4] ?? "",
  name: (index) => `Item ${index}`,
  zip: (index) => String(index * 13).padStart(5, "0"),
  active: (index) => (index % 3 ? "true" : "FALSE"),
  blank: () => "",
  padded: (index) => ["a ", " b", " ", " NULL", "c"][index % 5] ?? "",
  aligned: (index) => (index % 9 ? String(index).padStart(6) : " NA"),
  brand: (index) => (index % 50 ? "Shell" : "Total"),
  mixed: (index) => (index % 500 === 7 ? "(D)" : `$${index}.50`),
  day: (index) => getIso(index).slice(0, 10),
  month: (index) => getIso(index).slice(0, 7),
  instant: getIso,
  local: (index) => getIso(index).slice(0, 19).replace("T", " "),
  zoned: (index) => getIso(index).slice(0, 19) + (index % 2 ? "+02:00" : "-05"),
  dotted: (index) => formatDay(index, "$4.$3.$1"),
  short: (index) => formatDay(index, "$4/$3/$2"),
  american: (index) =>
    `${formatDay(index, "$3/$4/$1").replace(/\b0/g, "")} ${(index % 12) + 1}:${pad(index % 60)} PM`,
  named: (index) => formatMonthName(index, "en-US", "short"),
  monat: (index) => formatMonthName(index, "de-DE", "long"),
  job: (index) => `="${index % 11 ? String(index).padStart(5, "0") : ""}"`,
  guarded: (index) => `${getCents(index) < 0 || index % 5 === 0 ? "'" : ""}${getCents(index) / 100}`,
  outline: (index) => `${index % 3}.${index % 14}`,
  "order date": (index) => String(45_000 + index),
};

const ODD_CELLS = [
  ...[
    "word",
    "007",
    "1.23456",
    "1,5",
    "1.234",
    "12345678901234567890",
    "0.12345678901234567891",
    "5 kg",
    "$5",
    "1e400",
  ],
  ...[
    "1e3",
    "12E3",
    "0x10",
    "1_000",
    "+5",
    "(3)",
    "4 DR",
    "n/a",
    "NULL",
    " padded ",
    "'-3",
    '="12"',
    "１２",
    "-999",
    "inf",
  ],
  ...[
    "2024-02-30",
    "2024-02-29",
    "2024-01-01T24:00:00",
    "2024-01-01T10:00",
    "2024-01",
    "13/01/2024",
    "01/13/2024",
  ],
  ...[
    "31.04.2024",
    "01/02/55",
    "two\nlines",
    "Total",
    "Total Wine",
    "North Total",
    "<3>",
    "true",
    "",
    "10.100.100.200",
    "19999",
    "epoch",
    "Feb 30, 2024",
    "'90s",
    "'-'",
    "Average",
    "All",
  ],
];

const fileSpecifications = fc.record({
  names: fc.shuffledSubarray(Object.keys(CELL_GENERATORS), { minLength: 1, maxLength: 4 }),
  separator: fc.constantFrom(",", ";", "\t"),
  lineEnd: fc.constantFrom("\n", "\r\n"),
  quotesAll: fc.boolean(),
  titles: fc.constantFrom([], [], ["Report", ""], ['"A, b"', "", "", "# c"], ['5" disks', ""]),
  bom: fc.constantFrom("", "\ufeff"),
  oddCells: fc.array(
    fc.tuple(fc.integer({ min: 100, max: ROW_COUNT - 1 }), fc.nat(3), fc.constantFrom(...ODD_CELLS)),
    { maxLength: 2 },
  ),
  oddRow: fc.option(
    fc.tuple(
      fc.integer({ min: 100, max: ROW_COUNT }),
      fc.constantFrom("blank", "header", "short", "long", "total", "groupTotal", "subtotals", "lineEnds"),
    ),
    { freq: 2 },
  ),
  ending: fc.constantFrom("", "line end", "total", "footer"),
  options: fc.constantFrom<ReadOptions>(
    {},
    {},
    { keepAllRows: true },
    { missing: ["-999"] },
    { dateOrder: "dmy" },
    { decimal: "," },
  ),
});

function createContent(
  specification: typeof fileSpecifications extends fc.Arbitrary<infer Value> ? Value : never,
) {
  const { separator, lineEnd, oddRow, ending } = specification;
  const names = ["label", ...specification.names, "units"];
  const rows = Array.from({ length: ROW_COUNT }, (_, index) => [
    `a row with the label ${index}`,
    ...specification.names.map((name) => CELL_GENERATORS[name]?.(index) ?? ""),
    "2",
  ]);
  for (const [row, column, cell] of specification.oddCells)
    rows[row]?.splice(1 + (column % specification.names.length), 1, cell);
  const createTotal = (rowCount: number) => [
    "Total",
    ...specification.names.map(() => ""),
    String(rowCount * 2),
  ];
  if (ending === "total") rows.push(createTotal(ROW_COUNT));
  if (ending === "footer") rows.push([], ["Source: the ledger"]);
  if (oddRow) {
    const [index, kind] = oddRow;
    const cells = {
      blank: [],
      header: names,
      short: ["x", "1"],
      long: [...names, "x"],
      total: createTotal(index),
      groupTotal: createTotal(index).with(0, "North Total"),
    };
    if (kind === "subtotals") {
      for (let end = ROW_COUNT; end > 0; end -= 100)
        rows.splice(
          end,
          0,
          createTotal(100),
          names.map(() => ""),
        );
    } else if (kind !== "lineEnds") rows.splice(index, 0, cells[kind]);
  }
  const quoteCell = (cell: string) =>
    specification.quotesAll || (/["\n]/.test(cell) && cell[0] !== "=") || cell.includes(separator)
      ? `"${cell.replaceAll('"', '""')}"`
      : cell;
  const lines = [
    ...specification.titles,
    ...[names, ...rows].map((cells) => cells.map(quoteCell).join(separator)),
  ];
  const getLineEnd = (index: number) => (oddRow?.[1] === "lineEnds" && index % 3 === 2 ? "\n" : lineEnd);
  return (
    specification.bom +
    lines.map((line, index) => (index > 0 ? getLineEnd(index) : "") + line).join("") +
    (ending ? lineEnd : "")
  );
}

/** Whether DuckDB read the file itself, and not a converted copy. */
const wasReadNatively = (statements: string[]) =>
  statements.findLast((sql) => sql.startsWith("CREATE"))?.includes("ignore_errors");

test("the fast path and the exact path give the same table, notes and errors", async () => {
  let nativeCount = 0;
  const numRuns = 60;
  await fc.assert(
    fc.asyncProperty(fileSpecifications, async (specification) => {
      const source = { path: writeFile(createContent(specification)), options: specification.options };
      const load = (minFastPathBytes: number) =>
        readTable((context, tableName) => loadDelimited(context, source, tableName, minFastPathBytes)).then(
          ({ cells, types, table, statements }) => {
            if (wasReadNatively(statements)) nativeCount++;
            return {
              types,
              rowCount: table.rowCount,
              notes: table.notes,
              rows: cells.map((row) => JSON.stringify(row)),
            };
          },
          (error) => ({ code: error.code, message: error.message }),
        );
      const expected = await load(Number.POSITIVE_INFINITY);
      if ("code" in expected)
        expect(expected.code, expected.message).toMatch(/^(UNREADABLE|AMBIGUOUS)_FILE$/);
      expect(await load(0)).toEqual(expected);
    }),
    { numRuns, seed: 1, endOnFailure: true },
  );
  expect(nativeCount).toBeGreaterThan(numRuns / 2);
}, 600_000);

describe("DuckDB reads the file itself", () => {
  test.each(Object.keys(CELL_GENERATORS))("with a column such as %s", async (name) => {
    const specification = {
      names: [name],
      separator: ",",
      lineEnd: "\r\n",
      quotesAll: true,
      titles: ["Report", ""],
      bom: "\ufeff",
      oddCells: [],
      oddRow: null,
      ending: "total",
      options: {},
    };
    const path = writeFile(createContent(specification as never));
    const { statements, rows, codes } = await readTable((context, tableName) =>
      loadDelimited(context, { path, options: {} }, tableName, 0),
    );
    expect([wasReadNatively(statements), rows.length, codes[0]]).toEqual([
      true,
      ROW_COUNT,
      "TOTAL_ROW_OMITTED",
    ]);
  });
});

test.each(["blank", "header", "short", "total", "groupTotal", "subtotals", "lineEnds"] as const)(
  "DuckDB converts the cells of a file with irregular rows: %s",
  async (kind) => {
    const content = createContent({
      names: ["day", "job"],
      separator: ",",
      lineEnd: "\r\n",
      quotesAll: false,
      titles: [],
      bom: "",
      oddCells: [],
      oddRow: [700, kind],
      ending: "total",
      options: {},
    });
    const { statements, rows } = await loadCsv(content);
    expect([wasReadNatively(statements), rows.length]).toEqual([true, ROW_COUNT + Number(kind === "short")]);
  },
);

describe.each([0, 15_000, 29_999])("a value at index %i of 30,000", (index) => {
  test.each<[string, string, string, unknown, string[]]>([
    ["1.25", "1.23456", "DECIMAL(18,5)", 1.23456, []],
    ["12", "1.5", "DECIMAL(18,1)", 1.5, []],
    ["12", "007", "VARCHAR", "007", []],
    ["12", "9007199254740993", "VARCHAR", "9007199254740993", []],
    ["12", "#DIV/0!", "JSON", "#DIV/0!", ["VALUE_NOT_PARSED"]],
    ["$12", "€12", "VARCHAR", "€12", ["MIXED_UNITS"]],
    ["01/02/2024", "01/13/2024", "DATE", "2024-01-13", []],
    ["2024-01-31", "2023-02-29", "VARCHAR", "2023-02-29", ["VALUE_NOT_PARSED"]],
  ])("among %s is kept: %s", async (usual, odd, sqlType, expected, expectedCodes) => {
    const lines = Array.from({ length: 30_000 }, (_, row) => `x${row},${row === index ? odd : usual}`);
    const { rows, types, codes } = await loadCsv(`name,value\n${lines.join("\n")}`, { headerLine: 1 });
    expect([types.value, rows[index].value, rows.length, codes]).toEqual([
      sqlType,
      expected,
      30_000,
      expectedCodes,
    ]);
  });
});

test("quoted line breaks and multi-byte characters survive the boundaries of chunks", async () => {
  const texts = Array.from({ length: 40 }, (_, index) => `é${"東京,\n".repeat(index ** 2 * 20)}${index}`);
  const { rows } = await loadCsv(`id,text\n${texts.map((text, index) => `${index},"${text}"\n`).join("")}`);
  expect(rows.map(({ text }) => text)).toEqual(texts);
});

test.each([
  ["a,b,c", /^Line 200002 has 3 cells/],
  ['"a,1', /^Line 200002 has a quoted cell/],
  ["\xff,1", /^Line 200002, .* is not UTF-8/],
])("the broken row %j is named by its line in a large file", async (line, message) => {
  const rows = "abc,12\n".repeat(200_000);
  await expect(loadCsv(Buffer.from(`name,value\n${rows}${line}\n${rows}`, "latin1"))).rejects.toThrow(
    message,
  );
});

test("a statement with a progress message reports a fraction above zero", async () => {
  const { progress } = await readTable(async (context, tableName) => {
    const options = { timeoutMs: 1500, progressMessage: "Counting" };
    await expect(context.runSql("SELECT sum(hash(range)) FROM range(1e10::BIGINT)", options)).rejects.toThrow(
      /time limit/,
    );
    return loadDelimited(context, { text: "a,b\nx,1", options: {} }, tableName);
  });
  expect(progress.at(-1)?.fraction).toBeGreaterThan(0);
});
