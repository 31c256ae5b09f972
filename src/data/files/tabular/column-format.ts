// Decides each column's type and notation from its statistics, and converts its cells.
import { Refusal } from "../../../common/errors.ts";
import type { Note } from "../../../common/notes.ts";
import { pluralizeCount, quoteValue, quoteValues } from "../../../common/text.ts";
import { type DateOrder, parseDate, toIsoDate } from "../../../values/dates.ts";
import { isMissing } from "../../../values/missing.ts";
import { getConventionalDateOrder } from "../../../values/notation.ts";
import {
  type DecimalMark,
  parseAmount,
  parseWrittenNumber,
  toDecimalLiteral,
} from "../../../values/numbers.ts";
import type { ReadOptions } from "../options.ts";
import { findRespelledValue, isAmountName, isVersionSequence } from "./code-values.ts";
import {
  BOOLEAN,
  type ColumnStatistics,
  MAX_DISTINCT_COUNT,
  OVERFLOWING_TIME,
  splitLedgerSuffix,
} from "./column-statistics.ts";
import type { Citation } from "./rows.ts";

/** The cells that are null in a text column. */
export const NULL_TEXTS = ["\\N", "#N/A", "NULL"];
/** More decimals come from floating-point arithmetic, and not from money. */
export const MAX_DECIMAL_SCALE = 9;
const JSON_DECIMAL = /^-?(?:0|[1-9]\d{0,14})(?:\.\d{1,20})?$/;
const DATE_ORDER_NAMES = { dmy: "day first", mdy: "month first", ymd: "year first" };

export type ColumnFormat = { sqlType: string; hasWrittenValues?: boolean } & (
  | { kind: "empty" | "verbatim" | "text" | "boolean" | "serialDate" }
  | { kind: "number"; mark: DecimalMark; negativeSide: string }
  | { kind: "date"; order: DateOrder }
);

export interface TypingSettings {
  options: ReadOptions;
  /**
   * Applies to a number such as `1.234` that its own column does not decide. `default`: the point, unless another
   * column proves the comma. `fixed`: the point, as in a sheet's numeric cells.
   */
  decimalPoint?: "default" | "fixed";
}

export interface Typing {
  formats: ColumnFormat[];
  notes: Note[];
  /** Set if a notation is undecided. `formats` then holds a provisional one. */
  error?: Refusal;
}

const formatCitation = ({ text, line }: Citation) => `${quoteValue(text)} on line ${line}`;

function getKind(column: ColumnStatistics): ColumnFormat["kind"] {
  if (column.isText) return column.isVerbatim ? "verbatim" : "text";
  const [wordCount, numberCount, dateCount] = [
    column.words.values.size,
    column.numbers.values.size,
    column.dates.values.size,
  ];
  if (column.hasBareExponent && column.numbers.proofs.size === 0 && !column.numbers.ambiguous) return "text";
  if (numberCount > 0 && numberCount >= wordCount + dateCount) return "number";
  if (dateCount > 0 && dateCount >= wordCount + numberCount) return "date";
  if (numberCount + dateCount > 0) return "text";
  if (wordCount > 0)
    return column.words.values.values().every((word) => BOOLEAN.test(word)) ? "boolean" : "text";
  // A year without figures holds only dots or dashes.
  return column.placeholders.values().some((cell) => /\p{L}/u.test(cell)) ? "text" : "empty";
}

/** Returns a guess at whether a column of numbers holds codes, if its values allow both readings. */
function guessCodes({ name, numbers, words, dates, dottedPairs }: ColumnStatistics) {
  if (isAmountName(name)) return undefined;
  if (!words.first && !dates.first && numbers.first && [...numbers.shapes].join() === "(999)")
    return {
      isCode: true,
      evidence: `every value has three digits in brackets, as ${formatCitation(numbers.first)} has`,
    };
  const value = dottedPairs.size < MAX_DISTINCT_COUNT && findRespelledValue(dottedPairs);
  if (!value) return undefined;
  const hasVersionShapes = numbers.shapes.values().every((shape) => /^\d\d?(?:\.\d\d?)?$/.test(shape));
  return {
    isCode: hasVersionShapes && !dates.first && isVersionSequence(dottedPairs.union(words.values)),
    evidence: `both ${value} and ${value}0 occur`,
  };
}

