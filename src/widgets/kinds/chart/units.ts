// Reads the units of a field's values, so that values in different units are never summed or relabelled.

import { splitWords, toText } from "../../../common/text.ts";
import type { Format, NumberFormat } from "../../../values/format.ts";
import { getAmountUnit } from "../../../values/numbers.ts";
import type { Rows } from "../../rows.ts";

const CURRENCY_BY_SYMBOL = new Map(
  Object.entries({
    $: "USD",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY",
    "₹": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "₪": "ILS",
    "₫": "VND",
    "₴": "UAH",
    "₦": "NGN",
    "₱": "PHP",
    "฿": "THB",
  }),
);
const UNIT_SUFFIX =
  /^(?:usd|eur|gbp|jpy|cny|inr|cad|aud|chf|cents|kg|g|lbs?|oz|l|ml|gal|pcs|km|mi|miles|cm|mm|ft|ms|sec|seconds|minutes|hours|days|bytes|kb|mb|gb|tb|kwh|mwh)$/;
/** The columns that give each row's unit, and the words in the names of the fields that they apply to. */
const UNIT_COLUMNS = [
  [
    /^(?:currency|currency code|ccy)$/,
    /\b(?:amount|price|total|revenue|cost|value|sales|balance|spend|fee|salary|profit)s?\b/,
  ],
  [/^(?:units?|uom|unit of measure)$/, /\b(?:amount|value|quantity|qty|total|weight|volume)\b/],
] as const;

/** Returns the format that displays `unit`, if there is one. */
export function getUnitFormat(unit: string): NumberFormat | undefined {
  if (unit === "%") return { type: "percent", of: 100 };
  const isCode = /^[A-Z]{3}$/.test(unit) && Intl.supportedValuesOf("currency").includes(unit);
  const currency = isCode ? unit : CURRENCY_BY_SYMBOL.get(unit);
  return currency ? { type: "currency", currency } : undefined;
}

/** Returns the unit that ends the name `field`, as in `weight_kg`. */
export function readUnitSuffix(field: string): string | undefined {
  return UNIT_SUFFIX.exec(splitWords(field).at(-1) ?? "")?.[0];
}

/** Whether the column `name` gives the unit of each row, as `currency` does. */
export function isUnitColumn(name: string): boolean {
  return UNIT_COLUMNS.some(([columnPattern]) => columnPattern.test(splitWords(name).join(" ")));
}

function isKnownUnit(text: string): boolean {
  return UNIT_SUFFIX.test(text.toLowerCase()) || getUnitFormat(text.toUpperCase()) !== undefined;
}

/** Returns the values of the column that gives the unit of `field` in each row, if it has several known units. */
function findRowUnits(rows: Rows, field: string, axisField?: string): readonly unknown[] | undefined {
  if (readUnitSuffix(field)) return undefined;
  const columnPatterns = UNIT_COLUMNS.filter(([, fieldPattern]) =>
    fieldPattern.test(splitWords(field).join(" ")),
  );
  const column = rows.columns.find(
    (name) =>
      name !== axisField && columnPatterns.some(([pattern]) => pattern.test(splitWords(name).join(" "))),
  );
  const values = column === undefined ? [] : rows.values(column);
  // A column named `unit` may instead hold departments or counts.
  const knownUnits = [...new Set(values)].filter(
    (value) => typeof value === "string" && isKnownUnit(value.trim()),
  );
  return knownUnits.length > 1 ? values : undefined;
}

function getCurrencySymbol({ currency = "USD" }: NumberFormat): string | undefined {
  return new Intl.NumberFormat("en", { style: "currency", currency, currencyDisplay: "narrowSymbol" })
    .formatToParts(0)
    .find(({ type }) => type === "currency")?.value;
}

export interface Unit {
  /** Equal only for values that may be summed. It is `""` for plain numbers. */
  id: string;
  /** How notes and series names spell it. */
  label: string;
  format?: Format;
  /** The `formats` hint names another unit than the values do. */
  overridesHint?: boolean;
}

function toUnit(format: Format | undefined, writtenUnit: string): Unit {
  if (format?.type === "currency") {
    const id = format.currency ?? "USD";
    return { id, label: writtenUnit || id, format };
  }
  if (format?.type === "percent")
    return format.of === 100
      ? { id: "%", label: "%", format }
      : { id: "fraction", label: "fraction", format };
  return { id: writtenUnit, label: writtenUnit || "no unit", format };
}

/** Combines `writtenUnit` with the `formats` hint. Where they conflict, the written unit wins. */
function resolveUnit(writtenUnit: string, hintedFormat: Format | undefined): Unit {
  if (!writtenUnit) return toUnit(hintedFormat, "");
  const writtenFormat = getUnitFormat(writtenUnit);
  if (hintedFormat?.type === "percent" && writtenUnit === "%")
    return toUnit({ ...hintedFormat, of: 100 }, "%");
  if (
    hintedFormat?.type === "currency" &&
    [getCurrencySymbol(hintedFormat), hintedFormat.currency].includes(writtenUnit)
  ) {
    return toUnit(hintedFormat, writtenUnit);
  }
  const keepsOptions =
    hintedFormat?.type === "number" ||
    (hintedFormat?.type === "currency" && writtenFormat?.type === "currency");
  const format = keepsOptions ? { ...hintedFormat, ...writtenFormat } : writtenFormat;
  const overridesHint = hintedFormat?.type === "currency" || hintedFormat?.type === "percent";
  return { ...toUnit(format, writtenUnit), overridesHint };
}

export interface FieldUnits {
  /** The distinct units in order of appearance. There is at least one. */
  units: Unit[];
  /** The index into `units` of each row. Absent if there is one unit. */
  unitIndexes?: Uint32Array;
}

/**
 * Reads the units of `field`, whose parsed values are `numbers`. A missing value or a plain 0 takes the first unit.
 * A unit column that is `axisField` is ignored, since the axis already separates and names the units.
 */
export function readUnits(
  rows: Rows,
  field: string,
  numbers: Float64Array,
  hintedFormat?: Format,
  axisField?: string,
): FieldUnits {
  const values = rows.values(field);
  const rowUnits = findRowUnits(rows, field, axisField);
  const units: Unit[] = [];
  const indexById = new Map<string, number>();
  const indexByWrittenUnit = new Map<string, number>();
  let unitIndexes: Uint32Array | undefined;
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(numbers[row])) continue;
    const writtenUnit = rowUnits?.[row] ? toText(rowUnits[row]).trim() : getAmountUnit(values[row]);
    if (!writtenUnit && numbers[row] === 0) continue;
    let index = indexByWrittenUnit.get(writtenUnit);
    if (index === undefined) {
      const unit = resolveUnit(writtenUnit, hintedFormat);
      index = indexById.get(unit.id) ?? units.push(unit) - 1;
      indexById.set(unit.id, index);
      indexByWrittenUnit.set(writtenUnit, index);
    }
    if (index === 0) continue;
    unitIndexes ??= new Uint32Array(values.length);
    unitIndexes[row] = index;
  }
  return { units: units.length > 0 ? units : [resolveUnit("", hintedFormat)], unitIndexes };
}
