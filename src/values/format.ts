// The `formats` hint: reading a format, and making a function that prints values in it.
import { getOwn, isRecord, type JsonObject } from "../common/json.ts";
import { toText } from "../common/text.ts";
import { createDateFormatter, type DateFormat, resolveDistinctDateFormat } from "./format-date.ts";
import { parseNumber } from "./numbers.ts";

export interface NumberFormat {
  type: "number" | "currency" | "percent";
  decimals?: number;
  locale?: string;
  /** Prints 1,200,000 as 1.2M. */
  compact?: boolean;
  currency?: string;
  currencyDisplay?: "narrowSymbol" | "symbol" | "code";
  /** The value that means 100%. */
  of?: 1 | 100;
  /** Digits beyond the default precision. `resolveDistinctFormat` sets it; the `formats` hint cannot. */
  extraDigits?: number;
}

/** `text` leaves values as they are. */
export type Format = NumberFormat | DateFormat | { type: "text" };

export const FORMATS_HINT =
  'Field → "number", "integer", "compact", "currency" (USD) or a code such as "EUR", "percent" (0.12 is 12%), ' +
  '"date", "datetime" or "text" (as is). Or an object: {type: "number" | "currency" | "percent", decimals?, ' +
  'compact?, currency?, of?: 100 (12 is 12%), locale?} or {type: "date", pattern?: "dd/MM/yyyy HH:mm"}.';

const SHORT_FORMS: Record<string, JsonObject> = {
  integer: { type: "number", decimals: 0 },
  compact: { type: "number", compact: true },
  money: { type: "currency" },
  percentage: { type: "percent" },
  "%": { type: "percent" },
  datetime: { type: "date", time: true },
  string: { type: "text" },
};

type OptionValidator = (value: unknown) => boolean;

const createEnumValidator =
  (...allowed: unknown[]): OptionValidator =>
  (value) =>
    allowed.includes(value);
const createPatternValidator =
  (pattern: RegExp): OptionValidator =>
  (value) =>
    typeof value === "string" && pattern.test(value);

export function isLocale(value: unknown): boolean {
  try {
    return typeof value === "string" && Intl.getCanonicalLocales(value).length > 0;
  } catch {
    return false;
  }
}

const NUMBER_OPTIONS = {
  decimals: createEnumValidator(0, 1, 2, 3, 4, 5, 6, 7, 8),
  compact: createEnumValidator(true, false),
  locale: isLocale,
};
const OPTION_VALIDATORS: Record<string, Record<string, OptionValidator>> = {
  number: NUMBER_OPTIONS,
  percent: { ...NUMBER_OPTIONS, of: createEnumValidator(1, 100) },
  currency: {
    ...NUMBER_OPTIONS,
    currency: createPatternValidator(/^[A-Z]{3}$/),
    currencyDisplay: createEnumValidator("narrowSymbol", "symbol", "code"),
  },
  date: {
    pattern: createPatternValidator(/^(?=.{1,40}$)(?:yyyy|MM|dd|HH|mm|ss|[ \-/:.,])+$/),
    zone: createEnumValidator("utc", "value", "viewer"),
    time: createEnumValidator(true, false),
    locale: isLocale,
  },
  text: {},
};

/** Separate from `OPTION_VALIDATORS`, because the frame needs no error messages. */
const EXPECTED_BY_OPTION: Record<string, string> = {
  decimals: "a whole number from 0 to 8",
  compact: "true or false",
  locale: 'a language tag such as "de-DE"',
  of: "1 or 100",
  currency: 'three capitals such as "EUR"',
  currencyDisplay: "narrowSymbol, symbol or code",
  pattern: "up to 40 characters of yyyy MM dd HH mm ss, spaces and -/:.,",
  zone: "utc, value or viewer",
  time: "true or false",
};

function expandFormatName(name: string): JsonObject {
  const currency = /^(?:currency:)?([A-Z]{3})$/.exec(name)?.[1] ?? /^(?:usd|eur|gbp|jpy)$/.exec(name)?.[0];
  if (currency) return { type: "currency", currency: currency.toUpperCase() };
  if (/yyyy|MM|HH/.test(name)) return { type: "date", pattern: name };
  return getOwn(SHORT_FORMS, name.toLowerCase()) ?? { type: name.toLowerCase() };
}

function normalizeFormat(input: unknown): JsonObject {
  const { type, ...options } = isRecord(input) ? input : { type: input };
  return { ...(typeof type === "string" && expandFormatName(type)), ...options };
}

