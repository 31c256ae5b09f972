// Tables, charts, templates, queries and the CSV reader must read the same column alike.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { selectTable } from "../../src/widgets/kinds/table/select.ts";
import { createRenderContext } from "../../src/widgets/render.ts";
import { compileTemplate } from "../../src/widgets/template/template.ts";
import { createCsvLoader } from "../data/delimited-support.ts";
import { createQueryRunner } from "../data/query-support.ts";
import { selectChartSlice } from "../support/chart.ts";
import { getTextContent, getTextsByClass, renderTree } from "../support/widgets.ts";

const { queryRows } = createQueryRunner();

const SETTINGS = { seed: 12, numRuns: 60 };
const DAY_MS = 86_400_000;

const formatIn = (locale: string, options: Intl.NumberFormatOptions = {}) =>
  new Intl.NumberFormat(locale, { minimumFractionDigits: 2, ...options }).format;

const NUMBER_NOTATIONS: Record<string, (amount: number) => unknown> = {
  number: (amount) => amount,
  literal: String,
  english: formatIn("en-US"),
  german: formatIn("de-DE"),
  // Without cents, 1.234 is ambiguous until another value proves the mark.
  germanShort: formatIn("de-DE", { minimumFractionDigits: 0 }),
  french: formatIn("fr-FR"),
  swiss: formatIn("de-CH"),
  indian: formatIn("en-IN"),
  euro: formatIn("de-DE", { style: "currency", currency: "EUR" }),
  accounting: formatIn("en-US", { style: "currency", currency: "USD", currencySign: "accounting" }),
  compact: formatIn("en-US", { notation: "compact", maximumSignificantDigits: 15 }),
};

const formatDateIn = (locale: string, options: Intl.DateTimeFormatOptions) =>
  new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options }).format;
const toIsoDay = (time: number) => new Date(time).toISOString().slice(0, 10);
const NUMERIC_DATE = { year: "numeric", month: "2-digit", day: "2-digit" } as const;

const TEXT_DATE_NOTATIONS: Record<string, (time: number) => unknown> = {
  iso: toIsoDay,
  instant: (time) => new Date(time).toISOString(),
  monthFirst: formatDateIn("en-US", NUMERIC_DATE),
  dayFirst: formatDateIn("en-GB", NUMERIC_DATE),
  dotted: formatDateIn("de-DE", NUMERIC_DATE),
  english: formatDateIn("en-US", { dateStyle: "medium" }),
  german: formatDateIn("de-DE", { dateStyle: "long" }),
};
const DATE_NOTATIONS: Record<string, (time: number) => unknown> = {
  ...TEXT_DATE_NOTATIONS,
  compact: (time) => Number(toIsoDay(time).replaceAll("-", "")),
  seconds: (time) => time / 1000,
  milliseconds: (time) => time,
};

const getIds = (rows: any[]) => rows.map(({ id }) => id);
const sortIds = (values: number[]) => [...values.keys()].sort((a, b) => values[b] - values[a]);
const filterIds = (values: number[], bound: number) => [...values.keys()].filter((id) => values[id] > bound);

function sortTableIds(data: unknown[], column: string): unknown[] {
  return selectTable({ kind: "table", data }, { sort: column, descending: true, all: true }).rows.map(
    ([id]) => id,
  );
}

const { loadCsv } = createCsvLoader();

async function readAsCsv(values: unknown[]): Promise<unknown[]> {
  const { rows } = await loadCsv(`id;value\n${values.map((value, id) => `${id};${value}`).join("\n")}`);
  return rows.map(({ value }) => value);
}

test("sort order, comparison, sum, maximum, chart and CSV reader agree on a column of amounts", async () => {
  const cents = fc.oneof(
    fc.integer({ min: -1e9, max: 1e9 }),
    fc.integer({ min: -9999, max: 9999 }).map((units) => units * 100),
  );
  const column = fc.uniqueArray(cents, { minLength: 2, maxLength: 12 });
  const notation = fc.constantFrom(...Object.keys(NUMBER_NOTATIONS));
  const property = fc.asyncProperty(column, notation, async (generatedCents, notationName) => {
    // 0.25 proves the decimal mark.
    const allCents = [...new Set([...generatedCents, 25])];
    const amounts = allCents.map((value) => value / 100);
    const values = amounts.map((amount) => NUMBER_NOTATIONS[notationName](amount));
    const data = values.map((amount, id) => ({ id, amount }));

    expect(sortTableIds(data, "amount")).toEqual(sortIds(amounts));
    expect(getIds(await queryRows(data, { sort: "-amount" }))).toEqual(sortIds(amounts));
    expect(getIds(await queryRows(data, { where: { amount: { gt: amounts[0] } } }))).toEqual(
      filterIds(amounts, amounts[0]),
    );
    const [{ total, max }] = await queryRows(data, {
      aggregate: { total: "sum(amount)", max: "max(amount)" },
    });
    expect(total).toBe(allCents.reduce((sum, value) => sum + value) / 100);
    expect(Number(max)).toBe(Math.max(...amounts));
    expect(await queryRows(data, { where: { id: 0 }, aggregate: { total: "sum(amount)" } })).toEqual([
      { total: amounts[0] },
    ]);
    expect(selectChartSlice(data, { type: "bar", x: "id", y: "amount", sort: "none" }).series[0].ys).toEqual(
      amounts,
    );
    if (notationName !== "compact") expect(await readAsCsv(values)).toEqual(amounts);
  });
  await fc.assert(property, SETTINGS);
});

