// Connects a form in a dashboard to the dashboard's keys.

import { Refusal } from "../../../common/errors.ts";
import { getOwn, isRecord, type JsonObject } from "../../../common/json.ts";
import { formatSuggestion } from "../../../common/suggestions.ts";
import { toText } from "../../../common/text.ts";
import { compareText } from "../../../values/compare.ts";
import { isScalar, type Scalar } from "./fields.ts";
import { MAX_OPTIONS } from "./validate.ts";

/**
 * Gives each field the value of the key that it is named after, and turns `options: {from, field}` into the
 * distinct values of that column. Throws a `Refusal` if the key or the column is not there.
 */
export function bindForm(data: unknown, keys: JsonObject): unknown {
  if (!isRecord(data) || !Array.isArray(data.fields)) return data;
  const fields = data.fields.map((field, index) =>
    isRecord(field) ? bindField(field, keys, `data.fields.${index}.options`) : field,
  );
  return { ...data, fields };
}

/** `value` holds only scalars, so a list or an object goes into `applied`. An empty list sets no condition. */
function bindValue({ applied: _, ...field }: JsonObject, current: unknown): JsonObject {
  if (current === undefined) return field;
  if (current === null || isScalar(current)) return { ...field, value: current };
  const isEmptyList = Array.isArray(current) && current.length === 0;
  return { ...field, value: null, ...(!isEmptyList && { applied: current }) };
}

function bindField(field: JsonObject, keys: JsonObject, path: string): JsonObject {
  const bound = bindValue(field, getOwn(keys, toText(field.name)));
  if (!isRecord(field.options)) return bound;

  const values = getDistinctValues(field.options, keys, path);
  if (values.length <= MAX_OPTIONS) return { ...bound, options: values.sort(compareOptions) };
  // A truncated list would hide values, so the field becomes a free input.
  return { ...bound, type: typeof values[0] === "number" ? "number" : "text", options: undefined };
}

function getDistinctValues(options: JsonObject, keys: JsonObject, path: string): Scalar[] {
  const from = toText(options.from);
  const rows = getOwn(keys, from);
  if (!Array.isArray(rows)) {
    const suggestion = rows === undefined ? formatSuggestion(from, Object.keys(keys)) : "";
    throw new Refusal("INVALID_TYPE", {
      path: `${path}.from`,
      message: `The key "${from}" holds no list of options.${suggestion}`,
    });
  }
  const columns = isRecord(rows[0]) ? Object.keys(rows[0]) : [];
  const column = toText(options.field ?? columns[0]);
  const values = new Set<Scalar>();
  let found = rows.length === 0;
  for (const row of rows) {
    const value = isRecord(row) ? getOwn(row, column) : row;
    found ||= value !== undefined;
    if (isScalar(value) && value !== "") values.add(value);
    if (values.size > MAX_OPTIONS) break;
  }
  if (found) return [...values];
  const known = `Its columns are: ${columns.join(", ")}.${formatSuggestion(column, columns)}`;
  throw new Refusal("INVALID_TYPE", {
    path: `${path}.field`,
    message: `The key "${from}" has no column "${column}". ${known}`,
  });
}

function compareOptions(a: Scalar, b: Scalar): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return compareText(String(a), String(b));
}
