// The natural order of category names: months, weekdays and names that contain numbers.

import type { JsonObject } from "../../../common/json.ts";
import { createInfo, createWarning } from "../../../common/notes.ts";
import { pluralizeCount } from "../../../common/text.ts";
import { compareText } from "../../../values/compare.ts";
import type { ChartOrder } from "../../kind.ts";
import { type AggregatedData, type AggregatedSeries, sumAcrossSeries } from "./aggregate.ts";
import { type NumericArray, roundFloatError } from "./downsample.ts";
import { assignColors, OTHER_KEY, recordCategories, sortIndexesByOrder, toOrderKey } from "./order.ts";
import { type ChartSlice, MAX_CATEGORIES, MAX_SERIES } from "./slice.ts";

const MONTH_NAMES =
  "january february march april may june july august september october november december".split(" ");
const WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday".split(" ");

function findCycleIndexes(names: string[], cycle: string[]): number[] | undefined {
  const indexes = names.map((name) => {
    const prefix = name.toLowerCase().replace(/\.$/, "");
    return prefix.length < 3 ? -1 : cycle.findIndex((each) => each.startsWith(prefix));
  });
  return indexes.includes(-1) ? undefined : indexes;
}

/** Returns the rank of each of `names`: by calendar for months and weekdays, else by numeric-aware collation. */
function getNaturalRanks(names: string[]): number[] {
  const calendarRanks = findCycleIndexes(names, MONTH_NAMES) ?? findCycleIndexes(names, WEEKDAY_NAMES);
  if (calendarRanks) return calendarRanks;
  const sortedNames = names.toSorted(compareText);
  return names.map((name) => sortedNames.indexOf(name));
}

/** If `names` are months in calendar order, returns the months that are missing after each index. */
export function findMissingMonths(names: string[]): { index: number; names: string[] }[] {
  const months = findCycleIndexes(names, MONTH_NAMES) ?? [];
  const intervals = months.slice(1).map((month, index) => (month - (months[index] as number) + 12) % 12);
  const spanLength = intervals.reduce((sum, interval) => sum + interval, 0);
  // Equal intervals are a regular step, such as quarters. A span of a year or more is not in calendar order.
  if (new Set(intervals).size < 2 || spanLength >= 12) return [];
  const nameLength = names.every((name) => name.length <= 4) ? 3 : undefined;
  const getName = (month: number) =>
    (MONTH_NAMES[month % 12] as string).slice(0, nameLength).replace(/^./, (first) => first.toUpperCase());
  return intervals.flatMap((interval, index) => {
    const missingNames = Array.from({ length: interval - 1 }, (_, offset) =>
      getName((months[index] as number) + offset + 1),
    );
    return interval > 1 ? [{ index, names: missingNames }] : [];
  });
}

// Orders the categories of a chart, and omits or sums those that exceed its limit.

const DEFAULT_CATEGORY_LIMIT = 25;
/** This many distinct values are in sorted order by chance once in 60 times. */
const MIN_CONCLUSIVE_COUNT = 5;

export function parseLimitHint(hints: JsonObject): number | undefined {
  const { limit } = hints;
  return typeof limit === "number" && Number.isInteger(limit) && limit > 0
    ? Math.min(limit, MAX_CATEGORIES)
    : undefined;
}

/** Whether the hints ask for bars chosen or ordered by their values. */
export function isRanked(hints: JsonObject): boolean {
  return parseLimitHint(hints) !== undefined || hints.sort === "asc" || hints.sort === "desc";
}

function sortByValue(slots: number[], sizes: NumericArray, sign: number): number[] {
  return slots.sort((a, b) => sign * ((sizes[a] || 0) - (sizes[b] || 0)));
}

function countDescents(values: number[]): number {
  return values.filter((value, index) => value < (values[index - 1] ?? value)).length;
}

/**
 * Returns the criteria by which the rows are sorted. A few rows are often sorted by chance, so a criterion also needs
 * `MIN_CONCLUSIVE_COUNT` distinct values, or to have held in the previous render.
 */
function detectSortCriteria(
  { order, split }: ChartSlice,
  aggregated: AggregatedData,
  slots: number[],
  ranks: number[],
) {
  const measures = [
    sumAcrossSeries(aggregated),
    ...(split ? [] : aggregated.series.map(({ values }) => values)),
  ];
  const sequences = measures.map((values) =>
    slots.map((slot) => values[slot] as number).filter((value) => !Number.isNaN(value)),
  );
  const candidates: [NonNullable<ChartOrder["sortedBy"]>[number], number[][]][] = [
    ["name", [ranks]],
    ["asc", sequences],
    ["desc", sequences.map((values) => values.toReversed())],
  ];
  return candidates.flatMap(([criterion, lists]) => {
    const heldBefore = order.categories.length === 0 || order.sortedBy?.includes(criterion);
    // Rows of several series that are sorted by value rank the segments. One remaining series must not re-rank the bars.
    const mayBegin = criterion === "name" || !split;
    const isSorted = (values: number[]) =>
      countDescents(values) === 0 &&
      (heldBefore || (mayBegin && new Set(values).size >= MIN_CONCLUSIVE_COUNT));
    return lists.some(isSorted) ? [criterion] : [];
  });
}

