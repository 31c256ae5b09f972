// Finds rows by their raw values and by the text that the reader sees.
import type { JsonObject } from "../../../common/json.ts";
import { toText } from "../../../common/text.ts";
import { getLastDigitScale } from "../../../values/format.ts";
import { createDigitFormatter } from "../../../values/format-digits.ts";
import { isEmpty } from "../../../values/missing.ts";
import { parseSearch, type SearchTerm, toSearchText } from "../../../values/search.ts";
import type { Field } from "../../fields/field.ts";
import { createFieldFormatter, getFieldSetting } from "../../fields/render-value.ts";
import type { Rows } from "../../rows.ts";

/** Between them, these print every symbol, suffix and month name that a format has. */
const NUMBER_SAMPLES = [
  1e-12,
  1234.5,
  ...Array.from({ length: 15 }, (_, power) => [10 ** power, -2.5 * 10 ** power]).flat(),
];
const DATE_SAMPLES = Array.from({ length: 12 }, (_, month) =>
  new Date(Date.UTC(2000, month, 1, month * 2, 0, 1, 1)).toISOString(),
).flatMap((time) => [time, time.slice(0, 10), time.slice(0, 7)]);
/** Bounds the cache of a column whose values rarely repeat. */
const MAX_CACHED_TEXTS = 20_000;

/** An inline image is no text, and its base64 would match almost anything. */
export function toSearchable(value: unknown): string {
  const text = toText(value ?? undefined);
  return text.startsWith("data:image/") ? "" : text;
}

/** Returns the factor that turns a number into its displayed digits, if the field prints digits in full. */
function getDigitScale({ name, format, decimals }: Field, hints: JsonObject): number | undefined {
  if (getFieldSetting(hints, "fieldFormat", name) !== undefined) return undefined;
  if (!format) return 10 ** (decimals ?? 0);
  return format.type === "date" || format.type === "text" || format.compact
    ? undefined
    : getLastDigitScale(format);
}

/** Whether `value` certainly prints without `digits`. Formatting every value instead makes a search five times slower. */
function lacksDigits(value: unknown, digitScale: number, digits: string): boolean {
  if (typeof value !== "number") return false;
  const scaled = Math.abs(value) * digitScale;
  const rounded = Math.round(scaled);
  const isExact = rounded > 0 && rounded < 1e15 && Math.abs(scaled - rounded) <= rounded * 1e-15;
  return isExact && !String(rounded).includes(digits);
}

/** Returns a test of whether a row's displayed text contains `word`, unless the raw text already decides that. */
type CreateCellTest = (word: string) => ((row: number) => boolean) | undefined;

export function parseTableSearch(search: string, locale: string): SearchTerm[] {
  return parseSearch(search, !createDigitFormatter(locale)(1.5).includes(","));
}

/** Searches the displayed text of a field. Returns `undefined` if the field displays its raw text. */
export function createDisplaySearch(field: Field, hints: JsonObject, locale: string) {
  const formatValue = createFieldFormatter(field, hints, locale);
  if (!formatValue) return undefined;
  const samples: unknown[] = field.format?.type === "date" ? DATE_SAMPLES : NUMBER_SAMPLES;
  const symbols = toSearchText(samples.map(formatValue).join(" "));
  const keepsDigits = !field.format && !field.isRounded;
  const keepsPoint =
    keepsDigits &&
    getFieldSetting(hints, "fieldFormat", field.name) === undefined &&
    createDigitFormatter(locale)(1.5) === "1.5";
  const isNumeric = field.format !== undefined || field.type !== "text";
  const texts = new Map<unknown, string>();

  const getText = (value: unknown): string => {
    let text = texts.get(value);
    if (text !== undefined) return text;
    const isSearchable = !isEmpty(value) && (typeof value !== "string" || toSearchable(value) !== "");
    text = isSearchable ? toSearchText(formatValue(value)) : "";
    if (texts.size < MAX_CACHED_TEXTS) texts.set(value, text);
    return text;
  };

  /** Whether the displayed text can contain `word` where the raw text does not. */
  function canContain(word: string): boolean {
    if (keepsDigits && /^\d+$/.test(word)) return false;
    if (keepsPoint && /^\d*\.\d*[1-9]$/.test(word)) return false;
    return !isNumeric || word.split(/\p{Nd}+/u).every((piece) => symbols.includes(piece));
  }
  return { getText, canContain };
}

function createColumnSearch(
  field: Field,
  values: readonly unknown[],
  hints: JsonObject,
  locale: string,
): CreateCellTest | undefined {
  const display = createDisplaySearch(field, hints, locale);
  if (!display) return undefined;
  const { getText, canContain } = display;
  const digitScale = getDigitScale(field, hints);
  return (word) => {
    if (!canContain(word)) return undefined;
    const digits = word.replace(/\D/g, "").replace(/^0+/, "");
    return (row) =>
      !(digitScale && lacksDigits(values[row], digitScale, digits)) && getText(values[row]).includes(word);
  };
}

/** Returns a function that gives the indexes of the rows that contain every word of `search`. */
export function createRowFinder(rows: Rows, fields: Field[], hints: JsonObject) {
  let rawTexts: string[] | undefined;

  return (search: string, locale: string): Uint32Array => {
    const found = new Uint32Array(rows.count);
    if (search === "") return found.map((_, row) => row);
    const values = fields.map(({ name }) => rows.values(name));
    rawTexts ??= Array.from({ length: rows.count }, (_, row) =>
      toSearchText(values.map((column) => toSearchable(column[row])).join(" ")),
    );
    const columns = fields.flatMap(
      (field) => createColumnSearch(field, rows.values(field.name), hints, locale) ?? [],
    );
    // Formatting is the expensive step, so the words that need none of it reject rows first.
    const terms = parseTableSearch(search, locale)
      .map(({ word, matches }) => ({
        matches,
        cellTests: columns.flatMap((createTest) => createTest(word) ?? []),
      }))
      .sort((a, b) => a.cellTests.length - b.cellTests.length);
    let count = 0;
    rawTexts.forEach((text, row) => {
      if (terms.every(({ matches, cellTests }) => matches(text) || cellTests.some((test) => test(row)))) {
        found[count++] = row;
      }
    });
    return found.slice(0, count);
  };
}
