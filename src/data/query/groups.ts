// Compiles `groupBy` and `aggregate` into a subquery. Labels are computed outside it, once for each group.
import { Refusal } from "../../common/errors.ts";
import { quoteValue } from "../../common/text.ts";
import { inferColumnProfile } from "../../values/column-type.ts";
import { isMissing } from "../../values/missing.ts";
import { parseNumber } from "../../values/numbers.ts";
import type { QueryContext } from "./context.ts";
import { convertToDate, formatPeriodSql, hasIsoDates } from "./dates.ts";
import {
  assertValidNames,
  type Expression,
  type Field,
  resolveField,
  type Scope,
  toNullableSql,
} from "./fields.ts";
import {
  bindNumber,
  compileArithmetic,
  compileSum,
  getDecimalType,
  getScale,
  isFloat,
  requireNumber,
  roundFloatError,
} from "./numbers.ts";
import type { Aggregate, DatePart, GroupKey, ParsedQuery, PeriodUnit } from "./parse-query.ts";
import { compileOrderTerms } from "./sort.ts";
import { findInvalidValues } from "./text-values.ts";

/** A time bucket of the result. */
export interface PeriodKey {
  unit: PeriodUnit;
  source: Field;
  label: Field;
}

interface Grouping {
  context: QueryContext;
  scope: Scope;
  /** Both return the SQL that reads the value outside the subquery. */
  addKey(sql: string): string;
  addAggregate(sql: string): string;
  /** Returns the value of `sql` in the group's first row. */
  addFirstValue(sql: string): string;
}

interface CompiledKey {
  label: Field;
  /** Absent if its groups keep the order of the data. */
  orderSql?: string;
  period?: PeriodKey;
}

function compileDatePart({ addKey }: Grouping, name: string, dateSql: string, part: DatePart): CompiledKey {
  if (part === "hourOfDay") {
    const sql = addKey(`hour(${dateSql})`);
    return { label: { name, sql, sqlType: "BIGINT", type: "number", isNonAdditive: true }, orderSql: sql };
  }
  const orderSql = addKey(`${part === "weekday" ? "isodow" : "month"}(${dateSql})`);
  // January 2024 starts on a Monday.
  const sql =
    part === "weekday"
      ? `dayname(make_date(2024, 1, ${orderSql}))`
      : `monthname(make_date(2024, ${orderSql}, 1))`;
  return { label: { name, sql, sqlType: "VARCHAR", type: "text", orderSql }, orderSql };
}

async function compileDateKey(
  grouping: Grouping,
  source: Field,
  name: string,
  unit: PeriodUnit | DatePart,
): Promise<CompiledKey> {
  const { context, scope, addKey } = grouping;
  const {
    sql: dateSql,
    isInvalidSql,
    isDateOnlySql,
  } = await convertToDate(context, source, "groupBy", unit === "year");
  const invalid = isInvalidSql && (await findInvalidValues(context, scope, source, isInvalidSql));
  if (invalid) {
    const message = `Column ${quoteValue(source.name)} cannot be grouped by ${unit}: ${quoteValue(invalid.example)} is no date. Leave such rows out with "where".`;
    throw new Refusal("INVALID_VALUE", { path: "groupBy", message });
  }
  if (unit === "weekday" || unit === "hourOfDay" || unit === "monthOfYear")
    return compileDatePart(grouping, name, dateSql, unit);
  const orderSql = addKey(`date_trunc('${unit}', ${dateSql})`);
  let sql = formatPeriodSql(orderSql, unit);
  if (unit === "hour" && isDateOnlySql)
    sql = `(CASE WHEN ${addKey(`coalesce(${isDateOnlySql}, false) AND ${dateSql} IS NOT NULL`)} THEN ${orderSql}::DATE::VARCHAR ELSE ${sql} END)`;
  const sqlType = unit === "week" || unit === "day" ? "DATE" : "VARCHAR";
  // A year's label is a number as much as a date, so a later step may compare it with either.
  const label: Field = { name, sql, sqlType, type: unit === "year" ? "text" : "date", orderSql };
  return { label, orderSql, period: { unit, source, label } };
}

