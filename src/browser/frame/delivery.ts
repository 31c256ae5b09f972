// Resolves the host's tool input and result notifications to a scene, with fallbacks for a missing or
// stripped result.

import { getErrorMessage } from "../../common/errors.ts";
import { getAtPath, type JsonObject } from "../../common/json.ts";
import type { Scene } from "../../widgets/scene.ts";
import type { TreeNode } from "../../widgets/tree.ts";
import { parseActionDescriptor } from "./actions/availability.ts";
import { runLoadActions } from "./actions/run.ts";
import { callTool } from "./host-connection.ts";
import { getDashboardParams, mergeKeys, originalCall, recordToolResult } from "./original-call.ts";
import { isWidgetInput, renderToolInput, schedulePreview, stopPreviews } from "./preview.ts";
import { getSavedState, loadReaderScene } from "./reader-state.ts";
import {
  enqueueViewTask,
  INITIAL_SCENE_TITLE,
  showResultScene,
  showScene,
  showStoredScene,
} from "./scene-loader.ts";
import { type Message, state, updateState } from "./state.ts";
import { getResultScene, getResultViewId, parseErrorResult } from "./tool-result.ts";

/** Time without a notification after which the frame stops waiting for a tool result. */
const RESULT_TIMEOUT_MS = 8000;
/** A dashboard's steps can run this long. Recovering earlier would run them a second time concurrently. */
const DASHBOARD_RESULT_TIMEOUT_MS = 45_000;

/** The id of this frame's view, from the first tool result that has one. */
let frameViewId: string | undefined;
/** True if this frame's result had no view id. A later result with a view id then belongs to another call. */
let isViewUnstored = false;
/** Incremented for each delivery, so that a recovery superseded by a later delivery is discarded. */
let deliveryCount = 0;
let hasRunLoadActions = false;
let resultTimer: ReturnType<typeof setTimeout> | undefined;

export function restartResultTimer(): void {
  clearTimeout(resultTimer);
  if (deliveryCount > 0) return;
  const timeoutMs = getDashboardParams() ? DASHBOARD_RESULT_TIMEOUT_MS : RESULT_TIMEOUT_MS;
  resultTimer = setTimeout(() => {
    if (!state.isClosed) recoverScene();
  }, timeoutMs);
}

/** Some hosts deliver no result after a reload, so a saved view id is fetched immediately. */
export function restoreSavedState(): void {
  const savedState = getSavedState();
  if (savedState?.tab) updateState({ tab: savedState.tab });
  if (deliveryCount === 0 && savedState) recoverScene();
}

export function handleToolInput(input: JsonObject, isComplete: boolean): void {
  if (isComplete && !originalCall.input) {
    originalCall.input = input;
    // An empty result can arrive before the input that is its fallback.
    if (deliveryCount > 0 && !state.scene && state.message && !state.message.isError)
      recoverScene(frameViewId);
  }
  schedulePreview(input);
  restartResultTimer();
}

/** Whether a scene other than a preview is displayed. */
function hasFinalScene(): boolean {
  return state.scene !== undefined && !state.isPreview;
}

/** Some hosts also forward the results of later tool calls, without identifying the call. */
function isResultOfOtherCall(scene: Scene | undefined, viewId: string | undefined): boolean {
  if (isViewUnstored && viewId) return true;
  if (frameViewId) return viewId !== frameViewId;
  return !scene && !viewId && hasFinalScene();
}

export function handleToolCancellation(reason: unknown): void {
  if (hasFinalScene()) return;
  showFinalMessage({
    title: "The request was cancelled.",
    detail: typeof reason === "string" ? reason : undefined,
  });
}

export function handleToolResult(result: JsonObject): void {
  const scene = getResultScene(result);
  const viewId = getResultViewId(result);
  if (isResultOfOtherCall(scene, viewId)) return;
  if (result.isError) {
    showFinalMessage({
      title: "This could not be shown.",
      detail: parseErrorResult(result).message,
      isError: true,
    });
    return;
  }
  // A repeated result must not revert the reader's actions or filters.
  if (frameViewId && state.scene && !state.isPreview && isMutableScene(state.scene)) return;
  frameViewId = viewId;
  isViewUnstored = Boolean(scene && !viewId);
  recordToolResult(result);
  // A reload replays the initial result, which predates the reader's filters.
  const savedState = getSavedState();
  const isSuperseded = savedState?.derivedViewId !== undefined && savedState.viewId === viewId;
  if (scene && !isSuperseded) showDeliveredScene(scene);
  else recoverScene(viewId, scene);
}

