// The date grammar. Every notation is converted to ISO 8601, and `parseIsoDate` alone decides whether that date exists.
import { parseNumber } from "./numbers.ts";
import { DAY_MS, getIsoWeek, getPeriodStart, MINUTE_MS, type TimeUnit, toPeriodIndex } from "./periods.ts";

export type DateOrder = "dmy" | "mdy" | "ymd";

export interface ParsedDate {
  /** The start of the period, in epoch milliseconds. A value without a zone is UTC on every machine. */
  time: number;
  /** The UTC offset in the text, in minutes. */
  offset: number;
  /** The period that the value names. It is `second` for any time of day. */
  unit: TimeUnit;
}

/** ISO 8601, also with slashes, a space before the time, or an offset without a colon. */
const LENIENT_ISO =
  /^(\d{4})[-/](\d\d)(?:[-/](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(Z|[-+]\d\d(?::?\d\d)?)?)?)?$/i;
const CANONICAL_ISO =
  /^\d{4}-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01])(?:T(?:[01]\d|2[0-4]):[0-5]\d(?::(?:[0-5]\d|60)(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?$/;
const DAYS_IN_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
/** The calendar repeats after 400 years. Shifting by them stops `Date.UTC` from reading the year 50 as 1950. */
const FOUR_CENTURIES_MS = 146_097 * DAY_MS;

function parseUtcOffset(zone = "Z"): number {
  if (zone.length === 1) return 0;
  const minutes = Number(zone.slice(1, 3)) * 60 + (zone.length > 3 ? Number(zone.slice(-2)) : 0);
  return zone.startsWith("-") ? -minutes : minutes;
}

function isValidDay(year: number, month: number, day: number): boolean {
  const isLeapYear = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return day >= 1 && day <= (month === 2 && !isLeapYear ? 28 : (DAYS_IN_MONTH[month - 1] ?? 0));
}

function parseIsoDate(text: string): ParsedDate | undefined {
  const match = LENIENT_ISO.exec(text);
  if (!match) return undefined;
  const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3] ?? 1)];
  const [hour, minute, second] = [Number(match[4] ?? 0), Number(match[5] ?? 0), Number(match[6] ?? 0)];
  if (!isValidDay(year, month, day) || hour > 24 || minute > 59 || second >= 61) return undefined;
  const offset = parseUtcOffset(match[7]);
  const minuteStart = Date.UTC(year + 400, month - 1, day, hour, minute - offset) - FOUR_CENTURIES_MS;
  const unit = match[4] ? "second" : match[3] ? "day" : "month";
  return { time: minuteStart + Math.round(second * 1000), offset, unit };
}

function isCanonicalIsoDate(text: string): boolean {
  // The pattern checks every range except the length of the month.
  return CANONICAL_ISO.test(text) && (Number(text.slice(8, 10)) <= 28 || parseIsoDate(text) !== undefined);
}

/** Whether `text` is an existing ISO month, date or time. A space may precede the time, as databases print it. */
export function isIsoDate(text: string): boolean {
  return (
    isCanonicalIsoDate(text) || (text[10] === " " && !text.includes("/") && parseIsoDate(text) !== undefined)
  );
}

const TIME_OF_DAY =
  /(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?(Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?$/i;
const YEAR_FIRST_DATE = /^(\d{4})(?:[-/.] ?|年)(\d\d?)(?:[-/.] ?|月)(\d\d?)[.日]?$/;
const NUMERIC_DATE = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)$/;
const WEEKDAY_PREFIX = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th|er)?";
const MONTH = "(?<month>\\p{L}{3,10})";
const SEPARATOR = "(?: de | of |[-/., ]{1,2})";
const NAMED_MONTH_DATES = [
  `${DAY}${SEPARATOR}?${MONTH}${SEPARATOR}?(?<year>\\d{4}|\\d\\d)`,
  `${MONTH}${SEPARATOR}${DAY}${SEPARATOR}(?<year>\\d{4}|\\d\\d)`,
  `(?<year>\\d{4})${SEPARATOR}${MONTH}${SEPARATOR}${DAY}`,
  `${MONTH}${SEPARATOR}(?<year>\\d{4})`,
].map((pattern) => new RegExp(`^${pattern}$`, "iu"));

