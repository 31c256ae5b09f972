// Loads JSON records into a table, in two passes: one types the fields, and one converts their values.
import type { DuckDBAppender } from "@duckdb/node-api";
import { Refusal } from "../../../common/errors.ts";
import type { Note } from "../../../common/notes.ts";
import { pluralizeCount } from "../../../common/text.ts";
import { getMaxColumnCount, type Rows } from "../../../widgets/rows.ts";
import type { OperationContext } from "../../engine/process/context.ts";
import { getWrittenColumnName, quoteIdentifier, quoteLiteral, ROW_INDEX_COLUMN } from "../../plan.ts";
import type { ReadOptions } from "../options.ts";
import { MAX_COLUMN_COUNT, makeNamesDistinct } from "../tabular/header.ts";
import { LOAD_MESSAGE, LOAD_TIMEOUT_MS, type LoadedTable, quoteFilePath } from "../tabular/load-rows.ts";
import { FieldStatistics, serializeValue } from "./field-statistics.ts";

const BYTES_PER_VALUE = 16;
/** How many rows are appended between two turns of the event loop. */
const YIELD_ROW_COUNT = 10_000;
export const MAX_RECORD_BYTES = 2 ** 24;

/** Lets the first pass count the records that would change no field's format, without parsing them. */
export interface RecordSkipper {
  /** Returns the pattern of the values of each field so far. */
  getValuePatterns(): [key: string, pattern: string][];
  getFieldCount(): number;
  /** Counts records that have each of those fields. */
  skipRecords(recordCount: number): void;
}

export interface RecordSource {
  /** Called once for each pass. */
  readBatches(skipper?: RecordSkipper): Iterable<Rows> | AsyncIterable<Rows>;
  /** Called after the first pass. Returns the file of the records, if DuckDB can read it as it is. */
  getNativeFile?(): { path: string; format: "array" | "newline_delimited" } | undefined;
}

/** Whether a table of these records would have too many columns, or be nearly all nulls. */
export const isTooWide = (rows: Pick<Rows, "columns" | "count" | "filled">) =>
  rows.columns.length > MAX_COLUMN_COUNT ||
  (rows.count > 0 && rows.columns.length > Math.max(100, getMaxColumnCount(rows)));

async function scanFields(source: RecordSource, options: ReadOptions) {
  const fields = new Map<string, FieldStatistics>();
  let [rowCount, filledCount] = [0, 0];
  const skipper: RecordSkipper = {
    getValuePatterns: () => Array.from(fields, ([key, field]) => [key, field.createValuePattern()]),
    getFieldCount: () => fields.size,
    skipRecords(recordCount) {
      rowCount += recordCount;
      filledCount += recordCount * fields.size;
      for (const field of fields.values()) field.presentCount += recordCount;
    },
  };
  for await (const rows of source.readBatches(skipper)) {
    rowCount += rows.count;
    filledCount += rows.filled;
    const columns = [...new Set([...fields.keys(), ...rows.columns])];
    if (isTooWide({ columns, count: rowCount, filled: filledCount })) {
      throw new Refusal("TOO_LARGE", {
        message: `The records have ${pluralizeCount(columns.length, "different field")}. A table takes at most ${pluralizeCount(MAX_COLUMN_COUNT, "column")}, and fewer if most records lack them.`,
      });
    }
    for (const key of rows.columns) {
      const field = fields.getOrInsertComputed(key, () => new FieldStatistics(key, options));
      for (const value of rows.values(key)) field.add(value);
    }
  }
  return { fields, rowCount };
}

function appendValue(appender: DuckDBAppender, value: string | number | boolean | null): void {
  if (value === null) appender.appendNull();
  else if (typeof value === "string") appender.appendVarchar(value);
  else if (typeof value === "number") appender.appendDouble(value);
  else appender.appendBoolean(value);
}

/** Creates the table `tableName`, from which the records read back as they were given. */
export async function loadRecords(
  context: OperationContext,
  source: RecordSource,
  options: ReadOptions,
  tableName: string,
): Promise<LoadedTable> {
  const { fields, rowCount } = await scanFields(source, options);
  const notes: Note[] = [];
  const names = makeNamesDistinct([...fields.keys()], notes);
  const columns = [...fields].map(([key, field], index) => {
    const format = field.inferFormat();
    const hasWrittenValues = format.isConverted || field.presentCount < rowCount;
    return { ...format, key, name: names[index] ?? key, hasWrittenValues, isEmpty: field.isEmpty };
  });
  const storedColumns = columns.flatMap(({ name, sqlType, hasWrittenValues }) => [
    { name, sqlType },
    ...(hasWrittenValues ? [{ name: getWrittenColumnName(name), sqlType: "JSON" }] : []),
  ]);
  const rowIndexName = quoteIdentifier(ROW_INDEX_COLUMN);
  const isUnchanged = columns.every(({ key, name, hasWrittenValues }) => key === name && !hasWrittenValues);
  const file = isUnchanged && columns.length > 0 ? source.getNativeFile?.() : undefined;
  if (file) {
    const types = columns.map(({ name, sqlType }) => `${quoteLiteral(name)}: '${sqlType}'`).join(", ");
    const settings = `format = '${file.format}', records = true, compression = 'none', hive_partitioning = false, maximum_object_size = ${MAX_RECORD_BYTES}`;
    await context.runSql(
      `CREATE TABLE ${tableName} AS SELECT *, row_number() OVER () - 1 AS ${rowIndexName} FROM read_json(${quoteFilePath(file.path)}, columns = {${types}}, ${settings})`,
      { timeoutMs: LOAD_TIMEOUT_MS, progressMessage: LOAD_MESSAGE },
    );
  } else {
    const definitions = storedColumns.map(({ name, sqlType }) => `${quoteIdentifier(name)} ${sqlType}`);
    await context.runSql(
      `CREATE TABLE ${tableName} (${[...definitions, `${rowIndexName} BIGINT`].join(", ")})`,
    );
    const [schema, name = ""] = tableName.replaceAll('"', "").split(".");
    using appender = await context.connection.createAppender(name, schema);
    let rowIndex = 0;
    for await (const rows of source.readBatches()) {
      const batchColumns = columns.map((column) => ({ ...column, values: rows.values(column.key) }));
      for (let row = 0; row < rows.count; row++) {
        for (const { values, convert, hasWrittenValues } of batchColumns) {
          const value = values[row];
          appendValue(appender, value === undefined || value === null ? null : convert(value));
          if (hasWrittenValues) appendValue(appender, value === undefined ? null : serializeValue(value));
        }
        appender.appendDouble(rowIndex++);
        appender.endRow();
        if (rowIndex % YIELD_ROW_COUNT !== 0) continue;
        await new Promise(setImmediate);
        context.signal.throwIfAborted();
      }
    }
    appender.flushSync();
  }
  return {
    sql: `FROM ${tableName}`,
    columnNames: [...storedColumns.map(({ name }) => name), ROW_INDEX_COLUMN],
    emptyColumnNames: columns.filter(({ isEmpty }) => isEmpty).map(({ name }) => name),
    rowCount,
    sizeBytes: rowCount * storedColumns.length * BYTES_PER_VALUE,
    notes,
  };
}
