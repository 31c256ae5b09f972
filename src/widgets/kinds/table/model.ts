import type { JsonObject } from "../../../common/json.ts";
import { createRowComparator } from "../../../values/compare.ts";
import { getFieldFormat } from "../../../values/format.ts";
import { describeField, type Field } from "../../fields/field.ts";
import { parseFieldSelection } from "../../fields/render-value.ts";
import { getMaxColumnCount, type Rows, readRows } from "../../rows.ts";
import { createLazySort, type RowOrder } from "./lazy-sort.ts";
import { createRowFinder } from "./search.ts";

export const MAX_COLUMNS = 500;
/** Enough for a few readers of one view, each with a search and a sort. */
const MAX_CACHED_QUERIES = 4;

/** The names of the columns to show, and how many more were asked for than the limits allow. */
export function getVisibleColumns(rows: Rows, hints: JsonObject = {}): { names: string[]; omitted: number } {
  const requested = parseFieldSelection(hints.columns) ?? rows.columns;
  const names = requested.slice(0, Math.min(MAX_COLUMNS, getMaxColumnCount(rows)));
  return { names, omitted: requested.length - names.length };
}

export interface RowQuery {
  search: string;
  locale: string;
  sort?: string;
  descending: boolean;
}

/** A table's rows and fields, with cached search and sort results. */
export interface TableModel {
  rows: Rows;
  fields: Field[];
  omitted: number;
  queryRows(arrangement: RowQuery): { count: number; order: RowOrder };
}

function getOrComputeLru<Value>(recent: Map<string, Value>, key: string, compute: () => Value): Value {
  const value = recent.get(key) ?? compute();
  recent.delete(key);
  recent.set(key, value);
  const [oldest = ""] = recent.keys();
  if (recent.size > MAX_CACHED_QUERIES) recent.delete(oldest);
  return value;
}

export function createTableModel(data: unknown, hints: JsonObject = {}): TableModel {
  const rows = readRows(data);
  const { names, omitted } = getVisibleColumns(rows, hints);
  const fields = names.map((name) =>
    describeField(name, rows.values(name), rows.getProfile(name), getFieldFormat(hints, name)),
  );
  const matches = new Map<string, Uint32Array>();
  const orders = new Map<string, RowOrder>();
  const findRows = createRowFinder(rows, fields, hints);

  const queryRows: TableModel["queryRows"] = ({ search, locale, sort, descending }) => {
    const searchKey = search && `${locale} ${search}`;
    const found = getOrComputeLru(matches, searchKey, () => findRows(search, locale));
    const field = fields.find(({ name }) => name === sort);
    if (!field) return { count: found.length, order: (start, end) => found.subarray(start, end) };
    const order = getOrComputeLru(orders, JSON.stringify([searchKey, sort, descending]), () =>
      createLazySort(
        found,
        createRowComparator(rows.values(field.name), rows.getProfile(field.name), descending),
      ),
    );
    return { count: found.length, order };
  };

  return { rows, fields, omitted, queryRows };
}