function getNumberType(
  { magnitudes, hasExponent, hasLongDecimal }: ColumnStatistics,
  mark: DecimalMark,
): string {
  const { scale, integerDigits } = magnitudes[mark];
  if (hasExponent || (scale > MAX_DECIMAL_SCALE && !hasLongDecimal)) return "DOUBLE";
  if (integerDigits + scale > 38) return "JSON";
  if (integerDigits + scale > 18) return `DECIMAL(38,${scale})`;
  return scale === 0 ? "BIGINT" : `DECIMAL(18,${scale})`;
}

function getDateType({ dateForms }: ColumnStatistics): string {
  if (dateForms.has("month")) return "VARCHAR";
  if (dateForms.has("zoned")) return "TIMESTAMPTZ";
  return dateForms.has("local") ? "TIMESTAMP" : "DATE";
}

/** A mark such as `(D)` occurs in many columns, and gets one note. */
function createUnparsedValueNotes(
  unparsedValues: readonly (Citation & { name: string; kind: string })[],
): Note[] {
  return [...Map.groupBy(unparsedValues, ({ text }) => text).values()].flatMap(
    ([first, ...others]): Note[] => {
      if (!first) return [];
      const { name, kind, line, text } = first;
      const more = others.length > 0 ? `, as in ${pluralizeCount(others.length, "more column")}` : "";
      return [
        {
          code: "VALUE_NOT_PARSED",
          severity: "warning",
          columns: [first, ...others].map((value) => value.name),
          modelText: `Column ${quoteValue(name)} holds ${kind}s, but line ${line} has ${quoteValue(text)}${more}. If that means no value, list it in "missing".`,
          readerText: `Some values${others.length > 0 ? "" : ` of ${quoteValue(name)}`} could not be read as ${kind}s.`,
        },
      ];
    },
  );
}