/** English, German, French, Spanish, Italian, Portuguese and Dutch. */
const MONTH_NAMES = [
  "january januar jänner janvier enero gennaio janeiro januari",
  "february februar février febrero febbraio fevereiro februari",
  "march märz mrz mars marzo março maart mrt",
  "april avril abril aprile",
  "may mai mayo maggio maio mei",
  "june juni juin junio giugno junho",
  "july juli juillet julio luglio julho",
  "august août agosto augustus",
  "september septembre septiembre settembre setembro",
  "october oktober octobre octubre ottobre outubro",
  "november novembre noviembre novembro",
  "december dezember décembre diciembre dicembre dezembro",
].map((names) => ` ${names}`);

/** Returns the number of the only month with a name that starts with `prefix`, or 0. */
function findMonthNumber(prefix: string): number {
  const wordStart = ` ${prefix.toLowerCase()}`;
  const hasPrefix = (names: string) => names.includes(wordStart);
  const index = MONTH_NAMES.findIndex(hasPrefix);
  return index === MONTH_NAMES.findLastIndex(hasPrefix) ? index + 1 : 0;
}

const padTwoDigits = (value: number | string) => String(value).padStart(2, "0");

function formatIsoDay(yearText: string, month: number, day: number): string {
  // Two-digit years run from 1969 to 2068, as in POSIX.
  const century = Number(yearText) < 69 ? 2000 : 1900;
  const year = Number(yearText) + (yearText.length <= 2 ? century : 0);
  return `${String(year).padStart(4, "0")}-${padTwoDigits(month)}-${padTwoDigits(day)}`;
}

function toIsoDay(text: string, order: DateOrder): string | undefined {
  const yearFirst = YEAR_FIRST_DATE.exec(text);
  if (yearFirst) return formatIsoDay(yearFirst[1] ?? "", Number(yearFirst[2]), Number(yearFirst[3]));
  const numeric = NUMERIC_DATE.exec(text);
  if (numeric) {
    const [, first = "", separator, second = "", third = ""] = numeric;
    // 1.2.10 is a version number.
    if (separator === "." && third.length === 2 && text.length < 8) return undefined;
    if (order === "ymd") return formatIsoDay(first, Number(second), Number(third));
    const [day, month] = order === "dmy" ? [first, second] : [second, first];
    return formatIsoDay(third, Number(month), Number(day));
  }
  const withoutWeekday = text.replace(WEEKDAY_PREFIX, "");
  for (const pattern of NAMED_MONTH_DATES) {
    const { year, month, day } = pattern.exec(withoutWeekday)?.groups ?? {};
    if (year && month)
      return formatIsoDay(year, findMonthNumber(month), Number(day ?? 1)).slice(0, day ? 10 : 7);
  }
  return undefined;
}

