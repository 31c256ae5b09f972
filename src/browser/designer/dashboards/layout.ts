// The builder's layout model, and pure functions that edit it.
import { getAtPath, isRecord, type JsonObject, unwrapJson } from "../../../common/json.ts";

export interface Cell {
  widget: string;
  span?: number;
  props?: JsonObject;
}

/** A layout without tabs is one tab with no label. */
export interface Tab {
  label?: string;
  rows: Cell[][];
}

/** Without `index`, the target is a new row before `row`. */
export interface DropTarget {
  tab: number;
  row: number;
  index?: number;
}

export type CellPosition = Required<DropTarget>;
export type Direction = "left" | "right" | "up" | "down";

export const COLUMN_COUNT = 12;

function parseList(value: unknown): unknown[] {
  const list = unwrapJson(value);
  return Array.isArray(list) ? list : [];
}

function parseCell(cell: unknown): Cell {
  const [widget, span, props] = ["widget", "span", "props"].map((name) =>
    unwrapJson(getAtPath(cell, [name])),
  );
  return {
    widget: String(widget),
    ...(typeof span === "number" && { span }),
    ...(isRecord(props) && { props }),
  };
}

function parseRows(rows: unknown): Cell[][] {
  return parseList(rows)
    .map((row) => parseList(getAtPath(row, ["row"])).map(parseCell))
    .filter((cells) => cells.length > 0);
}

/** Parses `rawLayout` in any format that the server accepts. */
export function parseLayout(rawLayout: unknown): Tab[] {
  const layout = unwrapJson(rawLayout);
  const tabs = parseList(getAtPath(layout, ["tabs"]));
  if (tabs.length === 0) return [{ rows: parseRows(getAtPath(layout, ["rows"]) ?? layout) }];
  return tabs.map((tab) => ({
    label: String(getAtPath(tab, ["label"])),
    rows: parseRows(getAtPath(tab, ["rows"])),
  }));
}

export const hasTabs = (tabs: Tab[]) => tabs[0]?.label !== undefined;

export function serializeLayout(tabs: Tab[]): unknown {
  const serializedTabs = tabs.map(({ label, rows }) => ({ label, rows: rows.map((row) => ({ row })) }));
  return hasTabs(tabs) ? { tabs: serializedTabs } : { rows: serializedTabs[0]?.rows };
}

/** Returns the path that the server's problems use for the cell at this position. */
export function getCellPath(tabs: Tab[], { tab, row, index }: CellPosition): string {
  return `layout${hasTabs(tabs) ? `.tabs.${tab}` : ""}.rows.${row}.row.${index}`;
}

/** Returns the position of the first cell that satisfies `predicate`. */
export function findCellPosition(tabs: Tab[], predicate: (cell: Cell) => boolean): CellPosition | undefined {
  const positions = tabs.flatMap(({ rows }, tab) =>
    rows.flatMap((cells, row) =>
      cells.flatMap((cell, index) => (predicate(cell) ? [{ tab, row, index }] : [])),
    ),
  );
  return positions[0];
}

export function getCell(tabs: Tab[], { tab, row, index }: CellPosition): Cell | undefined {
  return tabs[tab]?.rows[row]?.[index];
}

/** Replaces `oldCell` with `cell`, or removes it if `cell` is undefined. Empty rows are removed. */
export function replaceCell(tabs: Tab[], oldCell: Cell | undefined, cell?: Cell): Tab[] {
  const replaceInRow = (cells: Cell[]) =>
    cells.flatMap((current) => (current === oldCell ? (cell ?? []) : current));
  return tabs.map((tab) => ({
    ...tab,
    rows: tab.rows.map(replaceInRow).filter((cells) => cells.length > 0),
  }));
}

/**
 * Inserts `cell` at the target, removing it from its previous position if any. Returns the new tabs and
 * position.
 */
export function insertCell(
  tabs: Tab[],
  cell: Cell,
  { tab, row, index }: DropTarget,
): { tabs: Tab[]; position: CellPosition } {
  const copy = { ...cell };
  const insertCopy = (rows: Cell[][]) =>
    index === undefined
      ? rows.toSpliced(row, 0, [copy])
      : rows.with(row, rows[row]?.toSpliced(index, 0, copy) ?? []);
  const updatedTabs = replaceCell(
    tabs.map((currentTab, tabIndex) =>
      tabIndex === tab ? { ...currentTab, rows: insertCopy(currentTab.rows) } : currentTab,
    ),
    cell,
  );
  const rows = updatedTabs[tab]?.rows ?? [];
  const rowIndex = rows.findIndex((cells) => cells.includes(copy));
  return { tabs: updatedTabs, position: { tab, row: rowIndex, index: rows[rowIndex]?.indexOf(copy) ?? 0 } };
}

/**
 * Returns the target of an arrow key. Vertically, a cell first moves to a new row, and then joins the
 * adjacent row.
 */
export function getAdjacentTarget(
  tabs: Tab[],
  { tab, row, index }: CellPosition,
  direction: Direction,
): DropTarget | undefined {
  const rows = tabs[tab]?.rows ?? [];
  const cellCount = rows[row]?.length ?? 0;
  if (direction === "left") return index > 0 ? { tab, row, index: index - 1 } : undefined;
  if (direction === "right") return index < cellCount - 1 ? { tab, row, index: index + 2 } : undefined;
  if (cellCount > 1) return { tab, row: direction === "up" ? row : row + 1 };
  const adjacentRow = direction === "up" ? row - 1 : row + 1;
  const cells = rows[adjacentRow];
  return cells && { tab, row: adjacentRow, index: cells.length };
}
