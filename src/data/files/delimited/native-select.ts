// The SELECT with which DuckDB reads a file as it is, if SQL can convert every shape of cell that the scan has seen.
import type { DateOrder } from "../../../values/dates.ts";
import { toDecimalLiteral } from "../../../values/numbers.ts";
import { quoteIdentifier, quoteLiteral } from "../../plan.ts";
import { type ColumnFormat, NULL_TEXTS } from "../tabular/column-format.ts";
import { type ColumnStatistics, MAX_SHAPE_COUNT } from "../tabular/column-statistics.ts";
import { createReadCsvSql, getStoredColumns } from "../tabular/load-rows.ts";
import type { TableLayout, TableScan } from "../tabular/table-scan.ts";
import { type PlainDialect, parseDateShape } from "./row-pattern.ts";

const ISO_SHAPE = /^9999-99-99(?:[T ]99:99:99(?:\.9+)?(?:Z|[-+]99(?::99)?)?|T99:99)?$/;

/** Wraps the SQL of a cell's text in the SQL that makes it castable to the column's type. */
type Conversion = (cell: string) => string;

const keepCell: Conversion = (cell) => cell;
const listLiterals = (texts: Iterable<string>) => Array.from(texts, quoteLiteral).join(", ");
const createReplaceSql = (cell: string, replacements: readonly (readonly [string, string])[]) =>
  replacements.reduce((sql, pair) => `replace(${sql}, ${listLiterals(pair)})`, cell);

function getNumberConversion(column: ColumnStatistics, mark: "." | ","): Conversion | undefined {
  const shapes = [...column.numbers.shapes];
  const keptCharacters = `09-${column.hasExponent ? "eE+" : ""}${mark === "." ? "." : ""}`;
  // The decimal comma is replaced last, after the points that group thousands are removed.
  const replacements = [...new Set(shapes.join(""))]
    .filter((character) => !keptCharacters.includes(character))
    .sort((a, b) => Number(a === mark) - Number(b === mark) || a.localeCompare(b, "en"))
    .map((character) => [character, character === mark ? "." : "(−".includes(character) ? "-" : ""] as const);
  const isConvertible = (shape: string) =>
    replacements.reduce((text, [from, to]) => text.replaceAll(from, to), shape) ===
    toDecimalLiteral(shape, mark);
  if (!shapes.every(isConvertible)) return undefined;
  return (cell) => createReplaceSql(cell, replacements);
}

/** For numbers among which some cells are words. */
function getMixedConversion(column: ColumnStatistics, mark: "." | ","): Conversion | undefined {
  const { numbers, dates, words } = column;
  const convertNumber = getNumberConversion(column, mark);
  const isJson = (shape: string) => /^-?(?:0|9+)(?:\.\d+)?$/.test(toDecimalLiteral(shape, mark) ?? "");
  if (!convertNumber || dates.first || !words.first || !numbers.shapes.values().every(isJson))
    return undefined;
  const wordList = listLiterals([...words.values].sort());
  return (cell) =>
    `CASE WHEN ${cell} IN (${wordList}) THEN to_json(${cell})::VARCHAR ELSE ${convertNumber(cell)} END`;
}

function getStrptimeFormat(shape: string, columnOrder: DateOrder): string | undefined {
  const fields = parseDateShape(shape);
  const order = fields?.monthName ? (fields.monthName === fields.first ? "mdy" : "dmy") : columnOrder;
  if (!fields || fields.fraction || /[Z9]/.test(fields.zone) || (order === "ymd" && !fields.isYearFirst))
    return undefined;
  const { isYearFirst, last, separator, lastSeparator, timeSeparator, second, zone } = fields;
  const year = last.length === 4 ? "%Y" : "%y";
  const parts = isYearFirst ? ["%Y", "%m", "%d"] : order === "dmy" ? ["%d", "%m", year] : ["%m", "%d", year];
  const time = `${timeSeparator}${zone ? "%I" : "%H"}:%M${second ? ":%S" : ""}${zone ? " %p" : ""}`;
  return `${parts[0]}${separator}${parts[1]}${lastSeparator}${parts[2]}${timeSeparator ? time : ""}`;
}

