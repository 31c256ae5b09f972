// Loads a large file without converting its cells in JavaScript. DuckDB reads the file itself, while the scan checks
// every line with one regular expression and parses only those that fail it. The result equals the exact path's.
// If the body has irregular or omitted rows, DuckDB reads a copy without them.
import type { OperationContext } from "../../engine/process/context.ts";
import type { Progress } from "../../engine/protocol.ts";
import { quoteIdentifier, quoteLiteral } from "../../plan.ts";
import type { ReadOptions } from "../options.ts";
import type { ColumnStatistics } from "../tabular/column-statistics.ts";
import {
  createTemporaryFile,
  DEFAULT_LINE_BYTES,
  insertRows,
  LOAD_MESSAGE,
  LOAD_TIMEOUT_MS,
} from "../tabular/load-rows.ts";
import { isBlankRow, type Row } from "../tabular/rows.ts";
import { SUMMARY_KEYWORD } from "../tabular/summary-rows.ts";
import type { TableLayout, TableScan } from "../tabular/table-scan.ts";
import { dependsOnGroups, TOTAL_KEYWORD } from "../tabular/totals.ts";
import { type DelimitedFile, readChunks, readRow, SCAN_MESSAGE } from "./delimited-file.ts";
import { createNativeSelect } from "./native-select.ts";
import { writePlainCopy } from "./plain-copy.ts";
import { NO_SEPARATOR, type RecordParser } from "./records.ts";
import { type CellKind, createRowPattern, type PlainDialect } from "./row-pattern.ts";

/** The pattern is rebuilt after this many rows have failed it. The number doubles each time that does not change it. */
const MIN_MISS_COUNT = 64;
const MAX_MISS_COUNT = 8192;
/** Lines for each call of a regular expression. A call costs about as much as matching half a line. */
const BATCH_SIZES = [8, 1];
/** Bounds the memory of the line numbers. A file with more takes the exact path. */
const MAX_IRREGULAR_ROW_COUNT = 2 ** 22;
/** DuckDB needs a delimiter for a file with one column too. */
const UNUSED_DELIMITER = "\x1f";

interface Matcher {
  regExp: RegExp;
  /** How many lines it matches. */
  batchSize: number;
}

export const supportsFastPath = ({ separator, lineEnd }: DelimitedFile) =>
  `,;|\t${NO_SEPARATOR}`.includes(separator) && lineEnd !== "\r";

