import type { JsonObject } from "../../../common/json.ts";
import { toText } from "../../../common/text.ts";
import { parseNumber } from "../../../values/numbers.ts";
import { getFieldLabel } from "../../fields/render-value.ts";
import { localizeCounts } from "../../localize.ts";
import { describeOmittedColumns } from "./draw.ts";
import type { TableSlice } from "./select.ts";

/** Full-width signs count, since some spreadsheets fold them. */
const SIGN = "[=+\\-@＝＋－＠]";
const STARTS_FORMULA = new RegExp(`^(?:[\\t\\r]|[\\s\\p{Cc}\\p{Cf}]*${SIGN})`, "u");
/** Where the list separator is a semicolon, a spreadsheet starts a new cell or row here, in spite of our quotes. */
const INNER_FORMULA = new RegExp(`([;\\t\\r\\n])(?=[ "]*${SIGN})`, "g");
const NEEDS_QUOTES = /[",;\t\r\n]|^\s|\s$/;

function formatCsvCell(value: unknown): string {
  const text = toText(value ?? undefined);
  // A negative number is no formula, and must stay a number.
  if (text.startsWith("-") && text === text.trim() && parseNumber(text) !== undefined) return text;
  const escaped = (STARTS_FORMULA.test(text) ? "'" : "") + text.replace(INNER_FORMULA, "$1'");
  return NEEDS_QUOTES.test(escaped) ? `"${escaped.replaceAll('"', '""')}"` : escaped;
}

/** Returns one line for each of `rows`, with the values as they came. */
export function formatCsvRows(rows: readonly unknown[][]): string {
  return rows.map((row) => `${row.map(formatCsvCell).join(",") || '""'}\r\n`).join("");
}

/** Returns the line of the displayed headers. The byte order mark makes Excel read the file as UTF-8. */
export function formatCsvHeader(fields: TableSlice["fields"], hints: JsonObject = {}): string {
  return `\uFEFF${formatCsvRows([fields.map(({ name }) => getFieldLabel(name, hints))])}`;
}

/** Returns the end of the file: `notes` and the count of omitted columns, after an empty line. */
export function formatCsvNotes(notes: readonly string[], omittedCount: number, locale: string): string {
  const allNotes = omittedCount > 0 ? [...notes, `${describeOmittedColumns(omittedCount)}.`] : notes;
  if (allNotes.length === 0) return "";
  return `\r\n${formatCsvRows(allNotes.map((note) => [`Note: ${localizeCounts(note, locale)}`]))}`;
}

export function toCsv(
  { fields, rows, omitted }: TableSlice,
  hints: JsonObject = {},
  notes: readonly string[] = [],
  locale = "en-US",
): string {
  return formatCsvHeader(fields, hints) + formatCsvRows(rows) + formatCsvNotes(notes, omitted, locale);
}

const MAX_NAME_PART_LENGTH = 60;

function toSlug(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, MAX_NAME_PART_LENGTH).join("");
}

/** Returns the words for a filter's value. A checked box is named by its key, and an unchecked one not at all. */
function listFilterWords(key: string, value: unknown): string[] {
  if (value instanceof Object) return Object.values(value).flatMap((item) => listFilterWords(key, item));
  if (typeof value === "boolean") return value ? [key] : [];
  return [toText(value ?? undefined)];
}

/** Returns a name such as `orders-texas.csv`, from the title, the applied filter values and the search. */
export function toCsvFileName(title: string, filters: JsonObject = {}, search = ""): string {
  const filterWords = Object.entries(filters).flatMap(([key, value]) => listFilterWords(key, value));
  const parts = [toSlug(title) || "table", toSlug(filterWords.join(" ")), toSlug(search)];
  const characters = [...parts.filter(Boolean).join("-")];
  // File systems allow 255 bytes.
  while (new TextEncoder().encode(characters.join("")).length > 240) characters.pop();
  return `${characters.join("")}.csv`;
}
