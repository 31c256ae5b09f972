import { isRecord } from "../../../common/json.ts";
import { pluralizeCount } from "../../../common/text.ts";
import { createInvalidValueDiagnostic } from "../../diagnostics.ts";
import { diagnoseFields, diagnoseSelection, FIELD_HINTS } from "../../fields/hints.ts";
import { parseFieldSelection } from "../../fields/render-value.ts";
import type { Diagnostic, Kind, Payload } from "../../kind.ts";
import { markLive } from "../../render.ts";
import { countValues } from "../../render-cost.ts";
import { COLUMNAR_ROWS, isGrid, readRows } from "../../rows.ts";
import { describeOmittedColumns, drawTable } from "./draw.ts";
import { getVisibleColumns, MAX_COLUMNS } from "./model.ts";
import {
  getPageSize,
  MAX_PAGE_SIZE,
  PAGE_SIZE,
  rebuildTableModel,
  selectTable,
  sliceTable,
  type TableSlice,
} from "./select.ts";

/** The first rows of the tables whose other rows only the server's engine has, by their `data`. */
const firstSlices = new WeakMap<object, TableSlice>();

/** Returns the `data` of a table that draws `firstSlice`, and whose other slices the engine computes. */
export function createPagedData(firstSlice: TableSlice): object {
  const data = { [COLUMNAR_ROWS]: readRows([]) };
  firstSlices.set(data, firstSlice);
  return data;
}

const getFirstSlice = ({ data }: Payload) => firstSlices.get(data as object);

/** Returns `data` without the columns that the hint `columns` leaves out. */
function selectVisibleData({ data, hints }: Payload): unknown {
  const names = parseFieldSelection(hints?.columns);
  if (!names) return data;
  const rows = readRows(data);
  if (rows.columns.every((name) => names.includes(name))) return data;
  const columns = getVisibleColumns(rows, hints).names;
  const values = columns.map((name) => rows.values(name));
  const getRow = (_: unknown, row: number) =>
    values.map((column) => (column[row] === undefined ? "" : column[row]));
  return { columns, rows: Array.from({ length: rows.count }, getRow) };
}

function diagnoseTable({ data, hints = {} }: Payload): Diagnostic[] {
  const rows = readRows(data);
  const notes: Diagnostic[] = [];
  if (hints.pageSize !== undefined && hints.pageSize !== getPageSize(hints)) {
    notes.push(createInvalidValueDiagnostic("pageSize", `a whole number from 1 to ${MAX_PAGE_SIZE}`));
  }
  const { names, omitted } = getVisibleColumns(rows, hints);
  if (omitted > 0) {
    const message =
      `${pluralizeCount(omitted, "column")} not shown: a table holds ${MAX_COLUMNS}, and fewer when over 90% of ` +
      'its cells are missing. Choose with "columns", or give the records the same keys.';
    notes.push({ hint: "columns", code: "INVALID_VALUE", message });
  }
  // An empty result says nothing about which columns exist.
  if (rows.columns.length === 0) return notes;
  const visible = new Set(names);
  const getValues = (name: string) => (visible.has(name) ? rows.values(name) : []);
  return [
    ...diagnoseSelection(hints, "columns", rows.columns),
    ...diagnoseFields(hints, rows.columns, getValues),
    ...notes,
  ];
}

/** Describes an unexpected data shape for the model. The table renders such data without an error. */
function findShapeProblem(data: unknown): string | undefined {
  if (typeof data === "string") return "the data is text that is not valid JSON";
  if (Array.isArray(data))
    return Array.isArray(data[0]) ? "its rows are lists without column names" : undefined;
  if (!isRecord(data) || Array.isArray(data.columns)) return undefined;
  const containsRows = Object.values(data).some(
    (value) => Array.isArray(value) && value[0] instanceof Object,
  );
  return containsRows ? "its rows lie inside an object" : undefined;
}

/** A table draws one page, but infers its columns' types from every cell that it holds. */
const UNIT_CELL_COUNT = 1_500_000;

function estimateCellCount(data: unknown): number {
  if (isGrid(data)) return data.rows.length * data.columns.length;
  return Array.isArray(data) ? data.length * countValues(data[0], UNIT_CELL_COUNT) : 0;
}

export const tableKind: Kind = {
  descriptor: {
    kind: "table",
    description: "Rows that the reader can sort, search, page through and export. Pass all of them.",
    dataShape:
      "An array of records, or {columns: [name], rows: [[value]]}, which is shorter. Columns appear in " +
      "first-seen order. Keep numbers as numbers and dates as ISO text, and format them with hints.",
    dataExample: [
      { id: 4821, port: "Singapore", status: "In transit", containers: 1240, arrives: "2027-02-14" },
      { id: 4822, port: "Santos", status: "Delayed", containers: 860, arrives: "2027-02-03" },
      { id: 4823, port: "Busan", status: "Delivered", containers: 2115, arrives: "2027-01-19" },
    ],
    hints: {
      columns: "The columns to show, in order.",
      ...FIELD_HINTS,
      pageSize: `Rows per page, 1 to ${MAX_PAGE_SIZE} (default ${PAGE_SIZE}).`,
    },
  },
  size: "full",
  diagnose: diagnoseTable,
  summarize(payload) {
    const { data, hints } = payload;
    const rows = readRows(data);
    const firstSlice = getFirstSlice(payload);
    const { names, omitted } = firstSlice
      ? { ...firstSlice, names: firstSlice.fields }
      : getVisibleColumns(rows, hints);
    const counts = [
      pluralizeCount(firstSlice?.total ?? rows.count, "row"),
      pluralizeCount(names.length, "column"),
    ];
    const size = (omitted > 0 ? [...counts, describeOmittedColumns(omitted)] : counts).join(", ");
    const cause = findShapeProblem(data);
    return cause ? `${size}, because ${cause}: pass an array of records, or {columns, rows}` : size;
  },
  select: (payload, query) => getFirstSlice(payload) ?? selectTable(payload, query),
  selectVisibleData,
  estimateCost: ({ data }) => Math.min(1, estimateCellCount(data) / UNIT_CELL_COUNT),
  render(payload, context) {
    const { hints, meta } = payload;
    const slice =
      getFirstSlice(payload) ??
      sliceTable(rebuildTableModel(payload), getPageSize(hints), { all: !context.firstPage });
    const truncation =
      slice.rows.length < slice.total ? { kept: slice.rows.length, total: slice.total } : undefined;
    return markLive(drawTable(slice, { hints, meta, locale: context.locale }), payload, context, truncation);
  },
};