function getDateConversion(
  column: ColumnStatistics,
  format: ColumnFormat & { kind: "date" },
): Conversion | undefined {
  const shapes = [...column.dates.shapes];
  // Beside other cells, ISO days stay text. A date in the year 0 counts as a word, but is converted.
  if (shapes.join() === "9999-99-99" && !column.words.values.values().some((word) => /0000|０/.test(word)))
    return keepCell;
  if (column.hasOverflowingTime || column.words.first || column.numbers.first) return undefined;
  if (format.sqlType === "VARCHAR") return shapes.join() === "9999-99" ? keepCell : undefined;
  if (shapes.every((shape) => ISO_SHAPE.test(shape))) return keepCell;
  const formats = new Set(shapes.map((shape) => getStrptimeFormat(shape, format.order)));
  // Of two formats, %Y could read a day or a two-digit year.
  const [only] = formats;
  const months = new Map(
    shapes
      .map(parseDateShape)
      .flatMap((fields) => (fields?.monthName ? [[fields.monthName, fields.monthNumber ?? ""]] : [])),
  );
  // `March` is replaced before its prefix `Mar`.
  const replacements = [...months].sort(([a], [b]) => b.length - a.length || a.localeCompare(b, "en"));
  return only && formats.size === 1 && !format.hasWrittenValues
    ? (cell) => `strptime(${createReplaceSql(cell, replacements)}, '${only}')`
    : undefined;
}

function getConversion(column: ColumnStatistics, format: ColumnFormat): Conversion | undefined {
  if (format.kind === "verbatim" || format.kind === "text") return keepCell;
  const sizes = [column.placeholders.size, column.numbers.shapes.size, column.dates.shapes.size];
  if (Math.max(...sizes) >= MAX_SHAPE_COUNT) return undefined;
  if (format.kind === "number")
    return (format.sqlType === "JSON" ? getMixedConversion : getNumberConversion)(column, format.mark);
  if (format.kind === "date") return getDateConversion(column, format);
  return format.kind === "serialDate" ? (cell) => `DATE '1899-12-30' + ${cell}::INTEGER` : keepCell;
}

/** `settings` are the arguments of `read_csv` for the dialect. A line that does not fit them is dropped. */
export function createNativeSelect(
  path: string,
  scan: TableScan,
  columns: TableLayout["columns"],
  { paddedColumns, guardedColumns }: PlainDialect,
  settings: string,
): string | undefined {
  const readTypes = scan.columns.map(() => "VARCHAR");
  const selection: string[] = [];
  // The reader compares faster than an expression does, but it does so in every column.
  const readerNullTexts = [
    "",
    ...scan.missingTexts,
    ...(scan.columns.some(({ isVerbatim }) => isVerbatim) ? [] : NULL_TEXTS),
  ];
  for (const { index, name, format, sqlType, isWritten } of getStoredColumns({ columns })) {
    const column = scan.columns[index];
    const convert = column && getConversion(column, format);
    if (!convert) return undefined;
    const trimmed = paddedColumns.has(index) ? `trim(c${index}, ' ')` : `c${index}`;
    const text = guardedColumns.has(index)
      ? `(CASE WHEN starts_with(${trimmed}, '="') THEN ${trimmed}[3:-2] WHEN starts_with(${trimmed}, '''') THEN ${trimmed}[2:] ELSE ${trimmed} END)`
      : trimmed;
    const ownNullTexts = format.kind === "text" ? NULL_TEXTS : [...column.placeholders].sort();
    const nullTexts =
      text !== `c${index}`
        ? [...readerNullTexts, ...ownNullTexts]
        : ownNullTexts.filter((other) => !readerNullTexts.includes(other));
    const cell =
      nullTexts.length > 0 ? `CASE WHEN ${text} NOT IN (${listLiterals(nullTexts)}) THEN ${text} END` : text;
    let value = convert(cell);
    if (isWritten) {
      const hasShortOffset = column.dates.shapes.values().some((shape) => /:.*[-+]99$/.test(shape));
      const iso = hasShortOffset ? `regexp_replace(${cell}, '(:.*[-+]\\d\\d)$', '\\1:00')` : cell;
      value = `coalesce('"' || replace(${iso}, ' ', 'T') || '"', 'null')`;
    }
    // The reader's own cast is the fastest.
    if (value === `c${index}` && !format.hasWrittenValues) readTypes[index] = sqlType;
    selection.push(`(${value})::${sqlType} AS ${quoteIdentifier(name)}`);
  }
  return `SELECT ${selection.join(", ")} FROM ${createReadCsvSql(path, readTypes, `${settings}, nullstr = [${listLiterals(readerNullTexts)}], ignore_errors = true`)}`;
}
