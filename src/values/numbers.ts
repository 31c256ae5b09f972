// The number grammar: decimal literals, and formatted numbers with grouping, a sign notation, a magnitude and a unit.

export type DecimalMark = "." | ",";

export interface WrittenNumber {
  /** The value under each decimal mark, or NaN if the text is invalid under that mark. */
  ".": number;
  ",": number;
  /** A currency, a unit of measurement, `%`, or `""`. */
  unit: string;
}

const CURRENCY_CODES =
  "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|SGD|HKD|KRW";
const MEASUREMENT_UNITS =
  "mg|kg|g|lbs?|oz|mm|cm|km|mi|ft|m[23]?|ml|ms|s|min|hrs?|h|days?|°[CF]|[kM]Wh?|[kKMGT]B|pcs";
const CURRENCY_OR_PERCENT = `[A-Z]{0,2}\\p{Sc}|${CURRENCY_CODES}|kr\\.?|zł|Kč|%`;

const DECIMAL_LITERAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,3})?$/i;
const FORMATTED_NUMBER = new RegExp(
  `^([-+(]?) ?(${CURRENCY_OR_PERCENT})? ?([-+(]?)([.,]?\\d(?:[\\d.,' ]*\\d)?)(?:([eE][-+]?\\d{1,3})|([kKMB]))? ?(\\)?) ?(${CURRENCY_OR_PERCENT}|(?<= )(?:${MEASUREMENT_UNITS}))?([-)]?)$`,
  "u",
);
/** No unit, no grouping, and a separator that can only be the decimal mark. */
const UNGROUPED_NUMBER = /^-?(?:0|[1-9]\d{3,14}|[1-9]\d{0,2}(?![.,]\d{3}$))(?:[.,]\d+)?$/;
const MAX_NUMBER_LENGTH = 50;
const SIGN_BY_NOTATION: Record<string, string> = { "": "", "+": "", "-": "-", "()": "-" };
const EXPONENT_BY_MAGNITUDE: Record<string, string> = { k: "e3", K: "e3", M: "e6", B: "e9" };

function createDigitsPattern(decimalMark: string, groupSeparator: string): RegExp {
  const thousands = `[1-9]\\d{0,2}(?:[${groupSeparator}' ]\\d{3})+`;
  const lakhs = `[1-9]\\d?(?:${groupSeparator}\\d\\d)+${groupSeparator}\\d{3}`;
  return new RegExp(`^(?:\\d*|${thousands}|${lakhs})(?:${decimalMark}\\d+)?$`);
}

const DIGITS_BY_MARK = { ".": createDigitsPattern("\\.", ","), ",": createDigitsPattern(",", "\\.") };

interface NumberTokens {
  sign: string;
  digits: string;
  exponent: string;
  hasMagnitude: boolean;
  unit: string;
}

function tokenizeNumber(text: string): NumberTokens | undefined {
  if (text.length > MAX_NUMBER_LENGTH || !/[\d０-９]/.test(text)) return undefined;
  const normalized = /[^ -~]| {2}/.test(text)
    ? text.normalize("NFKC").replace(/\s+/g, " ").replace(/[−–]/g, "-").replaceAll("’", "'")
    : text;
  const match = FORMATTED_NUMBER.exec(
    // Some ledgers write a negative amount in angle brackets.
    normalized[0] === "<" && normalized.endsWith(">") ? `(${normalized.slice(1, -1)})` : normalized,
  );
  if (!match) return undefined;
  const [
    ,
    outerSign,
    prefix,
    innerSign,
    digits = "",
    exponent,
    magnitude = "",
    bracket,
    suffix,
    trailingSign,
  ] = match;
  const sign = SIGN_BY_NOTATION[`${outerSign}${innerSign}${bracket}${trailingSign}`];
  if (sign === undefined || (prefix && suffix)) return undefined;
  return {
    sign,
    digits,
    exponent: exponent ?? EXPONENT_BY_MAGNITUDE[magnitude] ?? "",
    hasMagnitude: magnitude !== "",
    unit: prefix ?? suffix ?? "",
  };
}

