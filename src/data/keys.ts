// The values of a run's keys. Any of them may be a `Relation`, whose records are materialized on first read.

import { isRecord, type JsonObject } from "../common/json.ts";
import { isGrid } from "../widgets/rows.ts";
import { Relation } from "./relation.ts";

export type Keys = ReadonlyMap<string, unknown>;

export function materializeValue(value: unknown): unknown {
  return value instanceof Relation ? value.toRecords() : value;
}

export function acceptsGrid(kind: string): boolean {
  return kind === "table" || kind === "chart";
}

/** Converts `value` to the `data` of a payload of `kind`. */
export function toKindData(kind: string, value: unknown): unknown {
  return value instanceof Relation && acceptsGrid(kind) ? value.toGrid() : materializeValue(value);
}

/** Returns the fields of `value` that are arrays. A relation or a `{columns, rows}` grid has none. */
export function findArrayFields(value: unknown): [name: string, list: unknown[]][] {
  if (!isRecord(value) || value instanceof Relation || isGrid(value)) return [];
  return Object.entries(value).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
}

/** Returns the only array field of an envelope such as `{"tickets": […], "total": 3}`, or else `value`. */
export function unwrapRows(value: unknown): unknown {
  const [firstField, ...otherFields] = findArrayFields(value);
  return firstField && otherFields.length === 0 ? firstField[1] : value;
}

export function getRowCount(value: unknown): number {
  if (value instanceof Relation) return value.rowCount;
  return Array.isArray(value) ? value.length : 0;
}

/** Returns the first rows of an array or a relation. An incomplete relation gives at most its sample. */
export function getFirstRows(value: unknown, limit: number): unknown[] {
  if (value instanceof Relation) return value.toRecords(Math.min(limit, value.rows.length));
  return Array.isArray(value) ? value.slice(0, limit) : [];
}

/** Creates an object of plain JSON for a module's code. Each value is materialized when it is read. */
export function createLazyFields(values: Iterable<[string, unknown]>): JsonObject {
  const fields: JsonObject = {};
  for (const [name, value] of values) {
    Object.defineProperty(fields, name, { enumerable: true, get: () => materializeKey(name, value) });
  }
  return fields;
}

export function materializeKey(name: string, value: unknown): unknown {
  if (!(value instanceof Relation) || value.isComplete) return materializeValue(value);
  throw new Error(
    `The key "${name}" has ${value.rowCount.toLocaleString("en-US")} rows, which are loaded only for a step or widget that lists it in "requires".`,
  );
}
