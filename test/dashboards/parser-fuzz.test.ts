// Each parser either rejects its input or returns a valid result. `npm run fuzz` runs these with more seeds.
import { readFileSync } from "node:fs";
import { transformSync } from "esbuild";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getLayoutCells, parseLayout } from "../../src/dashboards/layout.ts";
import { toHtml } from "../../src/widgets/html.ts";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import {
  createRenderContext,
  diagnosePayload,
  renderKind,
  validatePayload,
} from "../../src/widgets/render.ts";
import { compilePath } from "../../src/widgets/template/path.ts";
import { compileTemplate } from "../../src/widgets/template/template.ts";
import { serializeStyles } from "../../src/widgets/theme/styles.ts";
import { createFileReader } from "../data/file-support.ts";
import { createQueryRunner } from "../data/query-support.ts";
import {
  assertAcceptedInputs,
  createMutationArbitrary,
  createTokenArbitrary,
  ignoreValidationError,
} from "../support/arbitraries.ts";

const { queryRows } = createQueryRunner();

const EXECUTABLE_HTML = /<script|\son\w+="|(href|src)="\s*javascript:/i;
const createContext = () => createRenderContext({ kinds: builtInKinds, canExecute: true });

const rows = [
  { id: 1, port: "Ghent", day: "2027-01-02", crates: 12, paid: true, ship: { name: "Alder" } },
  { id: 2, port: "Porto", day: "2027-02-28T23:30:00Z", crates: -0.5, paid: false, ship: null },
  { id: 3, port: null, crates: 1e15 },
];

const { readContent } = createFileReader();

test("templates", async () => {
  const readExample = (name: string) =>
    JSON.parse(readFileSync(`examples/order-tracker/${name}.json`, "utf8"));
  const createParagraph = (bind: object) => ({ tag: "p", attrs: { title: bind }, children: [bind] });
  const samples = [
    readExample("widget").template,
    {
      tag: "ul",
      children: [
        {
          each: "orders",
          key: "id",
          empty: "None",
          template: createParagraph({ bind: "crates", format: "EUR", default: "-" }),
        },
      ],
    },
    {
      when: "orders.0.crates",
      gt: 3,
      template: createParagraph({ bind: "orders.1.day", format: "date" }),
      else: "Few",
    },
    createParagraph({ bind: "orders.0.port", map: { Ghent: "BE" }, default: "?" }),
    {
      tag: "a",
      attrs: { href: { bind: "link", prefix: "https://a.example/" }, style: "color: red" },
      children: [{ bind: "link", markdown: true }],
    },
    { widget: "table", data: "orders", hints: { columns: ["port"] }, meta: { title: { bind: "link" } } },
  ];
  const data = createMutationArbitrary([{ orders: rows, link: "[a](javascript:x)" }]);
  await assertAcceptedInputs(
    fc.tuple(createMutationArbitrary(samples), data),
    { minAcceptedRatio: 0.05 },
    ([template, data]) => {
      const { problems, render } = compileTemplate({ kind: "k", template });
      if (problems.length > 0) return false;
      expect(toHtml(render({ kind: "k", data }, createContext()))).not.toMatch(EXECUTABLE_HTML);
      return true;
    },
  );
});

test("paths", async () => {
  const scope = { value: rows, root: rows, index: 0, meta: {}, parent: { value: "text", root: rows } };
  const paths = createTokenArbitrary(
    [".", ".", "0", "ship", "map", "$root", "$meta", "$parent", "$index", "[0]"],
    5,
  );
  await assertAcceptedInputs(paths, { minAcceptedRatio: 0.1 }, (path) => {
    const readPath = compilePath(path);
    if (typeof readPath === "string") return false;
    const value = readPath(scope);
    expect([
      typeof value === "function",
      value === Object.prototype,
      value === Array.prototype,
    ]).not.toContain(true);
    return true;
  });
});

