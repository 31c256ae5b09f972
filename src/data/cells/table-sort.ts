// The SQL for the order of `values/compare.ts`.
import { Refusal } from "../../common/errors.ts";
import type { ColumnProfile } from "../../values/column-type.ts";
import { compareKeys, type SortKey, toSortKey } from "../../values/compare.ts";
import { quoteLiteral } from "../plan.ts";
import type { Column } from "../relation.ts";
import { toNaturalSortKeySql } from "../sql-expressions.ts";
import {
  compileHasValue,
  createAppender,
  createTableAs,
  getCachedTable,
  queryRows,
  quoteDisplayedColumn,
  type RowSource,
  visitDistinctValues,
} from "./row-source.ts";

/** The most distinct values that are ranked in JavaScript, as amounts with units and mixed values are. */
const MAX_RANKED_VALUE_COUNT = 1_000_000;
/** For a larger `limit`, finding the last key costs more than it saves. */
const MAX_PREFILTER_LIMIT = 10_000;

const VALUE = '"vitrine:value"';
const GROUP = '"vitrine:group"';
const KEY = '"vitrine:key"';
const ROW_COUNT = '"vitrine:count"';

interface SortOptions {
  isDescending: boolean;
  /** Set if no row is filtered out, and only this many first rows are read. */
  limit?: number;
}

export interface SortClauses {
  join: string;
  /** The terms of ORDER BY, without the row index that breaks ties. */
  terms: string[];
}

function createTextKeys(source: RowSource, column: Column, tableName: string): Promise<number> {
  const values = `SELECT ${quoteDisplayedColumn(column)} AS ${VALUE}, count(*) AS ${ROW_COUNT} FROM ${source.from} WHERE ${compileHasValue(column)} GROUP BY 1`;
  return createTableAs(
    source,
    tableName,
    `SELECT *, ${toNaturalSortKeySql(VALUE)} AS ${KEY} FROM (${values})`,
  );
}

/** Returns the text key of row number `limit` in the order `term`, or `undefined` if fewer rows have a value. */
async function findLastKey(source: RowSource, keysSql: string, term: string, limit: number) {
  const [[key] = []] = await queryRows(
    source,
    `SELECT ${KEY}::VARCHAR AS text FROM (FROM (${keysSql}) ORDER BY ${term} LIMIT ${limit})
    QUALIFY sum(${ROW_COUNT}) OVER (ORDER BY ${term}) >= ${limit} ORDER BY ${term} LIMIT 1`,
  );
  return key as string | undefined;
}

async function createRanks(source: RowSource, column: Column, profile: ColumnProfile, tableName: string) {
  const entries: { text: string; key: SortKey }[] = [];
  await visitDistinctValues(source, column, "true", (text, value) => {
    if (entries.push({ text, key: toSortKey(value, profile) }) <= MAX_RANKED_VALUE_COUNT) return;
    const message = `A column of mixed or formatted values can be sorted up to ${MAX_RANKED_VALUE_COUNT.toLocaleString("en-US")} different values.`;
    throw new Refusal("TOO_LARGE", { message });
  });
  entries.sort((a, b) => compareKeys(a.key, b.key));
  using appender = await createAppender(
    source,
    tableName,
    `${VALUE} VARCHAR, ${GROUP} BOOLEAN, ${KEY} INTEGER`,
  );
  let rank = 0;
  for (const [index, { text, key }] of entries.entries()) {
    if (compareKeys(entries[index - 1]?.key, key) !== 0) rank++;
    appender.appendVarchar(text);
    appender.appendBoolean(typeof key === "string");
    appender.appendInteger(rank);
    appender.endRow();
  }
  return entries.length;
}

export async function compileSort(
  source: RowSource,
  column: Column,
  profile: ColumnProfile,
  { isDescending, limit = Number.POSITIVE_INFINITY }: SortOptions,
): Promise<SortClauses> {
  const value = quoteDisplayedColumn(column);
  const direction = `${isDescending ? "DESC" : "ASC"} NULLS LAST`;
  const isTyped = !column.hasWrittenValues && column.sqlType !== "VARCHAR";
  const hasNativeOrder =
    column.type === "date" ||
    column.type === "boolean" ||
    (column.type === "number" && profile.type !== "text");
  if (isTyped && hasNativeOrder) {
    const key = /^(FLOAT|DOUBLE)$/.test(column.sqlType)
      ? `CASE WHEN isfinite(${value}) THEN ${value} END`
      : value;
    return { join: "", terms: [`${key} ${direction}`] };
  }
  const isText = !column.hasWrittenValues && column.sqlType === "VARCHAR" && profile.type === "text";
  const keys = await getCachedTable(source, ["sort", column.name, profile], 4, (tableName) =>
    isText ? createTextKeys(source, column, tableName) : createRanks(source, column, profile, tableName),
  );
  const keyColumns = isText ? [KEY] : [GROUP, KEY];
  const keysSql = `SELECT ${VALUE}, ${keyColumns.join(", ")} FROM (${keys.sql})`;
  const lastKey =
    isText && limit <= MAX_PREFILTER_LIMIT
      ? await findLastKey(source, keys.sql, `${KEY} ${direction}`, limit)
      : undefined;
  // An inner join with the first keys drops the other rows before they are sorted.
  const join =
    lastKey === undefined
      ? `LEFT JOIN (${keysSql})`
      : `JOIN (${keysSql} WHERE ${KEY} ${isDescending ? ">=" : "<="} ${quoteLiteral(lastKey)})`;
  return {
    join: `${join} ON ${VALUE} = ${value}::VARCHAR`,
    terms: keyColumns.map((name) => `${name} ${name === KEY ? direction : "ASC NULLS LAST"}`),
  };
}
