// Decides the type of a JSON field from all of its values, in bounded memory, and converts them.
import { canLosePrecision } from "../../../common/json.ts";
import { type ColumnProfile, inferColumnProfile } from "../../../values/column-type.ts";
import { type DateOrder, isIsoDate, needsDateOrder, toIsoDate } from "../../../values/dates.ts";
import { isMissing } from "../../../values/missing.ts";
import {
  type DecimalMark,
  getAmountUnit,
  isIdentifier,
  parseAmount,
  parseWrittenNumber,
  toDecimalLiteral,
} from "../../../values/numbers.ts";
import type { ReadOptions } from "../options.ts";
import { findRespelledValue, isAmountName, isVersionSequence } from "../tabular/code-values.ts";
import { convertCell, MAX_DECIMAL_SCALE } from "../tabular/column-format.ts";
import { MAX_DISTINCT_COUNT, PRINTED_TIME } from "../tabular/column-statistics.ts";

const MAX_SEEN_COUNT = 5000;
const MAX_LITERAL_LENGTH = 100;
/** A decimal of up to this many digits is the shortest form of its double. */
const EXACT_DOUBLE_DIGITS = 15;

const ISO_DAY =
  "[12]\\d(?:\\d\\d-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)|(?:0[48]|[2468][048]|[13579][26])-02-29)";
const ISO_TIME = `${ISO_DAY}T(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d`;
/** The dates that one of these patterns matches all have the same notation. */
const ISO_PATTERNS = [
  ISO_DAY,
  ...["", "Z"].flatMap((zone) => [
    `${ISO_TIME}(?:\\.\\d{0,5}[1-9])?${zone}`,
    `${ISO_TIME}\\.\\d{0,5}0${zone}`,
  ]),
].map((source) => ({ source, regExp: new RegExp(`^${source}$`) }));

export interface FieldFormat {
  sqlType: string;
  /** Whether some value differs from what its typed value prints. */
  isConverted: boolean;
  /** Returns a value that DuckDB casts to `sqlType`. `value` is neither `null` nor `undefined`. */
  convert(value: unknown): string | number | boolean | null;
}

/** `JSON.stringify`, with an exponent for a double such as 1e20, which `parseJson` would take for a long id. */
export function serializeValue(value: unknown): string {
  const text = JSON.stringify(value);
  if (!canLosePrecision(text)) return text;
  return text.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])\d{16,}(?![\d.])/g, (token) =>
    token.startsWith('"') || Number.isSafeInteger(Number(token)) ? token : Number(token).toExponential(),
  );
}

const JSON_FORMAT: FieldFormat = { sqlType: "JSON", isConverted: false, convert: serializeValue };

function getDateForm(iso: string): string {
  if (iso.length <= 10) return iso.length === 10 ? "DATE" : "VARCHAR";
  return /(?:Z|[-+]\d\d:\d\d)$/.test(iso) ? "TIMESTAMPTZ" : "TIMESTAMP";
}

const isPrintedDate = (text: string, iso: string) =>
  text === iso && !iso.startsWith("0000") && (iso.length <= 10 || PRINTED_TIME.test(iso));

/** An appender's cast ignores an offset, so the instant is converted to UTC. It keeps its fraction of a second. */
function toAppendedDate(literal: string, sqlType: string): string {
  const match = sqlType === "TIMESTAMPTZ" && /^(.{19})(\.\d+)?([-+]\d\d:\d\d)$/.exec(literal);
  const [, clockTime, fraction = "", offset] = match || [];
  const utc = match ? new Date(`${clockTime}${offset}`).toISOString().replace(".000", fraction) : literal;
  return utc.replace(/^\+(?=\d{6}-)/, "");
}

export class FieldStatistics {
  /** The records that have the field. */
  presentCount = 0;
  readonly #name: string;
  readonly #options: ReadOptions;
  #hasNested = false;
  #hasBoolean = false;
  #hasPlaceholder = false;
  /** A negative or fractional number if there is one, else any. */
  #sampleNumber: number | undefined;
  #maxMagnitude = 0;
  /** Infinite if some number is no exact decimal. */
  #scale = 0;
  /** One text for each notation, which stands for all others when the type is inferred. */
  readonly #amountSamples = new Map<string, string>();
  readonly #dateSamples = new Map<string, string>();
  readonly #seenTexts = new Set<string>();
  /** Of the distinct texts. A word is any text that is no amount and no date. */
  #wordCount = 0;
  #valueCount = 0;

  constructor(name: string, options: ReadOptions) {
    this.#name = name;
    this.#options = options;
  }

  get isEmpty(): boolean {
    const hasScalar = this.#hasBoolean || this.#sampleNumber !== undefined || this.#seenTexts.size > 0;
    return !hasScalar && !this.#hasNested;
  }

  add(value: unknown): void {
    if (value === undefined) return;
    this.presentCount++;
    if (typeof value === "string") this.#addText(value);
    else if (typeof value === "number") this.#addNumber(value);
    else if (typeof value === "boolean") this.#hasBoolean = true;
    else if (value !== null) this.#hasNested = true;
  }

