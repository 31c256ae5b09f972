// Finds the header of a table among titles, comments and data, and names the columns.
import { Refusal } from "../../../common/errors.ts";
import type { Note } from "../../../common/notes.ts";
import { pluralizeCount, quoteValue, quoteValues } from "../../../common/text.ts";
import { isMissing } from "../../../values/missing.ts";
import { isUnit, parseWrittenNumber } from "../../../values/numbers.ts";
import type { ReadOptions } from "../options.ts";
import {
  countFilledCells,
  createRowCitation,
  findMode,
  hasEqualCells,
  isValue,
  type Row,
  SAMPLE_ROW_COUNT,
  takeSample,
} from "./rows.ts";

const MAX_TITLE_ROW_COUNT = 20;
export const MAX_COLUMN_COUNT = 2000;

export interface Header {
  /** As written. All are empty if the table has no header. */
  labels: string[];
  /** A distinct name for each label. */
  names: string[];
  /** The rows up to this line are no data. */
  lastLine: number;
  /** The rows above the header. */
  titles: Row[];
  notes: Note[];
}

type SampleRow = Row & { isAfterBlank: boolean };

const getExtent = (row: Row) => row.cells.findLastIndex(Boolean) + 1;
const hasOnlyLabels = (row: Row) => !row.cells.some(isValue);

/** Returns the indexes of the columns that mostly hold numbers or dates. */
function findValueColumns(rows: readonly Row[]): number[] {
  const lastRows = rows.slice(-MAX_TITLE_ROW_COUNT);
  const width = findMode(lastRows.map((row) => row.cells.length)).value;
  return Array.from({ length: width }, (_, index) => index).filter((index) => {
    const cells = lastRows.flatMap((row) => row.cells[index] || []);
    return cells.filter(isValue).length * 2 > cells.length;
  });
}

function findHeaderIndex(sample: readonly SampleRow[]): number {
  const extent = findMode(sample.map(getExtent).filter((count) => count > 1)).value;
  const isWide = (row: Row) => {
    const filledCount = countFilledCells(row);
    // An index column, or a last one, often has no label.
    const minExtent = hasOnlyLabels(row) && filledCount > 1 ? extent - 1 : extent;
    return getExtent(row) >= minExtent && (filledCount * 2 > extent || (extent === 2 && !row.cells[0]));
  };
  const candidates = sample.slice(0, MAX_TITLE_ROW_COUNT);
  const firstIndex = Math.max(0, candidates.findIndex(isWide));

  // A title can be as wide as the table. It is then separated from a full row of labels that has values below it.
  const laterIndex = candidates.findIndex((row, index) => {
    const [previous, first] = [sample[index - 1], sample[firstIndex]];
    if (index <= firstIndex || !previous || !first) return false;
    if (!hasOnlyLabels(row) || countFilledCells(row) < extent) return false;
    const isSeparated =
      row.isAfterBlank || /^#./.test(previous.cells[0] ?? "") || getExtent(previous) < extent;
    const valueColumns = findValueColumns(sample.slice(index + 1));
    const isData = (other: Row) =>
      getExtent(other) >= extent && valueColumns.every((column) => isValue(other.cells[column] ?? ""));
    const followsData = hasOnlyLabels(first) && sample.slice(firstIndex + 1, index).some(isData);
    const hasLabelsAboveValues = valueColumns.some((column) => !isMissing(row.cells[column]));
    return isSeparated && hasLabelsAboveValues && !followsData && !hasEqualCells(row.cells, first.cells);
  });
  return laterIndex === -1 ? firstIndex : laterIndex;
}

/** Years, or dates above numbers, label the columns of a pivot table. Other values suggest a row of data. */
function resemblesData(header: Row, body: readonly Row[]): boolean {
  const columns = findValueColumns(body);
  const isPeriod = (cell = "") =>
    /^(?:19|20)\d\d$/.test(cell) || (isValue(cell) && !parseWrittenNumber(cell));
  const isPivot = columns.every(
    (index) => isPeriod(header.cells[index]) && body.some((row) => !isPeriod(row.cells[index])),
  );
  return !isPivot && columns.every((index) => isValue(header.cells[index] ?? ""));
}

function isUnitsRow(row: Row, body: readonly Row[]): boolean {
  // `(12)` is a negative number.
  if (!row.cells.some(isUnit) || !hasOnlyLabels(row)) return false;
  const columns = findValueColumns(body);
  return row.cells.every((cell, index) => isMissing(cell) || (isUnit(cell) && columns.includes(index)));
}

