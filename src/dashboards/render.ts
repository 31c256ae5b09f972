import type { ReaderNote } from "../common/notes.ts";
import { type DashboardCell, describeStaleness, renderDashboardTree } from "../widgets/dashboard.ts";
import type { RenderContext } from "../widgets/kind.ts";
import { renderKind } from "../widgets/render.ts";
import type { TreeElement, TreeNode } from "../widgets/tree.ts";
import {
  type CellPayload,
  type DashboardDocument,
  getCellPayload,
  SLOT_TAG,
  type StoredCell,
  unpackPayload,
} from "./document.ts";

/** A document of format 1 has only the model's wording of its failures, which can name other files. */
const UNEXPLAINED_FAILURE = "Some of the data could not be loaded.";

export function renderCellPayload(payload: CellPayload, context: RenderContext): TreeElement {
  const orders = (payload.chartOrders ?? []).values();
  return renderKind(unpackPayload(payload), { ...context, takeChartOrder: () => orders.next().value });
}

function listCellNotes(notes: ReaderNote[] = [], asOf?: number): string[] {
  const texts = notes.map(({ readerText }) => readerText);
  return asOf === undefined ? texts : [describeStaleness(asOf), ...texts];
}

export function renderDashboardDocument(document: DashboardDocument, context: RenderContext): TreeElement {
  function expandSlots(node: TreeNode, cellNotes: string[]): TreeNode {
    if (typeof node === "string") return node;
    if (node.tag !== SLOT_TAG)
      return { ...node, children: node.children?.map((child) => expandSlots(child, cellNotes)) };
    const cell = node.attrs?.name ?? "";
    const payload = getCellPayload(document, cell);
    return payload ? renderCellPayload(payload, { ...context, cellNotes, location: { cell } }) : "";
  }

  function renderCell(cell: StoredCell): DashboardCell {
    const { id, span } = cell;
    if ("failure" in cell) return { id, span, error: cell.readerFailure ?? "" };
    const { content, notes, asOf } = cell;
    try {
      return { id, span, tree: expandSlots(content, listCellNotes(notes, asOf)), notes, asOf };
    } catch {
      // It rendered when it was stored, so its widget has been changed or deleted since.
      return { id, span, error: "Its widget has changed since this view was made." };
    }
  }

  return renderDashboardTree({
    title: document.params.title,
    notices: document.notices ?? (document.errors.length > 0 ? [UNEXPLAINED_FAILURE] : []),
    tabs: document.pages.map(({ label, rows }) => ({ label, rows: rows.map((row) => row.map(renderCell)) })),
  });
}