function findInvalidOption({ type, ...options }: JsonObject): string | undefined {
  const rules = getOwn(OPTION_VALIDATORS, toText(type));
  return rules ? Object.keys(options).find((option) => !getOwn(rules, option)?.(options[option])) : "type";
}

/** Reads a format in its short or long spelling, if it is valid. */
export function tryParseFormat(input: unknown): Format | undefined {
  const format = normalizeFormat(input);
  return findInvalidOption(format) === undefined ? (format as Format) : undefined;
}

/** Like `tryParseFormat`, but returns an error message if `input` is invalid. */
export function parseFormat(input: unknown): Format | string {
  const format = normalizeFormat(input);
  const field = findInvalidOption(format);
  if (field === undefined) return format as Format;
  if (field === "type")
    return 'A format is "number", "currency", "percent", "date" or "text", or an object with such a type.';
  const options = Object.keys(getOwn(OPTION_VALIDATORS, toText(format.type)) ?? {});
  return options.includes(field)
    ? `"${field}" must be ${EXPECTED_BY_OPTION[field]}.`
    : `A ${format.type} format has no "${field}". It takes ${options.join(", ") || "no options"}.`;
}

/** The valid format that the `formats` hint gives a field, if any. */
export function getFieldFormat(hints: JsonObject | undefined, field: string): Format | undefined {
  const input = isRecord(hints?.formats) ? getOwn(hints.formats, field) : undefined;
  return input === undefined ? undefined : tryParseFormat(input);
}

/** The significant digits that survive floating-point error, such as that of 0.1 + 0.2. */
const NOISE_PRECISION = { significantDigits: 14 };
const MAX_EXTRA_DIGITS = 6;
/** A smaller magnitude is floating-point error in a currency or a percentage, and scientific in a number. */
const MIN_FIXED_MAGNITUDE = 1e-9;

type Precision = { fractionDigits: number } | { significantDigits: number };

function getStyleOptions(format: NumberFormat): Intl.NumberFormatOptions {
  const { type, compact, currency = "USD", currencyDisplay = "narrowSymbol" } = format;
  const options: Intl.NumberFormatOptions = { signDisplay: "negative" };
  if (type === "currency") Object.assign(options, { style: "currency", currency, currencyDisplay });
  if (type === "percent") {
    Object.assign(options, format.of === 100 ? { style: "unit", unit: "percent" } : { style: "percent" });
  }
  if (compact) options.notation = "compact";
  return options;
}

/** Returns the factor between a value and the number displayed for it. */
function getDisplayScale({ type, of }: NumberFormat): number {
  return type === "percent" && of !== 100 ? 100 : 1;
}

const currencyDigits = new Map<string, number>();

function getDefaultFractionDigits({ type, currency = "USD" }: NumberFormat): number {
  if (type !== "currency") return type === "percent" ? 2 : 3;
  const digits =
    currencyDigits.get(currency) ??
    new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ??
    2;
  currencyDigits.set(currency, digits);
  return digits;
}

/** Returns the factor that turns a value into a count of the last digit that `format` normally prints. */
export function getLastDigitScale(format: NumberFormat): number {
  const digits = format.decimals ?? getDefaultFractionDigits(format) + (format.extraDigits ?? 0);
  return getDisplayScale(format) * 10 ** digits;
}

/** Returns the precision for a displayed number, raised where it would be rounded to 0 or to 100%. */
function getPrecision(format: NumberFormat, displayed: number): Precision {
  const { type, decimals, compact, extraDigits = 0 } = format;
  if (decimals !== undefined) return { fractionDigits: decimals };
  const magnitude = Math.abs(displayed);
  const gap = type === "percent" ? Math.abs(100 - magnitude) : 0;
  // The decimals at which the distance from 100% no longer rounds to 0.
  const gapDigits = gap > MIN_FIXED_MAGNITUDE ? Math.ceil(-Math.log10(gap * 1.999)) : -Infinity;
  const isNoise = type !== "number" && magnitude < MIN_FIXED_MAGNITUDE;
  if (isNoise || magnitude === 0) {
    return { fractionDigits: compact ? 0 : getDefaultFractionDigits(format) + extraDigits };
  }
  if (compact) return { significantDigits: Math.max(3 + extraDigits, gapDigits + (magnitude < 100 ? 2 : 3)) };
  const fractionDigits = Math.max(getDefaultFractionDigits(format) + extraDigits, gapDigits);
  return magnitude * 10 ** fractionDigits < 0.5 ? { significantDigits: 2 + extraDigits } : { fractionDigits };
}

