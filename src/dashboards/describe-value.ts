// Describes a key's value in one line, for a model that does not receive the rows.

import { isRecord } from "../common/json.ts";
import { isWithinJsonLength } from "../common/json-length.ts";
import { truncateText } from "../common/text.ts";
import { queryRelation } from "../data/distinct-values.ts";
import { getFirstRows, getRowCount, materializeValue } from "../data/keys.ts";
import type { EngineCall } from "../data/open-relation.ts";
import { quoteIdentifier } from "../data/plan.ts";
import { Relation, type ValueType } from "../data/relation.ts";
import { isIsoDate } from "../values/dates.ts";
import { getMaxColumnCount, isGrid, type Rows, readRows } from "../widgets/rows.ts";

/** A value with more rows or characters is described by its shape, and not serialized. */
const INLINE_LIMITS = { rows: 60, characters: 2_500 };
/**
 * A profile lists at most `text` distinct strings of at most `characters` each, and scans at most `date` distinct
 * dates. A relation of more than `rows` rows has none.
 */
const PROFILE_LIMITS = { text: 12, date: 10_000, characters: 40, rows: 1_000_000 };
/** An array's column types are inferred from `sampleRows`, and it is profiled only up to `profileCells`. */
const ARRAY_LIMITS = { sampleRows: 200, profileCells: 500_000 };
/** With more columns, adjacent columns of one type share one type label. */
const WIDE_COLUMN_COUNT = 12;
const MAX_FIELDS = 20;

interface RowSummary {
  rowCount: number;
  columns: readonly { name: string; type: ValueType }[];
  /** Returns the distinct values of a column, or none if finding more than `maxCount` would be expensive. */
  listDistinct(name: string, maxCount: number): unknown[];
}

function getValueType(value: unknown): ValueType {
  if (typeof value === "string") return isIsoDate(value) ? "date" : "text";
  if (typeof value === "number") return "number";
  return typeof value === "boolean" ? "boolean" : "mixed";
}

function inferValueType(values: readonly unknown[]): ValueType {
  const types = new Set(values.filter((value) => value !== null && value !== undefined).map(getValueType));
  if (types.has("text")) types.delete("date");
  const [type = "text", ...otherTypes] = types;
  return otherTypes.length > 0 ? "mixed" : type;
}

/** The distinct values of the text columns, and the extremes of the date columns, of each incomplete relation. */
const profiles = new WeakMap<Relation, Map<string, unknown[]>>();

/** Queries what `describeShape` cannot read from a sample. A profile that fails is omitted. */
export async function loadProfiles(call: EngineCall, values: Iterable<unknown>): Promise<void> {
  for (const relation of values) {
    if (!(relation instanceof Relation) || relation.isComplete || relation.rowCount > PROFILE_LIMITS.rows)
      continue;
    const columns = relation.columns
      .filter(
        ({ type }, index) =>
          type === "date" ||
          (type === "text" &&
            new Set(relation.rows.map((row) => row[index])).size <= PROFILE_LIMITS.text + 1),
      )
      .slice(0, MAX_FIELDS);
    if (columns.length === 0) continue;
    const lists = columns.map(({ name, type }, index) => {
      const value = quoteIdentifier(name);
      const list =
        type === "date"
          ? `[min(${value}), max(${value})]`
          : `min(DISTINCT ${value}, ${PROFILE_LIMITS.text + 1})`;
      return `${list} AS c${index}`;
    });
    const [row] = await queryRelation(call, relation, `SELECT ${lists.join(", ")} FROM source`).catch(
      () => [],
    );
    profiles.set(
      relation,
      new Map(
        columns.map(({ name }, index) => [
          name,
          [row?.[index]].flat().filter((value) => value !== null && value !== undefined),
        ]),
      ),
    );
  }
}

function summarizeRelation(relation: Relation): RowSummary {
  const { rowCount, columns, rows } = relation;
  function listDistinct(name: string): unknown[] {
    if (!relation.isComplete) return profiles.get(relation)?.get(name) ?? [];
    const index = columns.findIndex((column) => column.name === name);
    return [...new Set(rows.map((row) => row[index]))].filter((cell) => cell !== null && cell !== undefined);
  }
  return { rowCount, columns, listDistinct };
}