test("styles, as an independent CSS parser reads the output", async () => {
  const text = createTokenArbitrary(
    [..."\"'()[]{};:,\\/*!@ \n\f", "url", "var(", "red", ".wg-a", "a", "</style>"],
    6,
  );
  await assertAcceptedInputs(fc.tuple(text, text), { minAcceptedRatio: 0.1 }, ([selector, value]) => {
    const css = serializeStyles({
      [`.wg-a${selector}`]: { color: "red" },
      ".wg-b": { "mask-image": value },
    });
    expect(css).not.toContain("<");
    const { code } = transformSync(`${css}\n.last { top: 0 }`, { loader: "css", logLevel: "silent" });
    expect(code).toMatch(/^\.last \{\n {2}top: 0;\n\}\n$/m);
    expect(code).not.toMatch(/url\(/i);
    return css.includes("mask-image");
  });
});

test("layouts", async () => {
  const row = [{ widget: "table", span: 6, props: { from: "rows" } }, { widget: "card" }];
  const samples = [[{ row }, { row }], { rows: [{ row }] }, { tabs: [{ label: "A", rows: [{ row }] }] }];
  await assertAcceptedInputs(createMutationArbitrary(samples), { minAcceptedRatio: 0.1 }, (layout) => {
    const ids = getLayoutCells(parseLayout(layout).pages).map(({ id }) => id);
    expect(new Set(ids).size).toBe(ids.length);
    return ids.length > 0;
  });
});

test("payloads of the built-in kinds", async () => {
  const samples = [...builtInKinds].map(([kind, { descriptor }]: any) => ({
    kind,
    data: descriptor.dataExample,
    hints: {},
  }));
  const hinted = [
    {
      kind: "table",
      data: rows,
      hints: {
        columns: ["port", "crates"],
        labels: { port: "Port" },
        formats: { crates: "EUR" },
        sort: "-crates",
      },
    },
    {
      kind: "chart",
      data: rows,
      hints: { type: "bar", x: "day", y: ["crates"], series: "port", stacked: true },
    },
  ];
  await assertAcceptedInputs(
    createMutationArbitrary([...samples, ...hinted]),
    { minAcceptedRatio: 0.1 },
    (payload) => {
      if (validatePayload(payload, builtInKinds)) return false;
      diagnosePayload(payload, builtInKinds);
      expect(toHtml(renderKind(payload, createContext()))).not.toMatch(EXECUTABLE_HTML);
      return true;
    },
  );
});

test("queries", async () => {
  const samples = [
    {
      where: {
        port: ["Ghent", null],
        crates: { between: [0, 20] },
        or: [{ day: "2027-Q1" }, { not: { paid: true } }],
        search: "gh",
      },
    },
    {
      where: [{ column: "ship.name", op: "contains", value: "al" }],
      sort: ["-crates", "port"],
      limit: 2,
    },
    {
      groupBy: ["port", { column: "day", by: "week", as: "week" }],
      aggregate: { sum: { sum: { multiply: ["crates", "id"] } }, n: "count(*)", mid: { median: "crates" } },
    },
    {
      groupBy: [{ column: "crates", by: "month" }],
      aggregate: { first: { min: "day" }, ships: { distinct: "ship" } },
    },
    {
      join: { from: "ports", on: { id: "id" }, type: "inner" },
      select: ["port", { column: "ports.port", as: "other" }],
    },
  ];
  const runQuery = (args: object, source: unknown) => queryRows(source, args, { ports: rows });
  const sampleResults = samples.map((args) => runQuery(args, rows).catch(ignoreValidationError));
  expect(await Promise.all(sampleResults)).toMatchObject([
    [{ id: 1 }],
    [{ id: 1 }],
    [
      { week: "2026-12-28", sum: 12 },
      { week: "2027-02-22", sum: -1 },
      { week: null, sum: 3e15 },
    ],
    // This sample groups numbers by month, which is invalid until a mutation changes the column.
    undefined,
    [{ other: "Ghent" }, { other: "Porto" }, { other: null }],
  ]);

  const inputs = fc.tuple(
    createMutationArbitrary(samples),
    fc.oneof(fc.constant(rows), createMutationArbitrary([rows])),
  );
  await assertAcceptedInputs(inputs, { minAcceptedRatio: 0.04 }, async ([args, source]) => {
    const result = (await runQuery(args, source).catch(ignoreValidationError)) ?? [];
    for (const row of result) expect(Object.values(row)).not.toContain(undefined);
    return result.length > 0;
  });
});

test("data files", async () => {
  const csv = createTokenArbitrary(
    [
      ...',,,;\t"\n\n\n\r',
      "port",
      "Total",
      "sep=",
      "1",
      "1.234",
      "1,5",
      "(3)",
      "€",
      "31/01/24",
      "Jan 3",
      "1e999",
      "NA",
      "\ufeff",
    ],
    40,
  );
  const json = fc.oneof(
    createMutationArbitrary([rows, { data: rows }]).map((value) => JSON.stringify(value)),
    createTokenArbitrary([..."[]{},:\n", '"a"', '"', "NaN", "1e999", "12345678901234567890"]),
  );
  const file = fc.oneof(
    fc.tuple(csv, fc.constant("csv")),
    fc.tuple(json, fc.constantFrom("json", "jsonl")),
    fc.tuple(
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.constantFrom("csv", "json"),
    ),
  );
  await assertAcceptedInputs(file, { minAcceptedRatio: 0.1 }, async ([content, extension]) => {
    const parsed = await readContent(content, extension).catch(ignoreValidationError);
    if (!parsed?.value?.columns) return false;
    const names = parsed.value.columns.map(({ name }) => name);
    expect(new Set(names).size).toBe(names.length);
    expect(parsed.rows).toHaveLength(parsed.value.rowCount);
    return true;
  });
});
