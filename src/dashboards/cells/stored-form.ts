// Converts a cell's payload, whose data may be a relation, to its stored form.
import { acceptsGrid, type Keys, toKindData } from "../../data/keys.ts";
import type { EngineCall } from "../../data/open-relation.ts";
import { Relation } from "../../data/relation.ts";
import { completeValue, MAX_PLAIN_ROW_COUNT } from "../../data/to-relation.ts";
import type { Diagnostic, KindRegistry, Payload } from "../../widgets/kind.ts";
import { selectChart } from "../../widgets/kinds/chart/select.ts";
import { getVisibleColumns } from "../../widgets/kinds/table/model.ts";
import { getPageSize, getRowKeys } from "../../widgets/kinds/table/select.ts";
import { diagnosePayload } from "../../widgets/render.ts";
import { readRows } from "../../widgets/rows.ts";
import type { CellPayload, PagedTable } from "../document.ts";
import { bindFilters } from "./filters.ts";

/** The most rows of a relation that a static page or a picture shows in a table. */
const MAX_STATIC_ROW_COUNT = 10_000;

export interface StorageContext {
  keys: Keys;
  kinds: KindRegistry;
  call: EngineCall;
  /** Whether the result is a page without controls, whose tables cannot request further rows. */
  isStatic?: boolean;
  reserveSize(payload: CellPayload): void;
  /** Receives the hint diagnostics of a payload whose rows are not kept. */
  diagnostics: Diagnostic[];
}

/** Keeps all of the payload's data. `previous` is the same payload before a filter change or refresh. */
export async function toFullPayload(
  input: Payload,
  previous: CellPayload | undefined,
  { keys, call, reserveSize }: StorageContext,
): Promise<CellPayload> {
  const { kind } = input;
  // A grid shares the relation's rows, so its width does not matter.
  const rowLimit = acceptsGrid(kind) ? MAX_PLAIN_ROW_COUNT : undefined;
  const data = toKindData(kind, await completeValue(call, input.data, `The widget "${kind}"`, rowLimit));
  const payload = { ...input, data: await bindFilters(call, { ...input, data }, keys, previous) };
  reserveSize(payload);
  return { ...payload, chartOrders: previous?.chartOrders };
}

function getSampleGrid({ columns, rows }: Relation) {
  return { columns: columns.map(({ name }) => name), rows };
}

async function toSlicedChart(payload: Payload, previous: CellPayload | undefined, context: StorageContext) {
  const { data, hints, meta, nonAdditive } = payload;
  const { call, kinds } = context;
  const previousOrder = previous?.chartOrders?.[0];
  const relation = data instanceof Relation && !data.isComplete ? data : undefined;
  const inlinePayload = { ...payload, data: relation ? getSampleGrid(relation) : toKindData("chart", data) };
  context.diagnostics.push(...diagnosePayload(inlinePayload, kinds));
  if (!relation) return { ...payload, data: [], slice: selectChart(inlinePayload, previousOrder) };
  const input = { plan: relation.plan, rowCount: relation.rowCount, hints, meta, nonAdditive, previousOrder };
  return { ...payload, data: [], slice: await call.engine.run("selectChartSlice", input, call) };
}

async function toPagedTable(payload: Payload, relation: Relation, context: StorageContext) {
  const { call, kinds, isStatic } = context;
  const { hints = {} } = payload;
  const { plan, rowCount } = relation;
  const sample = getSampleGrid(relation);
  context.diagnostics.push(...diagnosePayload({ ...payload, data: sample }, kinds));
  const { names, omitted } = getVisibleColumns(readRows(sample), hints);
  const pageSize = getPageSize(hints);
  const input = { plan, names, hints, rowCount, firstRowCount: isStatic ? MAX_STATIC_ROW_COUNT : pageSize };
  const { schema, rows } = await call.engine.run("describeTable", input, call);
  const firstSlice = {
    rows,
    ...getRowKeys(schema.fields, rows),
    page: 0,
    pageSize,
    matched: rowCount,
    total: rowCount,
    omitted,
  };
  return { ...payload, data: { schema, firstSlice } satisfies PagedTable, plan };
}

/** A chart keeps only what it plots, and a table of many rows keeps its first page and its plan. */
export async function toCompactPayload(
  payload: Payload,
  previous: CellPayload | undefined,
  context: StorageContext,
): Promise<CellPayload> {
  const { kind, data } = payload;
  const isPaged = kind === "table" && data instanceof Relation && !data.isComplete;
  if (!isPaged && kind !== "chart") return toFullPayload(payload, previous, context);
  const stored = await (isPaged
    ? toPagedTable(payload, data, context)
    : toSlicedChart(payload, previous, context));
  context.reserveSize(stored);
  return stored;
}