test("sort order, comparison, bucket, format, chart and CSV reader agree on a column of dates", async () => {
  const column = fc.uniqueArray(fc.integer({ min: 1200, max: 40_000 }), { minLength: 2, maxLength: 12 });
  const notation = fc.constantFrom(...Object.keys(DATE_NOTATIONS));
  const property = fc.asyncProperty(column, notation, async (generatedDays, notationName) => {
    // 31 January 2024 proves the order of day and month.
    const times = [...new Set([...generatedDays, 19_753])].map((day) => day * DAY_MS);
    const isoDays = times.map(toIsoDay);
    const values = times.map((time) => DATE_NOTATIONS[notationName](time));
    const data = values.map((date, id) => ({ id, date, amount: id + 1 }));

    expect(sortTableIds(data, "date")).toEqual(sortIds(times));
    expect(getIds(await queryRows(data, { sort: "-date" }))).toEqual(sortIds(times));
    const buckets = await queryRows(data, { groupBy: { column: "date", by: "day" } });
    expect(buckets.map(({ date }) => date)).toEqual(isoDays.toSorted());
    const [series] = selectChartSlice(data, { type: "scatter", x: "date", y: "amount" }).series;
    expect(series.xs).toEqual(times.map((time) => time / DAY_MS));
    const table = renderTree({
      kind: "table",
      data,
      hints: { columns: ["date"], formats: { date: "yyyy-MM-dd" } },
    });
    expect(getTextsByClass(table, "wg-table-cell")).toEqual(isoDays);
    if (!(notationName in TEXT_DATE_NOTATIONS)) return;
    expect(getIds(await queryRows(data, { where: { date: { gt: isoDays[0] } } }))).toEqual(
      filterIds(times, times[0]),
    );
    expect((await readAsCsv(values)).map((value) => String(value).slice(0, 10))).toEqual(isoDays);
  });
  await fc.assert(property, SETTINGS);
});

test("count, distinct, isNull and a chart's count agree on which values are missing", async () => {
  const column = fc.array(fc.constantFrom("", null, undefined, "x", "y", " ", 0, false), { minLength: 1 });
  const property = fc.asyncProperty(column, async (generatedValues) => {
    const values = [...generatedValues, "x"];
    const present = values.filter((value) => ![undefined, null, ""].includes(value as string));
    const data = values.map((value) => ({ group: "all", value }));
    expect(
      await queryRows(data, { aggregate: { count: "count(value)", distinct: "distinct(value)" } }),
    ).toEqual([{ count: present.length, distinct: new Set(present).size }]);
    expect(await queryRows(data, { where: { value: { isNull: false } } })).toHaveLength(present.length);
    expect(await queryRows(data, { where: { value: { lt: "z" } } })).toHaveLength(present.length);
    expect(selectChartSlice(data, { x: "group", y: "value", aggregate: "count" }).series[0].ys).toEqual([
      present.length,
    ]);
  });
  await fc.assert(property, SETTINGS);
});

test.each([
  ["1.234,50", 200, true],
  ["99,00", "200,00", false],
  ["1.2M", "900k", true],
  ["($5.00)", 0, false],
  ["Feb 1, 2024", "2024-01-31", true],
  ["2024-01-31T23:00-05:00", "2024-02-01T01:00Z", true],
  ["2023-02-30", "1990-01-01", false],
  ["pear", "apple", true],
])("in a template, %j > %j is %s", (value, operand, expected) => {
  const template = { when: "value", gt: operand, template: "true", else: "false" };
  const tree = compileTemplate({ kind: "comparison", template }).render(
    { kind: "comparison", data: { value } },
    createRenderContext({ kinds: new Map() }),
  );
  expect(getTextContent(tree)).toBe(String(expected));
});
