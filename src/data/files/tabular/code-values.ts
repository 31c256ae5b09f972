// Decides from a column's values whether they are versions or codes that a conversion to numbers would corrupt.
import { splitWords } from "../../../common/text.ts";

/** A value that is both a decimal and a version, such as `1.10`. It also matches the shapes of those values. */
export const DOTTED_PAIR = /^\d{1,2}\.\d{1,2}$/;
const VERSION = /^v?\d+(?:\.[\dx]+)*(?:[-+]?[a-z][\w.]*)?$/i;
const AMOUNT_WORD =
  /^(?:prices?|amounts?|costs?|fees?|rates?|totals?|balance|revenue|sales|profit|loss|expenses?|tax|debit|credit|net|usd|eur|gbp|preis|betrag|prix|precio)$/;
/** The largest step between the minor numbers of successive versions. Prices often step by five. */
const MAX_MINOR_STEP = 4;

export const isAmountName = (name: string) => splitWords(name).some((word) => AMOUNT_WORD.test(word));

/** Returns the smallest value such as `1.1` that `values` also holds as `1.10`. */
export function findRespelledValue(values: ReadonlySet<string>): string | undefined {
  return [...values].filter((value) => /^\d{1,2}\.[1-9]$/.test(value) && values.has(`${value}0`)).sort()[0];
}

/** Whether `values` count up as versions do: 1.1, 1.2 and 1.10, but not 1.05, or 2.25 without a predecessor. */
export function isVersionSequence(values: ReadonlySet<string>): boolean {
  if (!values.values().every((value) => VERSION.test(value) && !/\.0\d/.test(value))) return false;
  if (values.values().some((value) => /^v|\..*\./i.test(value))) return true;
  return values.values().every((value) => {
    const [major, minor = 0] = value.split(".").map((part) => Number.parseInt(part, 10));
    const predecessors = Array.from({ length: MAX_MINOR_STEP }, (_, step) => `${major}.${minor - step - 1}`);
    return minor <= 10 || predecessors.some((predecessor) => values.has(predecessor));
  });
}
