// Saves the reader's filters and tab in the host's view state, and restores the matching view.

import { getErrorMessage, hasErrorCode } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { diffKeys, parseReaderState, type ReaderState } from "../../widgets/reader-state.ts";
import type { Scene } from "../../widgets/scene.ts";
import { getReadOnlyReason } from "./actions/availability.ts";
import { callTool, sendRequest } from "./host-connection.ts";
import { enqueueViewTask, type LoadedScene, loadResultScene, showScene } from "./scene-loader.ts";
import { type Message, state, updateState } from "./state.ts";
import { fetchScene } from "./stored-view.ts";

declare global {
  /** ChatGPT's proprietary bridge, which persists view state where the standard bridge does not. */
  var openai: { widgetState?: unknown; setWidgetState?(state: JsonObject): unknown } | undefined;
}

export const REFRESH_TIMEOUT_MS = 120_000;
export const FILTER_NOT_APPLIED_TITLE = "The filter change was not applied.";

export function getSavedState(): ReaderState | undefined {
  return parseReaderState(state.context.viewState) ?? parseReaderState(globalThis.openai?.widgetState);
}

function getReaderState({ viewId, baseViewId, refresh }: Scene): ReaderState | undefined {
  if (!viewId) return undefined;
  return {
    viewId: baseViewId ?? viewId,
    derivedViewId: baseViewId && viewId,
    keys: diffKeys(refresh?.keys, refresh?.baseKeys),
    tab: state.tab,
  };
}

let lastSavedJson: string | undefined;

export async function saveReaderState(): Promise<void> {
  const json = state.scene && JSON.stringify(getReaderState(state.scene));
  if (!json || !state.capabilities || json === lastSavedJson) return;
  lastSavedJson = json;
  const savedState: JsonObject = JSON.parse(json);
  const viewStateCapability = state.capabilities.viewState;
  const canSaveViewState = viewStateCapability && !viewStateCapability.readOnly;
  // Errors are ignored: the state is only used after a reload, which has other fallbacks.
  await Promise.allSettled([
    canSaveViewState && sendRequest("ui/set-view-state", { state: savedState }),
    globalThis.openai?.setWidgetState?.(savedState),
  ]);
}

/** Returns the entries of `keys` that are filters of `scene`. A URL can contain unrelated query parameters. */
function pickFilters(keys: JsonObject = {}, { refresh }: Scene): JsonObject {
  return Object.fromEntries(
    Object.entries(keys).filter(([name]) => Object.hasOwn(refresh?.keys ?? {}, name)),
  );
}

/** Whether `scene` is derived from `viewId` with exactly `keys`, which the user may have edited in the URL. */
function matchesState(scene: Scene, { viewId, keys }: ReaderState): boolean {
  const expectedKeys = pickFilters({ ...scene.refresh?.baseKeys, ...keys }, scene);
  return scene.baseViewId === viewId && !diffKeys(expectedKeys, scene.refresh?.keys);
}

/**
 * Returns the scene for `savedState`, deriving it again if it was evicted. If that fails, returns an `alert`
 * and the base view, whose controls are consistent with its data.
 */
export async function loadReaderScene(savedState: ReaderState): Promise<LoadedScene & { alert?: Message }> {
  const { viewId, derivedViewId } = savedState;
  const derivedScene = derivedViewId && (await fetchScene(derivedViewId).catch(() => undefined));
  if (derivedScene && matchesState(derivedScene, savedState)) return { scene: derivedScene };

  const baseScene = await fetchScene(viewId);
  const keys = diffKeys(pickFilters(savedState.keys, baseScene), baseScene.refresh?.keys);
  if (!baseScene.refresh || !(keys || derivedViewId)) return { scene: baseScene };
  try {
    const readOnlyReason = getReadOnlyReason(state);
    if (readOnlyReason) throw new Error(readOnlyReason);
    return await loadResultScene(
      await callTool(baseScene.refresh.tool, { viewId, keys }, REFRESH_TIMEOUT_MS),
    );
  } catch (error) {
    return {
      scene: baseScene,
      alert: keys && { title: FILTER_NOT_APPLIED_TITLE, detail: getErrorMessage(error) },
    };
  }
}

/** Reloads the view if `error` indicates that `scene` was overwritten or evicted. */
export function reloadIfOutdated(scene: Scene, error: unknown): void {
  const isEvicted = scene.baseViewId !== undefined && hasErrorCode(error, "UNKNOWN_VIEW");
  const savedState = getReaderState(scene);
  if (!savedState || !(isEvicted || hasErrorCode(error, "STALE_VIEW"))) return;
  const showWarning = (detail: string | undefined) =>
    updateState({ warning: { title: "This view could not be loaded again.", detail } });
  enqueueViewTask(async () => {
    if (state.scene !== scene) return;
    try {
      const { scene: latestScene, warning, alert } = await loadReaderScene(savedState);
      if (alert) showWarning(alert.detail);
      else showScene(latestScene, warning);
    } catch (reloadError) {
      showWarning(getErrorMessage(reloadError));
    }
  });
}
