// Replaces each `$name` with placeholders. A value never becomes SQL text. Lists are bound item by item, because
// DuckDB converts a text parameter to the type of the column that it meets, but does not convert a list of text.
import { isRecord } from "../../common/json.ts";
import { createParameters, type ParameterValue } from "../plan.ts";
import { Relation } from "../relation.ts";
import type { ParameterUse } from "./parameter-uses.ts";
import { createSqlError, type Edit, formatIdentifier } from "./sql-text.ts";

const MAX_LIST_LENGTH = 5000;
const MAX_INTEGER = 2 ** 31;

export type BoundValue = ParameterValue | ParameterValue[];

const isScalar = (value: unknown): value is ParameterValue => typeof value !== "object" || value === null;

/** Returns what `$name` stands for, which is `null` if the key is cleared. Rows of one column are its values. */
export function toBoundValue(name: string, value: unknown): BoundValue {
  if (value === undefined || value === "") return null;
  if (isScalar(value)) return value;
  const identifier = formatIdentifier(name);
  const length = value instanceof Relation ? value.rowCount : Array.isArray(value) ? value.length : 0;
  if (length > MAX_LIST_LENGTH)
    throw createSqlError(
      `$${identifier} has ${length} items, and a parameter takes at most ${MAX_LIST_LENGTH}. Use the key as a table: IN (FROM ${identifier}).`,
    );
  const isColumn = value instanceof Relation && value.columns.length === 1;
  const items = isColumn ? value.rows.map(([item]) => item ?? null) : value;
  if (Array.isArray(items) && items.every(isScalar)) {
    if (items.every((item) => item === null || item === "")) return null;
    return isColumn && items.length === 1 ? (items[0] ?? null) : items;
  }
  const isObject = isRecord(value) && !(value instanceof Relation);
  throw createSqlError(
    `$${identifier} must be a value or a list of values, but the key holds ${isObject ? "an object." : `rows. Use it as a table: (SELECT column FROM ${identifier}).`}`,
  );
}

/**
 * As text, a value equals itself in a column of any type: the number 7 would make DuckDB cast a text column to
 * integers. A fraction stays a number, because as text it would be rounded to an integer column's type.
 */
function toComparable(value: ParameterValue): ParameterValue {
  const isSmallInteger = Number.isInteger(value) && Math.abs(Number(value)) < MAX_INTEGER;
  return isSmallInteger || typeof value === "boolean" ? String(value) : value;
}

/** DuckDB would round such text to the scale of the number that it is compared with. */
export const isFractionText = (value: unknown) =>
  typeof value === "string" && /[.e]/i.test(value) && Number.isFinite(Number(value));

export interface BindInput {
  sql: string;
  uses: readonly ParameterUse[];
  values: ReadonlyMap<string, BoundValue>;
  /** The uses that are compared with a number. */
  numericUses?: ReadonlySet<ParameterUse>;
  /** Whether an input has a `JSON` column of this name. */
  isJsonColumn(name: string): boolean;
}

export function bindParameters({ sql, uses, values, numericUses, isJsonColumn }: BindInput) {
  const parameters = createParameters();
  const namesByPlaceholder = new Map<string, string>();

  function createEdits(use: ParameterUse): Edit[] {
    const { name, span, role, itemIndex, membership, column } = use;
    const value = values.get(name) ?? null;
    const items =
      value === null
        ? []
        : [value].flat().map((item) => (numericUses?.has(use) && isFractionText(item) ? Number(item) : item));
    function bindItem(item: ParameterValue): string {
      const placeholder = parameters.bind(item);
      namesByPlaceholder.set(placeholder, `$${formatIdentifier(name)}`);
      return placeholder;
    }
    if (itemIndex !== undefined) {
      const item = items[itemIndex] ?? null;
      return [{ ...span, text: bindItem(item === "" ? null : item) }];
    }
    if (!membership && role !== "item") {
      const isList = value !== null && (role === "list" || Array.isArray(value));
      return [{ ...span, text: isList ? `[${items.map(bindItem).join(", ")}]` : bindItem(items[0] ?? null) }];
    }

    // A column of mixed values is compared as text, because DuckDB would parse each item as JSON.
    const isJson = column !== undefined && isJsonColumn(column.name);
    const edits = isJson
      ? [{ ...column, text: `(to_json(${sql.slice(column.start, column.end)}) ->> '$')` }]
      : [];
    // A null item matches no row, and would make NOT IN match none either.
    const members = items.filter((item) => item !== null).map(isJson ? String : toComparable);
    const list = members.map(bindItem).join(", ") || bindItem(null);
    if (!membership || (membership.isEquality && !Array.isArray(value)))
      return [...edits, { ...span, text: list }];
    const excluded = members.length > 0 ? list : "SELECT NULL WHERE false";
    return [
      ...edits,
      { ...membership.span, text: membership.isNegated ? `NOT IN (${excluded})` : `IN (${list})` },
    ];
  }

  // The items of one IN list share the edit of their column.
  const editsByStart = new Map(uses.flatMap(createEdits).map((edit) => [edit.start, edit]));
  return {
    edits: [...editsByStart.values()].map((edit) => ({ ...edit, text: ` ${edit.text} ` })),
    parameters: parameters.values,

    /** Replaces the placeholders in a message or a column name with the caller's names. */
    restoreNames: (text: string) =>
      text
        .replace(/\$p[\da-f]{24}/g, (placeholder) => namesByPlaceholder.get(placeholder) ?? placeholder)
        .replace(/(\$\w+|\$"[^"]*")(?:, \1(?!\w))+/g, "$1"),
  };
}
