// Dates in SQL. Every date is read as a clock time in the query's time zone.
import { Refusal } from "../../common/errors.ts";
import { quoteValue } from "../../common/text.ts";
import { isIsoDate, parseDate, toIsoDate } from "../../values/dates.ts";
import { isEmpty, isMissing } from "../../values/missing.ts";
import { inferDateOrder } from "../../values/notation.ts";
import { createHasZoneSql, isInstant, toUtcSql } from "../instants.ts";
import type { QueryContext } from "./context.ts";
import { type Field, toTextSql, toWrittenTextSql } from "./fields.ts";
import type { PeriodUnit } from "./parse-query.ts";
import type { Clause } from "./syntax.ts";
import { readDistinctTexts, replaceTexts } from "./text-values.ts";

export interface DateExpression {
  /** A DATE or a TIMESTAMP. */
  sql: string;
  /** Holds for a value that is present and is no date. Absent if there can be none. */
  isInvalidSql?: string;
  /** Holds for a value without a time of day. Absent if there can be none. */
  isDateOnlySql?: string;
}

const ISO_PATTERN =
  "\\d{4}-\\d\\d(-\\d\\d([T ]([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?(Z|[-+]\\d\\d:\\d\\d)?)?)?";
export const YEAR_OR_QUARTER = /^\d{4}(?:-Q[1-4])?$/;

export function toClockTimeSql(context: QueryContext, instantSql: string): string {
  const { timeZone } = context.call;
  return timeZone === "UTC" ? toUtcSql(instantSql) : `timezone(${context.bindText(timeZone)}, ${instantSql})`;
}

/** Converts a compact date such as 202401 or 20240131, or epoch seconds or milliseconds. A small number is a quantity. */
function convertNumberSql(context: QueryContext, numberSql: string): string {
  const epochSql = `to_timestamp(CASE WHEN abs(${numberSql}) < 1e10 THEN ${numberSql} ELSE ${numberSql} / 1000 END)`;
  return `CASE
    WHEN ${numberSql} BETWEEN 190001 AND 209912 THEN try_strptime(${numberSql}::BIGINT::VARCHAR, '%Y%m')
    WHEN ${numberSql} BETWEEN 19000101 AND 20991231 THEN try_strptime(${numberSql}::BIGINT::VARCHAR, '%Y%m%d')
    WHEN ${numberSql} BETWEEN 19000101e6 AND 20991232e6 THEN try_strptime(${numberSql}::BIGINT::VARCHAR, '%Y%m%d%H%M%S')
    WHEN abs(${numberSql}) >= 1e8 AND ${numberSql} BETWEEN -62135596800000 AND 253402300799999
      THEN ${toClockTimeSql(context, epochSql)} END`;
}

/** Converts ISO text, a quarter such as 2024-Q1, or the text of a number. */
function convertTextSql(context: QueryContext, textSql: string, acceptsYears: boolean): string {
  return `list_transform([${textSql}], lambda text: CASE
    WHEN regexp_full_match(text, '${ISO_PATTERN}') THEN CASE
      WHEN length(text) = 7 THEN try_cast(text || '-01' AS TIMESTAMP)
      WHEN ${createHasZoneSql("text")}
        THEN ${toClockTimeSql(context, "try_cast(regexp_replace(text, '^(.{16})([-+Z])', '\\1:00\\2') AS TIMESTAMPTZ)")}
      ELSE try_cast(text AS TIMESTAMP) END
    WHEN regexp_full_match(text, '\\d{4}-Q[1-4]') THEN make_date(text[:4]::INTEGER, text[7]::INTEGER * 3 - 2, 1)
    WHEN ${acceptsYears} AND regexp_full_match(text, '\\d{4}') THEN make_date(text::INTEGER, 1, 1)
    ELSE ${convertNumberSql(context, "try_cast(text AS DOUBLE)")} END)[1]`;
}

const isDateText = (value: unknown) =>
  typeof value === "string" && Boolean(parseDate(value, "dmy") ?? parseDate(value, "mdy"));

/** Whether `field` has a date type, or is text of which most sampled values are dates. */
export function hasDates(field: Field): boolean {
  if (field.type === "date" || field.type === "number") return field.type === "date";
  const values = field.origin?.sample.filter((value) => !isMissing(value)).slice(0, 200) ?? [];
  return values.length > 0 && values.filter(isDateText).length * 2 >= values.length;
}

