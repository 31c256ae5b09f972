import { getOwn, isRecord, type JsonObject } from "../common/json.ts";
import { toText } from "../common/text.ts";
import { type ColumnProfile, inferColumnProfile } from "../values/column-type.ts";

/** Column access to tabular data of any supported shape. */
export interface Rows {
  /** Distinct names, in first-seen order. */
  columns: string[];
  count: number;
  /** The number of cells present in the data. Far fewer than `columns × count` means that it is sparse. */
  filled: number;
  /** One value per row. A missing cell, or any cell of an unknown column, is `undefined`. */
  values(column: string): readonly unknown[];
  getProfile(column: string): ColumnProfile;
}

/** Data that the server holds by column has its `Rows` under this key, and nothing else. */
export const COLUMNAR_ROWS = Symbol();

const MAX_CELLS_PER_VALUE = 10;
const CELLS_ALWAYS_ALLOWED = 100_000;

type RowSource = Pick<Rows, "columns" | "count" | "filled" | "values">;

function createRecordSource(items: readonly unknown[]): RowSource {
  const records = items.every(isRecord)
    ? items
    : items.map((item): JsonObject => (isRecord(item) ? item : { value: item }));
  const names = new Set<string>();
  let filled = 0;
  for (const record of records) {
    for (const key in record) {
      names.add(key);
      filled++;
    }
  }
  const values = (column: string) =>
    column in Object.prototype
      ? records.map((record) => getOwn(record, column))
      : records.map((record) => record[column]);
  return { columns: [...names], count: records.length, filled, values };
}

/** A column may be described by an object, as many database clients do. */
function getColumnName(column: unknown): string {
  return toText(
    isRecord(column) ? (column.key ?? column.field ?? column.name ?? column.id ?? column.label) : column,
  );
}

/** Names every position, so that a repeated name or a row longer than the header loses no cell. */
function indexColumns(header: readonly unknown[], rows: readonly unknown[]): Map<string, number> {
  const width = rows.reduce<number>(
    (max, row) => Math.max(max, Array.isArray(row) ? row.length : 0),
    header.length,
  );
  const positions = new Map<string, number>();
  for (let position = 0; position < width; position++) {
    let name = getColumnName(header[position]) || `column ${position + 1}`;
    while (positions.has(name)) name += ` (${position + 1})`;
    positions.set(name, position);
  }
  return positions;
}

function createGridSource(header: readonly unknown[], rows: readonly unknown[]): RowSource {
  const positions = indexColumns(header, rows);
  function values(column: string): unknown[] {
    const position = positions.get(column) ?? -1;
    return rows.map((row) => {
      if (Array.isArray(row)) return row[position];
      if (isRecord(row)) return getOwn(row, column);
      return position === 0 ? row : undefined;
    });
  }
  const countCells = (row: unknown) =>
    Array.isArray(row) ? row.length : isRecord(row) ? Object.keys(row).length : 1;
  const filled = rows.reduce<number>((sum, row) => sum + countCells(row), 0);
  return { columns: [...positions.keys()], count: rows.length, filled, values };
}

export interface Grid {
  columns: unknown[];
  rows: unknown[];
}

export function isGrid(data: unknown): data is Grid {
  return isRecord(data) && Array.isArray(data.columns) && Array.isArray(data.rows);
}

function createRowSource(data: unknown): RowSource {
  if (Array.isArray(data)) return createRecordSource(data);
  return isGrid(data) ? createGridSource(data.columns, data.rows) : createRecordSource([data]);
}

function memoizeByColumn<Value>(compute: (column: string) => Value): (column: string) => Value {
  const known = new Map<string, Value>();
  return (column) => {
    const value = known.get(column) ?? compute(column);
    known.set(column, value);
    return value;
  };
}

/** A column is gathered when first asked for. */
export function createRows(source: RowSource): Rows {
  const values = memoizeByColumn(source.values);
  return {
    ...source,
    values,
    getProfile: memoizeByColumn((column) => inferColumnProfile(column, values(column))),
  };
}

/** Reads records or `{columns, rows}`. Any other value is one row, and a row that is no object is `{value}`. */
export function readRows(data: unknown): Rows {
  return (data as { [COLUMNAR_ROWS]?: Rows } | null)?.[COLUMNAR_ROWS] ?? createRows(createRowSource(data));
}

/** Reads named lists, which may differ in length, as the columns of a table. */
export function readColumns(lists: [name: unknown, values: unknown[]][]): Rows {
  const positions = indexColumns(
    lists.map(([name]) => name),
    [],
  );
  const count = lists.reduce((max, [, list]) => Math.max(max, list.length), 0);
  const filled = lists.reduce((sum, [, list]) => sum + list.length, 0);
  function values(column: string): unknown[] {
    const list = lists[positions.get(column) ?? -1]?.[1];
    return Array.from({ length: count }, (_, row) => list?.[row]);
  }
  return createRows({ columns: [...positions.keys()], count, filled, values });
}

/** Returns how many columns may be read. Records with disjoint keys would otherwise need quadratic memory. */
export function getMaxColumnCount({ filled, count }: Pick<Rows, "filled" | "count">): number {
  return Math.floor(Math.max(CELLS_ALWAYS_ALLOWED, MAX_CELLS_PER_VALUE * filled, count) / count);
}
