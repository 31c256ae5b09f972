// The second pass over a table's rows: it converts each cell, and DuckDB reads the result from a temporary file.
import { randomUUID } from "node:crypto";
import { open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { OperationContext } from "../../engine/process/context.ts";
import type { CachedTable } from "../../engine/process/table-cache.ts";
import { getWrittenColumnName, quoteIdentifier, quoteLiteral, ROW_INDEX_COLUMN } from "../../plan.ts";
import { convertCell, convertWrittenCell, type TypingSettings } from "./column-format.ts";
import { findHeader } from "./header.ts";
import type { Row } from "./rows.ts";
import { type TableLayout, TableScan } from "./table-scan.ts";

/** A load is bounded by the limit on a file's size, and not by the query timeout. */
export const LOAD_TIMEOUT_MS = 3_600_000;
export const LOAD_MESSAGE = "Loading rows";
/** DuckDB's default for the longest line of a CSV file. */
export const DEFAULT_LINE_BYTES = 2_000_000;
const BATCH_ROW_COUNT = 5000;
const BYTES_PER_VALUE = 12;

export interface LoadedTable extends CachedTable {
  /** The columns that have no value, and so no type of their own. */
  emptyColumnNames: string[];
}

/** Returns a path in the temporary directory. The file is deleted when the result is disposed of. */
export function createTemporaryFile(context: OperationContext) {
  const path = join(context.temporaryDirectory, randomUUID());
  return { path, [Symbol.asyncDispose]: () => rm(path, { force: true }) };
}

/** Returns the table's columns, with each written column after its typed one. */
export function getStoredColumns({ columns }: Pick<TableLayout, "columns">) {
  return columns.flatMap((column) => [
    { ...column, sqlType: column.format.sqlType, isWritten: false },
    ...(column.format.hasWrittenValues
      ? [{ ...column, name: getWrittenColumnName(column.name), sqlType: "JSON", isWritten: true }]
      : []),
  ]);
}

/** DuckDB reads a path as a glob. */
export const quoteFilePath = (path: string) => quoteLiteral(path.replace(/[*?[]/g, "[$&]"));

/** Returns a call of `read_csv` that detects nothing. The columns are `c0`, `c1` and so on, of `sqlTypes`. */
export function createReadCsvSql(path: string, sqlTypes: readonly string[], settings: string): string {
  const columns = sqlTypes.map((sqlType, index) => `c${index}: '${sqlType}'`).join(", ");
  return `read_csv(${quoteFilePath(path)}, columns = {${columns}}, auto_detect = false, header = false, quote = '"', escape = '"', compression = 'none', hive_partitioning = false, ${settings})`;
}

/** Converts the data rows of `batches`, and passes a SELECT of them to `createStatement`. */
export async function insertRows(
  context: OperationContext,
  scan: TableScan,
  layout: TableLayout,
  batches: Iterable<Row[]> | AsyncIterable<Row[]>,
  createStatement: (select: string) => string,
): Promise<void> {
  const columns = getStoredColumns(layout);
  const quoteCell = (text: string) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  let maxLineBytes = DEFAULT_LINE_BYTES;
  await using file = createTemporaryFile(context);
  {
    await using handle = await open(file.path, "wx");
    for await (const rows of batches) {
      context.signal.throwIfAborted();
      let text = "";
      for (const row of rows) {
        if (!scan.isData(row)) continue;
        // The empty first field keeps a row of one null from being a blank line.
        let line = "";
        for (const { index, format, isWritten } of columns)
          line += `,${quoteCell((isWritten ? convertWrittenCell : convertCell)(scan.getCell(row, index), format))}`;
        maxLineBytes = Math.max(maxLineBytes, line.length * 3);
        text += `${line}\n`;
      }
      await handle.appendFile(text);
    }
  }
  const sqlTypes = ["VARCHAR", ...columns.map(({ sqlType }) => sqlType)];
  const source = createReadCsvSql(
    file.path,
    sqlTypes,
    `delim = ',', new_line = '\\n', max_line_size = ${maxLineBytes}`,
  );
  const selection = columns.map(({ name }, index) => `c${index + 1} AS ${quoteIdentifier(name)}`);
  await context.runSql(createStatement(`SELECT ${selection.join(", ")} FROM ${source}`), {
    timeoutMs: LOAD_TIMEOUT_MS,
    progressMessage: LOAD_MESSAGE,
  });
}

export function describeTable(tableName: string, { rowCount }: TableScan, layout: TableLayout): LoadedTable {
  const names = getStoredColumns(layout).map(({ name }) => name);
  // A column of the file that is called `rowid` hides DuckDB's.
  const rowIndex = names.some((name) => name.toLowerCase() === "rowid")
    ? "row_number() OVER () - 1"
    : "rowid";
  return {
    sql: `SELECT *, ${rowIndex} AS ${quoteIdentifier(ROW_INDEX_COLUMN)} FROM ${tableName}`,
    columnNames: [...names, ROW_INDEX_COLUMN],
    emptyColumnNames: layout.columns.filter(({ format }) => format.kind === "empty").map(({ name }) => name),
    rowCount,
    sizeBytes: rowCount * names.length * BYTES_PER_VALUE,
    notes: layout.notes,
  };
}

/**
 * Loads rows that are in memory, such as a sheet's, by the rules of a delimited file. A cell is text: a number with a
 * decimal point (pass `decimalPoint: "fixed"`), a date in ISO 8601, or `""`.
 */
export async function loadRows(
  context: OperationContext,
  { rows, ...settings }: TypingSettings & { rows: readonly Row[] },
  tableName: string,
): Promise<LoadedTable> {
  const scan = new TableScan(findHeader(rows, settings.options), settings);
  const batches = Array.from({ length: Math.ceil(rows.length / BATCH_ROW_COUNT) }, (_, index) =>
    rows.slice(index * BATCH_ROW_COUNT, (index + 1) * BATCH_ROW_COUNT),
  );
  for (const batch of batches) {
    for (const row of batch) scan.addRow(row);
    await new Promise(setImmediate);
    context.signal.throwIfAborted();
  }
  const layout = scan.finish();
  await insertRows(context, scan, layout, batches, (select) => `CREATE TABLE ${tableName} AS ${select}`);
  return describeTable(tableName, scan, layout);
}
