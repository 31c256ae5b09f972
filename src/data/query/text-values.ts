// A column that stayed text or JSON can still be read as numbers or dates. SQL casts the canonical values, and the
// others are parsed by `values/` and passed back as a dictionary.
import { Refusal } from "../../common/errors.ts";
import { quoteValue } from "../../common/text.ts";
import type { QueryContext } from "./context.ts";
import { type Field, type Scope, toTextSql } from "./fields.ts";

const MAX_DISTINCT_COUNT = 20_000;

/** Returns distinct texts of the field's input column: first those that do not match `canonicalPattern`, then by `orderSql`. */
export async function readDistinctTexts(
  context: QueryContext,
  field: Field,
  canonicalPattern: string,
  orderSql = "text",
): Promise<string[]> {
  if (!field.origin) return [];
  const { alias, sql } = field.origin;
  const rows = await context.readRows(
    `FROM (SELECT DISTINCT ${toTextSql({ ...field, sql })} AS text FROM ${alias}) WHERE text <> ''
     ORDER BY regexp_full_match(text, '${canonicalPattern}'), ${orderSql}`,
    MAX_DISTINCT_COUNT,
  );
  return rows.map(([text]) => String(text));
}

/** Returns the text of `field`, with each key of `replacements` replaced by its value. */
export function replaceTexts(
  context: QueryContext,
  field: Field,
  replacements: ReadonlyMap<string, string>,
): string {
  const textSql = toTextSql(field);
  if (replacements.size === 0) return textSql;
  if (replacements.size >= MAX_DISTINCT_COUNT) {
    const message = `Column ${quoteValue(field.name)} is text with ${MAX_DISTINCT_COUNT.toLocaleString("en-US")} or more formatted values, such as ${quoteValue(replacements.keys().next().value)}. Correct the values that are no numbers or dates, or convert the column with data:sql.`;
    throw new Refusal("TOO_LARGE", { message });
  }
  const pairsSql = `unnest(from_json(${context.bindText(JSON.stringify([...replacements]))}, '[["VARCHAR"]]'))`;
  return `coalesce((SELECT any_value(dictionary.pair[2]) FROM ${pairsSql} dictionary(pair) WHERE dictionary.pair[1] = ${textSql}), ${textSql})`;
}

/** Counts the rows of `scope` in which `isInvalidSql` holds, and returns the first of their values. */
export async function findInvalidValues(
  context: QueryContext,
  scope: Scope,
  field: Field,
  isInvalidSql: string,
) {
  const [[rowCount, example] = []] = await context.readRows(
    `SELECT count(*) AS row_count, arg_min(value, position) AS example FROM (
       SELECT ${field.sql} AS value, ${isInvalidSql} AS is_invalid, row(${scope.orderTerms}) AS position FROM ${scope.fromSql}
     ) WHERE is_invalid`,
  );
  return rowCount ? { rowCount: Number(rowCount), example } : undefined;
}