/** A bin is named by its lower bound, which it includes. */
async function compileBinKey(
  { context, scope, addKey }: Grouping,
  source: Field,
  name: string,
  bin: number,
): Promise<CompiledKey> {
  const number = await requireNumber(context, scope, source, { clause: "groupBy", verb: "bin" });
  const width = bindNumber(context, bin);
  let bound: Expression;
  if (isFloat(number) || isFloat(width)) {
    const index = addKey(`floor(${roundFloatError(`(${number.sql} / ${width.sql})`).sql})`);
    bound = compileArithmetic("multiply", [{ sql: index, sqlType: "DOUBLE" }, width]);
  } else {
    const scale = Math.max(getScale(number), getScale(width));
    const sqlType = getDecimalType(scale);
    const [value, step] = [number, width].map(({ sql }) => `${sql}::${sqlType}`);
    bound = { sql: addKey(`${value} - (${value} % ${step} + ${step}) % ${step}`), sqlType };
  }
  return { label: { ...bound, name, type: "number", isNonAdditive: true }, orderSql: bound.sql };
}

async function compileKey(
  grouping: Grouping,
  { column, by, bin, as: name = column }: GroupKey,
): Promise<CompiledKey> {
  const source = await resolveField(grouping.context, grouping.scope, column, "groupBy");
  if (by) return compileDateKey(grouping, source, name, by);
  if (bin) return compileBinKey(grouping, source, name, bin);
  const keySql = grouping.addKey(toNullableSql(source));
  // Empty text and null are one group, whose label is the first of them.
  const hasEmptyText = !source.writtenSql && source.origin?.sample.includes("");
  const sql = hasEmptyText ? grouping.addFirstValue(source.sql) : keySql;
  const writtenSql = source.writtenSql && `coalesce(${grouping.addFirstValue(source.writtenSql)}, 'null')`;
  const isOrdered = source.type === "number" || hasIsoDates(source);
  return { label: { ...source, name, sql, writtenSql }, orderSql: isOrdered ? keySql : undefined };
}

/** Whether text or mixed values are amounts, or numbers with stray words, which must not pass for the largest. */
function hasQuantities({ name, type, origin }: Field): boolean {
  if (type !== "text" && type !== "mixed") return type === "number";
  const values = origin?.sample.filter((value) => !isMissing(value)) ?? [];
  const profile = inferColumnProfile(name, values);
  if (profile.type !== "text")
    return profile.type === "amount" || (type === "mixed" && profile.type === "number");
  const numberCount = values.filter((value) => parseNumber(value) !== undefined).length;
  const hasStrayWords = numberCount < values.length && numberCount * 2 >= values.length;
  return hasStrayWords || values.some((value) => typeof value === "number");
}

async function compileExtreme(
  { context, scope, addAggregate }: Grouping,
  field: Field,
  method: "min" | "max",
): Promise<Field> {
  if (field.type === "date" && !field.writtenSql)
    return { ...field, sql: addAggregate(`${method}(${toNullableSql(field)})`) };
  const terms = [...(await compileOrderTerms(context, field, method === "max")), ...scope.orderTerms];
  const addExtreme = (sql: string) =>
    addAggregate(`first(${sql} ORDER BY ${terms}) FILTER (${toNullableSql(field)} IS NOT NULL)`);
  const writtenSql = field.writtenSql && `coalesce(${addExtreme(field.writtenSql)}, 'null')`;
  return { ...field, sql: addExtreme(field.sql), writtenSql };
}

