// The table widget's order: numbers, then text in natural order, then empty values.
import { inferColumnProfile } from "../../values/column-type.ts";
import { toNaturalSortKeySql } from "../sql-expressions.ts";
import type { QueryContext } from "./context.ts";
import { convertToDate, describeAmbiguousDates, hasDates } from "./dates.ts";
import { type Field, toNullableSql, toTextSql } from "./fields.ts";
import { convertToNumber } from "./numbers.ts";

/** Returns the expressions that sort `field`, most significant first. */
async function compileSortKeys(context: QueryContext, field: Field): Promise<string[]> {
  if (field.orderSql) return [field.orderSql];
  if (field.sqlType !== "JSON" && field.type !== "text" && !field.sqlType.startsWith("ENUM"))
    return [toNullableSql(field)];
  const textKey = toNaturalSortKeySql(`nullif(${toTextSql(field)}, '')`);
  const { type, undecidedValue } = inferColumnProfile(field.name, field.origin?.sample ?? []);
  if (type === "date") return [(await convertToDate(context, field, "sort")).sql, textKey];
  if (undecidedValue && hasDates(field)) {
    context.call.note({
      code: "DATE_ORDER_AMBIGUOUS",
      severity: "warning",
      modelText: `${describeAmbiguousDates(field, undecidedValue)} "sort" took them as text.`,
      readerText: "Some dates could have the day or the month first, so they are sorted as text.",
    });
  } else if (type !== "text" && type !== "boolean" && !undecidedValue) {
    const { sql } = await convertToNumber(context, field, "sort");
    return [sql, `CASE WHEN ${sql} IS NULL THEN ${textKey} END`];
  }
  return field.sqlType === "JSON" ? [`try_cast(${field.sql}::VARCHAR AS DOUBLE)`, textKey] : [textKey];
}

export async function compileOrderTerms(
  context: QueryContext,
  field: Field,
  isDescending: boolean,
): Promise<string[]> {
  const keys = await compileSortKeys(context, field);
  return keys.map((key) => `${key} ${isDescending ? "DESC" : "ASC"} NULLS LAST`);
}
