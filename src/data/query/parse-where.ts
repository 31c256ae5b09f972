// Parses `where` into a tree of conditions.
import { Refusal } from "../../common/errors.ts";
import { getOwn, isRecord } from "../../common/json.ts";
import { quoteValue, toText } from "../../common/text.ts";
import { createSyntaxError, isBlank, toList } from "./syntax.ts";

export type Operand = string | number | boolean;
export type BoundOperator = "gt" | "gte" | "lt" | "lte";
export type Comparison = { type: "comparison"; column: string } & (
  | { operator: "in"; operands: (Operand | null)[] }
  | { operator: BoundOperator | "contains" | "startsWith" | "endsWith"; operand: Operand }
);
type Search = { type: "search"; text: string };
export type Condition = Comparison | Search | { type: "and" | "or" | "not"; conditions: Condition[] };

type ColumnPredicate = (name: string) => boolean;

const MAX_CONDITION_COUNT = 100;
const OPERATORS_BY_SYMBOL = { "=": "eq", "!=": "ne", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte" };

function isOperand(value: unknown): value is Operand | null {
  return value === null || ["string", "number", "boolean"].includes(typeof value);
}

function parseMembership(column: string, operand: unknown, isNegated: boolean): Condition[] {
  const operands = [operand].flat().filter((item) => !isBlank(item));
  if (!operands.every(isOperand)) throw createSyntaxError("where", operand);
  if (operands.length === 0) return [];
  const comparison: Comparison = { type: "comparison", column, operator: "in", operands };
  return [isNegated ? { type: "not", conditions: [comparison] } : comparison];
}

function parseComparison(column: string, spelling: string, operand: unknown): Condition[] {
  const operator = getOwn(OPERATORS_BY_SYMBOL, spelling) ?? spelling.replace(/^\$/, "");
  switch (operator) {
    case "eq":
    case "in":
      return parseMembership(column, operand, false);
    case "ne":
    case "notIn":
      return parseMembership(column, operand, true);
    case "isNull":
      if (isBlank(operand)) return [];
      if (typeof operand === "boolean") return parseMembership(column, null, !operand);
      throw createSyntaxError("where", operand, ' "isNull" takes true or false.');
    case "between":
      if (isBlank(operand)) return [];
      if (!Array.isArray(operand) || (operand.length !== 2 && operand.length !== 0))
        throw createSyntaxError("where", operand, ' "between" takes [least, most].');
      return [...parseComparison(column, "gte", operand[0]), ...parseComparison(column, "lte", operand[1])];
    case "gt":
    case "gte":
    case "lt":
    case "lte":
    case "contains":
    case "startsWith":
    case "endsWith":
      if (isBlank(operand) || operand === null) return [];
      if (isOperand(operand)) return [{ type: "comparison", column, operator, operand }];
      throw createSyntaxError("where", operand, ` "${spelling}" takes one value.`);
    default: {
      const hint = ` ${quoteValue(spelling)} is no operator.`;
      throw createSyntaxError("where", { [column]: { [spelling]: operand } }, hint);
    }
  }
}

function parseEntry(key: string, value: unknown, isColumn: ColumnPredicate): Condition[] {
  switch (isColumn(key) ? undefined : key) {
    case "search":
      return isBlank(value) || value === null ? [] : [{ type: "search", text: toText(value) }];
    case "not": {
      const conditions = parseConditions(value, isColumn);
      return conditions.length > 0 ? [{ type: "not", conditions }] : [];
    }
    case "or": {
      if (isRecord(value)) throw createSyntaxError("where", { or: value }, ' "or" takes a list.');
      const conditions = toList(value)
        .map((branch) => ({ type: "and" as const, conditions: parseConditions(branch, isColumn) }))
        .filter((branch) => branch.conditions.length > 0);
      return conditions.length > 0 ? [{ type: "or", conditions }] : [];
    }
    default:
      if (!isRecord(value)) return parseMembership(key, value, false);
      return Object.entries(value).flatMap(([operator, operand]) => parseComparison(key, operator, operand));
  }
}

function parseConditions(where: unknown, isColumn: ColumnPredicate): Condition[] {
  return toList(where).flatMap((item) => {
    if (!isRecord(item)) throw createSyntaxError("where", item, " It evaluates no expressions.");
    const { column, op, value, ...otherFields } = item;
    const isLongForm = Object.keys(otherFields).length === 0 && !Object.keys(item).every(isColumn);
    if (isLongForm && typeof column === "string" && typeof op === "string")
      return parseComparison(column, op, "value" in item || op !== "isNull" ? value : true);
    return Object.entries(item).flatMap(([key, operand]) => parseEntry(key, operand, isColumn));
  });
}

export function getLeafConditions(condition: Condition): (Comparison | Search)[] {
  return "conditions" in condition ? condition.conditions.flatMap(getLeafConditions) : [condition];
}

/** Returns the conditions that must all hold. A cleared filter gives none. A column's name wins over a keyword. */
export function parseWhere(where: unknown, isColumn: ColumnPredicate): Condition[] {
  const conditions = parseConditions(where, isColumn);
  if (conditions.flatMap(getLeafConditions).length <= MAX_CONDITION_COUNT) return conditions;
  const message = `"where" has more than ${MAX_CONDITION_COUNT} conditions. Put many values of one column in a list.`;
  throw new Refusal("TOO_LARGE", { path: "where", message });
}
