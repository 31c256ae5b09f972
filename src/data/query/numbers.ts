// Numbers in SQL. Integers and decimals are exact up to 38 digits, beyond which the query fails.
import { Refusal } from "../../common/errors.ts";
import { pluralizeCount, quoteValue } from "../../common/text.ts";
import { isMissing } from "../../values/missing.ts";
import { inferDecimalMark } from "../../values/notation.ts";
import { getAmountUnit, parseAmount, parseNumber, toDecimalLiteral } from "../../values/numbers.ts";
import type { QueryContext } from "./context.ts";
import { type Expression, type Field, type Scope, toNullableSql } from "./fields.ts";
import type { ArithmeticOperator } from "./parse-query.ts";
import type { Clause } from "./syntax.ts";
import { findInvalidValues, readDistinctTexts, replaceTexts } from "./text-values.ts";

const MAX_PRECISION = 38;
/** More decimals come from floating-point arithmetic, and not from money. */
const MAX_EXACT_SCALE = 9;
const DECIMAL_PATTERN = "-?\\d{1,28}(\\.\\d+)?";
const DECIMAL_LITERAL = new RegExp(`^${DECIMAL_PATTERN}$`);
const SQL_OPERATORS = { add: "+", subtract: "-", multiply: "*" };

export const isFloat = ({ sqlType }: Pick<Expression, "sqlType">) =>
  sqlType === "DOUBLE" || sqlType === "FLOAT";
export const getScale = ({ sqlType }: Pick<Expression, "sqlType">) =>
  Number(/,\s*(\d+)\)$/.exec(sqlType)?.[1] ?? 0);
export const getDecimalType = (scale: number) => `DECIMAL(${MAX_PRECISION},${scale})`;
const countDecimals = (literal: string) => literal.split(".")[1]?.length ?? 0;

/** Binds a number, or a decimal literal with all of its digits. */
export function bindNumber(context: QueryContext, value: number | string): Expression {
  const literal = String(value).trim();
  const scale = countDecimals(literal);
  let sqlType = "DOUBLE";
  if (/^-?\d{1,18}$/.test(literal)) sqlType = "BIGINT";
  else if (/^-?\d+(\.\d+)?$/.test(literal) && literal.length <= MAX_PRECISION)
    sqlType = `DECIMAL(${literal.length},${scale})`;
  return { sql: `${context.bindText(literal)}::${sqlType}`, sqlType };
}

/** Removes the error of binary arithmetic from a DOUBLE that is within rounding of a short decimal. */
export function roundFloatError(sql: string): Expression {
  const rounded = `round(${sql}, ${MAX_EXACT_SCALE})`;
  return {
    sql: `(CASE WHEN abs(${rounded} - ${sql}) <= abs(${sql}) * 1e-15 THEN ${rounded} ELSE ${sql} END)`,
    sqlType: "DOUBLE",
  };
}

export function compileArithmetic(operator: ArithmeticOperator, operands: readonly Expression[]): Expression {
  const doubles = operands.map(({ sql }) => `${sql}::DOUBLE`);
  if (operator === "divide")
    return { sql: doubles.reduce((left, right) => `(${left} / nullif(${right}, 0))`), sqlType: "DOUBLE" };
  const separator = ` ${SQL_OPERATORS[operator]} `;
  if (operands.some(isFloat)) return roundFloatError(`(${doubles.join(separator)})`);
  const scales = operands.map(getScale);
  const scale = operator === "multiply" ? scales.reduce((total, term) => total + term) : Math.max(...scales);
  if (scale >= MAX_PRECISION) throw createOverflowError();
  // DuckDB would keep 18 digits for operands that have at most 18, and overflow.
  const decimals = operands.map(
    (operand) => `${operand.sql}::${getDecimalType(operator === "multiply" ? getScale(operand) : scale)}`,
  );
  return { sql: `(${decimals.join(separator)})`, sqlType: getDecimalType(scale) };
}

/** `suffix` is an OVER clause, or nothing. */
export function compileSum(number: Expression, suffix = ""): Expression {
  if (isFloat(number)) return roundFloatError(`fsum(${number.sql}) ${suffix}`);
  return { sql: `sum(${number.sql}) ${suffix}`, sqlType: getDecimalType(getScale(number)) };
}

