// The rows of a delimited file or a sheet, before any of them is a header, a record or a total.
import { Refusal } from "../../../common/errors.ts";
import { toIsoDate } from "../../../values/dates.ts";
import { parseWrittenNumber } from "../../../values/numbers.ts";

/** How many rows that are not blank decide the separator and the header. */
export const SAMPLE_ROW_COUNT = 100;

export interface Row {
  /** Trimmed. */
  cells: string[];
  /** The line on which the row starts, or its number in a sheet. Counted from 1. */
  line: number;
}

/** A cell that a note or an error cites. */
export interface Citation {
  text: string;
  line: number;
}

/** A cell is a slice of a chunk of the file, and keeps that whole chunk in memory. Its copy does not. */
export const copyText = (text: string) => structuredClone(text);
export const isBlankRow = ({ cells }: Row) => !cells.some(Boolean);
export const countFilledCells = ({ cells }: Row) => cells.filter(Boolean).length;
export const createRowCitation = ({ cells, line }: Row): Citation => ({
  text: cells.filter(Boolean).join(" "),
  line,
});

/** Whether `cell` is a number or a date in any notation. */
export function isValue(cell: string): boolean {
  return Boolean(parseWrittenNumber(cell) ?? toIsoDate(cell, "dmy") ?? toIsoDate(cell, "mdy"));
}

/** Whether two rows are equal, ignoring case and trailing empty cells. */
export function hasEqualCells(cells: readonly string[], otherCells: readonly string[]): boolean {
  for (let index = 0; index < Math.max(cells.length, otherCells.length); index++) {
    const cell = cells[index] ?? "";
    const other = otherCells[index] ?? "";
    if (cell.length !== other.length || cell.toLowerCase() !== other.toLowerCase()) return false;
  }
  return true;
}

/** Returns the first `count` rows that are not blank. */
export function takeSample<Item extends Row>(rows: Iterable<Item>, count = SAMPLE_ROW_COUNT) {
  const sample: (Item & { isAfterBlank: boolean })[] = [];
  let isAfterBlank = false;
  for (const row of rows) {
    if (!isBlankRow(row) && sample.push({ ...row, isAfterBlank }) === count) break;
    isAfterBlank = isBlankRow(row);
  }
  return sample;
}

/** Returns the most frequent of `values`. The larger one wins a tie. */
export function findMode(values: readonly number[]): { value: number; frequency: number } {
  const groups = [...Map.groupBy(values, (value) => value)];
  const [value = 0, members = []] = groups.sort((a, b) => b[1].length - a[1].length || b[0] - a[0])[0] ?? [];
  return { value, frequency: members.length };
}

export function createLineError(line: number, problem: string): Refusal {
  return new Refusal("UNREADABLE_FILE", { message: `Line ${line} ${problem}` });
}
