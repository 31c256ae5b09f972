// The engine's operations for a table whose rows stay in the engine.
import { Refusal } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { pluralizeCount } from "../../common/text.ts";
import { type ColumnProfile, inferColumnProfile } from "../../values/column-type.ts";
import { getFieldFormat } from "../../values/format.ts";
import { isEmpty } from "../../values/missing.ts";
import { describeField, type Field } from "../../widgets/fields/field.ts";
import { formatCsvRows } from "../../widgets/kinds/table/csv.ts";
import {
  getPageIndex,
  getPageSize,
  getRowKeys,
  parseRowQuery,
  type TableSlice,
} from "../../widgets/kinds/table/select.ts";
import type { OperationContext } from "../engine/process/context.ts";
import { convertRows } from "../engine/process/convert-result.ts";
import { getRootNode, type Plan } from "../plan.ts";
import type { Column } from "../relation.ts";
import {
  compileHasValue,
  createSnapshot,
  createTableAs,
  getCachedTable,
  openRowSource,
  queryRows,
  quoteDisplayedColumn,
  ROW_INDEX,
  type RowSource,
  selectColumns,
} from "./row-source.ts";
import { findMatches } from "./table-search.ts";
import { compileSort } from "./table-sort.ts";

/** A column's display is inferred from its first values, within these limits. */
const SAMPLE_LIMITS = { rowCount: 5000, cellCount: 100_000 };
/** The most cells that are returned as one slice. A larger export is streamed. */
const MAX_SLICE_CELL_COUNT = 500_000;
const CSV_BATCH = { rowCount: 16_384, length: 2 ** 20 };

/** What a view stores beside the plan, so that every page is formatted and sorted alike. */
export interface TableSchema {
  fields: Field[];
  profiles: ColumnProfile[];
  rowCount: number;
  /** Set for a query whose rows may differ between runs. */
  checksum?: string;
}

interface TableInput {
  plan: Plan;
  schema: TableSchema;
  hints: JsonObject;
}

type QueryInput = TableInput & { query: JsonObject };

/** Returns the rows with only the columns that `names` lists, in its order. */
function pickColumns(source: RowSource, names: readonly string[]): RowSource {
  const columnsByName = new Map(source.columns.map((column) => [column.name, column]));
  const columns = names.map(
    (name): Column =>
      columnsByName.get(name) ?? { name, sqlType: "JSON", type: "mixed", hasWrittenValues: true },
  );
  // An unknown column is a missing field of every row.
  const blanks = columns
    .filter(({ name }) => !columnsByName.has(name))
    .map(
      (column) =>
        `NULL::JSON AS ${quoteDisplayedColumn(column)}, NULL::JSON AS ${quoteDisplayedColumn({ ...column, hasWrittenValues: false })}`,
    );
  return { ...source, columns, from: `(SELECT ${["*", ...blanks].join(", ")} FROM ${source.from})` };
}

async function openTableRows(context: OperationContext, { plan, schema }: Omit<TableInput, "hints">) {
  const source = pickColumns(
    await openRowSource(context, plan),
    schema.fields.map(({ name }) => name),
  );
  if (getRootNode(plan).type !== "query") return source;
  return (await createSnapshot(source, source.columns, schema.checksum)).source;
}

const toCells = (row: unknown[]) => row.map((value) => (value === undefined ? "" : value));

/** Returns the schema of the table that shows the columns `names` of `plan`, and its first `firstRowCount` rows. */
export async function describeTable(
  context: OperationContext,
  input: { plan: Plan; names: string[]; hints: JsonObject; rowCount: number; firstRowCount: number },
): Promise<{ schema: TableSchema; rows: unknown[][] }> {
  const { plan, names, hints, rowCount, firstRowCount } = input;
  const root = getRootNode(plan);
  const planRows = pickColumns(await openRowSource(context, plan), names);
  // A query that keeps its source's order is copied only when the reader leaves the first page.
  const { source, checksum } =
    root.type === "query" && !root.hasRowIndex
      ? await createSnapshot(planRows, planRows.columns)
      : { source: planRows, checksum: undefined };
  const sampleCount = Math.min(SAMPLE_LIMITS.rowCount, Math.ceil(SAMPLE_LIMITS.cellCount / names.length));
  const rows = await queryRows(
    source,
    `SELECT ${selectColumns(source.columns)} FROM ${source.from} LIMIT ${Math.max(sampleCount, firstRowCount)}`,
  );
  const schema: TableSchema = { fields: [], profiles: [], rowCount, checksum };
  for (const [index, column] of source.columns.entries()) {
    let values = rows.slice(0, sampleCount).map((row) => row[index]);
    if (values.every(isEmpty)) {
      const sql = `SELECT ${selectColumns([column])} FROM ${source.from} WHERE ${compileHasValue(column)} LIMIT ${sampleCount}`;
      values = (await queryRows(source, sql)).map(([value]) => value);
    }
    const profile = inferColumnProfile(column.name, values);
    schema.profiles.push(profile);
    schema.fields.push(describeField(column.name, values, profile, getFieldFormat(hints, column.name)));
  }
  return { schema, rows: rows.slice(0, firstRowCount).map(toCells) };
}