function createNumberFormatter(format: NumberFormat, locale: string): (value: unknown) => string {
  const scale = getDisplayScale(format);
  const isPadded = format.decimals !== undefined || (format.type === "currency" && !format.compact);
  const intlByPrecision = new Map<number, Intl.NumberFormat>();

  function getIntl(number: number): Intl.NumberFormat {
    const precision = getPrecision(format, number * scale);
    const isFixed = "fractionDigits" in precision;
    const digits = isFixed ? precision.fractionDigits : precision.significantDigits;
    const isScientific = !isFixed && Math.abs(number * scale) < MIN_FIXED_MAGNITUDE;
    const key = isFixed ? digits : -digits - (isScientific ? 100 : 0);
    const intl =
      intlByPrecision.get(key) ??
      new Intl.NumberFormat(format.locale ?? locale, {
        ...getStyleOptions(format),
        ...(isScientific && { notation: "scientific" }),
        ...(isFixed
          ? { minimumFractionDigits: isPadded ? digits : 0, maximumFractionDigits: digits }
          : { maximumSignificantDigits: digits }),
      });
    intlByPrecision.set(key, intl);
    return intl;
  }

  return (value) => {
    const number = parseNumber(value);
    if (number === undefined) return toText(value);
    // Intl reads a numeric string exactly, also past the digits that a number holds.
    return getIntl(number).format(typeof value === "string" ? (value as `${number}`) : number);
  };
}

const MAX_FORMATTERS = 200;
const formatters = new Map<string, (value: unknown) => string>();

/** Returns a cached formatter for `format`. It returns an unparsable value as text. */
export function getFormatter(format: Format, locale = "en-US"): (value: unknown) => string {
  if (format.type === "text") return toText;
  // Constructing an Intl formatter costs as much as 100 calls to it.
  const key = locale + JSON.stringify(format);
  let formatValue = formatters.get(key);
  if (!formatValue) {
    if (formatters.size >= MAX_FORMATTERS) formatters.clear();
    formatValue =
      format.type === "date" ? createDateFormatter(format, locale) : createNumberFormatter(format, locale);
    formatters.set(key, formatValue);
  }
  return formatValue;
}

/** Rounds half away from zero on the decimal digits, as Intl does; `toFixed` rounds 1.005 down. */
function roundToPrecision(displayed: number, precision: Precision): number {
  const magnitude = Math.abs(displayed);
  const digits =
    "fractionDigits" in precision
      ? precision.fractionDigits
      : precision.significantDigits - 1 - Math.floor(Math.log10(magnitude));
  const scale = 10 ** digits;
  return (Math.sign(displayed) * Math.round(magnitude * scale * (1 + 4 * Number.EPSILON))) / scale;
}

/**
 * Returns `format` with the lowest precision that separates `values` as well as `maxExtraDigits` more digits
 * would. The result is plain JSON and holds for every locale. An explicit `decimals` is left unchanged.
 */
export function resolveDistinctFormat(
  format: Format,
  values: Iterable<unknown>,
  maxExtraDigits = MAX_EXTRA_DIGITS,
): Format {
  if (format.type === "date") return resolveDistinctDateFormat(format, values);
  if (format.type === "text" || format.decimals !== undefined) return format;
  const scale = getDisplayScale(format);
  const displayed = Array.from(values, (value) => (parseNumber(value) ?? Number.NaN) * scale);
  // Values that the default precision does not round, such as amounts in cents, need no comparison.
  const factor = 10 ** getDefaultFractionDigits(format);
  const isRounded = (number: number) => Math.abs(number * factor - Math.round(number * factor)) > 1e-7;
  if (!format.compact && !displayed.some(isRounded)) return format;
  const numbers = new Set(displayed);
  numbers.delete(Number.NaN);
  const countDistinct = (extraDigits: number) => {
    const candidate = { ...format, extraDigits };
    const rounded = new Set<number>();
    for (const number of numbers) {
      const noiseless = Number.isInteger(number) ? number : roundToPrecision(number, NOISE_PRECISION);
      rounded.add(roundToPrecision(noiseless, getPrecision(candidate, noiseless)));
    }
    return rounded.size;
  };
  const defaultCount = countDistinct(0);
  if (defaultCount === numbers.size) return format;
  const targetCount = countDistinct(maxExtraDigits);
  if (defaultCount >= targetCount) return format;
  let extraDigits = 1;
  while (extraDigits < maxExtraDigits && countDistinct(extraDigits) < targetCount) extraDigits++;
  return { ...format, extraDigits };
}

/** Like `getFormatter`, with the lowest precision at which different `values` print differently. */
export function createDistinctFormatter(
  format: Format,
  values: Iterable<unknown>,
  locale = "en-US",
): (value: unknown) => string {
  return getFormatter(resolveDistinctFormat(format, values), locale);
}
