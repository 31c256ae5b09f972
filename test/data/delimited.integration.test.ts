import * as fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { assertAcceptedInputs } from "../support/arbitraries.ts";
import { createCsvLoader } from "./delimited-support.ts";

const { loadCsv } = createCsvLoader();

const HEADER = "day,region,amount,zip";
const BODY =
  "2024-01-05,Zürich,1234.5,01234\n2024-02-17,Côte d’Azur €,-20,90210\n2024-11-30,North,0.25,10001";
const CLEAN = `${HEADER}\n${BODY}\n`;
const ROWS = [
  { day: "2024-01-05", region: "Zürich", amount: 1234.5, zip: "01234" },
  { day: "2024-02-17", region: "Côte d’Azur €", amount: -20, zip: "90210" },
  { day: "2024-11-30", region: "North", amount: 0.25, zip: "10001" },
];

async function loadColumn(cells: string[], options = {}, separator = ";") {
  const { rows } = await loadCsv(
    ["name", ...cells.map(() => "x")]
      .map((name, line) => `${name}${separator}"${line ? cells[line - 1] : "v"}"`)
      .join("\n"),
    { headerLine: 1, ...options },
  );
  return rows.map((row: any) => row.v);
}

describe("a file as people save it gives the rows of a clean one", () => {
  test.each<[string, string | Buffer]>([
    ["clean", CLEAN],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["mixed line ends", CLEAN.replace("\n", "\r\n")],
    ["BOM", `\ufeff${CLEAN}`],
    ["UTF-16 LE", iconv.encode(CLEAN, "utf16-le", { addBOM: true })],
    ["UTF-16 BE", iconv.encode(CLEAN, "utf16-be", { addBOM: true })],
    ["tabs", CLEAN.replaceAll(",", "\t")],
    ["pipes", CLEAN.replaceAll(",", "|")],
    ["semicolons and decimal commas", CLEAN.replaceAll(",", ";").replaceAll(".", ",")],
    ["a sep= line", `sep=^\n${CLEAN.replaceAll(",", "^")}`],
    ["padded, quoted cells", CLEAN.replace(/[^,\n]+/g, '"$&"').replaceAll(",", ", ")],
    ["trailing separators", CLEAN.replaceAll("\n", ",\n")],
    ["a title", `Sales report\n\n${CLEAN}`],
    ["a padded title", `Sales report,,,\nAccount,1234,,\n,,,\n${CLEAN}`],
    ["a title as wide as the table", `Sales, by day, region, and zip\n\n${CLEAN}`],
    ["comments", `# one, two, three, four\n${CLEAN}`],
    ["grouped headings", `Details,,Values,\n${CLEAN}`],
    ["a row of units", `${HEADER}\n,,$,\n${BODY}`],
    ["an underlined header", `${HEADER}\n---,------,-,\n${BODY}`],
    ["blank rows", CLEAN.replaceAll("\n", "\n\n,,,\n")],
    ["a repeated header", CLEAN.replace("2024-11", `${HEADER.toUpperCase()}\n2024-11`)],
    ["a total", `${CLEAN}Total,,1214.75,\n`],
    ["a subtotal", CLEAN.replace("2024-11", "Subtotal,,1214.5,\n2024-11")],
    ["footers", `${CLEAN}\nAll figures are provisional\nSource: the ledger\n`],
    ["numbered footnotes", `${CLEAN.replaceAll("\n", ",\n")}\nFootnotes\n\n"a)","Since 1992"\nSource(s):\n`],
    ["a code fence", `\`\`\`csv\n${CLEAN}\`\`\`\n`],
    ["NUL padding and Ctrl-Z", `${CLEAN.replace("North", "North\0\0")}\x1a`],
  ])("%s", async (_, content) => {
    expect((await loadCsv(content)).rows).toEqual(ROWS);
  });

  test.each([
    ["windows-1252", "Zürich €"],
    ["windows-1251", "Москва"],
    ["shift_jis", "東京"],
  ])("%s is refused with its line, and read once it is named", async (encoding, city) => {
    const bytes = iconv.encode(`city;n\r\nLima;4\r\n${city};5`, encoding);
    await expect(loadCsv(bytes)).rejects.toThrow(/^Line 3, ".*;5", is not UTF-8. Set "encoding"/);
    expect((await loadCsv(bytes, { encoding })).rows[1]).toEqual({ city, n: 5 });
  });

  test("a replacement character that the file really holds is text", async () => {
    expect((await loadCsv("city,n\nZ\ufffdrich,5")).rows).toEqual([{ city: "Z\ufffdrich", n: 5 }]);
  });

  test("a file's own mark for no value gets one note, and can be named", async () => {
    const content = "state,a,b,c\nOhio,1,2,-999\nIowa,(D),(D),3\nUtah,4,***,5";
    expect((await loadCsv(content)).notes).toBe(
      'Column "a" holds numbers, but line 3 has "(D)", as in 1 more column. If that means no value, list it in "missing".',
    );
    expect((await loadCsv(content, { missing: ["(D)", "-999"] })).cells).toEqual([
      ["Ohio", 1, 2, null],
      ["Iowa", null, null, 3],
      ["Utah", 4, null, 5],
    ]);
  });

  test("a statistics office's table loses its ruled notes, and its year without figures is empty", async () => {
    const rule = "*".repeat(40);
    const table = ";1985;1993;2000;2005\nSurgery;.;379;575;686\nCardiology;.;123;183;228";
    const notes = `${rule}\nNotes\n${rule}\n\n"1.";"West only"\nSources:\n`;
    expect((await loadCsv(`Doctors\n${rule}\n${table}\n\n${notes}`)).cells).toEqual([
      ["Surgery", null, 379, 575, 686],
      ["Cardiology", null, 123, 183, 228],
    ]);
  });

  test("notes say which lines were left out", async () => {
    const { notes } = await loadCsv(`Sales\n${CLEAN}Total,,1214.75,`);
    expect(notes).toContain('header is on line 2, below "Sales"');
    expect(notes).toContain('line 6, "Total 1214.75", as a total');
  });
});