/** A column's own cells decide its notation. Failing that, the other columns do, and then a convention. */
export function inferFormats(
  columns: readonly ColumnStatistics[],
  { options, decimalPoint }: TypingSettings,
): Typing {
  const notes: Note[] = [];
  const unparsedValues: Parameters<typeof createUnparsedValueNotes>[0][number][] = [];
  let error: Refusal | undefined;
  const kinds = columns.map(getKind);
  const selectColumns = (kind: string) => columns.filter((_, index) => kinds[index] === kind);
  const provenMarks = new Set(selectColumns("number").flatMap(({ numbers }) => [...numbers.proofs.keys()]));
  const provenOrders = new Set(selectColumns("date").flatMap(({ dates }) => [...dates.proofs.keys()]));
  const getOnly = <Item>(items: Set<Item>) => (items.size === 1 ? [...items][0] : undefined);

  function addNote({ name }: ColumnStatistics, note: Note): void {
    notes.push({ ...note, columns: [name] });
  }

  /** Returns whether there is a cell that cannot be parsed. */
  function addFirstUnparsedValue(
    { name }: ColumnStatistics,
    kind: string,
    cells: (Citation | undefined)[],
  ): boolean {
    const [first] = cells.filter((cell) => cell !== undefined).sort((a, b) => a.line - b.line);
    if (first) unparsedValues.push({ ...first, name, kind });
    return first !== undefined;
  }

  function resolveNotation<Notation>(
    { name }: ColumnStatistics,
    { proofs, ambiguous }: { proofs: Map<Notation, Citation>; ambiguous?: Citation },
    notation: { option: string; advice: string; choices: [Notation, Notation]; fallback?: Notation },
    parse: (text: string, notation: Notation) => unknown,
  ): Notation {
    const { option, advice, choices, fallback } = notation;
    const [resolved = fallback] = proofs.keys();
    let problem: string | undefined;
    if (proofs.size > 1) {
      const cells = [...proofs.values()].sort((a, b) => a.line - b.line);
      problem = `${cells.map(formatCitation).join(" and ")} are written in opposite ways`;
    } else if (resolved === undefined && ambiguous)
      problem = `${formatCitation(ambiguous)} could mean ${choices.map((choice) => parse(ambiguous.text, choice)).join(" or ")}`;
    if (problem) {
      const message = `In column ${quoteValue(name)}, ${problem}. Set "${option}" to ${advice}, or list the column in "text".`;
      error ??= new Refusal("AMBIGUOUS_FILE", { path: option, message });
    }
    return resolved ?? choices[0];
  }

  function resolveDecimalMark(column: ColumnStatistics): DecimalMark {
    const { name, numbers, hasWholeNumber } = column;
    // Where commas mark decimals, they do not separate cells.
    const fallback =
      decimalPoint === "fixed"
        ? "."
        : (getOnly(provenMarks) ?? (decimalPoint && provenMarks.size === 0 ? "." : undefined));
    const advice = '"." or ",", whichever marks decimals in this file';
    const mark = resolveNotation<DecimalMark>(
      column,
      numbers,
      { option: "decimal", advice, choices: [".", ","], fallback },
      parseAmount,
    );
    const { ambiguous, proofs } = numbers;
    if (proofs.size === 0 && hasWholeNumber && ambiguous?.text.includes(mark) && decimalPoint !== "fixed") {
      addNote(column, {
        code: "DECIMAL_MARK_ASSUMED",
        severity: "warning",
        modelText: `In column ${quoteValue(name)}, ${formatCitation(ambiguous)} stands beside whole numbers, and was read as ${parseAmount(ambiguous.text, mark)}. If "${mark}" groups thousands, set "decimal" to "${mark === "." ? "," : "."}".`,
        readerText: `The ${mark === "." ? "point" : "comma"} in ${quoteValue(name)} was read as a decimal mark, but it could separate thousands.`,
      });
    }
    return mark;
  }

  function inferNumberFormat(column: ColumnStatistics): ColumnFormat {
    const { name, numbers, words, dates, ledgerSides } = column;
    const guess = options.decimal ? undefined : guessCodes(column);
    if (guess) {
      const outcome = guess.isCode
        ? 'They were kept as text. If they are numbers, set "decimal" to ".".'
        : 'They were read as one number. If they are versions or codes, list the column in "text".';
      addNote(column, {
        code: guess.isCode ? "CODES_ASSUMED" : "NUMBERS_ASSUMED",
        severity: "warning",
        modelText: `In column ${quoteValue(name)}, ${guess.evidence}. ${outcome}`,
        readerText: guess.isCode
          ? `The values of ${quoteValue(name)} look like versions or codes, and were not read as numbers.`
          : `Values of ${quoteValue(name)} that differ only in a trailing zero were read as the same number.`,
      });
      if (guess.isCode) return { kind: "text", sqlType: "VARCHAR" };
    }
    const units = [...column.units].filter((unit) => unit || column.units.has("%")).sort();
    if (units.length > 1) {
      addNote(column, {
        code: "MIXED_UNITS",
        severity: "warning",
        modelText: `Column ${quoteValue(name)} stays text, because it mixes units: ${quoteValues(units)}.`,
        readerText: `${quoteValue(name)} mixes units, so its values were not read as numbers.`,
      });
      return { kind: "text", sqlType: "VARCHAR" };
    }
    if (units[0]) {
      const modelText = `The numbers in column ${quoteValue(name)} are in ${units[0]}.`;
      addNote(column, { code: "COLUMN_UNIT", severity: "info", modelText });
    }
    const mark = options.decimal ?? resolveDecimalMark(column);
    const hasUnparsedValue = addFirstUnparsedValue(column, "number", [
      words.first,
      dates.first,
      numbers.proofs.get(mark === "." ? "," : "."),
    ]);
    if (column.canBeSerialDates && !hasUnparsedValue) {
      addNote(column, {
        code: "SERIAL_DATES_CONVERTED",
        severity: "info",
        modelText: `Column ${quoteValue(name)} holds a spreadsheet's day numbers, and was read as dates.`,
        readerText: `The numbers in ${quoteValue(name)} were read as spreadsheet dates.`,
      });
      return { kind: "serialDate", sqlType: "DATE" };
    }
    // A statement that marks only its credits lists charges as positive amounts.
    const negativeSide =
      ledgerSides.has("CR") && ledgerSides.has(undefined) && !ledgerSides.has("DR") ? "CR" : "DR";
    if (ledgerSides.has(negativeSide)) {
      const text = `Amounts marked ${negativeSide} in ${quoteValue(name)} were read as negative.`;
      addNote(column, { code: "LEDGER_SIGN_APPLIED", severity: "info", modelText: text, readerText: text });
    }
    return {
      kind: "number",
      sqlType: hasUnparsedValue ? "JSON" : getNumberType(column, mark),
      mark,
      negativeSide,
    };
  }

  function resolveDateOrder(column: ColumnStatistics): DateOrder {
    const { name, dates } = column;
    const convention = getConventionalDateOrder(dates.ambiguous?.text ?? "");
    const fallback = getOnly(provenOrders) ?? convention;
    const advice = '"dmy" (day first) or "mdy" (month first)';
    const order = resolveNotation<DateOrder>(
      column,
      dates,
      { option: "dateOrder", advice, choices: ["dmy", "mdy"], fallback },
      toIsoDate,
    );
    if (dates.proofs.size === 0 && dates.ambiguous && order !== convention) {
      const readerText = `The dates in ${quoteValue(name)} were read ${DATE_ORDER_NAMES[order]}, like those of another column.`;
      const modelText = `${readerText} If ${formatCitation(dates.ambiguous)} is not ${toIsoDate(dates.ambiguous.text, order)}, list the column in "text".`;
      addNote(column, { code: "DATE_ORDER_ASSUMED", severity: "warning", modelText, readerText });
    }
    return order;
  }

  function inferDateFormat(column: ColumnStatistics): ColumnFormat {
    const { name, words, numbers, futureDate, dateForms } = column;
    const order = options.dateOrder ?? resolveDateOrder(column);
    if (futureDate) {
      addNote(column, {
        code: "CENTURY_ASSUMED",
        severity: "warning",
        modelText: `In column ${quoteValue(name)}, ${formatCitation(futureDate)} was read as ${toIsoDate(futureDate.text, order)}, which is in the future. Two-digit years run from 1969 to 2068.`,
        readerText: `Some two-digit years in ${quoteValue(name)} were read as future years, and could be a century earlier.`,
      });
    }
    const sqlType = addFirstUnparsedValue(column, "date", [words.first, numbers.first])
      ? "VARCHAR"
      : getDateType(column);
    const hasWrittenValues = sqlType !== "VARCHAR" && (dateForms.size > 1 || column.hasUnprintableTime);
    return { kind: "date", sqlType, order, hasWrittenValues };
  }

  const formats = columns.map((column, index): ColumnFormat => {
    const kind = kinds[index] ?? "text";
    if (kind === "number") return inferNumberFormat(column);
    if (kind === "date") return inferDateFormat(column);
    return { kind, sqlType: kind === "boolean" ? "BOOLEAN" : "VARCHAR" };
  });
  return { formats, notes: [...notes, ...createUnparsedValueNotes(unparsedValues)], error };
}

