// Runs a stored dashboard again with other keys. The result is a new document: the stored one never changes.
import { isDeepStrictEqual } from "node:util";
import type { Caller } from "../auth/permissions.ts";
import { getOwn, type JsonObject } from "../common/json.ts";
import type { Note } from "../common/notes.ts";
import { getFilterValues, getInitialKeys } from "./cells/filters.ts";
import { getKeyDependence } from "./cells/inputs.ts";
import { assertNoUnofferedKeys, partitionByOffer } from "./cells/link-keys.ts";
import { findLostCells, isFailedChange, restoreCells } from "./cells/stale-data.ts";
import { type ComposedDashboard, type ComposeOptions, composeDashboard } from "./compose.ts";
import { type DashboardDocument, listCells } from "./document.ts";
import { getLayoutCells, parseLayout } from "./layout.ts";
import { mergeViewParams } from "./params.ts";
import type { DashboardServices } from "./step-registry.ts";

const FILTER_NOT_APPLIED = {
  code: "FILTER_NOT_APPLIED",
  severity: "warning",
  modelText: "The keys were not changed, because a step failed. The view keeps its earlier keys and figures.",
  readerText: "The filter change was not applied.",
} satisfies Note;

/**
 * Runs `previous` with `keys` replacing its own. A cell whose step fails keeps its content if `keys` do not affect
 * it.
 */
export async function deriveDashboard(
  services: DashboardServices,
  caller: Caller,
  previous: DashboardDocument,
  keys: JsonObject,
  options: ComposeOptions,
): Promise<ComposedDashboard> {
  const cells = getLayoutCells(parseLayout(previous.params.layout).pages);
  const previousKeys = getInitialKeys(previous.params.keys ?? {}, cells);
  const changedKeys = Object.keys(keys).filter(
    (name) => !isDeepStrictEqual(getOwn(keys, name), previousKeys.get(name)),
  );
  const params = changedKeys.length > 0 ? mergeViewParams(previous.params, { keys }) : previous.params;
  const composed = await composeDashboard(services, caller, params, { ...options, previous });
  const { document, run, registry } = composed;
  const baseFilters = previous.baseFilters ?? getFilterValues(previous);
  const lostCellIds = findLostCells(document, previous);
  const dependences = new Map(
    cells.map((cell) => [
      cell.id,
      getKeyDependence(cell, registry.widgets.get(cell.widget), run, changedKeys),
    ]),
  );

  if (isFailedChange(document, lostCellIds, dependences)) {
    const notices = [FILTER_NOT_APPLIED.readerText, ...(document.notices ?? [])];
    const unchanged = { ...previous, errors: document.errors, notices, baseFilters };
    return {
      ...composed,
      document: restoreCells(unchanged, previous, lostCellIds),
      run: { ...run, keys: previousKeys, outputs: new Map() },
      notes: [FILTER_NOT_APPLIED],
      cellDescriptions: [],
    };
  }
  const staleCellIds = new Set([...lostCellIds].filter((id) => !dependences.get(id)?.isAffected));
  const staleNotes = cells
    .filter(({ id }) => staleCellIds.has(id))
    .map(
      ({ widget, path }): Note => ({
        code: "STALE_CELL",
        severity: "warning",
        modelText: `${widget} at ${path} keeps its earlier figures, because its step failed.`,
      }),
    );
  const hasFreshData = listCells(document).some(
    (cell) => "content" in cell && dependences.get(cell.id)?.readsSteps,
  );
  const renderedAt = staleCellIds.size > 0 && !hasFreshData ? previous.renderedAt : document.renderedAt;
  return {
    ...composed,
    document: restoreCells({ ...document, baseFilters, renderedAt }, previous, staleCellIds),
    notes: [...staleNotes, ...composed.notes],
  };
}

/**
 * Like `deriveDashboard`, for a link, which may set only filters, to values that they offer. One filter's options can
 * depend on another's value, so the offered keys are applied first, and the rest are checked against the result.
 */
export async function deriveDashboardFromFilters(
  services: DashboardServices,
  caller: Caller,
  previous: DashboardDocument,
  keys: JsonObject,
  options: ComposeOptions,
): Promise<ComposedDashboard> {
  const { offered, unoffered } = partitionByOffer(previous, keys);
  if (Object.keys(offered).length === 0) assertNoUnofferedKeys(previous, unoffered);
  const composed = await deriveDashboard(services, caller, previous, offered, options);
  if (Object.keys(unoffered).length === 0 || composed.notes.includes(FILTER_NOT_APPLIED)) return composed;
  return deriveDashboardFromFilters(services, caller, composed.document, unoffered, options);
}