/** Whether `field` has a date type, or is text of which all sampled values are ISO dates or months. */
export function hasIsoDates({ type, origin }: Field): boolean {
  if (type !== "text") return type === "date";
  const values = origin?.sample.filter((value) => !isEmpty(value)) ?? [];
  return values.length > 0 && values.every((value) => isIsoDate(String(value)));
}

export function describeAmbiguousDates(field: Field, example: string): string {
  return `Column ${quoteValue(field.name)} holds dates such as ${quoteValue(example)}, and does not show whether the day or the month comes first. Have its source write them as 2024-01-31.`;
}

/** Reads `field` as dates. With `acceptsYears`, 2024 is the start of that year. Throws if the date order is ambiguous. */
export async function convertToDate(
  context: QueryContext,
  field: Field,
  clause: Clause,
  acceptsYears = false,
): Promise<DateExpression> {
  if (field.sqlType === "DATE") return { sql: field.sql, isDateOnlySql: "true" };
  const writtenSql = toWrittenTextSql(field);
  if (field.type === "date" && field.sqlType !== "VARCHAR") {
    const isDateOnlySql = field.writtenSql && `NOT contains(${writtenSql}, ':')`;
    if (!isInstant(field)) return { sql: `${field.sql}::TIMESTAMP`, isDateOnlySql };
    const sql = toClockTimeSql(context, field.sql);
    if (!field.writtenSql || context.call.timeZone === "UTC") return { sql, isDateOnlySql };
    // A value that was written without a zone is stored as UTC, and keeps its clock time.
    const hasZoneSql = createHasZoneSql(writtenSql);
    return { sql: `(CASE WHEN ${hasZoneSql} THEN ${sql} ELSE ${toUtcSql(field.sql)} END)`, isDateOnlySql };
  }
  if (field.type === "number") {
    const yearSql = `WHEN ${acceptsYears} AND ${field.sql} BETWEEN 1000 AND 9999 AND ${field.sql} % 1 = 0 THEN make_date(${field.sql}::INTEGER, 1, 1)`;
    const sql = `(CASE ${yearSql} ELSE ${convertNumberSql(context, `${field.sql}::DOUBLE`)} END)`;
    return { sql, isInvalidSql: `${field.sql} IS NOT NULL AND ${sql} IS NULL` };
  }

  const texts =
    field.type === "date" ? [] : await readDistinctTexts(context, field, `${ISO_PATTERN}|[\\d.]+e?\\d{5}`);
  const { notation, undecidedValue } = inferDateOrder(texts);
  if (undecidedValue)
    throw new Refusal("INVALID_VALUE", {
      path: clause,
      message: describeAmbiguousDates(field, undecidedValue),
    });
  const canonicalText = new RegExp(`^(?:${ISO_PATTERN})$`);
  const replacements = texts.flatMap((text): [string, string][] => {
    if (isMissing(text)) return [[text, ""]];
    const isoDate = canonicalText.test(text) ? undefined : toIsoDate(text, notation);
    if (!isoDate) return [];
    // The hour 24 and a leap second are valid ISO 8601, and DuckDB casts neither.
    return [
      [text, canonicalText.test(isoDate) ? isoDate : new Date(parseDate(isoDate)?.time ?? 0).toISOString()],
    ];
  });
  const textSql =
    field.type === "date" ? toTextSql(field) : replaceTexts(context, field, new Map(replacements));
  const sql = convertTextSql(context, textSql, acceptsYears || field.type === "date");
  const isValid = field.type === "date" || (field.origin?.isSampleComplete && texts.every(isDateText));
  return {
    sql,
    isInvalidSql: isValid ? undefined : `${textSql} <> '' AND ${sql} IS NULL`,
    isDateOnlySql: `regexp_full_match(${textSql}, '\\d{4}-\\d\\d(-\\d\\d)?')`,
  };
}

/** Returns the label of the period that starts at `startSql`: ISO text, or a DATE for a week or a day. */
export function formatPeriodSql(startSql: string, unit: PeriodUnit): string {
  if (unit === "week" || unit === "day") return `${startSql}::DATE`;
  if (unit === "quarter") return `(strftime(${startSql}, '%Y-Q') || quarter(${startSql}))`;
  return `strftime(${startSql}, '${{ year: "%Y", month: "%Y-%m", hour: "%Y-%m-%dT%H:00" }[unit]}')`;
}
