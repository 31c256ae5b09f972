// The rows of a plan in a stable order, for the queries of a table or a chart. Runs in the engine process.
import { hash } from "node:crypto";
import { Refusal } from "../../common/errors.ts";
import { type CompiledPlan, compilePlan } from "../engine/process/compile-plan.ts";
import type { OperationContext } from "../engine/process/context.ts";
import { convertRows, getColumns } from "../engine/process/convert-result.ts";
import type { CachedTable } from "../engine/process/table-cache.ts";
import {
  getRootNode,
  getWrittenColumnName,
  type ParameterValue,
  type Plan,
  quoteIdentifier,
  ROW_INDEX_COLUMN,
} from "../plan.ts";
import type { Column } from "../relation.ts";

export const ROW_INDEX = quoteIdentifier(ROW_INDEX_COLUMN);
/** The estimated size of a cell in a cached table. */
const CELL_BYTES = 16;

export interface RowSource {
  context: OperationContext;
  /** Identifies the rows and their order. */
  id: string;
  /** A subquery of the rows, with `ROW_INDEX` and the written columns. */
  from: string;
  parameters: Record<string, ParameterValue>;
  columns: Column[];
  timeZone: string;
}

/** Returns the column whose values are displayed: the written one, if `column` has one. */
export function quoteDisplayedColumn({ name, hasWrittenValues }: Column): string {
  return quoteIdentifier(hasWrittenValues ? getWrittenColumnName(name) : name);
}

/** Returns the select list from which `convertRows` reads `columns`. */
export function selectColumns(columns: readonly Column[]): string {
  const names = columns.flatMap((column) => [quoteIdentifier(column.name), quoteDisplayedColumn(column)]);
  return [...new Set(names)].join(", ");
}

/** Returns the SQL condition that is true where `isEmpty` is false. */
export function compileHasValue(column: Column): string {
  const value = quoteDisplayedColumn(column);
  if (column.hasWrittenValues || column.sqlType === "JSON") return `${value}::VARCHAR NOT IN ('null', '""')`;
  if (/^(FLOAT|DOUBLE)$/.test(column.sqlType)) return `isfinite(${value})`;
  return column.sqlType === "VARCHAR" ? `${value} <> ''` : `${value} IS NOT NULL`;
}

export async function queryRows({ context, parameters }: RowSource, sql: string): Promise<unknown[][]> {
  using result = await context.runSql(sql, { parameters });
  return convertRows(result, await result.fetchAllChunks(), context);
}

/** Returns a table of the engine's cache. `fill` creates it if it is absent, and returns its row count. */
export function getCachedTable(
  { context, id }: RowSource,
  key: unknown[],
  columnCount: number,
  fill: (tableName: string) => Promise<number>,
): Promise<CachedTable> {
  return context.tables.getOrLoad(
    hash("sha256", JSON.stringify([id, key])),
    context.resources,
    async (tableName) => {
      const rowCount = await fill(tableName);
      const sql = `SELECT *, rowid AS ${ROW_INDEX} FROM ${tableName}`;
      return { sql, columnNames: [], rowCount, sizeBytes: rowCount * columnCount * CELL_BYTES, notes: [] };
    },
  );
}

/** Creates the table `tableName` from `sql`, and returns its row count. */
export async function createTableAs(source: RowSource, tableName: string, sql: string): Promise<number> {
  const [[rowCount] = []] = await queryRows(source, `CREATE TABLE ${tableName} AS ${sql}`);
  return Number(rowCount);
}

const columnsByTable = new WeakMap<CachedTable, Column[]>();

async function readColumns(context: OperationContext, { sql, parameters, table }: CompiledPlan) {
  const cachedColumns = table && columnsByTable.get(table);
  if (cachedColumns) return cachedColumns;
  using result = await context.runSql(`FROM (${sql}) LIMIT 0`, { parameters });
  const columns = getColumns(result);
  if (table) columnsByTable.set(table, columns);
  return columns;
}

/** A query's rows are numbered as they arrive, so two statements agree only if its order is deterministic. */
export async function openRowSource(context: OperationContext, plan: Plan): Promise<RowSource> {
  const compiled = await compilePlan(context, plan);
  const { sql, parameters } = compiled;
  const columns = await readColumns(context, compiled);
  const root = getRootNode(plan);
  const from =
    root.type === "query"
      ? `(SELECT ${selectColumns(columns)}, row_number() OVER () - 1 AS ${ROW_INDEX} FROM (${sql}))`
      : `(${sql})`;
  const timeZone = (root.type === "query" && root.timeZone) || "UTC";
  return { context, id: root.id, from, parameters, columns, timeZone };
}

const checksums = new WeakMap<CachedTable, string>();

/**
 * Copies the `columns` of a query's result into the cache, so that all pages come from one run of it. A copy that was
 * evicted is made again, and is refused if its rows or their order differ from `expectedChecksum`.
 */
export async function createSnapshot(
  source: RowSource,
  columns: Column[],
  expectedChecksum?: string,
): Promise<{ source: RowSource; checksum: string }> {
  const selectList = selectColumns(columns);
  const table = await getCachedTable(source, ["snapshot", selectList], columns.length, (tableName) =>
    createTableAs(source, tableName, `SELECT ${selectList} FROM ${source.from}`),
  );
  const from = `(${table.sql})`;
  if (!checksums.has(table)) {
    const rows = await queryRows(source, `SELECT bit_xor(hash(${ROW_INDEX}, ${selectList})) FROM ${from}`);
    checksums.set(table, String(rows[0]));
  }
  const checksum = checksums.get(table) ?? "";
  if (expectedChecksum !== undefined && checksum !== expectedChecksum)
    throw new Refusal("SOURCE_CHANGED", {
      message: "The query no longer returns the same rows in the same order.",
    });
  return { source: { ...source, id: `${source.id} ${checksum}`, from, columns }, checksum };
}

/** Calls `visit` with the text and the JSON value of each distinct non-empty value of `column` that meets `condition`. */
export async function visitDistinctValues(
  { context, from, parameters }: RowSource,
  column: Column,
  condition: string,
  visit: (text: string, value: unknown) => void,
): Promise<void> {
  const values = `SELECT DISTINCT ${quoteDisplayedColumn(column)} AS value FROM ${from} WHERE ${compileHasValue(column)} AND ${condition}`;
  using result = await context.runSql(`SELECT value::VARCHAR AS text, value FROM (${values})`, {
    parameters,
  });
  for await (const chunk of result) {
    context.signal.throwIfAborted();
    for (const [text, value] of convertRows(result, [chunk], context)) visit(String(text), value);
  }
}

/** Creates the table `tableName` with the column `definitions`, and returns its appender. */
export async function createAppender({ context }: RowSource, tableName: string, definitions: string) {
  await context.runSql(`CREATE TABLE ${tableName} (${definitions})`);
  const [schema, name = ""] = tableName.replaceAll('"', "").split(".");
  return context.connection.createAppender(name, schema);
}
