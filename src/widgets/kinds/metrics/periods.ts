// Whether the last two rows over time can be compared, and what the tile says about them.

import { DAY_MS, getPeriodStart, type TimeUnit, toPeriodIndex } from "../../../values/periods.ts";
import type { TextPart } from "../../tree.ts";

interface Comparison {
  /** Whether the second last count is the period directly before the last. */
  isAdjacent: boolean;
  isInProgress: boolean;
  /** Such as `Mar 2024 vs Feb 2024`. */
  caption: TextPart[];
}

/** Periods that are written as one of their days or months, by their length in those. */
const STRIDES: Partial<Record<TimeUnit, [min: number, max: number][]>> = {
  day: [
    [365, 366],
    [89, 92],
    [28, 31],
    [14, 14],
    [7, 7],
  ],
  month: [
    [6, 6],
    [3, 3],
  ],
};
const [SUNDAY, FRIDAY, SATURDAY] = [0, 5, 6];

/** Returns the length of the periods that `counts` stand for. Fewer than three counts show no pattern. */
function inferStride(counts: number[], unit: TimeUnit): [min: number, max: number] {
  const gaps = counts.slice(1).map((count, index) => count - (counts[index] ?? 0));
  const fits = ([min, max]: [number, number]) =>
    gaps.some((gap) => gap <= max) && gaps.every((gap) => Math.floor(gap / min) * max >= gap);
  return ((gaps.length > 1 || unit === "day") && STRIDES[unit]?.find(fits)) || [1, 1];
}

/** Whether the last gap is a weekend, in days that never include one. */
function skipsWeekend(days: number[]): boolean {
  const getWeekday = (day: number) => new Date(day * DAY_MS).getUTCDay();
  const [previous = 0, last = 0] = days.slice(-2);
  const isWeekend = (day: number) => [SATURDAY, SUNDAY].includes(getWeekday(day));
  return last - previous === 3 && getWeekday(previous) === FRIDAY && !days.some(isWeekend);
}

/** Compares the last two of `counts`, which are ascending periods of `unit` that have a row. */
export function comparePeriods(counts: number[], unit: TimeUnit, hasPreviousValue: boolean): Comparison {
  const [last = 0, previous] = counts.slice(-2).reverse();
  const toPart = (count: number): TextPart => [count, { type: "period", unit }];
  const [minStride, maxStride] = inferStride(counts, unit);
  const today = toPeriodIndex(Date.now(), unit);
  // A date at the end of a month closes its period, and readings at instants have no period.
  const isPeriodEnd = minStride >= 28 && new Date(getPeriodStart(last + 1, unit)).getUTCDate() === 1;
  const isInProgress = unit !== "second" && last <= today && today < last + (isPeriodEnd ? 1 : minStride);
  const caption = [toPart(last), ...(isInProgress ? [" (in progress)"] : [])];
  if (previous === undefined) return { isAdjacent: false, isInProgress, caption };
  const isAdjacent =
    hasPreviousValue &&
    (unit === "second" || last - previous <= maxStride || (unit === "day" && skipsWeekend(counts)));
  caption.push(...(isAdjacent ? [" vs ", toPart(previous)] : [", no data for the period before"]));
  return { isAdjacent, isInProgress, caption };
}
