// A period is identified by its index since 1970 in UTC, so months are evenly spaced and no time zone shifts a date.

export const TIME_UNITS = ["second", "day", "week", "month", "quarter", "year"] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;
const DURATION_MS = { second: 1000, day: DAY_MS, week: 7 * DAY_MS };
const MONTH_COUNTS = { month: 1, quarter: 3, year: 12 };
/** Weeks start on Monday, and 1 January 1970 was a Thursday. */
const WEEK_OFFSET_MS = 3 * DAY_MS;

function isMonthBased(unit: TimeUnit): unit is keyof typeof MONTH_COUNTS {
  return unit in MONTH_COUNTS;
}

/** Returns the index of the period that contains `time`, in epoch milliseconds. Only seconds keep their fraction. */
export function toPeriodIndex(time: number, unit: TimeUnit): number {
  if (unit === "second") return time / 1000;
  if (!isMonthBased(unit))
    return Math.floor((time + (unit === "week" ? WEEK_OFFSET_MS : 0)) / DURATION_MS[unit]);
  const date = new Date(time);
  return Math.floor(((date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth()) / MONTH_COUNTS[unit]);
}

/** Returns the epoch milliseconds at which the period `index` starts. */
export function getPeriodStart(index: number, unit: TimeUnit): number {
  if (isMonthBased(unit)) return Date.UTC(1970, index * MONTH_COUNTS[unit]);
  return Math.round(index * DURATION_MS[unit]) - (unit === "week" ? WEEK_OFFSET_MS : 0);
}

/** Returns the ISO year and week number of the week that starts at `weekStart`. A week's Thursday decides its year. */
export function getIsoWeek(weekStart: number): { year: number; week: number } {
  const thursday = weekStart + WEEK_OFFSET_MS;
  const year = new Date(thursday).getUTCFullYear();
  return { year, week: Math.floor((thursday - getPeriodStart(year - 1970, "year")) / DURATION_MS.week) + 1 };
}
