import * as fc from "fast-check";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { toHtml } from "../../src/widgets/html.ts";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { toCsv } from "../../src/widgets/kinds/table/csv.ts";
import { drawTable } from "../../src/widgets/kinds/table/draw.ts";
import { createLazySort } from "../../src/widgets/kinds/table/lazy-sort.ts";
import { selectTable } from "../../src/widgets/kinds/table/select.ts";
import { createRenderContext, renderKind } from "../../src/widgets/render.ts";
import {
  findByClass,
  getTextContent,
  getTextsByClass,
  listElements,
  listHintNotes,
  loadDataset,
  renderToHtml,
  renderTree,
} from "../support/widgets.ts";

const table = (data, hints?, meta?) => ({ kind: "table", data, hints, meta });
const column = (values) => table(values.map((a) => ({ a })));
const grid = (payload, options?) => {
  const tree = renderTree(payload, options);
  return [
    getTextsByClass(tree, "wg-table-header"),
    ...findByClass(tree, "wg-table-row").map((row) => row.children.map(getTextContent)),
  ];
};

describe("drawing", () => {
  test.each([
    [
      [{ a: "x" }, { b: null, a: "y" }],
      [
        ["a", "b"],
        ["x", ""],
        ["y", "null"],
      ],
    ],
    [{ a: true }, [["a"], ["true"]]],
    [
      ["x", { constructor: "y" }],
      [
        ["value", "constructor"],
        ["x", ""],
        ["", "y"],
      ],
    ],
    [
      { columns: ["a", { name: "a" }], rows: [["x"], ["y", "z", "extra"]] },
      [
        ["a", "a (2)", "column 3"],
        ["x", "", ""],
        ["y", "z", "extra"],
      ],
    ],
    [{ columns: ["b"], rows: [{ a: "x", b: "y" }] }, [["b"], ["y"]]],
  ])("reads %j", (data, expected) => {
    expect(grid(table(data))).toEqual(expected);
  });

  test("groups and aligns quantities, and leaves identifiers ungrouped", () => {
    const data = [
      { orderId: 10482, zip: "02134", year: 1850, total: 1234.5, text: "1234567.10" },
      { orderId: 10483, zip: "90210", year: 2024, total: -0.25, text: "n/a" },
    ];
    expect(grid(table(data)).slice(1)).toEqual([
      ["10482", "02134", "1850", "1,234.50", "1,234,567.10"],
      ["10483", "90210", "2024", "-0.25", "n/a"],
    ]);
    expect(grid(table(data), { locale: "de-DE" })[1]?.[3]).toBe("1.234,50");
  });

  test.each([
    ["mean", [1234 / 7, 12, -1 / 3, 1 / 3000], ["176.29", "12.00", "-0.33", "0.00033"]],
    ["share", [1 / 3, 0.5], ["0.3333", "0.5000"]],
    ["risk", [1 / 30_000], ["0.00003333"]],
    ["sum", [0.1 + 0.2, 1], ["0.3", "1.0"]],
    ["written", [40.63975111, 1.5], ["40.63975111", "1.5"]],
    ["text", ["0.30000000000000004"], ["0.30000000000000004"]],
    ["pickupLat", [122 / 3], ["40.666666666666664"]],
  ])("rounds only what was computed: %s", (name, values, shown) => {
    const payload = table(values.map((value) => ({ [name]: value })));
    expect(grid(payload).slice(1).flat()).toEqual(shown);
    for (const value of values) expect(renderToHtml(payload)).toContain(String(value));
  });

  test("a format overrides automatic rounding, and a pattern uses the rounded value", () => {
    const hints = { formats: { a: { type: "number", decimals: 5 } }, fieldFormat: { b: "{value} km" } };
    expect(grid(table([{ a: 100 / 3, b: 100 / 3 }], hints))[1]).toEqual(["33.33333", "33.33 km"]);
  });

  test("has a caption, chosen columns and keys from distinct ids that it shows", () => {
    const tree = renderTree(
      table(
        [
          { id: 1, a: "x" },
          { id: 2, a: "y" },
        ],
        { columns: ["a", "gone"] },
        { title: "T", subtitle: "S" },
      ),
    );
    expect(findByClass(tree, "wg-table-caption")[0].tag).toBe("caption");
    expect(["title", "subtitle", "header"].map((part) => getTextsByClass(tree, `wg-table-${part}`))).toEqual([
      ["T"],
      ["S"],
      ["a", "gone"],
    ]);
    expect(findByClass(tree, "wg-table-row").map((row) => row.key)).toEqual([undefined, undefined]);
    expect(selectTable(table([{ id: 1 }, { id: 2 }]), {}).keys).toEqual(["1", "2"]);
    expect(selectTable(table([{ id: 1 }, { id: "1" }]), {}).keys).toBeUndefined();
  });

  test("static HTML has every row and no controls, and a first page states the total", () => {
    const payload = table(loadDataset("cars"));
    expect(grid(payload)).toHaveLength(407);
    expect(
      listElements(renderTree(payload)).filter(({ tag }) => tag === "button" || tag === "input"),
    ).toEqual([]);
    expect(getTextsByClass(renderTree(payload, { firstPage: true }), "wg-table-footer")).toEqual([
      "1–25 of 406 rows",
    ]);
  });

  test.each([
    [true, { kept: 25, total: 406 }],
    [false, undefined],
  ])("with firstPage %s the report's cut is %j", (firstPage, rows) => {
    const context = createRenderContext({ kinds: builtInKinds, firstPage });
    renderKind(table(loadDataset("cars")), context);
    expect(context.report.sources[0]?.rows).toEqual(rows);
  });

  test("a slice renders identically after a JSON round trip", () => {
    const slice = selectTable(table([{ a: 1 }, { b: null }]), {});
    const look = { locale: "en-US" };
    expect(toHtml(drawTable(JSON.parse(JSON.stringify(slice)), look))).toBe(toHtml(drawTable(slice, look)));
  });

  test("sparse records stop at a stated number of columns", () => {
    const payload = table(Array.from({ length: 5000 }, (_, row) => ({ [`key${row}`]: row })));
    expect(grid(payload)[0]).toHaveLength(20);
    expect(renderToHtml(payload)).toContain("4,980 more columns not shown");
    expect(listHintNotes(payload)).toEqual(["INVALID_VALUE columns"]);
  });

  test("a second render sees a change to the same array", () => {
    const payload = column(["x"]);
    renderTree(payload);
    payload.data.push({ a: "y" });
    expect(grid(payload)).toEqual([["a"], ["x"], ["y"]]);
    expect(selectTable(payload, {}).total).toBe(2);
  });
});