function summarizeArray(data: unknown, rowCount: number, sample: Rows): RowSummary {
  const names = sample.columns.slice(0, getMaxColumnCount(sample));
  let allRows: Rows | undefined;
  function listDistinct(name: string, maxCount: number): unknown[] {
    if (
      rowCount * names.length > ARRAY_LIMITS.profileCells ||
      new Set(sample.values(name)).size > maxCount + 1
    )
      return [];
    allRows ??= readRows(data);
    if (getMaxColumnCount(allRows) < names.length) return [];
    return [...new Set(allRows.values(name))].filter((cell) => cell !== null && cell !== undefined);
  }
  return {
    rowCount,
    columns: names.map((name) => ({ name, type: inferValueType(sample.values(name)) })),
    listDistinct,
  };
}

function summarizeRows(value: unknown): RowSummary | undefined {
  if (value instanceof Relation) return summarizeRelation(value);
  if (isGrid(value)) {
    const { columns, rows } = value;
    return summarizeArray(
      value,
      rows.length,
      readRows({ columns, rows: rows.slice(0, ARRAY_LIMITS.sampleRows) }),
    );
  }
  const sampleRows = getFirstRows(value, ARRAY_LIMITS.sampleRows);
  return sampleRows.length > 0 && sampleRows.every(isRecord)
    ? summarizeArray(value, getRowCount(value), readRows(sampleRows))
    : undefined;
}

/** Describes a column for writing a `where`: its few distinct values, or its date range. */
function describeColumn({ listDistinct }: RowSummary, name: string, type: ValueType): string {
  if (type !== "text" && type !== "date") return type;
  const values = listDistinct(name, PROFILE_LIMITS[type]).map(String).sort();
  if (
    values.length === 0 ||
    values.length > PROFILE_LIMITS[type] ||
    values.some((text) => text.length > PROFILE_LIMITS.characters)
  )
    return type;
  if (type === "date") return `date: ${values[0]} to ${values.at(-1)}`;
  return `text: ${values.map((text) => JSON.stringify(text)).join(" ")}`;
}

function describeRows(summary: RowSummary, profile: boolean): string {
  const { rowCount, columns } = summary;
  const types = columns.map(({ name, type }) => (profile ? describeColumn(summary, name, type) : type));
  // A run of consecutive integer names, such as years, is abbreviated to its first and last.
  const isConsecutive = (index: number) =>
    columns[index]?.name === String(Number(columns[index - 1]?.name) + 1);
  const columnTexts = columns.flatMap(({ name }, index) => {
    const [previousType, type, nextType] = [types[index - 1], types[index], types[index + 1]];
    if (columns.length <= WIDE_COLUMN_COUNT) return `${name} (${type})`;
    if (type !== nextType) return `${name} (${type === previousType ? "each " : ""}${type})`;
    if (type !== previousType || !isConsecutive(index) || !isConsecutive(index + 1)) return name;
    return isConsecutive(index - 1) && types[index - 2] === type ? [] : "…";
  });
  return `${rowCount} ${rowCount === 1 ? "row" : "rows"}; columns ${columnTexts.join(", ")}`;
}

/**
 * Describes the row count and columns of `value`, or its fields. `profile` adds the values that a filter could take.
 */
export function describeShape(value: unknown, { profile = false, depth = 2 } = {}): string {
  const summary = summarizeRows(value);
  if (summary) return describeRows(summary, profile);
  if (Array.isArray(value)) return `list of ${value.length}`;
  if (typeof value === "string" && value.length > PROFILE_LIMITS.characters) {
    const excerpt = profile ? `, starting ${JSON.stringify(truncateText(value, 100))}` : "";
    return `text of ${value.length} characters${excerpt}`;
  }
  if (!isRecord(value)) return JSON.stringify(value);
  if (depth === 0) return "object";
  const names = Object.keys(value);
  const fields = names
    .slice(0, MAX_FIELDS)
    .map((name) => `${name}: ${describeShape(value[name], { profile, depth: depth - 1 })}`);
  if (names.length > MAX_FIELDS) fields.push(`${names.length - MAX_FIELDS} more`);
  return `{${fields.join(" | ")}}`;
}

/** Serializes `value` if it is within `INLINE_LIMITS`. */
export function formatSmallValue(value: unknown): string | undefined {
  const summary = summarizeRows(value);
  if (!summary)
    return isWithinJsonLength(value, INLINE_LIMITS.characters) ? JSON.stringify(value) : undefined;
  if (summary.rowCount === 0 || summary.rowCount > INLINE_LIMITS.rows) return undefined;
  // Arrays under one header take about a third of the characters of records.
  const { values } = readRows(materializeValue(value));
  const rows = Array.from({ length: summary.rowCount }, (_, row) =>
    summary.columns.map(({ name }) => values(name)[row] ?? null),
  );
  return isWithinJsonLength(rows, INLINE_LIMITS.characters)
    ? `${describeRows(summary, false)} = ${JSON.stringify(rows)}`
    : undefined;
}
