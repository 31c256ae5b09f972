// The columns that a clause can name, as SQL expressions.
import { Refusal } from "../../common/errors.ts";
import { getAtPath } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { quoteValue, quoteValues } from "../../common/text.ts";
import { toIsoTextSql } from "../instants.ts";
import { getWrittenColumnName, isHiddenColumn, quoteIdentifier, ROW_INDEX_COLUMN } from "../plan.ts";
import type { Column, Relation } from "../relation.ts";
import type { QueryContext } from "./context.ts";
import { type Clause, describeForm } from "./syntax.ts";

export interface Expression {
  sql: string;
  sqlType: string;
}

export interface Field extends Expression, Pick<Column, "name" | "type" | "isNonAdditive"> {
  /** The JSON of its written column. */
  writtenSql?: string;
  /** Sorts it, if its values do not: a weekday's number. */
  orderSql?: string;
  /** The input column that its values come from, before any filter. */
  origin?: {
    alias: string;
    sql: string;
    /** Its values in the input's loaded rows, as written. */
    sample: readonly unknown[];
    isSampleComplete: boolean;
    rowCount: number;
  };
}

/** The rows that a clause reads. */
export interface Scope {
  fields: Field[];
  /** All that follows FROM, with any WHERE. */
  fromSql: string;
  /** The ORDER BY terms that give the rows' default order. */
  orderTerms: string[];
  /** An empty list says nothing about its columns, so any name may be right. */
  acceptsAnyName?: boolean;
}

export const ROW_INDEX_SQL = quoteIdentifier(ROW_INDEX_COLUMN);

export function createTableScope(context: QueryContext, relation: Relation): Scope & { alias: string } {
  const alias = context.addTable(relation);
  const fields = relation.columns.map(({ hasWrittenValues, ...column }, index): Field => {
    const columnSql = `${alias}.${quoteIdentifier(column.name)}`;
    const isNested = column.type === "mixed" && column.sqlType !== "JSON";
    const sql = isNested ? `to_json(${columnSql})` : columnSql;
    let sample: unknown[] | undefined;
    return {
      ...column,
      sql,
      sqlType: isNested ? "JSON" : column.sqlType,
      writtenSql: hasWrittenValues
        ? `${alias}.${quoteIdentifier(getWrittenColumnName(column.name))}`
        : undefined,
      origin: {
        alias,
        sql,
        isSampleComplete: relation.isComplete,
        rowCount: relation.rowCount,
        get sample() {
          sample ??= [...new Set(relation.rows.map((row) => row[index]))];
          return sample;
        },
      },
    };
  });
  const acceptsAnyName = relation.rowCount === 0 && fields.length === 0;
  return { alias, fields, fromSql: alias, orderTerms: [`${alias}.${ROW_INDEX_SQL}`], acceptsAnyName };
}

const normalizeName = (name: string) => name.normalize().toLowerCase().replace(/[\s_]/g, "");

/** Finds the field called `name`, or else the only one whose name differs from it in case or spacing alone. */
export function findField({ fields }: Pick<Scope, "fields">, name: string): Field | undefined {
  const exactMatch = fields.find((field) => field.name === name);
  if (exactMatch) return exactMatch;
  const matches = fields.filter((field) => normalizeName(field.name) === normalizeName(name));
  return matches.length === 1 ? matches[0] : undefined;
}

function inferNestedType(jsonTypes: readonly string[]): Pick<Field, "sqlType" | "type"> {
  const matchesAll = (pattern: RegExp) => jsonTypes.every((jsonType) => pattern.test(jsonType));
  if (matchesAll(/^VARCHAR$/)) return { sqlType: "VARCHAR", type: "text" };
  if (matchesAll(/^BOOLEAN$/)) return { sqlType: "BOOLEAN", type: "boolean" };
  if (matchesAll(/INT$/)) return { sqlType: "HUGEINT", type: "number" };
  return matchesAll(/INT$|^DOUBLE$/)
    ? { sqlType: "DOUBLE", type: "number" }
    : { sqlType: "JSON", type: "mixed" };
}