  #addNumber(value: number): void {
    const isInteger = Number.isSafeInteger(value);
    if (this.#sampleNumber === undefined || !isInteger || value < 0) this.#sampleNumber = value;
    this.#maxMagnitude = Math.max(this.#maxMagnitude, Math.abs(value));
    if (isInteger || this.#scale === Number.POSITIVE_INFINITY) return;
    // Formatting a double is slow. It is unnecessary if the known scale reproduces the value.
    const factor = 10 ** this.#scale;
    const unitCount = Math.round(value * factor);
    if (
      Math.abs(unitCount) < 10 ** EXACT_DOUBLE_DIGITS &&
      Math.abs(value) > 1e-6 &&
      unitCount / factor === value
    )
      return;
    const literal = String(Math.abs(value));
    const scale = literal.length - literal.indexOf(".") - 1;
    const isExact =
      literal.length <= EXACT_DOUBLE_DIGITS + 1 &&
      scale <= MAX_DECIMAL_SCALE &&
      !Number.isInteger(value) &&
      !literal.includes("e");
    this.#scale = Math.max(this.#scale, isExact ? scale : Number.POSITIVE_INFINITY);
  }

  #addText(text: string): void {
    if (this.#wordCount >= MAX_DISTINCT_COUNT || this.#seenTexts.has(text)) return;
    if (this.#seenTexts.size < MAX_SEEN_COUNT) this.#seenTexts.add(text);
    if (isMissing(text)) this.#hasPlaceholder = true;
    else if (/[\d０-９]/.test(text) && (this.#addAmount(text) || this.#addDate(text))) this.#valueCount++;
    else this.#wordCount++;
  }

  #addAmount(text: string): boolean {
    if (isIsoDate(text)) return false;
    // Zero has one value under both decimal marks, so it is no sample of its shape.
    const key = `${isIdentifier(text.trim())} ${/[1-9]/.test(text)} ${text.replace(/(?<=\d)0|[1-9]/g, "9")}`;
    if (this.#amountSamples.has(key)) return true;
    if (parseAmount(text) === undefined) return false;
    this.#amountSamples.set(key, text);
    return true;
  }

  #addDate(text: string): boolean {
    const { dateOrder } = this.#options;
    const dayFirst = toIsoDate(text, dateOrder ?? "dmy");
    const monthFirst = !dateOrder && needsDateOrder(text) ? toIsoDate(text, "mdy") : dayFirst;
    const iso = dayFirst ?? monthFirst;
    if (!iso) return false;
    const evidence = `${!dayFirst} ${!monthFirst} ${dayFirst === monthFirst}`;
    this.#dateSamples.getOrInsert(`${evidence} ${getDateForm(iso)} ${isPrintedDate(text, iso)}`, text);
    return true;
  }

  /** Returns a pattern of JSON values that would not change the format. Each value matches it in only one way. */
  createValuePattern(): string {
    const patterns = ["null", ...(this.#hasBoolean ? ["true", "false"] : [])];
    if (this.#sampleNumber !== undefined) {
      const scale = Math.min(this.#scale, MAX_DECIMAL_SCALE - 3);
      const digitCount = Math.min(
        Math.floor(this.#maxMagnitude).toFixed(0).length,
        EXACT_DOUBLE_DIGITS - scale,
      );
      const sign = scale > 0 || this.#sampleNumber < 0 ? "-?" : "";
      patterns.push(
        `${sign}(?:0|[1-9]\\d{0,${digitCount - 1}})${scale > 0 ? `(?:\\.\\d{1,${scale}})?` : ""}`,
      );
    }
    if (this.#wordCount >= MAX_DISTINCT_COUNT) return [...patterns, '"[^"\\\\\\0-\\x1f]*"'].join("|");
    const samples = this.#valueCount >= MAX_DISTINCT_COUNT ? [...this.#dateSamples.values()] : [];
    const dates = ISO_PATTERNS.filter(({ regExp }) => samples.some((text) => regExp.test(text)));
    const literals = this.#seenTexts
      .values()
      .take(MAX_DISTINCT_COUNT)
      .filter((text) => text.length <= MAX_LITERAL_LENGTH && !dates.some(({ regExp }) => regExp.test(text)))
      .map((text) => RegExp.escape(JSON.stringify(text)));
    return [...patterns, ...dates.map(({ source }) => `"${source}"`), ...literals].join("|");
  }

  inferFormat(): FieldFormat {
    const hasNumber = this.#sampleNumber !== undefined;
    const hasText = this.#wordCount + this.#valueCount > 0;
    if (this.#hasNested || (this.#hasBoolean && (hasNumber || hasText))) return JSON_FORMAT;
    if (this.#hasBoolean) {
      const convert = (value: unknown) => (typeof value === "boolean" ? value : null);
      return { sqlType: "BOOLEAN", isConverted: this.#hasPlaceholder, convert };
    }
    const textFormat = { sqlType: "VARCHAR", isConverted: hasNumber, convert: String };
    if (this.#options.text?.includes(this.#name) || !(hasNumber || hasText)) return textFormat;
    if (!hasText) return this.#createNumberFormat(".");
    const texts = new Set(this.#seenTexts.values().filter((text) => !isMissing(text)));
    const canBeVersions = !hasNumber && !this.#options.decimal && !isAmountName(this.#name);
    if (
      canBeVersions &&
      texts.size < MAX_DISTINCT_COUNT &&
      findRespelledValue(texts) &&
      isVersionSequence(texts)
    )
      return textFormat;
    const untypedFormat = hasNumber ? JSON_FORMAT : textFormat;
    if (this.#wordCount >= Math.min(this.#valueCount, MAX_DISTINCT_COUNT)) return untypedFormat;

    const [amounts, dates] = [[...this.#amountSamples.values()], [...this.#dateSamples.values()]];
    const profile = inferColumnProfile(this.#name, [...amounts, ...dates, this.#sampleNumber]);
    if (dates.length > 0) {
      const { dateOrder = profile.dateOrder } = this.#options;
      const isDecided = profile.type === "date" || (dateOrder && amounts.length === 0 && !hasNumber);
      return isDecided ? this.#createDateFormat(dateOrder) : untypedFormat;
    }
    // Among numbers, a long integer is text only because a double would round it.
    const areLongIntegers = hasNumber && amounts.every((text) => /^-?[1-9]\d{15,}$/.test(text));
    if (profile.type === "code" && !areLongIntegers) return textFormat;
    const mark = this.#resolveDecimalMark(profile, amounts);
    if (!mark) return untypedFormat;
    const format = this.#createNumberFormat(mark);
    if (this.#wordCount === 0) return format;
    // The amounts beside a word can be summed once its rows are filtered out. Beside `14A`, `12B` is a label.
    if (profile.type !== "amount" || !amounts.every((text) => parseWrittenNumber(text))) return untypedFormat;
    const convert = (value: unknown) =>
      isMissing(value) ? null : serializeValue(parseAmount(value, mark) ?? value);
    return { sqlType: "JSON", isConverted: true, convert };
  }

  /** Returns `undefined` if the amounts are ambiguous, or mix units. */
  #resolveDecimalMark(profile: ColumnProfile, amounts: readonly string[]): DecimalMark | undefined {
    const { decimal } = this.#options;
    if (profile.undecidedValue ? !decimal : profile.type === "text") return undefined;
    const mark = decimal ?? profile.decimalMark ?? ".";
    const units = new Set(amounts.filter((text) => parseAmount(text, mark) !== 0).map(getAmountUnit));
    if (!units.has("%")) units.delete("");
    return units.size <= 1 && amounts.every((text) => parseAmount(text, mark) !== undefined)
      ? mark
      : undefined;
  }

  #createNumberFormat(mark: DecimalMark): FieldFormat {
    let scale = this.#scale;
    let integerDigits = this.#maxMagnitude.toFixed(0).length;
    for (const text of this.#amountSamples.values()) {
      const literal = toDecimalLiteral(text, mark) ?? "";
      const [, integer = "", fraction = "", exponent = "0"] = /(\d*)\.?(\d*)(?:e(.*))?$/i.exec(literal) ?? [];
      // A sample's exponent bounds no other value's. That of a magnitude such as `M` does.
      const isFloat =
        /\d[eE][-+]?\d|\.[eE]/.test(text) || (fraction.length > MAX_DECIMAL_SCALE && text.length < 20);
      scale = Math.max(scale, isFloat ? Number.POSITIVE_INFINITY : fraction.length - Number(exponent));
      integerDigits = Math.max(integerDigits, integer.length + Number(exponent));
    }
    const digitCount = integerDigits + scale;
    let sqlType = `DECIMAL(${digitCount > 18 ? 38 : 18},${scale})`;
    if (digitCount > 38) sqlType = "DOUBLE";
    else if (scale === 0 && digitCount <= 18) sqlType = "BIGINT";
    const isDecimal = sqlType.startsWith("DECIMAL");
    function convert(value: unknown): string | number | null {
      if (typeof value === "number") return isDecimal ? String(value) : value;
      return sqlType === "DOUBLE"
        ? (parseAmount(value, mark) ?? null)
        : (toDecimalLiteral(String(value), mark) ?? null);
    }
    return { sqlType, isConverted: this.#seenTexts.size > 0, convert };
  }

  #createDateFormat(order: DateOrder = "dmy"): FieldFormat {
    const samples = [...this.#dateSamples.values()].map((text) => ({
      text,
      iso: toIsoDate(text, order) ?? "",
    }));
    const forms = new Set(samples.map(({ iso }) => getDateForm(iso)));
    if (this.#wordCount > 0) forms.add("VARCHAR");
    const sqlType = ["VARCHAR", "TIMESTAMPTZ", "TIMESTAMP"].find((form) => forms.has(form)) ?? "DATE";
    const isConverted =
      this.#hasPlaceholder ||
      (sqlType !== "VARCHAR" && forms.size > 1) ||
      samples.some(({ text, iso }) => !isPrintedDate(text, iso));
    const format = { kind: "date", sqlType, order } as const;
    const convert = (value: unknown) =>
      isConverted ? toAppendedDate(convertCell(String(value), format), sqlType) || null : String(value);
    return { sqlType, isConverted, convert };
  }
}
