import { toText } from "../common/text.ts";
import { getLocalTime, parseTimestamp } from "./dates.ts";
import { getIsoWeek, getPeriodStart, MINUTE_MS, type TimeUnit } from "./periods.ts";

export interface DateFormat {
  type: "date";
  pattern?: string;
  /** `value` keeps a time in its own offset. `viewer` prints as `utc` here, since only a browser knows the zone. */
  zone?: "utc" | "value" | "viewer";
  /** Without a pattern, whether to print the time of day too. */
  time?: boolean;
  locale?: string;
  /** The smallest unit of a time of day, if not minutes. Only `resolveDistinctDateFormat` sets it. */
  timeUnit?: "second" | "millisecond";
}

/** Formats `time`, in epoch milliseconds, by a `pattern` such as `dd/MM/yyyy`, at `offset` minutes ahead of UTC. */
export function formatDatePattern(pattern: string, time: number, offset = 0): string {
  const date = new Date(time + offset * MINUTE_MS);
  const parts: Record<string, number> = {
    yyyy: date.getUTCFullYear(),
    MM: date.getUTCMonth() + 1,
    dd: date.getUTCDate(),
    HH: date.getUTCHours(),
    mm: date.getUTCMinutes(),
    ss: date.getUTCSeconds(),
  };
  return pattern.replace(/yyyy|MM|dd|HH|mm|ss/g, (part) => String(parts[part]).padStart(part.length, "0"));
}

export function createDateFormatter(format: DateFormat, defaultLocale: string): (value: unknown) => string {
  const { pattern, zone, time, timeUnit, locale = defaultLocale } = format;
  const month = { timeZone: "UTC", year: "numeric", month: "short" } as const;
  const day = { ...month, day: "numeric" } as const;
  const clock = {
    ...day,
    hour: "numeric",
    minute: "2-digit",
    second: timeUnit && "2-digit",
    fractionalSecondDigits: timeUnit === "millisecond" ? 3 : undefined,
    timeZoneName: zone === "value" ? undefined : "short",
  } as const;
  const styles = { month, day, second: time ? clock : day };
  const intlByUnit: Partial<Record<TimeUnit, Intl.DateTimeFormat>> = {};

  return (value) => {
    const date = parseTimestamp(value);
    // The first day of a longer period would misstate it.
    if (!date || date.unit === "year" || date.unit === "quarter" || date.unit === "week")
      return toText(value);
    const displayedTime = zone === "value" ? getLocalTime(date) : date.time;
    if (pattern) return formatDatePattern(pattern, displayedTime);
    const intl = intlByUnit[date.unit] ?? new Intl.DateTimeFormat(locale, styles[date.unit]);
    intlByUnit[date.unit] = intl;
    return intl.format(displayedTime);
  };
}

/** Adds seconds or milliseconds to a format with a time of day, if `values` differ only in those. */
export function resolveDistinctDateFormat(format: DateFormat, values: Iterable<unknown>): DateFormat {
  if (!format.time || format.pattern) return format;
  const times = Array.from(values, (value) => parseTimestamp(value)?.time ?? Number.NaN);
  const countDistinct = (unitMs: number) => new Set(times.map((time) => Math.floor(time / unitMs))).size;
  const targetCount = countDistinct(1);
  if (countDistinct(MINUTE_MS) === targetCount) return format;
  return { ...format, timeUnit: countDistinct(1000) === targetCount ? "second" : "millisecond" };
}

const PERIOD_STYLES = {
  month: { month: "short" },
  monthOfYear: { month: "short", year: "numeric" },
  day: { month: "short", day: "numeric" },
  date: { dateStyle: "medium" },
  minute: { hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
  second: { timeStyle: "medium", hourCycle: "h23" },
  millisecond: {
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    fractionalSecondDigits: 3,
    hourCycle: "h23",
  },
} satisfies Record<string, Intl.DateTimeFormatOptions>;

const formatters = new Map<string, Intl.DateTimeFormat>();

function formatInStyle(time: number, style: keyof typeof PERIOD_STYLES, locale: string): string {
  const key = `${style} ${locale}`;
  const formatter =
    formatters.get(key) ??
    new Intl.DateTimeFormat(locale, { ...PERIOD_STYLES[style], timeZone: "UTC", calendar: "gregory" });
  formatters.set(key, formatter);
  return formatter.format(time);
}

/** Returns the short label of the period that starts at `time`, and that of its enclosing period. */
export function getPeriodLabels(time: number, unit: TimeUnit, locale: string): [string, string?] {
  if (unit === "week") {
    const { week, year } = getIsoWeek(time);
    return [`W${week}`, `${year}`];
  }
  const date = new Date(time);
  const year = date.getUTCFullYear();
  if (unit === "year") return [`${year}`];
  if (unit === "quarter") return [`Q${date.getUTCMonth() / 3 + 1}`, `${year}`];
  if (unit === "second") {
    return [
      formatInStyle(time, time % 1000 ? "millisecond" : time % 60_000 ? "second" : "minute", locale),
      formatInStyle(time, "date", locale),
    ];
  }
  return [formatInStyle(time, unit, locale), `${year}`];
}

export function formatPeriod(index: number, unit: TimeUnit, locale: string): string {
  const time = getPeriodStart(index, unit);
  if (unit === "month") return formatInStyle(time, "monthOfYear", locale);
  if (unit === "day") return formatInStyle(time, "date", locale);
  const names = getPeriodLabels(time, unit, locale);
  return unit === "second" ? names.reverse().join(", ") : names.join(" ");
}
