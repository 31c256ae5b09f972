// Gives each JSON column of scalars a real type, because DuckDB compares and sorts JSON as quoted text, and
// puts the zoneless values of a column of instants in the dashboard's time zone.

import { createHasZoneSql, isInstant, toUtcSql } from "../instants.ts";
import { createQueryPlan, openRelation } from "../open-relation.ts";
import { getWrittenColumnName, quoteIdentifier } from "../plan.ts";
import { type Column, Relation } from "../relation.ts";
import type { StepCall } from "../step.ts";

const NUMBER_PATTERN = "-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]?\\d+)?";

const createTablePlan = ({ timeZone }: StepCall, sql: string, { plan, columns }: Relation) =>
  createQueryPlan(
    { sql, parameters: {}, timeZone },
    { source: { plan, withHiddenColumns: columns.some(canHaveZonelessValues) } },
  );

const canHaveZonelessValues = (column: Column) => isInstant(column) && column.hasWrittenValues === true;

/** The cast to TIMESTAMPTZ uses the query's time zone. */
function selectInstant({ name }: Column): string {
  const value = quoteIdentifier(name);
  const hasZoneSql = createHasZoneSql(`${quoteIdentifier(getWrittenColumnName(name))} ->> '$'`);
  return `CASE WHEN ${hasZoneSql} THEN ${value} ELSE ${toUtcSql(value)}::TIMESTAMPTZ END AS ${value}`;
}

/** Returns `column` with its scalar type and the SQL of its values, or `undefined` if it has a nested value. */
async function inferScalarColumn(call: StepCall, relation: Relation, column: Column) {
  const identifier = quoteIdentifier(column.name);
  const textSql = `(${identifier} ->> '$')`;
  const isNumberSql = `regexp_full_match(${textSql}, '${NUMBER_PATTERN}')`;
  const sql = `SELECT count(*) FILTER (kind IN ('OBJECT', 'ARRAY')),
    count(*) FILTER (kind IN ('BIGINT', 'UBIGINT', 'DOUBLE')),
    count(*) FILTER (is_number), count(*) FILTER (NOT is_number AND text <> ''),
    count(*) FILTER (is_number AND contains(lower(text), 'e')),
    max(length(split_part(text, '.', 1))) FILTER (is_number),
    max(length(split_part(text, '.', 2))) FILTER (is_number)
    FROM (SELECT DISTINCT json_type(${identifier}) AS kind, ${textSql} AS text, ${isNumberSql} AS is_number FROM source)`;
  const { rows } = (await openRelation(call, createTablePlan(call, sql, relation))).relation;
  const [
    nestedCount,
    jsonNumberCount,
    numberCount = 0,
    textCount = 0,
    exponentCount,
    digitCount = 0,
    scale = 0,
  ] = rows.flat().map(Number);
  if (nestedCount) return undefined;
  if (!jsonNumberCount || numberCount <= textCount)
    return { column: { ...column, sqlType: "VARCHAR", type: "text" } satisfies Column, sql: textSql };

  let sqlType = scale === 0 && digitCount <= 18 ? "BIGINT" : `DECIMAL(38,${scale})`;
  if (exponentCount || scale > 9 || digitCount + scale > 38) sqlType = "DOUBLE";
  if (textCount > 0) {
    const readerText = `Some values of ${JSON.stringify(column.name)} were not read as numbers, and are left out.`;
    const modelText = `${readerText} They are NULL in SQL. To keep them, read the column as text.`;
    call.note({ code: "VALUE_NOT_PARSED", severity: "warning", modelText, readerText });
  }
  return {
    column: { ...column, sqlType, type: "number" } satisfies Column,
    sql: `(CASE WHEN ${isNumberSql} THEN ${textSql} END)::${sqlType}`,
  };
}

/** Returns the plan and columns of `relation`, with mixed scalars as numbers if most distinct ones are, else as text. */
export async function projectMixedColumns(call: StepCall, relation: Relation): Promise<Relation> {
  const columns = [...relation.columns];
  const replacements =
    call.timeZone === "UTC" ? [] : columns.filter(canHaveZonelessValues).map(selectInstant);
  for (const [index, column] of relation.columns.entries()) {
    const scalar = column.sqlType === "JSON" && (await inferScalarColumn(call, relation, column));
    if (!scalar) continue;
    columns[index] = scalar.column;
    replacements.push(`${scalar.sql} AS ${quoteIdentifier(column.name)}`);
  }
  if (replacements.length === 0) return relation;
  const plan = createTablePlan(call, `SELECT * REPLACE (${replacements.join(", ")}) FROM source`, relation);
  return new Relation(plan, { columns, rowCount: relation.rowCount, rows: [] });
}