async function compileAggregate(
  grouping: Grouping,
  { as: name, method, quantile, columns }: Aggregate,
): Promise<Field> {
  const { context, scope, addAggregate } = grouping;
  const isNonAdditive = method !== "count" && method !== "sum";
  const createField = ({ sql, sqlType }: Expression): Field => ({
    name,
    sql,
    sqlType,
    type: "number",
    isNonAdditive,
  });
  const addNumber = (sql: string, sqlType: string) => createField({ sql: addAggregate(sql), sqlType });
  const readNumber = (field: Field) =>
    requireNumber(context, scope, field, { clause: "aggregate", verb: `take the ${method} of` });

  const inputs = await Array.fromAsync(columns, (column) =>
    resolveField(context, scope, column, "aggregate"),
  );
  const input =
    inputs.length > 1
      ? createField(compileArithmetic("multiply", await Array.fromAsync(inputs, readNumber)))
      : inputs[0];
  if (!input) return addNumber("count(*)", "BIGINT");
  if (method === "count" || method === "distinct")
    return addNumber(`count(${method === "distinct" ? "DISTINCT " : ""}${toNullableSql(input)})`, "BIGINT");
  const isExtreme = method === "min" || method === "max";
  if (isExtreme && !hasQuantities(input))
    return { ...(await compileExtreme(grouping, input, method)), name, isNonAdditive };

  const number = await readNumber(input);
  if (isExtreme) return addNumber(`${method}(${number.sql})`, number.sqlType);
  // The quantile of a DECIMAL would be truncated to its scale.
  if (quantile !== undefined)
    return createField(roundFloatError(addAggregate(`quantile_cont(${number.sql}::DOUBLE, ${quantile})`)));
  const sum = compileSum(number);
  if (method === "sum") return addNumber(sum.sql, sum.sqlType);
  if (isFloat(number)) return createField(roundFloatError(addAggregate(`${sum.sql} / count(${number.sql})`)));
  // Both operands are integers, so the mean is rounded once.
  const factor = 10n ** BigInt(getScale(number));
  return addNumber(
    `(${sum.sql} * ${factor})::HUGEINT::DOUBLE / (count(${number.sql}) * ${factor}::DOUBLE)`,
    "DOUBLE",
  );
}

/** Groups follow their dates and numbers. Words keep the order of the data, as month names or stages need. */
export async function compileGroups(
  context: QueryContext,
  scope: Scope,
  { groupKeys, aggregates }: ParsedQuery,
): Promise<{ scope: Scope; periodKeys: PeriodKey[] }> {
  if (groupKeys.length + aggregates.length === 0) return { scope, periodKeys: [] };
  const selectList: string[] = [];
  const keyPositions: number[] = [];
  const addAggregate = (sql: string) => `grouped.c${selectList.push(`${sql} AS c${selectList.length + 1}`)}`;
  const positionSql = scope.orderTerms.length > 1 ? `row(${scope.orderTerms})` : `${scope.orderTerms[0]}`;
  const grouping: Grouping = {
    context,
    scope,
    addAggregate,
    addKey(sql) {
      keyPositions.push(selectList.length + 1);
      return addAggregate(sql);
    },
    addFirstValue: (sql) => addAggregate(`arg_min_null(${sql}, ${positionSql})`),
  };
  const keys = await Array.fromAsync(groupKeys, (key) => compileKey(grouping, key));
  const results = await Array.fromAsync(aggregates, (aggregate) => compileAggregate(grouping, aggregate));
  const fields = [...keys.map(({ label }) => label), ...results];
  assertValidNames(fields, "groupBy");
  const orderTerms = keys.flatMap(({ orderSql }) => orderSql ?? []);
  if (orderTerms.length < keys.length || keys.length === 0)
    orderTerms.push(addAggregate(`min(${positionSql})`));
  const groupBySql = keyPositions.length > 0 ? ` GROUP BY ${keyPositions}` : "";
  const fromSql = `(SELECT ${selectList.join(", ")} FROM ${scope.fromSql}${groupBySql}) grouped`;
  return { scope: { fields, fromSql, orderTerms }, periodKeys: keys.flatMap(({ period }) => period ?? []) };
}