/** Whether DuckDB reads the parser's cells from `text`, apart from spaces and guards, whose columns it records. */
function isPlainRow(
  text: string,
  { cells }: Row,
  { delimiter, lineEnd, paddedColumns, guardedColumns }: PlainDialect,
): boolean {
  let offset = 0;
  const skipText = (expected: string) => {
    const isPresent = text.startsWith(expected, offset);
    offset += expected.length;
    return isPresent;
  };
  const skipPadding = (index: number) => {
    for (; text[offset] === " "; offset++) paddedColumns.add(index);
    return true;
  };
  const isPlainCell = (cell: string, index: number) => {
    const isQuoted = text[offset] === '"' && skipText('"');
    skipPadding(index);
    const guard = text[offset] === cell[0] ? undefined : text[offset];
    const written = guard === "=" ? `="${cell}"` : guard === "'" ? `'${cell}` : cell;
    if (written !== cell) guardedColumns.add(index);
    return isQuoted
      ? skipText(written.replaceAll('"', '""')) && skipPadding(index) && skipText('"')
      : !cell.includes(delimiter) &&
          !(written === cell ? cell[0] === '"' : /["\n]/.test(cell)) &&
          skipText(written) &&
          skipPadding(index);
  };
  return (
    text.length * 3 < DEFAULT_LINE_BYTES &&
    cells.every(
      (cell, index) => isPlainCell(cell, index) && skipText(index < cells.length - 1 ? delimiter : lineEnd),
    )
  );
}

export class FastLoad implements AsyncDisposable {
  readonly #context: OperationContext;
  readonly #file: DelimitedFile;
  readonly #scan: TableScan;
  readonly #tableName: string;
  readonly #dialect: PlainDialect;
  #pattern: { source: string; matchers: Matcher[] } | undefined;
  #missCount = 0;
  #maxMissCount = MIN_MISS_COUNT;
  /** The kind of cell whose distinct values the scan has not all counted. */
  readonly #uncountedKinds = new Map<ColumnStatistics, CellKind>();
  readonly #canSkipRows: boolean;
  /** The rows between the header and the last chunk. `rowCount` excludes blank rows, omitted rows and candidates. */
  readonly #body = { rowCount: 0, skippedCount: 0, isPlain: true, hasMultilineRow: false };
  readonly #irregularLines = new Set<number>();
  /** The columns in which a cell still resembles a guard after parsing, so that SQL cannot remove their guards. */
  readonly #literalGuardColumns = new Set<number>();
  /** For each row of the body that may be a total, `body.rowCount` before it. */
  readonly #candidateOffsets: number[] = [];
  readonly #resources = new AsyncDisposableStack();
  #copy: { path: string; excludedLines: ReadonlySet<number> } | undefined;
  /** The rows of the last chunk, which are never skipped, and the columns' sums before them. */
  #tail:
    | { line: number; rows: (Row & { isPlain: boolean })[]; sums: Record<"." | ",", number>[] }
    | undefined;
  #load: { select: string; rowCount: Promise<number | undefined>; isRunning: boolean } | undefined;

  constructor(
    context: OperationContext,
    file: DelimitedFile,
    scan: TableScan,
    { options, canSkipRows }: { options: ReadOptions; canSkipRows: boolean },
    tableName: string,
  ) {
    this.#canSkipRows = canSkipRows;
    this.#context = context;
    this.#file = file;
    this.#scan = scan;
    this.#tableName = tableName;
    const delimiter = file.separator === NO_SEPARATOR ? UNUSED_DELIMITER : file.separator;
    this.#dialect = {
      delimiter,
      lineEnd: file.lineEnd,
      hasQuotes: false,
      hasMixedLineEnds: false,
      paddedColumns: new Set(),
      guardedColumns: new Set(),
      dateOrder: options.dateOrder,
    };
  }

  /** Scans the file. Returns `undefined` if the outcome depends on skipped rows, so that the scan must be repeated. */
  async scanRows(): Promise<TableLayout | undefined> {
    const scan = this.#scan;
    const reportProgress = (progress: Progress) => {
      if (!this.#load?.isRunning) this.#context.reportProgress(progress);
    };
    for await (const parser of readChunks({ ...this.#context, reportProgress }, this.#file, SCAN_MESSAGE)) {
      if (parser.isFinal) this.#tail = { line: parser.line, rows: [], sums: scan.getRunningTotals().sums };
      this.#scanChunk(parser);
      if (!this.#body.isPlain || this.#candidateOffsets.length > 0) await this.#stopLoad();
      else if (!this.#load && this.#pattern && !parser.isFinal) this.#startSpeculativeLoad();
    }
    if (this.#body.skippedCount > 0 && scan.needsSums && !(await this.#addSkippedSums())) return undefined;
    const hasDecisiveCounts = () =>
      this.#uncountedKinds.entries().every(([column, kind]) => {
        const { words, numbers, dates } = column;
        return (
          column.isText ||
          2 * column[kind].values.size > words.values.size + numbers.values.size + dates.values.size
        );
      });
    if (!hasDecisiveCounts()) return undefined;
    const layout = scan.finish();
    return hasDecisiveCounts() ? layout : undefined;
  }

  /** Creates the table. Returns `false` if the rows need the exact path's conversion. */
  async createTable(layout: TableLayout): Promise<boolean> {
    const { rows = [] } = this.#tail ?? {};
    const { omittedLines, rowCount } = this.#scan;
    const loadedCount = await this.#loadNatively(layout.columns, omittedLines);
    if (this.#needsCopy(omittedLines)) return loadedCount === rowCount;
    const irregularIndex = rows.findIndex((row) => !row.isPlain || !this.#scan.isData(row));
    const irregularRows = irregularIndex === -1 ? [] : rows.slice(irregularIndex);
    const plainCount =
      this.#body.rowCount + this.#candidateOffsets.length + rows.length - irregularRows.length;
    if (
      loadedCount === undefined ||
      loadedCount < plainCount ||
      loadedCount > plainCount + irregularRows.length
    )
      return false;
    if (loadedCount > plainCount)
      await this.#context.runSql(`DELETE FROM ${this.#tableName} WHERE rowid >= ${plainCount}`);
    if (irregularRows.some((row) => this.#scan.isData(row)))
      await insertRows(
        this.#context,
        this.#scan,
        layout,
        [irregularRows],
        (select) => `INSERT INTO ${this.#tableName} ${select}`,
      );
    return true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stopLoad();
    await this.#resources.disposeAsync();
  }

  async #stopLoad(): Promise<void> {
    if (!this.#load?.isRunning) return;
    // An interrupt that arrives before the statement has started is lost.
    using _timer = setInterval(() => this.#context.connection.interrupt(), 10);
    await this.#load.rowCount;
    this.#load = undefined;
  }

  #scanChunk(parser: RecordParser): void {
    const { text } = parser;
    const keyword = new RegExp(`${TOTAL_KEYWORD.source}|${SUMMARY_KEYWORD.source}`, "gi");
    let keywordOffset = -1;
    for (;;) {
      if (this.#pattern && !parser.isFinal) {
        if (keywordOffset < parser.offset) {
          keyword.lastIndex = parser.offset;
          keywordOffset = keyword.exec(text)?.index ?? text.length;
        }
        for (const matcher of this.#pattern.matchers) this.#skipRows(parser, matcher, keywordOffset);
      }
      const { offset } = parser;
      const row = readRow(parser);
      if (!row) return;
      // The file's last line may have no line end.
      const rowText = text.slice(offset, parser.offset);
      this.#addRow(
        row,
        /[\r\n]$/.test(rowText) ? rowText : rowText + this.#dialect.lineEnd,
        parser.line - row.line > 1,
      );
    }
  }

  /** Advances `parser` over the lines that match and end by `endOffset`. */
  #skipRows(parser: RecordParser, { regExp, batchSize }: Matcher, endOffset: number): void {
    const { text } = parser;
    let { offset } = parser;
    let rowCount = 0;
    regExp.lastIndex = offset;
    for (; regExp.test(text) && regExp.lastIndex <= endOffset; rowCount += batchSize)
      offset = regExp.lastIndex;
    if (rowCount === 0) return;
    parser.offset = offset;
    parser.line += rowCount;
    this.#body.rowCount += rowCount;
    this.#body.skippedCount += rowCount;
    this.#scan.skipRows(rowCount);
  }

  #addRow(row: Row, text: string, isMultiline: boolean): void {
    const [scan, body, dialect] = [this.#scan, this.#body, this.#dialect];
    scan.addRow(row);
    if (row.line <= scan.header.lastLine) {
      const isSkippable = text.includes('"')
        ? isPlainRow(text, row, { ...dialect, paddedColumns: new Set(), guardedColumns: new Set() })
        : /\r?\n$|\r$/.exec(text)?.[0] === dialect.lineEnd;
      body.isPlain &&= isSkippable && !isMultiline;
      return;
    }
    const isPlain =
      row.cells.length === scan.columns.length && !isBlankRow(row) && isPlainRow(text, row, dialect);
    body.hasMultilineRow ||= isMultiline;
    for (const [index, cell] of row.cells.entries())
      if (cell[0] === "'" || cell.startsWith('="')) this.#literalGuardColumns.add(index);
    if (this.#tail) {
      this.#tail.rows.push({ ...row, isPlain });
      return;
    }
    if (scan.candidates.at(-1)?.line === row.line) this.#candidateOffsets.push(body.rowCount);
    else if (!isBlankRow(row) && !scan.omittedLines.has(row.line)) body.rowCount++;
    if ((!isPlain || isMultiline) && this.#irregularLines.size < MAX_IRREGULAR_ROW_COUNT)
      this.#irregularLines.add(row.line);
    dialect.hasMixedLineEnds ||= !isPlain && text.endsWith("\r\n") !== (dialect.lineEnd === "\r\n");
    body.isPlain &&= isPlain;
    dialect.hasQuotes ||= text.includes('"');
    if (this.#canSkipRows && ++this.#missCount >= this.#maxMissCount) this.#updatePattern();
  }

  #updatePattern(): void {
    const scan = this.#scan;
    this.#missCount = 0;
    const pattern = createRowPattern(scan, this.#dialect);
    if (!pattern || pattern.source === this.#pattern?.source) {
      this.#maxMissCount = Math.min(this.#maxMissCount * 2, MAX_MISS_COUNT);
      return;
    }
    this.#maxMissCount = MIN_MISS_COUNT;
    const { source } = pattern;
    this.#pattern = {
      source,
      matchers: BATCH_SIZES.map((batchSize) => ({
        regExp: new RegExp(`(?:${source}){${batchSize}}`, "y"),
        batchSize,
      })),
    };
    for (const [index, column] of scan.columns.entries()) {
      const kind = pattern.kinds[index];
      if (kind) this.#uncountedKinds.set(column, kind);
    }
  }

  /** Whether DuckDB cannot read the body from the file itself. */
  #needsCopy(excludedLines: ReadonlySet<number>): boolean {
    return !this.#body.isPlain || excludedLines.values().some((line) => line < (this.#tail?.line ?? 0));
  }

  /** Reads the copy at `copyPath` if it is given, and else the file. */
  #createSelect(columns: TableLayout["columns"], copyPath?: string): string | undefined {
    const { delimiter, lineEnd, guardedColumns } = this.#dialect;
    // A column that is called `rowid` hides the pseudo-column by which a footer is deleted.
    if (columns.some(({ name }) => name.toLowerCase() === "rowid")) return undefined;
    if (!guardedColumns.isDisjointFrom(this.#literalGuardColumns)) return undefined;
    const settings = [
      `delim = ${quoteLiteral(delimiter)}`,
      `new_line = '${copyPath || lineEnd === "\n" ? "\\n" : "\\r\\n"}'`,
      `skip = ${copyPath ? 0 : this.#scan.header.lastLine}`,
      // A thread that starts inside a quoted cell can mistake its text for rows.
      `parallel = ${!this.#body.hasMultilineRow}`,
    ];
    return createNativeSelect(
      copyPath ?? this.#file.path,
      this.#scan,
      columns,
      this.#dialect,
      settings.join(", "),
    );
  }

  /** Returns the path of a copy without `excludedLines`. */
  async #getCopyPath(excludedLines: ReadonlySet<number>): Promise<string> {
    if (this.#copy?.excludedLines.symmetricDifference(excludedLines).size === 0) return this.#copy.path;
    await this.#stopLoad();
    const { path } = this.#resources.use(createTemporaryFile(this.#context));
    await writePlainCopy(this.#context, this.#file, path, {
      delimiter: this.#dialect.delimiter,
      irregularLines: this.#irregularLines,
      excludedLines,
    });
    this.#copy = { path, excludedLines };
    return path;
  }

  #startSpeculativeLoad(): void {
    const { columns, error } = this.#scan.inferLayout();
    const select = error ? undefined : this.#createSelect(columns);
    if (select) this.#startLoad(select);
  }

  /** A failure is left to the exact path, which either succeeds or reports its cause. */
  #startLoad(select: string): Promise<number | undefined> {
    const runLoad = async () => {
      const options = { timeoutMs: LOAD_TIMEOUT_MS, progressMessage: LOAD_MESSAGE };
      using result = await this.#context.runSql(
        `CREATE OR REPLACE TABLE ${this.#tableName} AS ${select}`,
        options,
      );
      return Number((await result.getRows())[0]?.[0]);
    };
    const rowCount = runLoad()
      .catch(() => undefined)
      .finally(() => {
        load.isRunning = false;
      });
    const load = { select, rowCount, isRunning: true };
    this.#load = load;
    return rowCount;
  }

  /** Returns the row count of the table once it holds `columns`, or `undefined` if DuckDB cannot read them. */
  async #loadNatively(
    columns: TableLayout["columns"],
    excludedLines: ReadonlySet<number>,
  ): Promise<number | undefined> {
    let select = this.#createSelect(columns);
    if (select !== undefined && this.#needsCopy(excludedLines)) {
      if (this.#irregularLines.size === MAX_IRREGULAR_ROW_COUNT) return undefined;
      select = this.#createSelect(columns, await this.#getCopyPath(excludedLines));
    }
    if (select === undefined) return undefined;
    if (select !== this.#load?.select) {
      await this.#stopLoad();
      return this.#startLoad(select);
    }
    return this.#load.rowCount;
  }

  /** Completes the sums of the columns and of the candidates from the loaded table. Returns `false` if it cannot. */
  async #addSkippedSums(): Promise<boolean> {
    const [scan, offsets, { rowCount }] = [this.#scan, this.#candidateOffsets, this.#body];
    const measures = scan.getMeasures();
    if (measures.length === 0) return true;
    if (scan.trailingLines.some((line) => line < (this.#tail?.line ?? 0))) return false;
    // The columns' types do not cover the undecided rows yet.
    const excludedLines = new Set([
      ...scan.omittedLines,
      ...scan.trailingLines,
      ...scan.candidates.map(({ line }) => line),
    ]);
    if (((await this.#loadNatively(scan.inferLayout().columns, excludedLines)) ?? -1) < rowCount)
      return false;
    const windows = measures.map(({ column }, position) => {
      const name = quoteIdentifier(column.name);
      const number = column.words.first
        ? `CASE WHEN json_type(${name}) <> 'VARCHAR' THEN ${name}::DOUBLE END`
        : name;
      return `(sum(${number}) OVER (ROWS UNBOUNDED PRECEDING))::DOUBLE AS sum${position}`;
    });
    using result = await this.#context.runSql(
      `FROM (SELECT (rowid + 1)::DOUBLE AS row_count, ${windows.join(", ")} FROM ${this.#tableName}) WHERE row_count IN (SELECT unnest(string_split('${[...offsets, rowCount]}', ','))::DOUBLE)`,
      { timeoutMs: LOAD_TIMEOUT_MS },
    );
    const sumsByRowCount = new Map((await result.getRows()).map(([count, ...sums]) => [count, sums]));
    for (const [position, { column, index, mark }] of measures.entries()) {
      const getSum = (count: number) => Number(sumsByRowCount.get(count)?.[position] ?? 0);
      const skippedSum = getSum(rowCount) - (this.#tail?.sums[index]?.[mark] ?? 0);
      column.magnitudes[mark].sum += skippedSum;
      for (const [candidateIndex, { before }] of scan.candidates.entries()) {
        const [sums, offset] = [before.sums[index], offsets[candidateIndex]];
        if (sums) sums[mark] = offset === undefined ? sums[mark] + skippedSum : getSum(offset);
      }
    }
    // The rows of a group may have been skipped.
    return !dependsOnGroups(scan.candidates, measures);
  }
}
