// Compiles conditions. A predicate may be NULL where it does not hold, so a negation coalesces it.
import { Refusal } from "../../common/errors.ts";
import { quoteValue, toText } from "../../common/text.ts";
import { inferColumnProfile } from "../../values/column-type.ts";
import { isIsoDate, parseDate, toIsoDate } from "../../values/dates.ts";
import { createAmountParser } from "../../values/notation.ts";
import { parseNumber } from "../../values/numbers.ts";
import { toSearchText } from "../../values/search.ts";
import { isInstant } from "../instants.ts";
import { createSearchSql, toNaturalSortKeySql, toSearchTextSql } from "../sql-expressions.ts";
import type { QueryContext } from "./context.ts";
import { convertToDate, hasDates, hasIsoDates, toClockTimeSql, YEAR_OR_QUARTER } from "./dates.ts";
import {
  type Field,
  resolveField,
  type Scope,
  toNullableSql,
  toTextSql,
  toWrittenTextSql,
} from "./fields.ts";
import { bindNumber, convertToNumber, isFloat } from "./numbers.ts";
import type { BoundOperator, Comparison, Condition, Operand } from "./parse-where.ts";
import { findInvalidValues } from "./text-values.ts";

const SQL_OPERATORS = { eq: "=", gt: ">", gte: ">=", lt: "<", lte: "<=" };

function createMismatchError({ name, type }: Field, operand: Operand): Refusal {
  const [kind, example] =
    type === "number" ? ["numbers", "1250.5"] : ["dates", '"2024-03-31", "2024-03" or "2024"'];
  const message = `Column ${quoteValue(name)} holds ${kind}, so "where" cannot compare it with ${quoteValue(operand)}. Give one such as ${example}.`;
  return new Refusal("INVALID_QUERY", { path: "where", message });
}

/** Returns `operand` as a year, a quarter or ISO 8601 text. */
function parseDateOperand(operand: Operand): string | undefined {
  const text = toText(operand).trim();
  return YEAR_OR_QUARTER.test(text) ? text : toIsoDate(text);
}

/** Returns the first day of a year, quarter, month or day, and that of the next one. */
function getPeriodRange(period: string): string[] {
  const [year = "", part = "01", day] = period.split("-");
  const isQuarter = part.startsWith("Q");
  const month = isQuarter ? Number(part[1]) * 3 - 2 : Number(part);
  const start = Temporal.PlainDate.from({ year: Number(year), month, day: Number(day ?? 1) });
  const monthCount = period === year ? 12 : isQuarter ? 3 : 1;
  return [start, start.add(day ? { days: 1 } : { months: monthCount })].map((date) =>
    date.toString().replace(/^\+0/, ""),
  );
}

/** A year, quarter, month or day stands for all of it, so `lte: "2024-03-31"` includes that day's evening. */
function compareDate(
  context: QueryContext,
  field: Field,
  dateSql: string,
  operator: BoundOperator | "eq",
  date: string,
) {
  if (date.length <= 10) {
    const [start, end] = getPeriodRange(date).map((day) => `${context.bindText(day)}::DATE`);
    const bounds = { gte: `>= ${start}`, gt: `>= ${end}`, lt: `< ${start}`, lte: `< ${end}` };
    return operator === "eq"
      ? `(${dateSql} ${bounds.gte} AND ${dateSql} ${bounds.lte})`
      : `${dateSql} ${bounds[operator]}`;
  }
  const timeSql = context.bindText(
    /:60|T24/.test(date)
      ? new Date(parseDate(date)?.time ?? 0).toISOString()
      : date.replace(/T\d\d:\d\d(?!:)/, "$&:00"),
  );
  const sqlOperator = SQL_OPERATORS[operator];
  if (!/T.*[-+Z]/.test(date)) return `${dateSql} ${sqlOperator} ${timeSql}::TIMESTAMP`;
  if (isInstant(field)) return `${field.sql} ${sqlOperator} ${timeSql}::TIMESTAMPTZ`;
  return `${dateSql} ${sqlOperator} ${toClockTimeSql(context, `${timeSql}::TIMESTAMPTZ`)}`;
}

/** Reads `field` as dates, and notes the values of its input column that are none. */
async function convertToComparableDate(context: QueryContext, field: Field): Promise<string> {
  const { sql } = await convertToDate(context, field, "where");
  if (field.type === "date" || !field.origin) return sql;
  const input = { ...field, sql: field.origin.sql };
  const { isInvalidSql } = await convertToDate(context, input, "where");
  const scope = { fields: [], fromSql: field.origin.alias, orderTerms: [input.sql] };
  const invalid = isInvalidSql && (await findInvalidValues(context, scope, input, isInvalidSql));
  if (invalid) {
    const subject = `Some values of ${quoteValue(field.name)}`;
    context.call.note({
      code: "VALUE_NOT_PARSED",
      severity: "warning",
      modelText: `${subject}, such as ${quoteValue(invalid.example)}, are not valid dates, and match no date.`,
      readerText: `${subject} are not valid dates, and match no date.`,
    });
  }
  return sql;
}

