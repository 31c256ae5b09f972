import { toText } from "../common/text.ts";
import type { ColumnProfile } from "./column-type.ts";
import { parseDate } from "./dates.ts";
import { isEmpty } from "./missing.ts";
import { createAmountParser } from "./notation.ts";
import { parseAmount } from "./numbers.ts";

/** A number if the column's type gives one, else text. An empty value is `undefined`. */
export type SortKey = number | bigint | string | undefined;

let collator: Intl.Collator | undefined;

/** Natural order, in which `item 2` precedes `item 10`. The locale is fixed so that the server and the frame agree. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  collator ??= new Intl.Collator("en", { numeric: true });
  return collator.compare(a, b);
}

export function toSortKey(value: unknown, { type, decimalMark = ".", dateOrder }: ColumnProfile): SortKey {
  if (isEmpty(value) || Number.isNaN(value)) return undefined;
  if (typeof value === "number") return value;
  if (type === "text" || type === "boolean") return toText(value);
  const number = type === "date" ? parseDate(value, dateOrder)?.time : parseAmount(value, decimalMark);
  if (type !== "code" || Number.isSafeInteger(number)) return number ?? toText(value);
  // Different long ids can round to the same double.
  return /^-?\d+$/.test(toText(value)) ? BigInt(toText(value)) : toText(value);
}

/** Numbers sort first, then text, then empty values. `descending` reverses the order within each of these groups. */
export function compareKeys(a: SortKey, b: SortKey, descending = false): number {
  if (a === b) return 0;
  if (a === undefined) return 1;
  if (b === undefined) return -1;
  if (typeof a !== "string") return typeof b !== "string" && a < b === descending ? 1 : -1;
  if (typeof b !== "string") return 1;
  return descending ? compareText(b, a) : compareText(a, b);
}

/** Returns a comparator of row indexes. It parses each of `values` once. */
export function createRowComparator(
  values: readonly unknown[],
  profile: ColumnProfile,
  descending = false,
): (a: number, b: number) => number {
  const keys = values.map((value) => toSortKey(value, profile));
  return (a, b) => compareKeys(keys[a], keys[b], descending);
}

/**
 * Returns `text` minus `operand` if both are amounts or both are dates, NaN if only `operand` is a date, and otherwise
 * `undefined`. It is for two values without a column, so they alone decide the decimal mark.
 */
export function compareParsedValues(text: string, operand: string): number | undefined {
  const [amount, operandAmount] = [text, operand].map(createAmountParser([text, operand]));
  if (amount !== undefined && operandAmount !== undefined) return amount - operandAmount;
  const operandDate = parseDate(operand);
  return operandDate && (parseDate(text)?.time ?? Number.NaN) - operandDate.time;
}
