import { isRecord, type JsonObject } from "../../../common/json.ts";
import { parseAmount } from "../../../values/numbers.ts";
import { createRows, isGrid, type Rows, readColumns, readRows } from "../../rows.ts";

/** Arrays as rows, under a header if the first holds no number. */
function readArrayRows(rows: unknown[][]): Rows {
  const [first = []] = rows;
  if (first.every((cell) => typeof cell === "string" && parseAmount(cell) === undefined)) {
    return readRows({ columns: first, rows: rows.slice(1) });
  }
  return readRows({ columns: ["x", "y"], rows });
}

/** Whether `cell` is a result of one row and one column, as `{"$key": "total"}` gives for an aggregate. */
function isSingleValueResult(cell: unknown): cell is [JsonObject] {
  return Array.isArray(cell) && cell.length === 1 && isRecord(cell[0]) && Object.keys(cell[0]).length === 1;
}

function unwrapSingleValues(rows: Rows): Rows {
  function values(column: string): readonly unknown[] {
    const cells = rows.values(column);
    if (!cells.some(isSingleValueResult)) return cells;
    return cells.map((cell) => (isSingleValueResult(cell) ? Object.values(cell[0])[0] : cell));
  }
  return createRows({ ...rows, values });
}

/** Transposes a single record of numbers, such as `{open: 4, closed: 9}`, so that its keys are the categories. */
function transposeSingleRecord(rows: Rows, hints: JsonObject): Rows {
  const named = new Set([hints.x, hints.y].flat());
  const namesField = rows.columns.some((name) => named.has(name));
  if (rows.count !== 1 || namesField || rows.columns.some((name) => rows.getProfile(name).type === "year"))
    return rows;
  const entries = rows.columns.map((name) => [name, rows.values(name)[0]]);
  const areAllAmounts = entries.every(([, value]) => value === null || parseAmount(value) !== undefined);
  return areAllAmounts ? readRows({ columns: ["name", "value"], rows: entries }) : rows;
}

function readDataShape(data: unknown): Rows {
  if (Array.isArray(data))
    return data.length > 0 && data.every(Array.isArray) ? readArrayRows(data) : readRows(data);
  if (!isRecord(data)) return readRows(data === null ? [] : data);
  if (isGrid(data)) return readRows(data);

  const sets = data.datasets ?? data.series;
  const labels = data.labels ?? data.categories;
  if (Array.isArray(labels) && Array.isArray(sets)) {
    const series = sets.filter(isRecord).map((set): [unknown, unknown[]] => {
      const values = set.data ?? set.values;
      return [set.label ?? set.name ?? "value", Array.isArray(values) ? values : []];
    });
    return readColumns([["label", labels], ...series]);
  }

  const entries = Object.entries(data);
  const lists = entries.filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
  const records = lists.find(([, list]) => list.some(isRecord));
  if (records && lists.length === 1) return readRows(records[1]);
  return lists.length > 0 ? readColumns(lists) : readRows(entries.length > 0 ? data : []);
}

/** Reads a table's data shapes, and also arrays of arrays, `{labels, datasets}` and an object of arrays. */
export function normalizeChartData(data: unknown): Rows {
  return unwrapSingleValues(readDataShape(data));
}

export function readChartRows(data: unknown, hints: JsonObject): Rows {
  return transposeSingleRecord(normalizeChartData(data), hints);
}
