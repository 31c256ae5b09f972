// Cell operations shared by the canvas and the cell form.
import { confirmAction } from "../ui/dialog.tsx";
import type { BuilderProps } from "./draft.ts";
import {
  type Cell,
  type CellPosition,
  type Direction,
  type DropTarget,
  getAdjacentTarget,
  getCell,
  insertCell,
  replaceCell,
} from "./layout.ts";

export interface SelectionProps extends BuilderProps {
  selectedPosition?: CellPosition;
  selectCell(position: CellPosition | undefined): void;
}

const createFocusCallback = (selector: string) => () =>
  document.querySelector<HTMLElement>(selector)?.focus();
export const focusSelectedCell = createFocusCallback(".block[aria-pressed=true]");
export const focusCellForm = createFocusCallback("#cell-form select");

export function updateCell({ draft, updateDraft }: BuilderProps, cell: Cell, changes: Partial<Cell>): void {
  updateDraft({ tabs: replaceCell(draft.tabs, cell, { ...cell, ...changes }) });
}

/** Moves the cell at `origin` to `destination`, which is a drop target or a direction. */
export function moveCell(
  { draft, updateDraft, selectCell }: SelectionProps,
  origin: CellPosition,
  destination?: DropTarget | Direction,
): void {
  const cell = getCell(draft.tabs, origin);
  const target =
    typeof destination === "string" ? getAdjacentTarget(draft.tabs, origin, destination) : destination;
  if (!cell || !target) return;
  const { tabs, position } = insertCell(draft.tabs, cell, target);
  updateDraft({ tabs });
  selectCell(position);
}

export async function removeCell(
  { draft, updateDraft, selectCell }: SelectionProps,
  position: CellPosition,
): Promise<void> {
  const cell = getCell(draft.tabs, position);
  if (!(await confirmAction(`Remove this ${cell?.widget}?`, "Its settings go with it.", "Remove"))) return;
  updateDraft({ tabs: replaceCell(draft.tabs, cell) });
  selectCell(undefined);
}
