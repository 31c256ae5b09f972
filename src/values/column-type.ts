import { splitWords } from "../common/text.ts";
import { type DateOrder, isTimestampNumber, parseDate, toIsoDate } from "./dates.ts";
import { isMissing } from "./missing.ts";
import { inferDateOrder, inferDecimalMark } from "./notation.ts";
import { type DecimalMark, parseAmount, parseNumber, toDecimalLiteral } from "./numbers.ts";

/**
 * - `number`: quantities, as numbers or decimal literals
 * - `amount`: quantities that are already formatted, such as `$1,200`, `99,00` or `12%`
 * - `year`, `code`: digits that identify something, such as ids and postcodes, and are never grouped or summed
 * - `date`: text that `parseDate` accepts
 */
export type ColumnType = "number" | "amount" | "year" | "code" | "date" | "boolean" | "text";

/** How to read the values of a column. It is plain JSON, and depends only on the set of distinct values. */
export interface ColumnProfile {
  type: ColumnType;
  /** The mark that the values of an `amount` column prove. The default is the point. */
  decimalMark?: DecimalMark;
  /** The order that the values of a `date` column prove, if they need one. */
  dateOrder?: DateOrder;
  /** A value such as `1,200` or `01/02/2024` whose notation the column does not decide. Such dates are `text`. */
  undecidedValue?: string;
}

const YEAR_NAME = /^(?:year|yr|fy|founded|established|built|born|released|since|vintage|season)$/;
const CODE_NAME = new RegExp(
  "^(?:#|id|uid|pid|no|nr|number|code|zip|zipcode|postcode|postal|plz|fips|sku|ean|upc|isbn|phone|tel|" +
    "mobile|fax|port|pin|ref|reference|serial|build|ticket|issue|pr|invoice|order|account|timestamp|epoch)$",
);
const TIMESTAMP_NAME = /^(?:date|time|datetime|ts|at|created|updated|modified)$/;
/** A leading zero, a phone number's plus sign, or more digits than a double holds. */
const CODE_DIGITS = /^(?:0\d+|\+\d{7,}|-?\d{16,})$/;

function matchesAll(values: readonly unknown[], predicate: (value: unknown) => boolean): boolean {
  return values.every((value) => predicate(value) || isMissing(value));
}

function isIntegerInRange(value: unknown, min: number, max: number): boolean {
  const number = parseNumber(value);
  return number !== undefined && Number.isInteger(number) && number >= min && number <= max;
}

/** Whether every value is from 1900 to 2100. Such a column is not grouped, so that no year prints as `2,024`. */
export function canBeYears(values: readonly unknown[]): boolean {
  return matchesAll(values, (value) => isIntegerInRange(value, 1900, 2100));
}

function inferNumericType(name: string, values: readonly unknown[]): ColumnType {
  const words = splitWords(name);
  // The last word decides: `order id` is a code, and `id count` is not.
  const lastWord = words.at(-1) ?? "";
  // Version 1.10 follows 1.9, as it does in natural text order.
  if (lastWord === "version") return "text";
  if (values.some((value) => typeof value === "string" && CODE_DIGITS.test(value))) return "code";
  const isYear = (value: unknown) => isIntegerInRange(value, 1000, 2999);
  const isRate = words.includes("per");
  if (!isRate && words.some((word) => YEAR_NAME.test(word)) && matchesAll(values, isYear)) return "year";
  const isNatural = (value: unknown) => isIntegerInRange(value, 0, Number.POSITIVE_INFINITY);
  const isTimestamp = (value: unknown) => isNatural(value) && isTimestampNumber(value);
  if (TIMESTAMP_NAME.test(lastWord) && matchesAll(values, isTimestamp)) return "code";
  return !isRate && CODE_NAME.test(lastWord) && matchesAll(values, isNatural) ? "code" : "number";
}

/** Infers the type and notation of a column from all of its `values` and, for years and codes, from its `name`. */
export function inferColumnProfile(name: string, values: readonly unknown[]): ColumnProfile {
  if (values.every(isMissing)) return { type: "text" };
  if (matchesAll(values, (value) => parseNumber(value) !== undefined))
    return { type: inferNumericType(name, values) };
  if (matchesAll(values, (value) => typeof value === "boolean")) return { type: "boolean" };
  const lastWord = splitWords(name).at(-1) ?? "";
  const isDate = (value: unknown) => (parseDate(value, "dmy") ?? parseDate(value, "mdy")) !== undefined;
  if (matchesAll(values, isDate) && lastWord !== "version") {
    const { notation: dateOrder, undecidedValue } = inferDateOrder(values);
    return { type: undecidedValue ? "text" : "date", dateOrder, undecidedValue };
  }
  if (!matchesAll(values, (value) => parseAmount(value) !== undefined)) return { type: "text" };
  const isGroupedCode = (value: unknown) => /^[\d ()-]+$/.test(String(value));
  if (CODE_NAME.test(lastWord) && matchesAll(values, isGroupedCode)) return { type: "text" };
  const { notation: decimalMark, undecidedValue } = inferDecimalMark(values);
  const isConsistent =
    !undecidedValue || matchesAll(values, (value) => parseAmount(value, ".") !== undefined);
  return { type: isConsistent ? "amount" : "text", decimalMark, undecidedValue };
}

/**
 * Converts the text of an amount to a decimal literal, and that of a date to ISO 8601, so that it can be read without
 * its column. Any other value is returned unchanged.
 */
export function normalizeValue<Value>(
  value: Value,
  { type, decimalMark = ".", dateOrder }: ColumnProfile,
): Value | string {
  if (typeof value !== "string") return value;
  if (type === "amount") return toDecimalLiteral(value, decimalMark) ?? value;
  return type === "date" ? (toIsoDate(value, dateOrder) ?? value) : value;
}
