// The stored form of a dashboard: plain JSON, from which its tree can be rendered without running a step.
import { getOwn, isRecord, type JsonObject } from "../common/json.ts";
import type { ReaderNote } from "../common/notes.ts";
import type { TableSchema } from "../data/cells/table-operations.ts";
import type { Plan, PlanNode } from "../data/plan.ts";
import type { ChartOrder, Payload } from "../widgets/kind.ts";
import { withSlice } from "../widgets/kinds/chart/index.ts";
import type { ChartSlice } from "../widgets/kinds/chart/slice.ts";
import { createPagedData } from "../widgets/kinds/table/index.ts";
import type { TableSlice } from "../widgets/kinds/table/select.ts";
import type { TreeNode } from "../widgets/tree.ts";
import type { StepError } from "./modules/define.ts";
import { type PackedTable, unpackTable } from "./packed-table.ts";
import type { ViewParams } from "./params.ts";

export interface DashboardDocument {
  params: ViewParams;
  errors: StepError[];
  /** The notices above the grid. Absent in format 1. */
  notices?: string[];
  /** Set on a derived view: the values of the filters in its base view. */
  baseFilters?: JsonObject;
  /** When the steps ran, in milliseconds since the epoch. */
  renderedAt: number;
  /** A layout without tabs has one page, which has no label. */
  pages: { label?: string; rows: StoredCell[][] }[];
  /** The payloads of the catalog kinds, by the name that an action passes as `cell`. */
  payloads: Record<string, StoredPayload>;
  /** The data of those payloads and the nodes of their plans, each stored once. */
  sources: unknown[];
}

export interface CellPayload extends Payload {
  /** Set for a chart that fills a cell. Its `data` is then empty. */
  slice?: ChartSlice;
  /** Whether `data` is a `PackedTable`, as for a table with many rows in format 1. */
  isPacked?: true;
  /** Set for a table whose rows stay in the engine. Its `data` is then a `PagedTable`. */
  plan?: Plan;
  /** The order of each chart in it, which a filter change preserves. */
  chartOrders?: ChartOrder[];
}

export interface PagedTable {
  schema: TableSchema;
  firstSlice: Omit<TableSlice, "fields">;
}

/** `source` and `planNodes` are indexes into the document's `sources`. */
type StoredPayload = Omit<CellPayload, "data" | "plan"> & { source: number; planNodes?: number[] };

export type StoredCell = { id: string; span: number } & (
  | {
      content: TreeNode;
      /** Set when a refresh failed for this cell: when the data that it still shows was read. */
      asOf?: number;
      /** The notes of the steps that its data came from. */
      notes?: ReaderNote[];
    }
  | {
      /** The error message for the model. */
      failure: string;
      readerFailure?: string;
      /** Whether an upstream step failed, rather than the cell itself. The name is part of the stored format. */
      spoiled: boolean;
      /** Set if an optional step failed. */
      isSkipped?: boolean;
    }
);

/** The tag of a placeholder element in a cell's content. Its attribute `name` is a key of `payloads`. */
export const SLOT_TAG = "wg-slot";

export function listCells({ pages }: Pick<DashboardDocument, "pages">): StoredCell[] {
  return pages.flatMap(({ rows }) => rows.flat());
}

export function getCellPayload(document: DashboardDocument, cell: string): CellPayload | undefined {
  const stored = getOwn(document.payloads, cell);
  if (!stored) return undefined;
  const { source, planNodes, ...rest } = stored;
  const plan = planNodes?.map((index) => document.sources[index] as PlanNode);
  return { ...rest, ...(plan && { plan }), data: document.sources[source] };
}

/** Converts a stored payload to the form that its kind renders. */
export function unpackPayload({ slice, isPacked, plan, chartOrders: _, ...payload }: CellPayload): Payload {
  if (slice) return withSlice(payload, slice);
  if (plan) {
    const { schema, firstSlice } = payload.data as PagedTable;
    return { ...payload, data: createPagedData({ fields: schema.fields, ...firstSlice }) };
  }
  return isPacked ? { ...payload, data: unpackTable(payload.data as PackedTable) } : payload;
}

/** Adds a payload to a document that is being built. */
export function addPayload(
  { payloads, sources }: Pick<DashboardDocument, "payloads" | "sources">,
  name: string,
  { data, plan, ...rest }: CellPayload,
): void {
  function addSource(value: unknown, isSame: (source: unknown) => boolean): number {
    const index = sources.findIndex(isSame);
    return index >= 0 ? index : sources.push(value) - 1;
  }
  const planNodes = plan?.map((node) =>
    addSource(node, (source) => isRecord(source) && source.id === node.id),
  );
  payloads[name] = {
    ...rest,
    ...(planNodes && { planNodes }),
    source: addSource(data, (source) => source === data),
  };
}

/** Replaces one cell's payload. Other cells that showed the same data keep it. */
export function replaceCellPayload(
  document: DashboardDocument,
  cell: string,
  { data, ...rest }: Payload,
): DashboardDocument {
  const stored = getOwn(document.payloads, cell);
  if (!stored) return document;
  const sharingPayloads = Object.values(document.payloads).filter(({ source }) => source === stored.source);
  const source = sharingPayloads.length > 1 ? document.sources.length : stored.source;
  return {
    ...document,
    payloads: { ...document.payloads, [cell]: { chartOrders: stored.chartOrders, ...rest, source } },
    sources: document.sources.toSpliced(source, 1, data),
  };
}