function beginDelivery(): () => boolean {
  clearTimeout(resultTimer);
  const deliveryId = ++deliveryCount;
  return () => deliveryId === deliveryCount;
}

function showFinalMessage(message: Message): void {
  beginDelivery();
  stopPreviews();
  updateState({ message, scene: undefined, warning: undefined, isPreview: false });
}

function hasHttpActions(node: TreeNode): boolean {
  if (typeof node === "string") return false;
  const action = node.attrs?.["data-wg-action"];
  return Boolean(
    (action && parseActionDescriptor(action).kind === "http") || node.children?.some(hasHttpActions),
  );
}

function hasActions(scene: Scene): boolean {
  return Boolean(scene.load ?? scene.loads?.length) || hasHttpActions(scene.tree);
}

function isMutableScene(scene: Scene): boolean {
  return scene.refresh !== undefined || hasActions(scene);
}

function showDeliveredScene(scene: Scene): void {
  beginDelivery();
  stopPreviews();
  showScene(scene);
  // A reload replays the initial result, which is stale if an action has run since.
  const mayBeStale = scene.viewId && hasActions(scene);
  enqueueViewTask(async () => {
    if (scene.truncated || mayBeStale) await showStoredScene(scene);
    runLoadActionsOnce();
  });
}

function runLoadActionsOnce(): void {
  if (!hasRunLoadActions) runLoadActions();
  hasRunLoadActions = true;
}

/** Loads view `viewId`, or else rebuilds it from the tool input. If both fail, shows `initialScene`. */
async function recoverScene(viewId = getSavedState()?.viewId, initialScene?: Scene): Promise<void> {
  const isCurrent = beginDelivery();
  let reason = "The host did not deliver it.";
  if (viewId) {
    try {
      const savedState = getSavedState();
      const { scene, warning, alert } = await loadReaderScene(
        savedState?.viewId === viewId ? savedState : { viewId },
      );
      if (!isCurrent()) return;
      frameViewId = viewId;
      stopPreviews();
      showScene(scene, warning);
      if (alert) updateState({ alert });
      runLoadActionsOnce();
      return;
    } catch (error) {
      reason = getErrorMessage(error);
    }
  }
  try {
    if (await rebuildScene(reason, isCurrent)) return;
  } catch (error) {
    reason = getErrorMessage(error);
  }
  if (!isCurrent()) return;
  if (initialScene) showScene(initialScene, { title: INITIAL_SCENE_TITLE, detail: reason });
  else if (!state.isPreview) {
    updateState({
      message: { title: "There is nothing to show.", detail: `${reason} Ask for the view again.` },
    });
  }
}

/** Without a scene, the refresh tool's name comes from the calling tool's `_meta`. The default is `refresh-view`. */
function getRefreshToolName(): string {
  return String(
    getAtPath(state.context, ["toolInfo", "tool", "_meta", "vitrine/refreshTool"]) ?? "refresh-view",
  );
}

/** Renders the view again from the original tool call, without repeating a write. Returns whether it succeeded. */
async function rebuildScene(reason: string, isCurrent: () => boolean): Promise<boolean> {
  const params = getDashboardParams();
  if (params && isCurrent()) {
    const result = await callTool(
      getRefreshToolName(),
      mergeKeys(params, getSavedState()?.keys),
      DASHBOARD_RESULT_TIMEOUT_MS,
    );
    if (isCurrent()) await enqueueViewTask(() => showResultScene(result).then(runLoadActionsOnce));
    return true;
  }

  const isComplete = isWidgetInput(originalCall.input);
  const input = isComplete
    ? originalCall.input
    : { ...originalCall.payload, widget: originalCall.payload?.kind };
  const scene = isWidgetInput(input) && (await renderToolInput(input));
  if (!scene || !isCurrent()) return false;
  stopPreviews();
  if (!isComplete || scene.truncated)
    showScene(scene, { title: "This copy of the data may be incomplete.", detail: reason });
  else showScene(scene, isMutableScene(scene) ? { title: INITIAL_SCENE_TITLE, detail: reason } : undefined);
  return true;
}