export function createOverflowError(): Refusal {
  const message = `A calculation needs more than ${MAX_PRECISION} digits, so its result would not be exact. Divide an operand in an earlier step, or cast it to DOUBLE with data:sql.`;
  return new Refusal("INVALID_VALUE", { message });
}

/** Reads `field` as numbers. A value that is no number is NULL, and then `isInvalidSql` is set and holds for it. */
export async function convertToNumber(
  context: QueryContext,
  field: Field,
  clause: Clause,
): Promise<Expression & { isInvalidSql?: string }> {
  if (field.sqlType === "FLOAT")
    return { sql: `${toNullableSql(field)}::VARCHAR::DOUBLE`, sqlType: "DOUBLE" };
  if (field.type === "number") return { sql: toNullableSql(field), sqlType: field.sqlType };
  const texts = await readDistinctTexts(
    context,
    field,
    DECIMAL_PATTERN,
    "length(split_part(text, '.', 2)) DESC, text",
  );
  const amounts = texts.filter((text) => parseAmount(text) !== undefined);
  const { notation = ".", undecidedValue } = inferDecimalMark(amounts);
  if (undecidedValue) {
    const message = `Column ${quoteValue(field.name)} holds numbers such as ${quoteValue(undecidedValue)}, and does not show whether "." or "," marks decimals. Have its source write them as 1250.5.`;
    throw new Refusal("INVALID_VALUE", { path: clause, message });
  }
  const units = new Set(amounts.filter((text) => parseAmount(text) !== 0).map(getAmountUnit));
  if (!units.has("%")) units.delete("");
  function toLiteral(text: string): string | undefined {
    if (amounts.length > 0 && isMissing(text)) return "";
    if (notation === "." && parseNumber(text) !== undefined)
      return DECIMAL_LITERAL.test(text.trim()) ? text.trim() : String(parseNumber(text));
    if (units.size > 1) return undefined;
    const literal = toDecimalLiteral(text, notation);
    return literal && DECIMAL_LITERAL.test(literal) ? literal : parseAmount(text, notation)?.toString();
  }
  const literalsByText = new Map(texts.map((text) => [text, toLiteral(text)]));
  const literals = [...literalsByText.values()].filter((literal): literal is string => Boolean(literal));
  const scale = literals.reduce((maximum, literal) => Math.max(maximum, countDecimals(literal)), 0);
  const isExact = scale <= MAX_EXACT_SCALE && literals.every((literal) => DECIMAL_LITERAL.test(literal));
  const sqlType = isExact ? getDecimalType(scale) : "DOUBLE";
  const replacements = [...literalsByText].filter(
    (entry): entry is [string, string] => entry[1] !== undefined && entry[1] !== entry[0],
  );
  const textSql = replaceTexts(context, field, new Map(replacements));
  const sql = `try_cast(regexp_extract(${textSql}, '^-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?$') AS ${sqlType})`;
  const canBeInvalid = !field.origin || literalsByText.values().some((literal) => literal === undefined);
  return { sql, sqlType, isInvalidSql: canBeInvalid ? `${textSql} <> '' AND ${sql} IS NULL` : undefined };
}

/** Like `convertToNumber`, but throws if a row of `scope` holds another value. `verb` names the operation. */
export async function requireNumber(
  context: QueryContext,
  scope: Scope,
  field: Field,
  { clause, verb }: { clause: Clause; verb: string },
): Promise<Expression> {
  const { isInvalidSql, ...number } = await convertToNumber(context, field, clause);
  const invalid = isInvalidSql && (await findInvalidValues(context, scope, field, isInvalidSql));
  if (!invalid) return number;
  const [name, value] = [quoteValue(field.name), quoteValue(invalid.example)];
  const message = `Cannot ${verb} column ${name}: there is no number in ${pluralizeCount(invalid.rowCount, "row")}, which hold values such as ${value}. Correct the data, or leave such rows out with "where": {${name}: {"ne": ${value}}}.`;
  throw new Refusal("INVALID_VALUE", { path: clause, message });
}
