// What a cell's content is computed from.
import type { Cell } from "../layout.ts";
import type { AnyWidget } from "../modules/define.ts";
import { findUpstreamOutcomes } from "../pipeline/lineage.ts";
import type { Run } from "../pipeline/run.ts";
import { listReferencedKeys } from "../references.ts";
import { getKindCellKeys } from "./props.ts";

/** Returns the keys whose values `cell` displays. `widget` is its module widget, if it has one. */
export function getCellKeys(cell: Cell, widget: AnyWidget | undefined, run: Run): string[] {
  if (!widget) return getKindCellKeys(cell);
  const consumed = run.outcomes.filter(({ task }) => widget.consumes?.includes(task.dataType));
  const consumedKeys = consumed.flatMap(({ task }) => [...task.requires, ...task.produces]);
  return [...widget.requires, ...listReferencedKeys(cell.props), ...consumedKeys];
}

export interface KeyDependence {
  /** Whether a change of the keys can change what the cell displays. */
  isAffected: boolean;
  /** Whether the cell displays the result of any step. */
  readsSteps: boolean;
}

export function getKeyDependence(
  cell: Cell,
  widget: AnyWidget | undefined,
  run: Run,
  changedKeys: readonly string[],
): KeyDependence {
  const cellKeys = getCellKeys(cell, widget, run);
  const tasks = findUpstreamOutcomes(cellKeys, run).map(({ task }) => task);
  // A module's widget or step can read any starting key without declaring it.
  const readsAllKeys = widget !== undefined || tasks.some((task) => !task.isBuiltIn);
  const readKeys = new Set([...cellKeys, ...tasks.flatMap((task) => task.requires)]);
  return {
    isAffected: changedKeys.some((key) => readsAllKeys || readKeys.has(key)),
    readsSteps: tasks.length > 0 || Boolean(widget?.consumes?.length),
  };
}
