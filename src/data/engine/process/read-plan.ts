import { basename } from "node:path";
import type { DuckDBDataChunk, DuckDBResult } from "@duckdb/node-api";
import { hasErrorCode, Refusal } from "../../../common/errors.ts";
import type { Note } from "../../../common/notes.ts";
import { getRootNode, type Plan, quoteIdentifier } from "../../plan.ts";
import type { RelationHead } from "../../relation.ts";
import { compilePlan } from "./compile-plan.ts";
import type { OperationContext } from "./context.ts";
import { convertResult, getColumns } from "./convert-result.ts";

/** A complete result that took longer is kept as a table, so that the steps that read it do not compute it again. */
const MIN_CACHED_QUERY_MS = 20;

export interface ReadInput {
  plan: Plan;
  /** A result of up to this many rows is returned whole. */
  maxRowCount: number;
  /** How many rows of a larger result are returned. */
  sampleRowCount: number;
}

export interface ReadOutput extends RelationHead {
  /** The notes of loading the plan's result, if that is a source. */
  notes: Note[];
  jsonText?: string;
  /** About the size of `rows` as JSON. */
  sizeBytes?: number;
}

async function cacheResult(
  context: OperationContext,
  plan: Plan,
  result: DuckDBResult,
  chunks: DuckDBDataChunk[],
  sizeBytes: number,
) {
  await context.tables.getOrLoad(getRootNode(plan).id, context.resources, async (tableName) => {
    const columnNames = result.columnNames();
    const definitions = result
      .columnTypes()
      .map((type, index) => `${quoteIdentifier(columnNames[index] ?? "")} ${type.alias ?? type}`);
    await context.runSql(`CREATE TABLE ${tableName} (${definitions.join(", ")})`);
    const [schema, name = ""] = tableName.replaceAll('"', "").split(".");
    using appender = await context.connection.createAppender(name, schema);
    for (const chunk of chunks) appender.appendDataChunk(chunk);
    const rowCount = chunks.reduce((total, chunk) => total + chunk.rowCount, 0);
    return { sql: `FROM ${tableName}`, columnNames, rowCount, sizeBytes, notes: [] };
  });
}

/**
 * Removes generated names and the server's paths from the error of `statement`. A position within the SQL of the plan's
 * last query becomes `details.sqlIndex`.
 */
function toPlanError(error: unknown, plan: Plan, statement: string): unknown {
  if (!hasErrorCode(error, "INVALID_QUERY")) return error;
  const paths = plan.flatMap((node) => (node.type === "file" ? node.files.map(({ path }) => path) : []));
  const message = paths
    .reduce((text, path) => text.replaceAll(path, () => basename(path)), error.message)
    .replace(/"?vitrine:[\da-f]{24}"?\.?|unnamed_subquery\d*\./g, "");
  const root = getRootNode(plan);
  const rootSql = root.type === "query" ? root.sql : "";
  const sqlIndex =
    Number(error.details.statementIndex) - statement.lastIndexOf(`(\n${rootSql}\n)`) - "(\n".length;
  const details = sqlIndex >= 0 && sqlIndex < rootSql.length ? { sqlIndex } : {};
  return new Refusal(error.code, { message, details });
}

/** Returns the columns and row count of `plan`, and all of its rows or a sample. */
export async function readPlan(
  context: OperationContext,
  { plan, maxRowCount, sampleRowCount }: ReadInput,
): Promise<ReadOutput> {
  const { sql, parameters, table } = await compilePlan(context, plan);
  const notes = table?.notes ?? [];
  if (table?.jsonText !== undefined)
    return { columns: [], rowCount: 0, rows: [], notes, jsonText: table.jsonText };

  const runQuery = (statement: string) =>
    context.runSql(statement, { parameters }).catch((error) => {
      throw toPlanError(error, plan, statement);
    });
  const limit = table && table.rowCount > maxRowCount ? sampleRowCount : maxRowCount + 1;
  const startedAt = performance.now();
  using result = await runQuery(`${sql} LIMIT ${limit}`);
  const isSlow = performance.now() - startedAt > MIN_CACHED_QUERY_MS;
  const chunks = await result.fetchAllChunks();
  const columns = getColumns(result);
  const root = getRootNode(plan);
  const isVolatile = root.type === "query" && root.nonce !== undefined;
  if (result.rowCount <= maxRowCount && result.rowCount >= (table?.rowCount ?? 0)) {
    const { rows, sizeBytes } = convertResult(result, chunks, context);
    // The readers of a volatile query must get these same rows. A type that no table can hold stays uncached.
    if ((isSlow || isVolatile) && !table)
      await cacheResult(context, plan, result, chunks, sizeBytes).catch(() => {});
    return { columns, rowCount: rows.length, rows, notes, sizeBytes };
  }

  let fetchedCount = 0;
  const sampleChunks = chunks.filter((chunk) => {
    chunk.rowCount = Math.min(chunk.rowCount, sampleRowCount - fetchedCount);
    fetchedCount += chunk.rowCount;
    return chunk.rowCount > 0;
  });
  const sample = { columns, notes, ...convertResult(result, sampleChunks, context) };
  if (table) return { ...sample, rowCount: table.rowCount };
  using count = await runQuery(`SELECT count(*) FROM (${sql})`);
  return { ...sample, rowCount: Number((await count.getRows())[0]?.[0]) };
}
