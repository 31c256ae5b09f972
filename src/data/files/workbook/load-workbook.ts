// Loads a sheet by the rules of a delimited file, from the text of its cells.
import { sortNotes } from "../../../common/notes.ts";
import { type DecimalMark, parseWrittenNumber } from "../../../values/numbers.ts";
import { DAY_MS } from "../../../values/periods.ts";
import type { OperationContext } from "../../engine/process/context.ts";
import type { ReadOptions } from "../options.ts";
import { type LoadedTable, loadRows } from "../tabular/load-rows.ts";
import { applyMergedRanges } from "./merged-cells.ts";
import { readWorkbookSheet } from "./read-sheet.ts";

/** A spreadsheet shows this many digits. Further ones are the error of its arithmetic. */
const SIGNIFICANT_DIGITS = 15;
/** A time up to this far from the epoch is a time of day or a duration. */
const MAX_DURATION_MS = 60 * DAY_MS;

const needsComma = (value: unknown) =>
  typeof value === "string" && value.includes(",") && Number.isNaN(parseWrittenNumber(value)?.["."]);
const isAmbiguousText = (value: unknown) =>
  typeof value === "string" &&
  /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(value) &&
  parseWrittenNumber(value) !== undefined;

function formatDate(date: Date, epochMs: number, hasTime: boolean): string {
  // A day number is a double, so a whole second can arrive as 999 ms.
  const time = date.getTime() + (date.getUTCMilliseconds() === 999 ? 1 : 0);
  const iso = new Date(time).toJSON()?.replace(/(?:\.000)?Z$/, "") ?? "";
  const durationMs = time - epochMs;
  if (hasTime && durationMs >= 0 && durationMs < MAX_DURATION_MS)
    return String(Math.floor(durationMs / 3_600_000)).padStart(2, "0") + iso.slice(13);
  return hasTime ? iso : iso.slice(0, 10);
}

/** Returns the function that converts the cells of one column to text. */
function createCellFormatter(values: readonly unknown[], epochMs: number, decimal: DecimalMark | undefined) {
  const hasTime = values.some((value) => value instanceof Date && value.getTime() % DAY_MS !== 0);
  // Numeric cells take the decimal mark of the column's text cells.
  const mark = decimal ?? (values.some(needsComma) ? "," : ".");
  return (value: unknown): string => {
    if (value instanceof Date) return formatDate(value, epochMs, hasTime);
    if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
    return String(Number(value.toPrecision(SIGNIFICANT_DIGITS))).replace(".", mark);
  };
}

export async function loadWorkbook(
  context: OperationContext,
  { path, options }: { path: string; options: ReadOptions },
  tableName: string,
): Promise<LoadedTable> {
  context.reportProgress({ fraction: 0, message: "Reading the workbook" });
  const { values, mergedRanges, epochMs, notes } = await readWorkbookSheet(
    path,
    options.sheet,
    context.limits.workbookBytes,
  );
  context.signal.throwIfAborted();
  // The whole sheet decides a text cell such as `1.500`, as a whole file does.
  const hasAmbiguousText = values.some((cells) => cells.some(isAmbiguousText));
  const hasDecimalCommas = hasAmbiguousText && values.some((cells) => cells.some(needsComma));
  const { decimal = hasDecimalCommas ? "," : undefined } = options;
  const formatters = Array.from(values[0] ?? [], (_, column) =>
    createCellFormatter(
      values.map((cells) => cells[column]),
      epochMs,
      decimal,
    ),
  );
  // A table often has a margin of empty columns on its left.
  const margin = Math.max(
    0,
    formatters.findIndex((_, column) => values.some((cells) => cells[column] !== null)),
  );
  const rows = values.splice(0).map((cells, index) => ({
    cells: formatters.slice(margin).map((format, column) => format(cells[margin + column])),
    line: index + 1,
  }));
  const ranges = mergedRanges.map((range) => ({
    ...range,
    firstColumn: range.firstColumn - margin,
    lastColumn: range.lastColumn - margin,
  }));
  applyMergedRanges(rows, ranges, options.headerLine);
  const table = await loadRows(
    context,
    { rows, options, decimalPoint: hasAmbiguousText ? "default" : "fixed" },
    tableName,
  );
  return { ...table, notes: sortNotes([...notes, ...table.notes]) };
}