describe("data that only looks like a report's extras is kept", () => {
  test.each([
    ["a company called Total", "company,sales\nShell,5\nBP,7\nTotal,9", 3],
    [
      "a category called Total",
      "group,year,n\nTotal,2023,9\nOld,2023,4\nTotal,2024,8\nOld,2024,3\nTotal,2025,24",
      5,
    ],
    ["a last row with one cell", "item,price\nTea,5\nGreen tea", 2],
    ["a short last row with a number", "item,price,a,b,c\nTea,5,x,y,z\n\nCake,6", 2],
    ["a last row without its first cell", "item,price\nTea,5\nCake,6\n,7", 3],
    ["currencies in the first row", "from,to\nUSD,EUR\nGBP,CHF", 2],
    ["years as labels", "country,2023,2024\nPeru,5,6\nChad,7,8", 2],
    ["one column with decimal commas", "amount\n1,5\n2,25", 2],
    ["a header alone", "a,b", 0],
  ])("%s", async (_, content, count) => {
    expect((await loadCsv(content)).rows).toHaveLength(count);
  });
});

describe("cells", () => {
  test.each<[string[], unknown[]]>([
    [
      ["1,234.50", "12", "1,000,000"],
      [1234.5, 12, 1e6],
    ],
    [
      ["1.234,50", "1.000"],
      [1234.5, 1000],
    ],
    [
      ["1,5", "1,234"],
      [1.5, 1.234],
    ],
    [
      ["1\u00a0234,5", "1'000", "１２"],
      [1234.5, 1000, 12],
    ],
    [["12,34,567.5"], [1234567.5]],
    [
      ["$1,200.00", "($3.50)", "-$4", "$ (5)", "$ -"],
      [1200, -3.5, -4, -5, null],
    ],
    [
      ["5,00 €", "3,50 €", "−2 €"],
      [5, 3.5, -2],
    ],
    [
      ["12.5%", "7 %"],
      [12.5, 7],
    ],
    [
      ["5 kg", "7.5 kg"],
      [5, 7.5],
    ],
    [
      ["100-", "1.5e3", ".5"],
      [-100, 1500, 0.5],
    ],
    [
      ["0.30000000000000004", "1"],
      [0.1 + 0.2, 1],
    ],
    [
      ["1", "N/A", "-", "null", "NaN", ""],
      [1, null, null, null, null, null],
    ],
    [
      ["1", "2", "#DIV/0!"],
      [1, 2, "#DIV/0!"],
    ],
    [
      ["$5", "€5"],
      ["$5", "€5"],
    ],
    [
      ["1.50", "12", "007"],
      ["1.50", "12", "007"],
    ],
    [
      ["12345678901234567890", "5"],
      ["12345678901234567890", "5"],
    ],
    [["+4915112345678"], ["+4915112345678"]],
    [["192.168.100.200"], ["192.168.100.200"]],
    [['=""00123""'], ["00123"]],
    [
      ["NA", "DE", "None"],
      ["NA", "DE", "None"],
    ],
    [
      ["TRUE", "false", "n/a"],
      [true, false, null],
    ],
    [
      ["13/02/2024", "01/02/2024"],
      ["2024-02-13", "2024-02-01"],
    ],
    [
      ["2/13/24", "1/2/24 3:05 PM"],
      ["2024-02-13", "2024-01-02T15:05:00"],
    ],
    [
      ["01.02.2024", "2024/2/3"],
      ["2024-02-01", "2024-02-03"],
    ],
    [
      ["5 JAN 2024", "Friday, March 1st, 2024", "3. März 2024", "07-Feb-99"],
      ["2024-01-05", "2024-03-01", "2024-03-03", "1999-02-07"],
    ],
    [
      ["2024-03-31 23:30:00 -0800", "2024-03-31 12:00 AM"],
      ["2024-03-31T23:30:00-08:00", "2024-03-31T00:00:00"],
    ],
    [
      ["Jan 2024", "February 2024"],
      ["2024-01", "2024-02"],
    ],
    [
      ["1.2.10", "1.3.11"],
      ["1.2.10", "1.3.11"],
    ],
  ])("%j", async (cells, values) => {
    expect(await loadColumn(cells)).toEqual(values);
  });

  test("a spreadsheet's day numbers are dates only under such a name", async () => {
    const { rows } = await loadCsv("Order date,sales to date\n45296,45296");
    expect(rows).toEqual([{ "Order date": "2024-01-05", "sales to date": 45296 }]);
  });

  test("one column settles another", async () => {
    const { rows } = await loadCsv("a;b;c;d\n1.234;2,5;01/02/2024;01/13/2024");
    expect(rows).toEqual([{ a: 1234, b: 2.5, c: "2024-01-02", d: "2024-01-13" }]);
  });

  test("between commas, the point marks decimals", async () => {
    expect((await loadCsv('a,b\n1.234,"1,234"')).rows).toEqual([{ a: 1.234, b: 1234 }]);
  });

  test("every column gets a name of its own, and none is special", async () => {
    const { rows } = await loadCsv("__proto__,n,n,n_2,\nx,1,2,3,4");
    expect(Object.entries(rows[0])).toEqual([
      ["__proto__", "x"],
      ["n", 1],
      ["n_3", 2],
      ["n_2", 3],
      ["column5", 4],
    ]);
  });
});