/** Resolves a path such as `customer.name`, if some row has a value there. */
async function findNestedField(
  context: QueryContext,
  scope: Scope,
  name: string,
): Promise<Field | undefined> {
  const parent = scope.fields.find((field) => field.type === "mixed" && name.startsWith(`${field.name}.`));
  if (!parent?.origin) return undefined;
  const { origin } = parent;
  const path = name.slice(parent.name.length + 1).split(".");
  const pointer = context.bindText(
    path.map((segment) => `/${segment.replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""),
  );
  const rows = await context.readRows(
    `FROM (SELECT DISTINCT json_type(${origin.sql}, ${pointer}) AS name FROM ${origin.alias}) WHERE name <> 'NULL'`,
    10,
  );
  if (rows.length === 0) return undefined;
  const { sqlType, type } = inferNestedType(rows.flat().map(String));
  const extractValue = (sql: string) =>
    sqlType === "JSON"
      ? `json_extract(${sql}, ${pointer})`
      : `json_extract_string(${sql}, ${pointer})::${sqlType}`;
  const sample = origin.sample.map((value) => getAtPath(value, path));
  return {
    name,
    sqlType,
    type,
    sql: extractValue(parent.sql),
    origin: { ...origin, sql: extractValue(origin.sql), sample },
  };
}

/** Returns the field that `name` refers to, under that name. */
export async function resolveField(
  context: QueryContext,
  scope: Scope,
  name: string,
  clause: Clause,
): Promise<Field> {
  const field = findField(scope, name) ?? (await findNestedField(context, scope, name));
  if (field) return { ...field, name };
  if (scope.acceptsAnyName) return { name, sql: "NULL::VARCHAR", sqlType: "VARCHAR", type: "text" };
  const names = scope.fields.map((candidate) => candidate.name);
  const resemblesSyntax = /[(:$]| (?:asc|desc)$|^(?:and|all|any|field|col|column)$/i.test(name);
  const message = `"${clause}" names the column ${quoteValue(name)}, which does not exist.${formatSuggestion(name, names)} The columns are ${quoteValues(names)}.${resemblesSyntax ? ` ${describeForm(clause)}` : ""}`;
  throw new Refusal("UNKNOWN_COLUMN", { path: clause, message });
}

export function assertValidNames(fields: readonly Pick<Field, "name">[], clause: Clause): void {
  const names = new Set<string>();
  for (const { name } of fields) {
    if (names.has(name) || isHiddenColumn(name.toLowerCase())) {
      const problem = names.has(name)
        ? "Two columns of the result are called"
        : "No column can have the reserved name";
      const message = `${problem} ${quoteValue(name)}. Rename one with "as".`;
      throw new Refusal("INVALID_QUERY", { path: clause, message });
    }
    names.add(name);
  }
}

/** Returns the text of the typed value, as JavaScript prints it: 7.50 is `7.5`. */
export function toTextSql({ sql, sqlType, type }: Expression & Pick<Field, "type">): string {
  if (sqlType === "VARCHAR") return sql;
  if (sqlType === "JSON") return `(${sql} ->> '$')`;
  if (type === "number") return `regexp_replace(${sql}::VARCHAR, '\\.0*$|(\\.\\d*[1-9])0+$', '\\1')`;
  return type === "date" ? toIsoTextSql(sql, { sqlType }) : `${sql}::VARCHAR`;
}

/** Returns the text that a reader sees. */
export function toWrittenTextSql(field: Field): string {
  return field.writtenSql ? `(${field.writtenSql} ->> '$')` : toTextSql(field);
}

/** Returns the value, with empty text, JSON's null and NaN as NULL. */
export function toNullableSql({ sql, sqlType }: Expression): string {
  if (sqlType === "VARCHAR") return `nullif(${sql}, '')`;
  if (sqlType === "DOUBLE" || sqlType === "FLOAT") return `nullif(${sql}, 'NaN')`;
  return sqlType === "JSON" ? `(CASE WHEN (${sql} ->> '$') <> '' THEN json(${sql}) END)` : sql;
}

/** Returns the select list of `fields`, with their written columns. */
export function toSelectList(fields: readonly Field[]): string[] {
  return fields.flatMap(({ name, sql, writtenSql }) => [
    `${sql} AS ${quoteIdentifier(name)}`,
    ...(writtenSql ? [`${writtenSql} AS ${quoteIdentifier(getWrittenColumnName(name))}`] : []),
  ]);
}
