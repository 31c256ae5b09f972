// The SQL for the matches of `widgets/kinds/table/search.ts`. What SQL cannot print or fold as JavaScript does is
// converted once for each distinct value, and looked up.
import { LRUCache } from "lru-cache";
import type { JsonObject } from "../../common/json.ts";
import { type SearchTerm, toSearchText } from "../../values/search.ts";
import type { Field } from "../../widgets/fields/field.ts";
import { createDisplaySearch, parseTableSearch, toSearchable } from "../../widgets/kinds/table/search.ts";
import { createParameters } from "../plan.ts";
import type { Column } from "../relation.ts";
import {
  createAppender,
  createTableAs,
  getCachedTable,
  queryRows,
  quoteDisplayedColumn,
  ROW_INDEX,
  type RowSource,
  visitDistinctValues,
} from "./row-source.ts";

interface RawText {
  /** The result of `toSearchText` for a value, unless `exception` is true of it. */
  sql: string;
  exception?: string;
  /** A cheaper text, which may have more zeros after the point than `sql`. */
  paddedSql?: string;
  /** Matches every word that the column can contain. */
  alphabet?: RegExp;
}

const NUMBER_ALPHABET = /^[-+.e\d]+$/;
const DATE_ALPHABET = /^[-+.:tz\d]+$/;

function compileRawText(column: Column, timeZone: string): RawText {
  const value = quoteDisplayedColumn(column);
  const text = `${value}::VARCHAR`;
  const { sqlType, type } = column;
  if (column.hasWrittenValues) return { sql: "''", exception: "true" };
  if (sqlType === "VARCHAR")
    return {
      sql: `lower(${value})`,
      exception: `(strlen(${value}) <> length(${value}) OR starts_with(${value}, 'data:image/'))`,
    };
  if (type === "boolean") return { sql: text, alphabet: /^[truefals]+$/ };
  if (type === "number") {
    if (sqlType.includes("INT") || sqlType.endsWith(",0)")) return { sql: text, alphabet: /^[-\d]+$/ };
    // DuckDB and JavaScript print an exponent from different magnitudes on.
    const isPlain = `(${value} = 0 OR abs(${value}) BETWEEN 0.0001 AND 1e11)`;
    const exception =
      sqlType === "DOUBLE" || /^DECIMAL\(\d+,[1-4]\)$/.test(sqlType) ? `(NOT ${isPlain})` : "true";
    return {
      sql: `CASE WHEN ${value} = 0 THEN '0' ELSE rtrim(rtrim(${text}, '0'), '.') END`,
      paddedSql: text,
      exception,
      alphabet: NUMBER_ALPHABET,
    };
  }
  if (type !== "date") return { sql: "''", exception: "true" };
  const exception = sqlType.endsWith("ZONE") && timeZone !== "UTC" ? "true" : undefined;
  return { sql: `replace(replace(${text}, ' ', 't'), '+00', 'z')`, exception, alphabet: DATE_ALPHABET };
}

/** By the rows and the condition. Most columns have no exception, and then need no table. */
const exceptionCache = new LRUCache<string, boolean>({ max: 10_000 });

/** Returns those of `conditions` that some row meets. */
async function filterMetConditions(source: RowSource, conditions: string[]): Promise<Set<string>> {
  const toKey = (condition: string) => `${source.id} ${condition}`;
  const unknown = conditions.filter(
    (condition) => condition !== "true" && !exceptionCache.has(toKey(condition)),
  );
  if (unknown.length > 0) {
    const tests = unknown.map((condition, index) => `bool_or(${condition}) AS c${index}`);
    const [row = []] = await queryRows(source, `SELECT ${tests.join(", ")} FROM ${source.from}`);
    for (const [index, condition] of unknown.entries())
      exceptionCache.set(toKey(condition), row[index] === true);
  }
  return new Set(conditions.filter((condition) => exceptionCache.get(toKey(condition)) ?? true));
}

/** Returns a SELECT of `value` and `text`, which is the result of `getText` for each value that meets `condition`. */
async function getTextTable(
  source: RowSource,
  column: Column,
  key: unknown[],
  condition: string,
  getText: (value: unknown) => string,
) {
  const table = await getCachedTable(source, ["text", column.name, key], 4, async (tableName) => {
    using appender = await createAppender(source, tableName, "value VARCHAR, text VARCHAR");
    let rowCount = 0;
    await visitDistinctValues(source, column, condition, (text, value) => {
      appender.appendVarchar(text);
      appender.appendVarchar(getText(value));
      appender.endRow();
      rowCount++;
    });
    return rowCount;
  });
  return table.sql;
}

const listSpellings = ({ word, digits }: SearchTerm) => (digits ? [word, digits] : [word]);

export interface SearchInput {
  search: string;
  locale: string;
  /** In the order of `source.columns`. */
  fields: Field[];
  hints: JsonObject;
}

async function compileSearch(source: RowSource, { search, locale, fields, hints }: SearchInput) {
  const terms = parseTableSearch(search, locale);
  const { bind, values: parameters } = createParameters();
  const columns = source.columns.map((column, index) => {
    const rawText = compileRawText(column, source.timeZone);
    const spellings = terms.map((term) =>
      listSpellings(term).filter((word) => rawText.alphabet?.test(word) ?? true),
    );
    return { column, field: fields[index] as Field, spellings, ...rawText };
  });
  const exceptions = await filterMetConditions(
    source,
    columns.flatMap(({ exception, spellings }) =>
      exception && spellings.flat().length > 0 ? exception : [],
    ),
  );

  const testsByTerm = terms.map((): string[] => []);
  for (const { column, field, spellings, sql, paddedSql = sql, exception = "" } of columns) {
    const lookUp = (table: string, word: string) =>
      `${quoteDisplayedColumn(column)}::VARCHAR IN (SELECT value FROM (${table}) WHERE contains(text, ${bind(word)}))`;
    const display = createDisplaySearch(field, hints, locale);
    for (const [index, { word }] of terms.entries()) {
      const tests = testsByTerm[index] ?? [];
      for (const spelling of spellings[index] ?? []) {
        const test = `contains(${/[0.]$/.test(spelling) ? sql : paddedSql}, ${bind(spelling)})`;
        if (!exceptions.has(exception)) {
          tests.push(test);
          continue;
        }
        const table = await getTextTable(source, column, [], exception, (value) =>
          toSearchText(toSearchable(value)),
        );
        tests.push(`(NOT ${exception} AND ${test})`, lookUp(table, spelling));
      }
      if (!display?.canContain(word)) continue;
      const key = [field, hints.fieldFormat, locale];
      tests.push(lookUp(await getTextTable(source, column, key, "true", display.getText), word));
    }
  }
  const condition = testsByTerm.map((tests) => `(${tests.join(" OR ") || "false"})`).join(" AND ");
  return { condition: condition || "true", parameters };
}

/** Returns the number of rows that contain every word of the search, and the SQL condition that selects them. */
export async function findMatches(source: RowSource, input: SearchInput) {
  const { sql, rowCount } = await getCachedTable(source, ["matches", input], 1, async (tableName) => {
    const { condition, parameters } = await compileSearch(source, input);
    const boundSource = { ...source, parameters: { ...source.parameters, ...parameters } };
    return createTableAs(
      boundSource,
      tableName,
      `SELECT ${ROW_INDEX} AS match FROM ${source.from} WHERE ${condition}`,
    );
  });
  return { rowCount, condition: `${ROW_INDEX} IN (SELECT match FROM (${sql}))` };
}
