// A dashboard's tree. As static HTML it shows every tab under its label; the frame adds the tabs and the toolbar.
import type { ReaderNote } from "../common/notes.ts";
import { formatDatePattern } from "../values/format-date.ts";
import { renderNotes } from "./elements.ts";
import { el, type TreeElement, type TreeNode } from "./tree.ts";

interface RenderedCell {
  tree: TreeNode;
  /** When its data was fetched, if the last refresh could not renew it. */
  asOf?: number;
  notes?: ReaderNote[];
}

export type DashboardCell = {
  /** Stays the same over refreshes, so that the cell keeps its sort and scroll. */
  id: string;
  /** Columns out of 12. */
  span: number;
} & (RenderedCell | { error: string } | { empty: string });

export interface DashboardTab {
  /** A layout without tabs is one tab with no label. */
  label?: string;
  rows: DashboardCell[][];
}

export interface Dashboard {
  title?: string;
  /** Error messages for the reader. */
  notices: readonly string[];
  tabs: DashboardTab[];
}

export function renderDashboardTree({ title, notices, tabs }: Dashboard): TreeElement {
  const heading = title ? [el("h1", { class: "wg-dashboard-title" }, [title])] : [];
  return el("div", { class: "wg-dashboard" }, [
    withKey("head", el("div", { class: "wg-dashboard-head", "data-wg-toolbar": "" }, heading)),
    ...(notices.length > 0 ? [withKey("errors", renderNotices(notices))] : []),
    withKey("body", tabs[0]?.label === undefined ? renderGrid(tabs[0]?.rows ?? []) : renderTabs(tabs)),
  ]);
}

function withKey(key: string, element: TreeElement): TreeElement {
  return { ...element, key };
}

function renderNotices(notices: Dashboard["notices"]): TreeElement {
  const items = notices.map((notice) => el("li", {}, [notice]));
  return el("ul", { class: "wg-dashboard-errors wg-notice wg-notice-error" }, items);
}

function renderTabs(tabs: DashboardTab[]): TreeElement {
  const sections = tabs.map(({ label = "", rows }) =>
    el("section", { class: "wg-tab", "data-wg-tab": label }, [
      el("h2", { class: "wg-tab-title" }, [label]),
      renderGrid(rows),
    ]),
  );
  return el("div", { class: "wg-tabs", "data-wg-tabs": "" }, sections);
}

function renderGrid(rows: DashboardCell[][]): TreeElement {
  const filled = rows.filter((cells) => cells.length > 0);
  if (filled.length === 0) return el("p", { class: "wg-cell-note" }, ["Nothing has been placed here."]);
  return el(
    "div",
    { class: "wg-rows" },
    filled.map((cells) => el("div", { class: "wg-row" }, cells.map(renderCell))),
  );
}

function renderCell(cell: DashboardCell): TreeElement {
  const width = cell.span <= 3 ? "narrow" : cell.span <= 6 ? "medium" : "wide";
  const attrs = {
    class: `wg-cell wg-cell-${width}`,
    style: `--wg-span:${cell.span}`,
    "data-wg-cell": cell.id,
  };
  return withKey(
    cell.id,
    el("div", attrs, [
      renderCellContent(cell),
      ...renderStaleNote(cell),
      ...renderNotes(("notes" in cell && cell.notes) || []),
    ]),
  );
}

const STALE_PREFIX = "Not refreshed. As of ";
const STALE_PATTERN = "yyyy-MM-dd HH:mm";

const formatUtc = (time: number) => `${formatDatePattern(STALE_PATTERN, time)} UTC`;

/** The note on a cell that was not refreshed, as plain text. `asOf` is in milliseconds since the epoch. */
export function describeStaleness(asOf: number): string {
  return STALE_PREFIX + formatUtc(asOf);
}

/** The note follows the content, so the content keeps its DOM index. */
function renderStaleNote(cell: DashboardCell): TreeElement[] {
  if (!("asOf" in cell) || cell.asOf === undefined) return [];
  const attrs = { datetime: new Date(cell.asOf).toISOString(), "data-wg-date": STALE_PATTERN };
  return [el("p", { class: "wg-cell-stale" }, [STALE_PREFIX, el("time", attrs, [formatUtc(cell.asOf)])])];
}

function renderCellContent(cell: DashboardCell): TreeNode {
  if ("tree" in cell) return cell.tree;
  if ("empty" in cell) return el("p", { class: "wg-cell-note" }, [cell.empty]);
  return el("p", { class: "wg-cell-note wg-cell-error" }, [
    el("strong", {}, ["This could not be shown."]),
    ` ${cell.error}`,
  ]);
}