/** Applies `slice.order` to `slots`, unless the rows or the names have an order of their own. */
export function stabilizeSlots(
  slice: ChartSlice,
  aggregated: AggregatedData,
  slots: number[],
  names: string[],
): number[] {
  const { order, x } = slice;
  const getName = (slot: number) => names[aggregated.xs[slot] as number] ?? "";
  const ranks = getNaturalRanks(slots.map(getName));
  // One descent is a cycle with another start, such as a fiscal year.
  const needsNaturalSort = x.ordered && aggregated.hasCombinedRows && countDescents(ranks) > 1;
  const defaultSlots = needsNaturalSort
    ? sortByValue([...slots.keys()], ranks, 1).map((index) => slots[index] as number)
    : slots;
  const keys = defaultSlots.map((slot) => toOrderKey(getName(slot)));
  const criteria = aggregated.hasCombinedRows ? [] : detectSortCriteria(slice, aggregated, slots, ranks);
  const hasNewKey = keys.some((key) => !order.categories.includes(key));
  const followsSequence = x.ordered && (hasNewKey || countDescents(ranks) === 0);
  order.sortedBy = criteria.length > 0 ? criteria : undefined;
  return recordCategories(order, keys, followsSequence || criteria.length > 0).map(
    (index) => defaultSlots[index] as number,
  );
}

/** Returns the slots of a bar chart in display order. Without `names`, x is a date or a number. */
export function selectBarSlots(
  slice: ChartSlice,
  aggregated: AggregatedData,
  hints: JsonObject,
  names?: string[],
): number[] {
  const count = aggregated.xs.length;
  const limit = parseLimitHint(hints) ?? (count > MAX_CATEGORIES ? DEFAULT_CATEGORY_LIMIT : count);
  const isOrdered = !names || slice.x.ordered;
  let slots = [...aggregated.xs.keys()];
  // The order of aggregated rows is arbitrary, whereas one row per category is an intended order.
  const sort = hints.sort ?? (count > limit || (aggregated.hasCombinedRows && !isOrdered) ? "desc" : "none");
  if (count > limit) {
    const smallest = sort === "asc";
    const sizes = smallest ? sumAcrossSeries(aggregated) : sumAcrossSeries(aggregated, Math.abs);
    slots = sortByValue(slots, sizes, smallest ? 1 : -1)
      .slice(0, limit)
      .sort((a, b) => a - b);
    const text = `Showing the ${limit} ${smallest ? "smallest" : "largest"} of ${count.toLocaleString("en-US")}.`;
    slice.notes.push(
      hints.limit === limit
        ? createInfo("CHART_CATEGORIES_OMITTED", text)
        : createWarning("CHART_CATEGORIES_OMITTED", text, `The hint "limit" allows up to ${MAX_CATEGORIES}.`),
    );
  }
  if (sort === "asc" || sort === "desc")
    sortByValue(slots, sumAcrossSeries(aggregated), sort === "asc" ? 1 : -1);
  if (!names) return slots;
  if (!isRanked(hints) && hints.sort !== "none") {
    // The default sort is not the order of the rows, so it must not be detected as a ranking by the query.
    return stabilizeSlots(
      slice,
      { ...aggregated, hasCombinedRows: aggregated.hasCombinedRows || sort === "desc" },
      slots,
      names,
    );
  }
  const keys = slots.map((slot) => toOrderKey(names[aggregated.xs[slot] as number] ?? ""));
  recordCategories(slice.order, keys, true);
  return slots;
}

interface DonutPart {
  key: string;
  name: string;
  value: number;
  colorIndex?: number;
}

/** Returns the parts of a donut in display order. Those beyond the limit are summed as Other. */
export function selectDonutParts(
  { order, notes }: ChartSlice,
  { values }: AggregatedSeries,
  names: string[],
  hints: JsonObject,
): DonutPart[] {
  const negativeCount = values.filter((value) => value < 0).length;
  if (negativeCount > 0) {
    const text = `Left out ${pluralizeCount(negativeCount, "negative value")}, which a donut cannot show.`;
    notes.push(createWarning("CHART_NEGATIVES_OMITTED", text, 'The type "bar" shows them.'));
  }
  const slots = [...values.keys()].filter((slot) => (values[slot] as number) >= 0);
  const limit = Math.min(MAX_SERIES, Math.max(2, parseLimitHint(hints) ?? MAX_SERIES));
  const hasOther = slots.length > limit;
  if (hints.sort !== "none" || hasOther)
    sortByValue(slots, values, hints.sort === "asc" && !hasOther ? 1 : -1);
  const rest = hasOther ? slots.splice(limit - 1) : [];
  const parts = slots.map((slot): DonutPart => {
    const name = names[slot] ?? "";
    return { key: toOrderKey(name), name, value: roundFloatError(values[slot]) ?? 0 };
  });
  if (hasOther) {
    const value = roundFloatError(rest.reduce((sum, slot) => sum + (values[slot] as number), 0)) ?? 0;
    parts.push({ key: OTHER_KEY, name: "Other", value });
    notes.push(
      createInfo("CHART_OTHER_SUMMED", `Other adds up the ${rest.length.toLocaleString("en-US")} smallest.`),
    );
  }
  const keys = parts.map(({ key }) => key);
  const colorIndexes = assignColors(order, keys);
  const indexes = hints.sort === undefined ? sortIndexesByOrder(keys, order.series) : [...keys.keys()];
  return indexes.map((index) => ({ ...(parts[index] as DonutPart), colorIndex: colorIndexes[index] }));
}
