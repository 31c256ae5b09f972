// When a step fails in a refresh or a filter change, cells keep their last content, but never under other filter values.
import {
  addPayload,
  type DashboardDocument,
  getCellPayload,
  listCells,
  type StoredCell,
} from "../document.ts";
import type { KeyDependence } from "./inputs.ts";

/** Returns the ids of the cells that had content in `previous`, and whose step failed in `current`. */
export function findLostCells(current: DashboardDocument, previous: DashboardDocument): Set<string> {
  const hadContent = new Set(listCells(previous).flatMap((cell) => ("content" in cell ? cell.id : [])));
  const failed = listCells(current).filter((cell) => "failure" in cell && (cell.spoiled || cell.isSkipped));
  return new Set(failed.map(({ id }) => id).filter((id) => hadContent.has(id)));
}

/** Whether a filter change failed as a whole: it lost figures, and no step's result reflects it. */
export function isFailedChange(
  current: DashboardDocument,
  lostCells: ReadonlySet<string>,
  dependences: ReadonlyMap<string, KeyDependence>,
): boolean {
  const affected = listCells(current).filter(({ id }) => {
    const dependence = dependences.get(id);
    return dependence?.isAffected && dependence.readsSteps;
  });
  return affected.some(({ id }) => lostCells.has(id)) && !affected.some((cell) => "content" in cell);
}

/**
 * Returns `current`, in which the cells `cellIds` have their content from `previous`, marked with its age. Those
 * cells must not depend on a key that differs between the two documents.
 */
export function restoreCells(
  current: DashboardDocument,
  previous: DashboardDocument,
  cellIds: ReadonlySet<string>,
): DashboardDocument {
  const previousCells = new Map(listCells(previous).map((cell) => [cell.id, cell]));
  const data = { payloads: { ...current.payloads }, sources: [...current.sources] };

  function restoreCell(cell: StoredCell): StoredCell {
    const previousCell = previousCells.get(cell.id);
    if (!cellIds.has(cell.id) || !previousCell || !("content" in previousCell)) return cell;
    for (const name of Object.keys(previous.payloads)) {
      const payload = name.split("/")[0] === cell.id && getCellPayload(previous, name);
      if (payload) addPayload(data, name, payload);
    }
    return { ...previousCell, asOf: previousCell.asOf ?? previous.renderedAt };
  }

  const pages = current.pages.map((page) => ({
    ...page,
    rows: page.rows.map((row) => row.map(restoreCell)),
  }));
  return { ...current, ...data, pages };
}