describe("what can be read in two ways is refused, and an option settles it", () => {
  test.each<[string, RegExp, object, object]>([
    [
      "a,d\nx,\ny,01/02/2024",
      /"01\/02\/2024" on line 3 could mean 2024-02-01 or 2024-01-02.*dateOrder/,
      { dateOrder: "mdy" },
      { a: "y", d: "2024-01-02" },
    ],
    [
      "a,d\nx,13/01/2024\ny,01/13/2024",
      /line 2 and .* line 3 are written in opposite ways/,
      { text: ["d"] },
      { a: "y", d: "01/13/2024" },
    ],
    [
      "a;n\nx;850\ny;1.234",
      /"1.234" on line 3 could mean 1.234 or 1234.*"decimal"/,
      { decimal: "," },
      { a: "y", n: 1234 },
    ],
    ['a\tn\n"x\ny"\t5\ny\t1,234', /"1,234" on line 4/, { decimal: "," }, { a: "y", n: 1.234 }],
    ["Tea,5\nCake,7", /Line 1.*"headerLine"/, { headerLine: 0 }, { column1: "Cake", column2: 7 }],
    [
      "Details,Values\nitem,price\nTea,5",
      /Line 2.*"headerLine" to 2/,
      { headerLine: 2 },
      { item: "Tea", price: 5 },
    ],
  ])("%j", async (content, message, options, last) => {
    await expect(loadCsv(content)).rejects.toThrow(message);
    expect((await loadCsv(content, options)).rows.at(-1)).toEqual(last);
  });
});

