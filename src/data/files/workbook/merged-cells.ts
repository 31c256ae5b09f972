// A merged range has its value in its first cell. This gives it to the labels and records that the range covers.
import { countFilledCells, isValue, type Row } from "../tabular/rows.ts";
import type { CellRange } from "./read-sheet.ts";

const isYear = (cell: string) => /^(?:19|20)\d\d$/.test(cell);
const isAmount = (cell: string) => /^-?[\d.,]+$/.test(cell) && !isYear(cell);

/** Whether `upper` names groups of the columns that `lower` names, as `Q1` does above `Plan` and `Actual`. */
function isGroupRow(upper: Row, lower: Row, next: Row | undefined, spans: readonly CellRange[]): boolean {
  const firstColumn = lower.cells.findIndex(Boolean);
  const isTitle = countFilledCells(upper) === 1 && upper.cells.findIndex(Boolean) <= firstColumn;
  const groupsLabels = spans.some(
    (span) => lower.cells.slice(span.firstColumn, span.lastColumn + 1).filter(Boolean).length > 1,
  );
  const isSpanned = (index: number) =>
    spans.some((span) => index >= span.firstColumn && index <= span.lastColumn);
  // In a header of two rows, an ungrouped column has its label in only one of them.
  const hasSingleLabel = upper.cells.some(
    (cell, index) => !isSpanned(index) && !cell !== !lower.cells[index],
  );
  const precedesValues = !lower.cells.some(isValue) && Boolean(next?.cells.some(isValue));
  return groupsLabels && !isTitle && !lower.cells.some(isAmount) && (hasSingleLabel || precedesValues);
}

/** Joins the levels of a header into its last row. Returns the index of the first row below the header and titles. */
function mergeHeaderRows(
  rows: readonly Row[],
  ranges: readonly CellRange[],
  headerLine: number | undefined,
): number {
  const spansByRow = Map.groupBy(
    ranges.filter(({ firstColumn, lastColumn }) => lastColumn > firstColumn),
    ({ firstRow }) => firstRow,
  );
  let prefixes: string[] = [];
  for (const [index, row] of rows.entries()) {
    const { cells } = row;
    const spans = (spansByRow.get(index) ?? []).filter(({ firstColumn }) => cells[firstColumn]);
    const lower = rows[index + 1];
    const isGroup = lower && row.line !== headerLine && isGroupRow(row, lower, rows[index + 2], spans);
    const precedesHeader = headerLine ? row.line < headerLine : countFilledCells(row) < 2;
    if (!isGroup && prefixes.length === 0 && precedesHeader) continue;
    for (const { firstColumn, lastColumn } of spans) {
      for (let column = firstColumn + 1; column <= lastColumn && column < cells.length; column++)
        if (lower?.cells[column]) cells[column] = cells[firstColumn] ?? "";
    }
    const labels = cells.map((cell, column) => `${prefixes[column] ?? ""} ${cell}`.trim());
    row.cells = isGroup ? cells.map(() => "") : labels;
    if (isGroup) prefixes = labels;
    // A line such as `Period | 2024` may precede the header.
    else if (prefixes.length > 0 || headerLine || countFilledCells(row) * 2 > cells.length || index > 20)
      return index + 1;
  }
  return 0;
}

/** Changes `rows`, which start at the sheet's first row and column. */
export function applyMergedRanges(
  rows: readonly Row[],
  ranges: readonly CellRange[],
  headerLine: number | undefined,
): void {
  if (ranges.length === 0) return;
  const firstBodyRow = headerLine === 0 ? 0 : mergeHeaderRows(rows, ranges, headerLine);
  for (const { firstRow, lastRow, firstColumn } of ranges) {
    const cell = rows[firstRow]?.cells[firstColumn];
    if (!cell || firstRow < firstBodyRow) continue;
    // An amount would be summed once for each row. Only in the first column is a number a group's label.
    if (isAmount(cell) && rows[firstRow]?.cells.findIndex(Boolean) !== firstColumn) continue;
    for (const row of rows.slice(firstRow + 1, lastRow + 1))
      if (countFilledCells(row) > 0) row.cells[firstColumn] ||= cell;
  }
}