function bindNumberOperand(context: QueryContext, field: Field, operand: Operand): string {
  const { sql } = bindNumber(context, toText(operand));
  return isFloat(field) ? `try_cast(${sql} AS ${field.sqlType})` : sql;
}

/** A balanced tree, because DuckDB limits the depth of an expression. */
function joinAlternatives(predicates: readonly string[]): string {
  if (predicates.length <= 1) return predicates[0] ?? "false";
  const middle = predicates.length >> 1;
  return `(${joinAlternatives(predicates.slice(0, middle))} OR ${joinAlternatives(predicates.slice(middle))})`;
}

async function compileMembership(context: QueryContext, field: Field, operands: readonly (Operand | null)[]) {
  const values = operands.filter((operand) => operand !== null);
  const predicates = values.length < operands.length ? [`${toNullableSql(field)} IS NULL`] : [];
  const addList = (sql: string, items: string[]) =>
    items.length > 0 && predicates.push(`${sql} IN (${items})`);
  const isPeriod = (value: Operand) => YEAR_OR_QUARTER.test(toText(value)) || isIsoDate(toText(value));
  let textValues = values;

  if (field.type === "number") {
    const numbers = values.filter((value) => parseNumber(value) !== undefined);
    addList(
      field.sql,
      numbers.map((number) => bindNumberOperand(context, field, number)),
    );
    textValues = values.filter((value) => parseNumber(value) === undefined);
  } else if (values.length > 0 && (hasIsoDates(field) || (values.every(isPeriod) && hasDates(field)))) {
    const dateSql = await convertToComparableDate(context, field);
    const dates = values.flatMap((value) => parseDateOperand(value) ?? []);
    predicates.push(...dates.map((date) => compareDate(context, field, dateSql, "eq", date)));
    textValues = values.filter((value) => !parseDateOperand(value));
  }
  // A filter offers values as they were written, such as "5 €".
  const [mismatch] = textValues;
  if (mismatch !== undefined && !field.writtenSql && (field.type === "number" || field.type === "date"))
    throw createMismatchError(field, mismatch);
  addList(
    toWrittenTextSql(field),
    textValues.map((value) => context.bindText(toText(value))),
  );
  return joinAlternatives(predicates);
}

async function compileBound(context: QueryContext, field: Field, operator: BoundOperator, operand: Operand) {
  const sqlOperator = SQL_OPERATORS[operator];
  const date = parseDateOperand(operand);
  let number = parseNumber(operand) === undefined ? undefined : operand;
  if (date && field.type !== "number" && (number === undefined || hasDates(field)))
    return compareDate(context, field, await convertToComparableDate(context, field), operator, date);
  const sample = number === undefined ? (field.origin?.sample ?? []) : [];
  if (inferColumnProfile(field.name, sample).type === "amount") number = createAmountParser(sample)(operand);
  if (hasIsoDates(field) || (field.type === "number" && number === undefined))
    throw createMismatchError(field, operand);
  if (number === undefined) {
    const [left, right] = [`nullif(${toTextSql(field)}, '')`, context.bindText(toText(operand))].map(
      toNaturalSortKeySql,
    );
    return `${left} ${sqlOperator} ${right}`;
  }
  // The bare column lets DuckDB skip row groups. NaN is greater than every number.
  const { sql } = field.type === "number" ? field : await convertToNumber(context, field, "where");
  const predicate = `${sql} ${sqlOperator} ${bindNumberOperand(context, field, number)}`;
  return isFloat(field) ? `(${predicate} AND NOT isnan(${sql}))` : predicate;
}

async function compileComparison(
  context: QueryContext,
  scope: Scope,
  comparison: Comparison,
): Promise<string> {
  const field = await resolveField(context, scope, comparison.column, "where");
  if (comparison.operator === "in") return compileMembership(context, field, comparison.operands);
  const { operator, operand } = comparison;
  if (operator === "contains")
    return createSearchSql([toWrittenTextSql(field)], toText(operand), context.bind);
  if (operator !== "startsWith" && operator !== "endsWith")
    return compileBound(context, field, operator, operand);
  const affixSql = toSearchTextSql(context.bindText(toSearchText(operand)));
  return `${operator === "startsWith" ? "starts_with" : "ends_with"}(${toSearchTextSql(toWrittenTextSql(field))}, ${affixSql})`;
}

async function compileCondition(context: QueryContext, scope: Scope, condition: Condition): Promise<string> {
  if (condition.type === "comparison") return compileComparison(context, scope, condition);
  if (condition.type === "search")
    return createSearchSql(scope.fields.map(toWrittenTextSql), condition.text, context.bind);
  const sql = await compileConditions(
    context,
    scope,
    condition.conditions,
    condition.type === "or" ? "OR" : "AND",
  );
  return condition.type === "not" ? `NOT coalesce(${sql}, false)` : sql;
}

export async function compileConditions(
  context: QueryContext,
  scope: Scope,
  conditions: readonly Condition[],
  connective: "AND" | "OR" = "AND",
): Promise<string> {
  const predicates = await Array.fromAsync(conditions, (condition) =>
    compileCondition(context, scope, condition),
  );
  return `(${predicates.join(` ${connective} `) || "true"})`;
}