/** Whether `row` has words wherever the rows of `body` have numbers and dates, as a header does. */
function resemblesHeader(row: Row, body: readonly Row[]): boolean {
  const columns = findValueColumns(body);
  const isLabel = (cell: string) => /^\p{L}/u.test(cell) && !isMissing(cell) && !/ \d|^inf/i.test(cell);
  const isData = ({ cells }: Row) =>
    columns.every((index) => isMissing(cells[index]) || isValue(cells[index] ?? ""));
  const areDistinct = new Set(row.cells).size === row.cells.length;
  const coversValues = columns.length > 0 && columns.every((index) => index < row.cells.length);
  return coversValues && areDistinct && row.cells.every(isLabel) && body.slice(0, 3).every(isData);
}

function assertUnambiguous(header: Row, body: readonly Row[]): void {
  const createError = ({ cells, line }: Row, advice: string) =>
    new Refusal("AMBIGUOUS_FILE", {
      path: "headerLine",
      message: `Line ${line}, ${quoteValue(cells.join(", "))}, could be the header or a row of data. Set "headerLine" to ${line} if it is the header, ${advice}.`,
    });
  const [second, ...rest] = body;
  if (second && resemblesHeader(second, rest) && !hasEqualCells(second.cells, header.cells))
    throw createError(second, `or else to ${header.line}`);
  if (resemblesData(header, body)) throw createError(header, "or to 0 if the file has none");
}

/** DuckDB's identifiers ignore case, so `Amount` and `amount` are the same name. */
export function makeNamesDistinct(labels: readonly string[], notes: Note[]): string[] {
  const baseNames = labels.map((label, index) => {
    const name = label.replaceAll("\0", "") || `column${index + 1}`;
    return /^vitrine:/i.test(name) ? name.replace(":", "_") : name;
  });
  const writtenKeys = new Set(baseNames.map((name) => name.toLowerCase()));
  const usedKeys = new Set<string>();
  return baseNames.map((baseName) => {
    const isTaken = (name: string) =>
      usedKeys.has(name.toLowerCase()) || (name !== baseName && writtenKeys.has(name.toLowerCase()));
    let name = baseName;
    for (let suffix = 2; isTaken(name); suffix++) name = `${baseName}_${suffix}`;
    if (name !== baseName) {
      const modelText = `Another column is also called ${quoteValue(baseName)}; it is named ${quoteValue(name)} here.`;
      notes.push({ code: "COLUMN_RENAMED", severity: "info", modelText });
    }
    usedKeys.add(name.toLowerCase());
    return name;
  });
}

function locateHeader(
  sample: readonly SampleRow[],
  { headerLine, keepAllRows }: ReadOptions,
): Omit<Header, "names"> {
  if (headerLine === 0) {
    const width = Math.max(1, ...sample.map((row) => row.cells.length));
    return { labels: new Array(width).fill(""), lastLine: 0, titles: [], notes: [] };
  }
  const index = headerLine ? sample.findIndex((row) => row.line === headerLine) : findHeaderIndex(sample);
  const header = sample[index];
  if (!header) {
    const message = headerLine
      ? `"headerLine" is ${headerLine}, but no row starts on that line.`
      : "The file is empty.";
    throw new Refusal("UNREADABLE_FILE", { message });
  }
  const [titles, body] = [sample.slice(0, index), sample.slice(index + 1)];
  const units = !keepAllRows && body[0] && isUnitsRow(body[0], body.slice(1)) ? body[0] : undefined;
  if (!headerLine && !units) assertUnambiguous(header, body);
  const notes: Note[] = [];
  if (titles[0]) {
    const modelText = `The header is on line ${header.line}, below ${quoteValue(createRowCitation(titles[0]).text)}.`;
    notes.push({ code: "HEADER_BELOW_TITLE", severity: "info", modelText });
  }
  if (units) {
    const modelText = `The line below the header gives units: ${quoteValues(units.cells.filter(Boolean))}.`;
    notes.push({ code: "UNITS_ROW_OMITTED", severity: "info", modelText });
  }
  return { labels: header.cells, lastLine: (units ?? header).line, titles, notes };
}

/** Finds the header in the first of `rows`. Throws if it is ambiguous, or if `options.text` names no column. */
export function findHeader(rows: Iterable<Row>, options: ReadOptions): Header {
  const header = locateHeader(takeSample(rows, SAMPLE_ROW_COUNT + (options.headerLine ?? 0)), options);
  if (header.labels.length > MAX_COLUMN_COUNT) {
    throw new Refusal("TOO_LARGE", {
      message: `The file has ${pluralizeCount(header.labels.length, "column")}, and the limit is ${pluralizeCount(MAX_COLUMN_COUNT, "column")}.`,
    });
  }
  const labels = header.labels.map((label) => label.replace(/\s+/g, " ").normalize());
  const names = makeNamesDistinct(labels, header.notes);
  const unknownName = options.text?.find((name) => !names.includes(name));
  if (unknownName !== undefined) {
    throw new Refusal("UNKNOWN_COLUMN", {
      path: "text",
      message: `"text" names ${quoteValue(unknownName)}, but the columns are ${quoteValues(names)}.`,
    });
  }
  return { ...header, names };
}