function convertNumber(
  cell: string,
  { mark, negativeSide, sqlType }: ColumnFormat & { kind: "number" },
): string {
  const { amount, side } = splitLedgerSuffix(cell);
  const isUnparsed = sqlType === "JSON" && !Number.isFinite(parseWrittenNumber(amount)?.[mark]);
  const literal = isUnparsed ? undefined : toDecimalLiteral(amount, mark);
  if (literal === undefined) return JSON.stringify(cell);
  const isNegative = literal.startsWith("-") || side === negativeSide;
  // JSON allows no plus sign and no leading zero, and needs a digit before the point.
  return (isNegative ? "-" : "") + literal.replace(/^[-+]?0*(?=\d)|^[-+]/, "").replace(/^\./, "0.");
}

/** Converts ISO 8601 text to the subset that DuckDB casts: it needs seconds, and has no leap second or large offset. */
function toTimestampLiteral(iso: string): string {
  if (OVERFLOWING_TIME.test(iso)) return new Date(parseDate(iso)?.time ?? Number.NaN).toISOString();
  return iso.replace(/T\d\d:\d\d(?!:)/, "$&:00");
}

/** Returns text that DuckDB casts to `format.sqlType`, or `""` for null. */
export function convertCell(cell: string, format: ColumnFormat): string {
  if (format.kind === "verbatim") return cell;
  if (format.kind === "text") return NULL_TEXTS.includes(cell) ? "" : cell;
  if (format.kind === "number" && format.mark === "." && JSON_DECIMAL.test(cell)) return cell;
  if (isMissing(cell)) return "";
  if (format.kind === "number") return convertNumber(cell, format);
  if (format.kind === "serialDate")
    return new Date(Date.UTC(1899, 11, 30 + Number(cell))).toISOString().slice(0, 10);
  if (format.kind !== "date") return cell;
  const iso = toIsoDate(cell, format.order) ?? cell;
  return format.sqlType.startsWith("TIMESTAMP") ? toTimestampLiteral(iso) : iso;
}

/** Returns the JSON for the written column of a format that has one, or `null` in JSON. */
export function convertWrittenCell(cell: string, format: ColumnFormat): string {
  return JSON.stringify((format.kind === "date" && toIsoDate(cell, format.order)) || null);
}