function joinTokens({ sign, digits, exponent }: NumberTokens, decimalMark: DecimalMark): string | undefined {
  if (!DIGITS_BY_MARK[decimalMark].test(digits)) return undefined;
  const ungrouped =
    decimalMark === "." ? digits.replace(/[,' ]/g, "") : digits.replace(/[.' ]/g, "").replace(",", ".");
  return sign + ungrouped + exponent;
}

/** Whether `text` has digits that a number would not preserve: leading zeros, a long id, a phone number or an IP address. */
export function isIdentifier(text: string): boolean {
  return /^(?:0\d+|-?\d{16,}|\+\d[\d ]{8,}|(?:(?:1?\d?\d|2[0-4]\d|25[0-5])(?:\.(?!$)|$)){4})$/.test(text);
}

/** Parses a finite number, or a string that is a decimal literal such as `-1250.5` or `1e6`. */
export function parseNumber(value: unknown): number | undefined {
  const number = typeof value === "string" && DECIMAL_LITERAL.test(value.trim()) ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

/**
 * Parses `text` under both decimal marks. `1.2M` needs `allowsMagnitude`, which a caller that replaces the text
 * leaves off: `3M` and `221B` are also names.
 */
export function parseWrittenNumber(text: string, allowsMagnitude = false): WrittenNumber | undefined {
  if (text.length <= MAX_NUMBER_LENGTH && UNGROUPED_NUMBER.test(text)) {
    const hasComma = text.includes(",");
    const value = Number(hasComma ? text.replace(",", ".") : text);
    return { ".": hasComma ? Number.NaN : value, ",": text.includes(".") ? Number.NaN : value, unit: "" };
  }
  const tokens = tokenizeNumber(text);
  if (!tokens || (tokens.hasMagnitude && !allowsMagnitude)) return undefined;
  const [withPoint, withComma] = [Number(joinTokens(tokens, ".")), Number(joinTokens(tokens, ","))];
  if (!Number.isFinite(withPoint) && !Number.isFinite(withComma)) return undefined;
  return { ".": withPoint, ",": withComma, unit: tokens.unit };
}

/** Converts a formatted number to a decimal literal with all of its digits: `(1.234,50 €)` becomes `-1234.50`. */
export function toDecimalLiteral(text: string, decimalMark: DecimalMark): string | undefined {
  const trimmed = text.trim();
  const isLiteral = DECIMAL_LITERAL.test(trimmed);
  if (isLiteral && (decimalMark === "." || !trimmed.includes("."))) return trimmed;
  const tokens = isIdentifier(trimmed) ? undefined : tokenizeNumber(trimmed);
  return tokens && joinTokens(tokens, decimalMark);
}

/**
 * Parses a number or a formatted one, such as `$1,200.50`, `99,00`, `-3%` or `1.2M`. For a value of a column, pass the
 * `decimalMark` from `inferDecimalMark`. Without it, the mark is the point unless only the comma is valid.
 */
export function parseAmount(value: unknown, decimalMark?: DecimalMark): number | undefined {
  if (typeof value !== "string") return parseNumber(value);
  const literal = decimalMark
    ? toDecimalLiteral(value, decimalMark)
    : (toDecimalLiteral(value, ".") ?? toDecimalLiteral(value, ","));
  return parseNumber(Number(literal));
}

/** Returns the unit of a formatted number, such as `$`, `%` or `kg`, or `""` if `value` has none. */
export function getAmountUnit(value: unknown): string {
  return (typeof value === "string" && /[^\d.,-]/.test(value) && tokenizeNumber(value.trim())?.unit) || "";
}

const MEASUREMENT_UNIT = new RegExp(`^(?:${MEASUREMENT_UNITS})$`, "u");
const UNIT_LABEL = new RegExp(`^(?:${CURRENCY_OR_PERCENT}|[([].{1,20}[)\\]])$`, "u");

/** Whether `text` is a unit such as `kg` or `days`, and not a currency or `%`. */
export function isMeasurementUnit(text: string): boolean {
  return MEASUREMENT_UNIT.test(text);
}

/** Whether `text` is a unit on its own: `kg`, `$`, or up to 20 characters in brackets. */
export function isUnit(text: string): boolean {
  return isMeasurementUnit(text) || UNIT_LABEL.test(text);
}
