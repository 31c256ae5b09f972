// Finds the periods that a line has no rows for, so that it breaks there instead of interpolating.
import { createInfo, createWarning, type Note } from "../../../common/notes.ts";
import { pluralizeCount } from "../../../common/text.ts";
import type { TimeUnit } from "../../../values/periods.ts";
import type { NumericArray } from "./downsample.ts";
import { formatXValue } from "./format.ts";
import type { XChannel } from "./slice.ts";

/** An interval over this multiple of the step is a gap. The margin covers jitter and months of unequal length. */
const GAP_FACTOR = 1.5;
/** In irregular samples, an interval over this multiple of the 90th percentile is a gap. */
const OUTLIER_FACTOR = 5;
/** In a longer series of business days, up to `MAX_HOLIDAY_DAYS` consecutive missing days are holidays. */
const MAX_SHORT_LENGTH = 60;
const MAX_HOLIDAY_DAYS = 2;
/** More gaps than this, and than 1 in 20 intervals, would fragment a line of days or times. */
const MAX_ISOLATED_GAPS = 12;
const MAX_LISTED_GAPS = 2;

/** Days count from Thursday, 1 January 1970, so the remainders 2 and 3 are Saturday and Sunday. */
const WEEKEND = [2, 3];
const getWeekday = (day: number) => ((day % 7) + 7) % 7;

/** Renumbers `days` without the weekdays that regularly have no rows, if there are any. */
function toBusinessDays(days: Float64Array): Float64Array | undefined {
  const seenWeekdays = new Set(days.map(getWeekday));
  const spansThreeWeeks = (days.at(-1) as number) - (days[0] as number) >= 21;
  const hasWeekend = WEEKEND.some((weekday) => seenWeekdays.has(weekday));
  const openWeekdays = [0, 1, 2, 3, 4, 5, 6].filter(
    (weekday) =>
      seenWeekdays.has(weekday) || (!spansThreeWeeks && (hasWeekend || !WEEKEND.includes(weekday))),
  );
  // With few rows for each weekday, an absent weekday is chance.
  const isEstablished = !spansThreeWeeks || days.length >= openWeekdays.length * 3;
  if (openWeekdays.length === 7 || seenWeekdays.size === 1 || !isEstablished) return undefined;
  return days.map((day) => Math.floor(day / 7) * openWeekdays.length + openWeekdays.indexOf(getWeekday(day)));
}

/** Whether `unit` names buckets, of which each is expected to have a row. Days and years may be sample dates. */
const isPeriod = (unit: TimeUnit | undefined) => unit === "week" || unit === "month" || unit === "quarter";

const getIntervals = (xs: Float64Array) => xs.subarray(1).map((x, index) => x - (xs[index] as number));

function findIndexesAbove(intervals: Float64Array, threshold: number): number[] {
  const indexes: number[] = [];
  intervals.forEach((interval, index) => {
    if (interval > threshold) indexes.push(index);
  });
  return indexes;
}

/** Returns the gaps of `intervals` if they have a regular step. Holidays count only if `areBusinessDays`. */
function findRegularGaps(intervals: Float64Array, unit: TimeUnit | undefined, areBusinessDays = false) {
  const { length } = intervals;
  const sorted = intervals.toSorted();
  const step = sorted[Math.floor((length - 1) / 3)] as number;
  if (isPeriod(unit)) {
    const hasLongerStep = sorted[1] === step && intervals.every((interval) => interval % step === 0);
    const gaps = findIndexesAbove(intervals, hasLongerStep ? step : 1);
    return gaps.length <= Math.max(3, length / 2) ? gaps : undefined;
  }
  const hasHolidays = areBusinessDays && step === 1 && length > MAX_SHORT_LENGTH;
  const gaps = findIndexesAbove(intervals, hasHolidays ? 1 + MAX_HOLIDAY_DAYS : step * GAP_FACTOR);
  const stepCount = intervals.filter((interval) => Math.abs(interval - step) <= step * 0.15).length;
  const maxGapCount = Math.max(3, Math.min(length / 4, MAX_ISOLATED_GAPS), length / 20);
  const isRegular =
    stepCount >= Math.max(gaps.length, (length - gaps.length) * 0.8) && gaps.length <= maxGapCount;
  return isRegular ? gaps : undefined;
}

