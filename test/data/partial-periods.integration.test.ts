import { expect, test } from "vitest";
import { createQueryRunner } from "./query-support.ts";

const { runQuery } = createQueryRunner();
const DAY_MS = 86_400_000;

function listDates(first: string, last: string, stepMs = DAY_MS): string[] {
  const [start, end] = [Date.parse(first), Date.parse(last)];
  return Array.from({ length: Math.floor((end - start) / stepMs) + 1 }, (_, index) =>
    new Date(start + index * stepMs).toISOString().slice(0, stepMs < DAY_MS ? 24 : 10),
  );
}

const isBusinessDay = (date: string) => new Date(date).getUTCDay() % 6 !== 0;
const isFirstOfMonth = (date: string) => date.endsWith("-01");
const firstQuarter = listDates("2026-01-01", "2026-03-31");
const untilMarch25 = listDates("2026-01-01", "2026-03-25");
const MARCH_WARNING = "March 2026 has data up to 25 March only.";

async function getWarnings(dates: unknown[], by: string, args: object = {}) {
  const rows = dates.map((date, index) => ({ date, isRare: index % 40 === 5 }));
  const query = { groupBy: { column: "date", by }, aggregate: { count: { count: "*" } }, ...args };
  const { noteRecords } = await runQuery({ rows }, query);
  for (const note of noteRecords) expect(note).toMatchObject({ code: "PARTIAL_PERIOD", severity: "warning" });
  return noteRecords.map(({ readerText }) => readerText);
}

test.each<[string, unknown[], string, object, string[]]>([
  ["daily data", untilMarch25, "month", {}, [MARCH_WARNING]],
  ["business days", untilMarch25.filter(isBusinessDay), "month", {}, [MARCH_WARNING]],
  ["epoch times", untilMarch25.map(Date.parse), "month", {}, [MARCH_WARNING]],
  [
    "written dates",
    untilMarch25.map((date) => date.split("-").reverse().join("/")),
    "month",
    {},
    [MARCH_WARNING],
  ],
  ["a result without the bucket column", untilMarch25, "month", { select: "count" }, [MARCH_WARNING]],
  ["an upper bound", firstQuarter, "month", { where: { date: { lt: "2026-03-26" } } }, [MARCH_WARNING]],
  [
    "two bounds",
    firstQuarter,
    "month",
    { where: { date: { between: ["2026-02-10", "2026-02-20"] } } },
    ["February 2026 has data from 10 February up to 20 February only."],
  ],
  [
    "weeks",
    untilMarch25,
    "week",
    {},
    [
      "The week of 29 December 2025 has data from 1 January only.",
      "The week of 23 March 2026 has data up to 25 March only.",
    ],
  ],
  [
    "monthly data by quarter",
    listDates("2025-01-01", "2026-02-01").filter(isFirstOfMonth),
    "quarter",
    {},
    ["Q1 2026 has data up to February only."],
  ],
  [
    "hourly data by day",
    listDates("2026-03-01", "2026-03-03T13:00Z", 3_600_000),
    "day",
    {},
    ["3 March 2026 has data up to 14:00 only."],
  ],
])("warns of a partial period: %s", async (_name, dates, by, args, expected) => {
  expect(await getWarnings(dates, by, args)).toEqual(expected);
});

test.each<[string, unknown[], string, object]>([
  ["whole months", firstQuarter, "month", {}],
  ["a year that starts on 4 January", listDates("2025-01-04", "2026-12-31"), "year", {}],
  ["dates by day", firstQuarter, "day", {}],
  ["monthly data dated the 1st", listDates("2025-01-01", "2026-03-01").filter(isFirstOfMonth), "month", {}],
  ["monthly data by quarter", listDates("2025-01-01", "2026-03-01").filter(isFirstOfMonth), "quarter", {}],
  [
    "yearly data that ends in a leap year",
    ["2021-01-01", "2022-01-01", "2023-01-01", "2024-01-01"],
    "year",
    {},
  ],
  ["weekly data", listDates("2026-01-07", "2026-03-25", 7 * DAY_MS), "month", {}],
  [
    "business days that end on a Friday",
    listDates("2026-02-01", "2026-05-31").filter(isBusinessDay),
    "month",
    {},
  ],
  ["one business week", listDates("2026-03-02", "2026-03-06"), "week", {}],
  [
    "office hours by day",
    listDates("2026-03-02", "2026-03-06", 3_600_000).filter((time) => /T(09|1[0-7])/.test(time)),
    "day",
    {},
  ],
  ["a filter on another column", firstQuarter, "month", { where: { isRare: true } }],
  ["sparse events", ["2026-01-12", "2026-01-15", "2026-02-03", "2026-02-20", "2026-03-09"], "month", {}],
  ["bounds on month boundaries", untilMarch25, "month", { where: { date: { lte: "2026-02" } } }],
  ["a partial bucket beyond the limit", untilMarch25, "month", { limit: 2 }],
  [
    "an excluded value that is not a date",
    [...firstQuarter, "soon"],
    "month",
    { where: { date: { ne: "soon" } } },
  ],
  ["no rows", [], "month", {}],
])("does not warn for %s", async (_name, dates, by, args) => {
  expect(await getWarnings(dates, by, args)).toEqual([]);
});