/**
 * Returns the number of rows that match `query`, and the clauses from FROM to ORDER BY that list them. With `limit`,
 * the clauses may omit the rows after that many.
 */
async function compileTableQuery(source: RowSource, { schema, hints, query }: QueryInput, limit?: number) {
  const { search, locale, sort, descending } = parseRowQuery(query);
  const { rowCount, condition } = search
    ? await findMatches(source, { search, locale, fields: schema.fields, hints })
    : { rowCount: schema.rowCount, condition: "true" };
  const index = source.columns.findIndex(({ name }) => name === sort);
  const [column, profile] = [source.columns[index], schema.profiles[index]];
  const options = { isDescending: descending, limit: search ? undefined : limit };
  const { join, terms } =
    column && profile ? await compileSort(source, column, profile, options) : { join: "", terms: [] };
  // A scan keeps the order of its rows, and ORDER BY would sort all the rows before a deep page.
  const order = search || terms.length > 0 ? `ORDER BY ${[...terms, ROW_INDEX].join(", ")}` : "";
  return { rowCount, clauses: `FROM ${source.from} ${join} WHERE ${condition} ${order}` };
}

/** Sorts only the row indexes, and then reads the rows of the page. */
async function readPage(source: RowSource, clauses: string, offset: number, limit: number) {
  const indexRows = await queryRows(
    source,
    `SELECT ${ROW_INDEX} AS "vitrine-index" ${clauses} LIMIT ${limit} OFFSET ${offset}`,
  );
  if (indexRows.length === 0) return [];
  const indexes = indexRows.map(([index]) => BigInt(String(index))).join(", ");
  // DuckDB fetches only the rows of a subquery's indexes, but scans the whole range of a literal list.
  return queryRows(
    source,
    `SELECT ${selectColumns(source.columns)} FROM ${source.from} WHERE ${ROW_INDEX} IN (SELECT unnest([${indexes}])) ORDER BY list_position([${indexes}], ${ROW_INDEX})`,
  );
}

/** The engine's counterpart of `sliceTable`. */
export async function selectTableSlice(
  context: OperationContext,
  input: QueryInput,
): Promise<Omit<TableSlice, "omitted">> {
  const {
    schema: { fields, rowCount: total },
    hints,
    query,
  } = input;
  const source = await openTableRows(context, input);
  const pageSize = getPageSize(hints);
  const limit = query.all === true ? undefined : (getPageIndex(query, total, pageSize) + 1) * pageSize;
  const { rowCount, clauses } = await compileTableQuery(source, input, limit);
  const page = getPageIndex(query, rowCount, pageSize);
  if (query.all === true && rowCount * fields.length > MAX_SLICE_CELL_COUNT) {
    const message = `An export here holds at most ${pluralizeCount(MAX_SLICE_CELL_COUNT, "cell")}, and this one has ${pluralizeCount(rowCount * fields.length, "cell")}. Narrow the search, or export from the view's link.`;
    throw new Refusal("TOO_LARGE", { path: "query.all", message });
  }
  const rows = (
    query.all === true
      ? await queryRows(source, `SELECT ${selectColumns(source.columns)} ${clauses}`)
      : await readPage(source, clauses, page * pageSize, pageSize)
  ).map(toCells);
  return { fields, rows, ...getRowKeys(fields, rows), page, pageSize, matched: rowCount, total };
}

/** Returns the CSV lines of the rows that match `query` from `offset` on, and the offset of the next batch, if any. */
export async function readCsvBatch(context: OperationContext, input: QueryInput & { offset: number }) {
  const source = await openTableRows(context, input);
  const selectList = selectColumns(source.columns);
  const key = ["export", selectList, input.hints, parseRowQuery(input.query)];
  const table = await getCachedTable(source, key, source.columns.length, async (tableName) =>
    createTableAs(
      source,
      tableName,
      `SELECT ${selectList} ${(await compileTableQuery(source, input)).clauses}`,
    ),
  );
  let { offset } = input;
  using result = await context.runSql(
    `SELECT ${selectList} FROM (${table.sql}) WHERE ${ROW_INDEX} >= ${offset} AND ${ROW_INDEX} < ${offset + CSV_BATCH.rowCount}`,
  );
  let text = "";
  for await (const chunk of result) {
    text += formatCsvRows(convertRows(result, [chunk], context));
    offset += chunk.rowCount;
    if (text.length >= CSV_BATCH.length) break;
  }
  return { text, nextOffset: offset < table.rowCount ? offset : undefined };
}

/** Whether a cell of the table is exactly `text`. */
export async function hasTableCell(
  context: OperationContext,
  input: Omit<TableInput, "hints"> & { text: string },
) {
  const source = await openTableRows(context, input);
  const tests = source.columns
    .filter(({ type }) => type === "text" || type === "mixed")
    .map((column) => `${quoteDisplayedColumn(column)}::VARCHAR IN ($text, $json)`);
  const parameters = { ...source.parameters, text: input.text, json: JSON.stringify(input.text) };
  const sql = `SELECT 1 FROM ${source.from} WHERE ${tests.join(" OR ") || "false"} LIMIT 1`;
  return (await queryRows({ ...source, parameters }, sql)).length > 0;
}