test.each([
  ["", /empty/],
  ['a,b\n1,2\n"x,3\n4,5', /Line 3 has a quoted cell/],
  ["a,b\nx,2\ny,3\nz,4,5", /Line 4 has 3 cells/],
  ["PK\x03\x04\0\0", /not text/],
  [`${"c,".repeat(2_500)}c\nx`, /2,501 columns/],
])("a broken file is refused with its cause (%#)", async (content, message) => {
  await expect(loadCsv(content)).rejects.toThrow(message);
});

test("rows written in any dialect are read back", async () => {
  const word = fc
    .string({ unit: fc.constantFrom(...'xyzé€ ,;|\t"\n'), maxLength: 8 })
    .map((text) => `w${text}w`);
  const record = fc.record({
    name: word,
    day: fc.date({ min: new Date("1970-01-01"), max: new Date("2060-01-01"), noInvalidDate: true }),
    cents: fc.option(fc.integer({ min: -1e9, max: 1e9 })),
    code: fc.stringMatching(/^0\d{1,20}$/),
  });
  const dialects = fc.record({
    separator: fc.constantFrom(",", ";", "\t", "|"),
    end: fc.constantFrom("\n", "\r\n"),
    locale: fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN"),
    useGrouping: fc.boolean(),
    dates: fc.constantFrom("sv-SE", "en-GB", "en-US", "de-DE"),
    encoding: fc.constantFrom("utf8", "utf16-le"),
    title: fc.constantFrom([], ["Report", ""]),
    quoteAll: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(record, { minLength: 1 }), dialects, async (records, dialect) => {
      const money = new Intl.NumberFormat(dialect.locale, {
        minimumFractionDigits: 2,
        useGrouping: dialect.useGrouping,
      });
      const date = new Intl.DateTimeFormat(dialect.dates, { timeZone: "UTC" });
      const cell = (text: string) =>
        dialect.quoteAll || /["\n]/.test(text) || text.includes(dialect.separator)
          ? `"${text.replaceAll('"', '""')}"`
          : text;
      const lines = [
        ["name", "day", "amount", "code"],
        ...records.map(({ name, day, cents, code }) => [
          name,
          date.format(day),
          cents === null ? "" : money.format(cents / 100),
          code,
        ]),
      ].map((cells) => cells.map(cell).join(dialect.separator));
      const bytes = iconv.encode([...dialect.title, ...lines].join(dialect.end), dialect.encoding, {
        addBOM: true,
      });
      const { rows } = await loadCsv(bytes, { dateOrder: dialect.dates === "en-US" ? "mdy" : "dmy" });
      expect(rows).toEqual(
        records.map(({ name, day, cents, code }) => ({
          name,
          day: day.toISOString().slice(0, 10),
          amount: cents === null ? null : cents / 100,
          code,
        })),
      );
    }),
    { numRuns: 300, seed: 1 },
  );
}, 60_000);

test("any text gives rows or a refusal", async () => {
  const text = fc.string({
    unit: fc.constantFrom(...'a1,;.\n\n"- /', "Total", "2024"),
    maxLength: 40,
    size: "max",
  });
  await assertAcceptedInputs(text, { minAcceptedRatio: 0.25, numRuns: 1_000 }, async (content) => {
    const outcome = await loadCsv(content).catch((error) => error);
    if (outcome instanceof Error)
      expect(outcome).toHaveProperty("code", expect.stringMatching(/^(UNREADABLE|AMBIGUOUS)_FILE$/));
    else expect(outcome.rows).toHaveLength(outcome.table.rowCount);
    return outcome.rows?.length > 0;
  });
}, 60_000);
