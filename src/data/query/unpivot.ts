// Spreadsheets put years or months in columns, and grouping and charting need them in rows.
import type { QueryContext } from "./context.ts";
import { assertValidNames, type Field, findField, resolveField, type Scope } from "./fields.ts";
import { getDecimalType, getScale, isFloat } from "./numbers.ts";
import type { Unpivot } from "./parse-query.ts";

const POSITION_SQL = '"vitrine:position"';

/** Returns the type that holds the values of all `fields`. */
function getCommonType(fields: readonly Field[]): Pick<Field, "sqlType" | "type"> {
  const [first = { sqlType: "VARCHAR", type: "text" as const }] = fields;
  if (fields.every(({ sqlType }) => sqlType === first.sqlType))
    return { sqlType: first.sqlType, type: first.type };
  if (fields.some(({ type }) => type !== "number")) return { sqlType: "JSON", type: "mixed" };
  return {
    sqlType: fields.some(isFloat) ? "DOUBLE" : getDecimalType(Math.max(...fields.map(getScale))),
    type: "number",
  };
}

const isEmptyColumn = ({ origin }: Field) =>
  origin?.isSampleComplete && origin.sample.every((value) => value === null || value === undefined);

/** Returns a scope with a row for each value of the unpivoted columns. Its only order term is the new row index. */
export async function compileUnpivot(context: QueryContext, scope: Scope, unpivot: Unpivot): Promise<Scope> {
  async function resolveFields(names: string[], otherNames: string[]): Promise<Field[]> {
    if (names.length > 0)
      return Array.fromAsync(names, (name) => resolveField(context, scope, name, "unpivot"));
    const otherFields = new Set(otherNames.map((name) => findField(scope, name)));
    return scope.fields.filter((field) => !otherFields.has(field));
  }
  const keptFields = await resolveFields(unpivot.keep, unpivot.columns);
  const valueFields = await resolveFields(unpivot.columns, unpivot.keep);
  // A column without values has an arbitrary type.
  const { sqlType, type } = getCommonType(valueFields.filter((field) => !isEmptyColumn(field)));
  const toJsonSql = (field: Field) => `coalesce(${field.writtenSql ?? `to_json(${field.sql})`}, 'null')`;
  function toValueSql(field: Field): string {
    if (isEmptyColumn(field)) return `NULL::${sqlType}`;
    return sqlType === "JSON" ? toJsonSql(field) : `${field.sql}::${sqlType}`;
  }
  const pickValue = (items: string[], itemType: string) => `([${items}]::${itemType}[])[${POSITION_SQL} + 1]`;
  const hasWrittenValues = sqlType !== "JSON" && valueFields.some(({ writtenSql }) => writtenSql);
  const fields: Field[] = [
    ...keptFields,
    {
      name: unpivot.name,
      sql: pickValue(
        valueFields.map(({ name }) => context.bindText(name)),
        "VARCHAR",
      ),
      sqlType: "VARCHAR",
      type: "text",
    },
    {
      name: unpivot.value,
      sql: pickValue(valueFields.map(toValueSql), sqlType),
      writtenSql: hasWrittenValues ? pickValue(valueFields.map(toJsonSql), "JSON") : undefined,
      sqlType,
      type,
      isNonAdditive: valueFields.some(({ isNonAdditive }) => isNonAdditive),
    },
  ];
  assertValidNames(fields, "unpivot");
  // Unlike a cross join, `unnest` in a select list keeps the order of the rows.
  const fromSql = `(SELECT *, unnest(range(${valueFields.length})) AS ${POSITION_SQL} FROM ${scope.fromSql}) ${scope.fromSql}`;
  return {
    fields,
    fromSql,
    orderTerms: [`${scope.orderTerms[0]} * ${valueFields.length} + ${POSITION_SQL}`],
  };
}