describe("selecting", () => {
  test.each([
    [[-3, 2.5, "10", 100]],
    [["item 2", "Item 10", "Öl", "zebra"]],
    [["-$5", "$900", "$1,200.50", "$1.1M"]],
    [["2026-12-31", "2027-01-01T09:00+09:00", "2027-01-01T01:00Z"]],
    [["9007199254740992", "9007199254740993", "10000000000000000"]],
    [[false, true]],
  ])("sorts %j either way, with empties last", (values) => {
    const payload = column([null, ...values.toReversed(), ""]);
    const sorted = (descending) => selectTable(payload, { sort: "a", descending }).rows.flat();
    expect(sorted(false)).toEqual([...values, null, ""]);
    expect(sorted(true)).toEqual([...values.toReversed(), null, ""]);
  });

  test("pages in any order agree with one stable sort", async () => {
    const pages = fc.array(fc.tuple(fc.nat(700), fc.nat(200)), { minLength: 1 });
    await fc.assert(
      fc.property(fc.array(fc.nat(40), { maxLength: 600, size: "max" }), pages, (values, spans) => {
        const rows = Uint32Array.from(values.keys());
        const compare = (a, b) => values[a] - values[b];
        const [order, expected] = [createLazySort(rows, compare), [...rows].sort(compare)];
        for (const [start, size] of spans) {
          expect([...order(start, start + size)]).toEqual(expected.slice(start, start + size));
        }
      }),
    );
  });

  test("a first page takes a few comparisons per row, and asking again takes none", () => {
    let comparisons = 0;
    const order = createLazySort(
      Uint32Array.from({ length: 100_000 }, (_, row) => row),
      (a, b) => ++comparisons && b - a,
    );
    expect(order(0, 25)[0]).toBe(99_999);
    const first = comparisons;
    order(0, 25);
    expect(comparisons).toBe(first);
    expect(first).toBeLessThan(1_200_000);
  });

  test.each([
    ["sao", 1],
    ["PAULO 1,200", 1],
    ["paulo 7", 0],
    ["横浜", 1],
    ["null", 0],
    ["secret", 0],
    [".*", 0],
    ["  ", 2],
  ])("searching %j finds %d", (search, matched) => {
    const data = [
      { port: "São Paulo", teu: 1200, hidden: "secret" },
      { port: "横浜", teu: null },
    ];
    expect(selectTable(table(data, { columns: ["port", "teu"] }), { search })).toMatchObject({
      matched,
      total: 2,
    });
  });

  test("search, sort and paging cover all rows", () => {
    const films = loadDataset("movies");
    const expected = films
      .filter((film) => film.Distributor === "Miramax")
      .map((film) => film["US Gross"])
      .sort((a, b) => b - a);
    const payload = table(films, { columns: ["US Gross", "Distributor"], pageSize: 10 });
    const withoutOthers = films.filter((film) => /miramax./i.test(film.Distributor)).length;
    const slice = selectTable(payload, { search: "miramax", sort: "US Gross", descending: true, page: 999 });
    expect(slice).toMatchObject({ matched: expected.length + withoutOthers, total: 3201 });
    expect(slice.page).toBe(Math.ceil(slice.matched / 10) - 1);
    const all = selectTable(payload, { search: "miramax", sort: "US Gross", descending: true, all: true });
    expect(all.rows.filter(([, name]) => name === "Miramax").map(([gross]) => gross)).toEqual(expected);
  });

  test("any query gets a valid page", async () => {
    const query = fc.dictionary(
      fc.constantFrom("search", "sort", "descending", "page", "all"),
      fc.anything(),
    );
    const payload = column(Array.from({ length: 60 }, (_, row) => row));
    await fc.assert(fc.property(query, (asked) => [0, 1, 2].includes(selectTable(payload, asked).page)));
  });
});