export interface Gaps {
  /** The indexes of the xs that a gap follows. */
  indexes: number[];
  /** Periods are missing, but too many to break the line at each. */
  isSparse?: boolean;
}

/** Finds the gaps in the ascending `xs`, which count `unit`s, or plain steps without a `unit`. */
export function findGaps(xs: Float64Array, unit: TimeUnit | undefined): Gaps {
  if (xs.length < 2) return { indexes: [] };
  const intervals = getIntervals(xs);
  if (!isPeriod(unit) && intervals.every((interval) => interval === intervals[0])) return { indexes: [] };
  const businessDays = unit === "day" ? toBusinessDays(xs) : undefined;
  const businessIntervals = businessDays && getIntervals(businessDays);
  const indexes = businessIntervals?.includes(1)
    ? findRegularGaps(businessIntervals, unit, true)
    : findRegularGaps(intervals, unit);
  if (indexes) return { indexes };
  const sorted = intervals.toSorted();
  const { length } = sorted;
  // Long intervals that recur, such as nights, are part of the sampling pattern.
  const longInterval = sorted[
    Math.max(Math.floor((length - 1) * 0.9), length - 1 - MAX_ISOLATED_GAPS)
  ] as number;
  return {
    indexes: length < 4 ? [] : findIndexesAbove(intervals, longInterval * OUTLIER_FACTOR),
    isSparse: isPeriod(unit) || ((unit === "day" || unit === "year") && sorted[Math.floor(length / 2)] === 1),
  };
}

/** Copies `values`, and inserts `createValue(index)` after each of the ascending `indexes`. */
export function insertAfter(
  values: Float64Array,
  indexes: number[],
  createValue: (index: number) => number,
): Float64Array {
  if (indexes.length === 0) return values;
  const result = new Float64Array(values.length + indexes.length);
  let start = 0;
  indexes.forEach((index, insertedCount) => {
    result.set(values.subarray(start, index + 1), start + insertedCount);
    result[index + 1 + insertedCount] = createValue(index);
    start = index + 1;
  });
  result.set(values.subarray(start), start + indexes.length);
  return result;
}

/** Returns an x inside the gap that follows `xs[index]`. */
export function getGapX(xs: NumericArray, index: number): number {
  const [before, after] = [xs[index] as number, xs[index + 1] as number];
  return before + Math.min(1, (after - before) / 2);
}

export interface LineGaps extends Gaps {
  /** Absent if the gaps apply to every series. */
  name?: string;
  xs: NumericArray;
}

/** Describes the gaps of `lines`. A gap that all of them have is listed once, without a series name. */
export function describeGaps(lines: LineGaps[], axis: XChannel): Note[] {
  const gapByRange = new Map<string, { range: number[]; names: (string | undefined)[] }>();
  for (const { name, xs, indexes } of lines) {
    for (const index of indexes) {
      const range = [xs[index] as number, xs[index + 1] as number];
      const gap = gapByRange.get(`${range}`) ?? { range, names: [] };
      gap.names.push(name);
      gapByRange.set(`${range}`, gap);
    }
  }
  const listed = [...gapByRange.values()].slice(0, MAX_LISTED_GAPS).map(({ range, names }) => {
    const subject = names.length < lines.length ? `for ${names.join(" and ")} ` : "";
    return `${subject}between ${range.map((x) => formatXValue(axis, x, "en-US")).join(" and ")}`;
  });
  const unlistedCount = gapByRange.size - listed.length;
  if (unlistedCount > 0) listed.push(`in ${pluralizeCount(unlistedCount, "more gap")}`);
  const notes = listed.length > 0 ? [createWarning("CHART_GAPS", `No data ${listed.join(", or ")}.`)] : [];
  if (lines.some(({ isSparse }) => isSparse)) {
    notes.push(
      createInfo("CHART_SPARSE_LINE", `Many ${axis.unit}s have no data, and the line passes over them.`),
    );
  }
  return notes;
}
