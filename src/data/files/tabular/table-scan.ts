// The first pass over the rows below a header: it separates data from totals and footers, and collects statistics.
import { type Note, sortNotes } from "../../../common/notes.ts";
import { pluralizeCount, quoteValue, quoteValues } from "../../../common/text.ts";
import { type ColumnFormat, inferFormats, type Typing, type TypingSettings } from "./column-format.ts";
import { ColumnStatistics, parseSignedNumber } from "./column-statistics.ts";
import type { Header } from "./header.ts";
import {
  type Citation,
  copyText,
  countFilledCells,
  createLineError,
  createRowCitation,
  hasEqualCells,
  isBlankRow,
  isValue,
  type Row,
} from "./rows.ts";
import { SummaryRows } from "./summary-rows.ts";
import {
  createSumMatcher,
  findTotalLabel,
  findTotals,
  type Measure,
  parseMeasures,
  type RunningTotals,
  sumGroup,
  type TotalCandidate,
} from "./totals.ts";

/** Database shells underline the header, and a row of units may have only dashes. */
const UNDERLINE = /^[-–—=_\s]*$/;
const FOOTER =
  /^(?:[#*]\s|©|[-=*_]{4,}$|(?:sources?|(?:foot)?notes?|quelle|total)\b[^:]{0,20}:|(?:generated|exported|printed|created|downloaded)(?::| (?:on|at|by|from|with)\b| \d)|copyright (?:©|\(c\)|\d)|end of (?:report|file|data|list|export|statement)\b|page \d+(?: of \d+|\/\d+)?$|\(?\d+ (?:rows?|records?)\b)/i;
const RECORD_LIKE_FOOTER =
  /^(?:notes?\b|total\b|[#*] |\d+ \w+ (?!selected|affected|returned)|(?:printed|created) [^\d:]*$)/i;
/** A longer run of rows without values is data. */
const MAX_FOOTER_ROW_COUNT = 50;
/** Bounds the memory of the rows that await the arithmetic. Further ones are kept, with a note. */
const MAX_CANDIDATE_CELL_COUNT = 1_000_000;
const MAX_GROUP_ROW_COUNT = 500;
const MAX_NOTE_COUNT = 12;

type RowEvent =
  "repeatedHeader" | "total" | "footer" | "keptTotal" | "keptSummary" | "unlabelledTotal" | "shortRow";

/** `cited` is the first such row, and `more` counts the others. */
const ROW_NOTES: Record<RowEvent, (cited: string, more: string, count: number) => Note> = {
  repeatedHeader: (cited, more) => ({
    code: "REPEATED_HEADER_OMITTED",
    severity: "info",
    modelText: `Left out ${cited} as a repeated header${more}.`,
  }),
  total: (cited, more, count) => ({
    code: "TOTAL_ROW_OMITTED",
    severity: "warning",
    modelText: `Left out ${cited} as a total${more}. Set "keepAllRows" to keep such rows.`,
    readerText: `Left out ${pluralizeCount(count, "total row")} of the source.`,
  }),
  footer: (cited, more, count) => ({
    code: "FOOTER_OMITTED",
    severity: "warning",
    modelText: `Left out ${cited} as a footer${more}. Set "keepAllRows" to keep such rows.`,
    readerText: `Left out ${pluralizeCount(count, "footer line")} of the source.`,
  }),
  keptTotal: (cited, more, count) => ({
    code: "TOTAL_ROW_KEPT",
    severity: "warning",
    modelText: `Kept ${cited} as data${more}: it is labelled as a total, but is not the sum of the adjacent rows. If it is a total, filter it out.`,
    readerText: `Kept ${pluralizeCount(count, "row")} of the source labelled as a total, because the other rows do not add up to it.`,
  }),
  keptSummary: (cited, more, count) => ({
    code: "TOTAL_ROW_KEPT",
    severity: "warning",
    modelText: `Kept ${cited} as data${more}: it is labelled as a summary, but is no first or last row with the sum or the mean of all others. If it is a summary, filter it out.`,
    readerText: `Kept ${pluralizeCount(count, "row")} of the source that may summarise other rows.`,
  }),
  unlabelledTotal: (cited) => ({
    code: "TOTAL_ROW_KEPT",
    severity: "warning",
    modelText: `Kept ${cited} as data: it is the sum of the other rows, but is not labelled as a total. If it is a total, filter it out.`,
    readerText:
      "The last row of the source equals the sum of the others. It has no label, so it is counted as data.",
  }),
  shortRow: (cited, more, count) => ({
    code: "ROW_TOO_SHORT",
    severity: "warning",
    modelText: `Kept ${cited} with fewer cells than the header${more}. Its last columns are null, so a value may be in the wrong column.`,
    readerText: `The source has ${pluralizeCount(count, "row")} with too few cells, so a value may be in the wrong column.`,
  }),
};

export interface TableLayout {
  /** The columns that the table gets. `index` is that of the cell in a row. */
  columns: { index: number; name: string; format: ColumnFormat }[];
  notes: Note[];
}

export class TableScan {
  readonly header: Header;
  readonly columns: ColumnStatistics[];
  /** The data rows so far, without those that may be totals or footers. */
  rowCount = 0;
  /** The rows that are left out wherever they occur again. */
  readonly repeatableRows: string[][];
  readonly candidates: TotalCandidate[] = [];
  readonly #settings: TypingSettings;
  /** The option `missing`. */
  readonly missingTexts: Set<string>;
  /** Without unlabelled columns at the end, which a trailing separator creates. */
  readonly #minCellCount: number;
  /** The lines of the rows below the header that are left out, other than blank ones. */
  readonly omittedLines = new Set<number>();
  readonly #events = new Map<RowEvent, { first: Citation; count: number }>();
  /** Rows that are data if more data follows, and else perhaps a footer. */
  #trailingRows: (Row & { isSeparated: boolean })[] = [];
  #lastRow: Row | undefined;
  /** The cells of the last data rows since a candidate. */
  readonly #recentRows: string[][] = [];
  readonly #summaryRows = new SummaryRows();
  #isAfterBlank = false;

  constructor(header: Header, settings: TypingSettings) {
    const { options } = settings;
    this.header = header;
    this.#settings = settings;
    this.missingTexts = new Set(options.missing);
    this.#minCellCount = header.labels.findLastIndex(Boolean) + 1 || header.labels.length;
    this.columns = header.names.map((name) => new ColumnStatistics(name, options));
    const repeatableRows = [
      header.labels,
      ...header.titles.slice(0, MAX_FOOTER_ROW_COUNT).map(({ cells }) => cells),
    ];
    this.repeatableRows = options.keepAllRows ? [] : repeatableRows.filter((cells) => cells.some(Boolean));
  }

  addRow(row: Row): void {
    if (row.line <= this.header.lastLine) return;
    if (this.#isRepeatedHeader(row)) {
      this.#omitRow("repeatedHeader", row);
      return;
    }
    const isAfterBlank = this.#isAfterBlank;
    this.#isAfterBlank = isBlankRow(row);
    if (this.#isAfterBlank) return;
    if (this.#settings.options.keepAllRows || this.columns.length === 1) this.#addData(row);
    else if (this.rowCount === 0 && row.cells.every((cell) => UNDERLINE.test(cell)))
      this.omittedLines.add(row.line);
    else this.#classifyRow(row, isAfterBlank);
  }

  #classifyRow(row: Row, isAfterBlank: boolean): void {
    const label = findTotalLabel(row);
    if (label !== undefined && this.candidates.length * this.columns.length < MAX_CANDIDATE_CELL_COUNT) {
      this.candidates.push({
        cells: row.cells.map(copyText),
        line: row.line,
        label: copyText(label),
        before: this.getRunningTotals(),
        group: sumGroup(row, this.#recentRows.splice(0)),
      });
      this.#isAfterBlank = true;
    } else if (this.#canBeFooter(row)) {
      if (this.#trailingRows.push({ ...row, isSeparated: isAfterBlank }) > MAX_FOOTER_ROW_COUNT)
        this.#keepTrailingRows();
    } else {
      if (label !== undefined) this.#recordEvent("keptTotal", row);
      this.#keepTrailingRows();
      this.#addData(row);
    }
  }

  /** Counts data rows that are known to change no statistic other than the sums. */
  skipRows(rowCount: number): void {
    this.#keepTrailingRows();
    this.#summaryRows.endRun();
    this.rowCount += rowCount;
    this.#isAfterBlank = false;
  }

  /** Returns the columns for the rows so far, without the empty ones that have no label. */
  inferLayout(): TableLayout & Pick<Typing, "error"> {
    const { formats, ...typing } = inferFormats(this.columns, this.#settings);
    const { labels, names } = this.header;
    const columns = formats.map((format, index) => ({ index, name: names[index] ?? "", format }));
    const usedColumns = columns.filter(({ index, format }) => labels[index] || format.kind !== "empty");
    return { ...typing, columns: usedColumns.length > 0 ? usedColumns : columns };
  }

  getMeasures(): Measure[] {
    return inferFormats(this.columns, this.#settings).formats.flatMap((format, index) => {
      const column = this.columns[index];
      return format.kind === "number" && column ? { index, mark: format.mark, column } : [];
    });
  }

  /** The lines of the rows that `finish` either keeps or omits as a footer. */
  get trailingLines(): number[] {
    return this.#trailingRows.map(({ line }) => line);
  }

  /** Whether `finish` reads the columns' sums. */
  get needsSums(): boolean {
    return (
      this.candidates.length > 0 || !this.#summaryRows.isEmpty || this.#canBeUnlabelledTotal(this.#lastRow)
    );
  }

  /** Decides on the pending rows and on the formats. Throws if a notation is ambiguous. */
  finish(): TableLayout {
    this.#resolveTotals();
    this.#resolveFooter();
    const { columns, notes, error } = this.inferLayout();
    if (error) throw error;
    const rowNotes = Object.entries(ROW_NOTES).flatMap(([event, createNote]) => {
      const { first, count = 0 } = this.#events.get(event as RowEvent) ?? {};
      const more = count > 1 ? `, and ${pluralizeCount(count - 1, "more line")} like it` : "";
      return first ? createNote(`line ${first.line}, ${quoteValue(first.text)},`, more, count) : [];
    });
    return {
      columns,
      notes: sortNotes([...this.header.notes, ...rowNotes, ...notes]).filter(
        ({ readerText }, index) => readerText || index < MAX_NOTE_COUNT,
      ),
    };
  }

  /** Whether `row` belongs in the table. Call it after `finish`. */
  isData(row: Row): boolean {
    return row.line > this.header.lastLine && !isBlankRow(row) && !this.omittedLines.has(row.line);
  }

  /** Returns a cell of `row`, or `""` if it is absent or listed in the option `missing`. */
  getCell({ cells }: Row, index: number): string {
    const cell = cells[index] ?? "";
    return this.missingTexts.size > 0 && this.missingTexts.has(cell) ? "" : cell;
  }

  #isRepeatedHeader({ cells }: Row): boolean {
    return this.repeatableRows.some((known) => hasEqualCells(cells, known));
  }

  #canBeFooter(row: Row): boolean {
    const isSparse = row.cells.length * 2 < this.columns.length || countFilledCells(row) === 1;
    return this.rowCount > 0 && isSparse && !row.cells.some(isValue);
  }

  #canBeUnlabelledTotal(row: Row | undefined): row is Row {
    const isLabelled = row?.cells.some((cell) => cell && !parseSignedNumber(cell));
    return row?.cells[0] === "" && !isLabelled && this.rowCount > 2 && !this.#settings.options.keepAllRows;
  }

  getRunningTotals(): RunningTotals {
    const sums = this.columns.map(({ magnitudes }) => ({
      ".": magnitudes["."].sum,
      ",": magnitudes[","].sum,
    }));
    return { rowCount: this.rowCount, sums };
  }

  #recordEvent(event: RowEvent, row: Row): void {
    const record = this.#events.getOrInsertComputed(event, () => ({
      first: createRowCitation(row),
      count: 0,
    }));
    if (row.line < record.first.line) record.first = createRowCitation(row);
    record.count++;
  }

  #omitRow(event: RowEvent, row: Row): void {
    this.#recordEvent(event, row);
    this.omittedLines.add(row.line);
  }

  #resolveTotals(): void {
    const measures = this.getMeasures();
    const lastRow = this.#lastRow;
    if (this.#canBeUnlabelledTotal(lastRow)) {
      const values = parseMeasures(lastRow, measures);
      const sums = measures.map(
        ({ column, mark }, position) => column.magnitudes[mark].sum - (values[position] || 0),
      );
      if (createSumMatcher(lastRow, measures)(this.rowCount - 1, (position) => sums[position] ?? 0))
        this.#recordEvent("unlabelledTotal", lastRow);
    }
    const summaries = this.#summaryRows.findSummaries(measures, this.rowCount);
    for (const row of summaries) this.#omitSummary(row, measures);
    const kept = this.#summaryRows.getKeptRows(summaries);
    if (kept) this.#events.set("keptSummary", { first: createRowCitation(kept.row), count: kept.count });
    const totals = findTotals(this.candidates, this.getRunningTotals(), measures);
    for (const candidate of this.candidates) {
      if (totals.has(candidate)) this.#omitRow("total", candidate);
      else {
        this.#recordEvent("keptTotal", candidate);
        this.#addData(candidate);
      }
    }
  }

  /** Omits a row that was counted as data, and subtracts it from the sums that include it. */
  #omitSummary(row: Row, measures: readonly Measure[]): void {
    this.#omitRow("total", row);
    const values = parseMeasures(row, measures);
    const laterTotals = this.candidates.filter(({ line }) => line > row.line).map(({ before }) => before);
    for (const totals of [this, ...laterTotals]) totals.rowCount--;
    for (const [position, { column, index, mark }] of measures.entries()) {
      const value = values[position] || 0;
      column.magnitudes[mark].sum -= value;
      for (const { sums } of laterTotals) if (sums[index]) sums[index][mark] -= value;
    }
  }

  /** The footer starts at the first trailing row that cannot be a record with empty fields. */
  #resolveFooter(): void {
    const { formats } = inferFormats(this.columns, this.#settings);
    const footerIndex = this.#trailingRows.findIndex(({ cells, isSeparated }) => {
      const index = cells.findIndex(Boolean);
      const text = cells[index] ?? "";
      const isShort = cells.length < this.#minCellCount;
      const isInValueColumn = ["number", "date"].includes(formats[index]?.kind ?? "");
      // A record's text can resemble a footer too, but a record has every separator and follows the others directly.
      if (FOOTER.test(text))
        return isSeparated || isShort || isInValueColumn || !RECORD_LIKE_FOOTER.test(text);
      return isSeparated && (isInValueColumn || (isShort && /\s|^(?:foot)?notes$/i.test(text)));
    });
    if (footerIndex !== -1)
      for (const row of this.#trailingRows.splice(footerIndex)) this.#omitRow("footer", row);
    this.#keepTrailingRows();
  }

  #keepTrailingRows(): void {
    if (this.#trailingRows.length > 0) for (const row of this.#trailingRows.splice(0)) this.#addData(row);
  }

  #addData(row: Row): void {
    const { columns } = this;
    const { cells, line } = row;
    if (cells.length > columns.length && cells.findLastIndex(Boolean) >= columns.length) {
      const advice = 'Put quotes around a cell that holds the separator, or set "separator" or "headerLine"';
      throw createLineError(
        line,
        `has ${cells.length} cells (${quoteValues(cells)}), but the header has ${columns.length}. ${advice}.`,
      );
    }
    if (cells.length < this.#minCellCount) this.#recordEvent("shortRow", row);
    for (let index = 0; index < columns.length; index++) columns[index]?.add(this.getCell(row, index), line);
    if (!this.#settings.options.keepAllRows) this.#summaryRows.addRow(row, this.rowCount);
    this.rowCount++;
    this.#lastRow = row;
    if (this.#recentRows.push(cells) > 2 * MAX_GROUP_ROW_COUNT)
      this.#recentRows.splice(0, MAX_GROUP_ROW_COUNT);
  }
}