function toIsoTime(match: RegExpExecArray): string {
  const [, hours, minutes, seconds = "00", fraction = "", meridiem, utc, offsetHours, offsetMinutes = "00"] =
    match;
  const hour = meridiem ? (Number(hours) % 12) + (meridiem.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  const zone = offsetHours ? `${offsetHours}:${offsetMinutes}` : utc ? "Z" : "";
  return `T${padTwoDigits(hour)}:${minutes}:${seconds}${fraction.replace(",", ".")}${zone}`;
}

/** Whether the meaning of `text` depends on the order of day and month. */
export function needsDateOrder(text: string): boolean {
  return /^\d\d?[-/.] ?\d\d?[-/.]/.test(text);
}

/**
 * Converts a month, date or time to ISO 8601, and keeps its clock time and zone. `order` applies to a date such as
 * `01/02/2024`. Without it, such a date is converted only if it has one valid meaning.
 */
export function toIsoDate(text: string, order?: DateOrder): string | undefined {
  if (text.length < 6 || text.length > 50) return undefined;
  if (isCanonicalIsoDate(text)) return text;
  if (!order && needsDateOrder(text)) {
    const [dayFirst, monthFirst] = [toIsoDate(text, "dmy"), toIsoDate(text, "mdy")];
    return dayFirst && monthFirst && dayFirst !== monthFirst ? undefined : (dayFirst ?? monthFirst);
  }
  const withT = `${text.slice(0, 10)}T${text.slice(11)}`;
  if (text[10] === " " && text.length >= 19 && isCanonicalIsoDate(withT)) return withT;
  const normalized = text.normalize("NFKC").replace(/\s+/g, " ");
  const time = TIME_OF_DAY.exec(normalized);
  const day = toIsoDay(normalized.slice(0, time?.index), order ?? "dmy");
  const iso = day && day + (time ? toIsoTime(time) : "");
  return iso && isCanonicalIsoDate(iso) ? iso : undefined;
}

const QUARTER_OR_WEEK = /^(\d{4})[- ]?(?:Q([1-4])|W(\d\d))$/;
const QUARTER_FIRST = /^(Q[1-4])[- ](\d{4})$/;

function parseQuarterOrWeek(text: string): ParsedDate | undefined {
  const [, year, quarter, week] = QUARTER_OR_WEEK.exec(text.replace(QUARTER_FIRST, "$2$1")) ?? [];
  if (!year) return undefined;
  const unit = quarter ? "quarter" : "week";
  // The first quarter and the first ISO week both contain 4 January.
  const firstIndex = toPeriodIndex(getPeriodStart(Number(year) - 1970, "year") + 3 * DAY_MS, unit);
  const time = getPeriodStart(firstIndex + Number(quarter ?? week) - 1, unit);
  return quarter || getIsoWeek(time).year === Number(year) ? { time, offset: 0, unit } : undefined;
}

/** Parses a `Date`, text that `toIsoDate` accepts, `2024-Q1` or `2024-W05`. For numbers, see `parseTimestamp`. */
export function parseDate(value: unknown, order?: DateOrder): ParsedDate | undefined {
  if (value instanceof Date) return parseDate(value.toJSON());
  if (typeof value !== "string") return undefined;
  return parseIsoDate(value) ?? parseQuarterOrWeek(value) ?? parseIsoDate(toIsoDate(value, order) ?? "");
}

/** `yyyyMM`, `yyyyMMdd` or `yyyyMMddHHmmss`. */
const COMPACT_DATE = /^((?:19|20)\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(\d\d)(\d\d))?)?$/;
/** As seconds this is the year 2286, and as milliseconds April 1970. */
const MIN_EPOCH_MILLISECONDS = 1e10;
/** As seconds this is March 1973. */
const MIN_PLAUSIBLE_EPOCH = 1e8;
const [YEAR_1_MS, YEAR_10000_MS] = [-62_135_596_800_000, 253_402_300_800_000];

/**
 * Parses a value that is known to be a date. Beyond `parseDate`, it accepts a number or a decimal literal: a year, a
 * compact date such as 20240131, or else epoch seconds or milliseconds.
 */
export function parseTimestamp(value: unknown, order?: DateOrder): ParsedDate | undefined {
  const number = parseNumber(value);
  if (number === undefined) return parseDate(value, order);
  if (Number.isInteger(number) && number >= 1000 && number < 3000) {
    return { time: getPeriodStart(number - 1970, "year"), offset: 0, unit: "year" };
  }
  const [, year, month, day, hour, minute, second] = COMPACT_DATE.exec(`${number}`) ?? [];
  if (year)
    return parseIsoDate(
      `${year}-${month}${day ? `-${day}` : ""}${hour ? `T${hour}:${minute}:${second}` : ""}`,
    );
  const time = Math.abs(number) < MIN_EPOCH_MILLISECONDS ? number * 1000 : number;
  return time >= YEAR_1_MS && time < YEAR_10000_MS ? { time, offset: 0, unit: "second" } : undefined;
}

/** Whether `value` is a number that is plausible as a date without a `date` format: a compact day, or a large epoch. */
export function isTimestampNumber(value: unknown): boolean {
  const number = parseNumber(value);
  const date = number === undefined ? undefined : parseTimestamp(number);
  return date !== undefined && (date.unit === "day" || Math.abs(number ?? 0) >= MIN_PLAUSIBLE_EPOCH);
}

/** Returns the clock time of `date` in its own zone, as if that were UTC. */
export function getLocalTime({ time, offset }: ParsedDate): number {
  return time + offset * MINUTE_MS;
}
