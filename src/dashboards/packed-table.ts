// Reads the tables of stored views of format 1: each column's distinct values, and an index into them for each cell.
import { inferColumnProfile } from "../values/column-type.ts";
import { COLUMNAR_ROWS, createRows, type Rows } from "../widgets/rows.ts";

interface PackedColumn {
  name: string;
  values: unknown[];
  /** Each row's index into `values`, as base64. An index past their end is a missing cell. */
  codes: string;
}

export interface PackedTable {
  rowCount: number;
  columns: PackedColumn[];
}

const unpackedTables = new WeakMap<PackedTable, object>();

function getIndexArrayType({ length }: unknown[]) {
  if (length < 2 ** 8) return Uint8Array;
  return length < 2 ** 16 ? Uint16Array : Uint32Array;
}

function decodeColumn({ values, codes }: PackedColumn): unknown[] {
  const indexes = new (getIndexArrayType(values))(new Uint8Array(Buffer.from(codes, "base64")).buffer);
  return Array.from(indexes, (index) => values[index]);
}

function createPackedRows({ rowCount, columns }: PackedTable): Rows {
  const columnsByName = new Map(columns.map((column) => [column.name, column]));
  function getValues(name: string): unknown[] {
    const column = columnsByName.get(name);
    return column ? decodeColumn(column) : new Array(rowCount).fill(undefined);
  }
  return {
    ...createRows({
      columns: [...columnsByName.keys()],
      count: rowCount,
      filled: rowCount * columns.length,
      values: getValues,
    }),
    getProfile: (name) => inferColumnProfile(name, columnsByName.get(name)?.values ?? []),
  };
}

/** Returns the `data` of a table. It is the same object each time, by which the table caches its searches and sorts. */
export function unpackTable(packed: PackedTable): object {
  return unpackedTables.getOrInsertComputed(packed, () => ({ [COLUMNAR_ROWS]: createPackedRows(packed) }));
}