describe("CSV", () => {
  const csvOf = (payload) => toCsv(selectTable(payload, { all: true }), payload.hints);

  test("holds raw values under the shown headers", () => {
    const payload = table([{ a: -1200.5, b: 'x, "y"', c: null, d: "=1+1" }], {
      labels: { a: "@sum" },
      formats: { a: "currency" },
    });
    expect(csvOf(payload)).toBe(`\uFEFF'@sum,b,c,d\r\n-1200.5,"x, ""y""",,'=1+1\r\n`);
  });

  test("no cell starts a formula, whichever separator the spreadsheet expects, and no text is lost", async () => {
    const text = fc.string({ unit: fc.constantFrom(...'=+-@＝ \t\r\n",;1a'), maxLength: 8 });
    await fc.assert(
      fc.property(text, text, (a, b) => {
        const csv = csvOf(table([{ a, b }])).slice(1, -2);
        const cells = (delimiter) => Papa.parse<string[]>(csv, { delimiter, newline: "\r\n" }).data.flat();
        expect(cells(",").map((cell) => cell.replaceAll("'", ""))).toEqual(["a", "b", a, b]);
        for (const cell of [",", ";", "\t"].flatMap(cells))
          expect(cell).not.toMatch(/^\s*(?:[=+@＝]|-(?!1))/);
      }),
      { numRuns: 2000 },
    );
  });
});
