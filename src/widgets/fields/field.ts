// The display metadata of a table column or card field, inferred once from all of its values.

import { splitWords } from "../../common/text.ts";
import { type ColumnProfile, type ColumnType, canBeYears, normalizeValue } from "../../values/column-type.ts";
import { type Format, resolveDistinctFormat } from "../../values/format.ts";

/** Plain JSON, so that any page of a table renders consistently without the other rows. */
export interface Field {
  name: string;
  type: ColumnType;
  /** Present when its numbers are grouped: the decimals to pad them to, so that their points line up. */
  decimals?: number;
  /** Its entry in the `formats` hint, at the precision that its values need. */
  format?: Format;
  /** Present if `format` needs the notation of the column to read a value such as `1.234` or `01/02/2024`. */
  profile?: ColumnProfile;
  /** Whether its numbers are shown rounded, with the exact value in a tooltip. */
  isRounded?: boolean;
  /** Whether its name and values are those of a status. */
  isStatus?: boolean;
  /** Whether some value is too long for one line. */
  isLong?: boolean;
}

const STATUS_NAMES = /^(?:status|severity|priority|health|outcome|conclusion)$/;
const COORDINATE_NAMES = /^(?:lat|lng|long?|l(?:at|ong)itude)$/;
const MAX_STATUS_LENGTH = 24;
const MAX_LINE_LENGTH = 36;
const MAX_PADDING = 4;
/** In a longer list some rounded values are always close, and separating them would undo the rounding. */
const MAX_SEPARATED_COUNT = 200;
const MAX_EXTRA_DECIMALS = 6;

/** Returns the fewest decimals that represent every number exactly, or `undefined` if that exceeds `max`. */
function findCommonDecimals(values: readonly unknown[], max: number): number | undefined {
  let decimals = 0;
  let scale = 1;
  for (const value of values) {
    if (typeof value !== "number" || Number.isInteger(value)) continue;
    while (Math.round(value * scale) / scale !== value) {
      if (++decimals > max) return undefined;
      scale *= 10;
    }
  }
  return decimals;
}

/** Whether `value` uses all the digits of a double, as a mean or 0.1 + 0.2 does. */
function isComputed(value: unknown): boolean {
  if (typeof value !== "number" || Math.round(value * 1e4) / 1e4 === value) return false;
  return !Number.isInteger(value) && +value.toPrecision(14) !== value;
}

function shouldStayRounded(format: Format, values: readonly unknown[]): boolean {
  if (format.type === "date" || format.type === "text" || values.length <= MAX_SEPARATED_COUNT) return false;
  return format.compact === true || values.some(isComputed);
}

/** Like `resolveDistinctFormat`, except that a long list of compact or computed values keeps its precision. */
export function resolveListFormat(format: Format, values: readonly unknown[]): Format {
  return shouldStayRounded(format, values) ? format : resolveDistinctFormat(format, values);
}

/** Returns the fewest decimals, from `minDecimals` up, at which different `numbers` round differently. */
function findDistinctDecimals(numbers: readonly number[], minDecimals: number): number {
  if (numbers.length > MAX_SEPARATED_COUNT || numbers.length < 2) return minDecimals;
  const countDistinct = (decimals: number) =>
    new Set(numbers.map((value) => +(+value.toPrecision(14)).toFixed(decimals))).size;
  const targetCount = countDistinct(minDecimals + MAX_EXTRA_DECIMALS);
  let decimals = minDecimals;
  while (countDistinct(decimals) < targetCount) decimals++;
  return decimals;
}

function inferDecimals(name: string, values: readonly unknown[]): Pick<Field, "decimals" | "isRounded"> {
  const decimals = findCommonDecimals(values, MAX_PADDING);
  if (decimals !== undefined) return { decimals };
  const numbers = values.filter((value) => typeof value === "number");
  // To pad many decimals would only add noise.
  if (splitWords(name).some((word) => COORDINATE_NAMES.test(word)) || !numbers.some(isComputed))
    return { decimals: 0 };
  // Two decimals, or as many as give the largest number four digits.
  const largest = numbers.reduce((max, value) => Math.max(max, Math.abs(value)), 1e-6);
  const maxDecimals = findDistinctDecimals(numbers, Math.max(2, 3 - Math.floor(Math.log10(largest))));
  const scale = 10 ** maxDecimals;
  const rounded = numbers.map((value) => Math.round(value * scale) / scale);
  return { decimals: findCommonDecimals(rounded, maxDecimals) ?? maxDecimals, isRounded: true };
}

function hasLongerValue(values: readonly unknown[], length: number): boolean {
  return values.some((value) =>
    typeof value === "string" ? value.length > length : value instanceof Object,
  );
}

export function describeField(
  name: string,
  values: readonly unknown[],
  profile: ColumnProfile,
  format?: Format,
): Field {
  const { type, decimalMark, dateOrder } = profile;
  if (!format) return inferField(name, values, type);
  const field = type === "number" ? { name, type } : inferField(name, values, type);
  const needsProfile = format.type === "date" ? dateOrder : format.type !== "text" && decimalMark === ",";
  const inputs = needsProfile ? values.map((value) => normalizeValue(value, profile)) : values;
  return {
    ...field,
    ...(needsProfile && { profile }),
    format: resolveListFormat(format, inputs),
    ...(shouldStayRounded(format, values) && { isRounded: true }),
  };
}

function inferField(name: string, values: readonly unknown[], type: ColumnType): Field {
  if (type === "number" && !canBeYears(values)) return { name, type, ...inferDecimals(name, values) };
  if (type !== "text") return { name, type };
  if (hasLongerValue(values, MAX_LINE_LENGTH)) return { name, type, isLong: true };
  const isStatus =
    STATUS_NAMES.test(splitWords(name).at(-1) ?? "") && !hasLongerValue(values, MAX_STATUS_LENGTH);
  return isStatus ? { name, type, isStatus } : { name, type };
}
