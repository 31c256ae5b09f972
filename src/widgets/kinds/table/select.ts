import type { JsonObject } from "../../../common/json.ts";
import { isLocale } from "../../../values/format.ts";
import { toElementKeys } from "../../elements.ts";
import type { Field } from "../../fields/field.ts";
import type { Payload } from "../../kind.ts";
import { createTableModel, type RowQuery, type TableModel } from "./model.ts";

export const PAGE_SIZE = 25;
export const MAX_PAGE_SIZE = 200;
const MAX_SEARCH_LENGTH = 200;
const MAX_LOCALE_LENGTH = 64;

/** What the reader asks of a table. `all` gives every matching row instead of a page. */
export type TableQuery = {
  search?: string;
  /** The locale in which `search` matches formatted values. */
  locale?: string;
  sort?: string;
  descending?: boolean;
  page?: number;
  all?: boolean;
};

export interface TableSlice {
  fields: Field[];
  /** A missing cell is `""`, since JSON would turn `undefined` into `null`. */
  rows: unknown[][];
  keys?: string[];
  /** Counted from 0, and never past the last page. */
  page: number;
  pageSize: number;
  matched: number;
  total: number;
  /** How many columns are past the limits. */
  omitted: number;
}

export function getPageSize({ pageSize }: JsonObject = {}): number {
  return typeof pageSize === "number"
    ? Math.min(MAX_PAGE_SIZE, Math.max(1, Math.floor(pageSize)))
    : PAGE_SIZE;
}

function parseLocale(value: unknown): string {
  return typeof value === "string" && value.length <= MAX_LOCALE_LENGTH && isLocale(value) ? value : "en-US";
}

export function parseRowQuery(query: JsonObject): RowQuery {
  return {
    search: typeof query.search === "string" ? query.search.slice(0, MAX_SEARCH_LENGTH).trim() : "",
    locale: parseLocale(query.locale),
    sort: typeof query.sort === "string" ? query.sort : undefined,
    descending: query.descending === true,
  };
}

/** Returns the page that `query` requests, within those that `rowCount` rows fill. */
export function getPageIndex(query: JsonObject, rowCount: number, pageSize: number): number {
  const requested = typeof query.page === "number" && query.all !== true ? Math.floor(query.page) || 0 : 0;
  return Math.max(0, Math.min(requested, Math.ceil(rowCount / pageSize) - 1));
}

/** Rows are keyed by their `id` only if it is displayed, because the keys reach the reader. */
export function getRowKeys(fields: readonly Field[], rows: readonly unknown[][]): Pick<TableSlice, "keys"> {
  const index = fields.findIndex(({ name }) => name === "id");
  const keys =
    index < 0 ? undefined : toElementKeys(rows.map((row) => (row[index] === "" ? undefined : row[index])));
  return keys ? { keys } : {};
}

export function sliceTable(
  { rows, fields, omitted, queryRows }: TableModel,
  pageSize: number,
  query: JsonObject,
): TableSlice {
  const { count, order } = queryRows(parseRowQuery(query));
  const page = getPageIndex(query, count, pageSize);
  const visible = [...order(page * pageSize, query.all === true ? count : (page + 1) * pageSize)];

  const columns = fields.map(({ name }) => rows.values(name));
  const cells = visible.map((row) => columns.map((values) => (values[row] === undefined ? "" : values[row])));
  return {
    fields,
    rows: cells,
    ...getRowKeys(fields, cells),
    page,
    pageSize,
    matched: count,
    total: rows.count,
    omitted,
  };
}

/** Keyed by data identity, so that paging through a stored view sorts and indexes it once. */
const modelCache = new WeakMap<object, { hintsKey: string; sheet: TableModel }>();

/** Serializes the hints that a sheet depends on. */
function toHintsKey({ columns, formats, fieldFormat }: JsonObject = {}): string {
  return JSON.stringify([columns, formats, fieldFormat]);
}

/** Rebuilds the cached model. Every render must, because the caller may have mutated the array. */
export function rebuildTableModel({ data, hints }: Payload): TableModel {
  const model = createTableModel(data, hints);
  if (data instanceof Object) modelCache.set(data, { hintsKey: toHintsKey(hints), sheet: model });
  return model;
}

export function selectTable(payload: Payload, query: JsonObject): TableSlice {
  const cached = payload.data instanceof Object ? modelCache.get(payload.data) : undefined;
  const model =
    cached && cached.hintsKey === toHintsKey(payload.hints) ? cached.sheet : rebuildTableModel(payload);
  return sliceTable(model, getPageSize(payload.hints), query);
}
