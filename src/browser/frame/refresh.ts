// Refreshes a dashboard: on a button click, on a filter change, and on an interval while it is visible.

import { getErrorMessage, hasErrorCode } from "../../common/errors.ts";
import { isRecord, type JsonObject } from "../../common/json.ts";
import { diffKeys } from "../../widgets/reader-state.ts";
import { getReadOnlyReason } from "./actions/availability.ts";
import { runLoadActions } from "./actions/run.ts";
import { callTool } from "./host-connection.ts";
import { updateModelContext } from "./host-requests.ts";
import { getDashboardParams, mergeKeys, recordToolResult } from "./original-call.ts";
import { FILTER_NOT_APPLIED_TITLE, REFRESH_TIMEOUT_MS } from "./reader-state.ts";
import { enqueueViewTask, showResultScene } from "./scene-loader.ts";
import { state, updateState } from "./state.ts";
import { VIEW_NOT_STORED_MESSAGE } from "./stored-view.ts";
import { getResultText } from "./tool-result.ts";

/** The filter values of the queued refresh. */
let queuedKeys: JsonObject | undefined;
let queuedRefresh: Promise<void> | undefined;
let lastAttemptTime: number | undefined;

/**
 * Resolves when the refresh that sends `keys` has finished. Calls during a refresh are batched into the next
 * one.
 */
export async function refreshView(keys?: JsonObject): Promise<void> {
  if (keys) queuedKeys = { ...queuedKeys, ...keys };
  if (queuedRefresh || (state.isRefreshing && !keys)) return queuedRefresh;
  updateState({ isRefreshing: true });
  queuedRefresh = enqueueViewTask(async () => {
    const sentKeys = queuedKeys;
    queuedKeys = undefined;
    queuedRefresh = undefined;
    const title = sentKeys ? FILTER_NOT_APPLIED_TITLE : "The refresh failed.";
    const refreshFailure = await executeRefresh(sentKeys).then(
      () => undefined,
      (error) => ({ title, detail: getErrorMessage(error) }),
    );
    lastAttemptTime = Date.now();
    updateState({ refreshFailure, isRefreshing: queuedRefresh !== undefined });
  });
  return queuedRefresh;
}

async function executeRefresh(keys: JsonObject | undefined): Promise<void> {
  const result = await callRefreshTool(keys);
  await showResultScene(result);
  recordToolResult(result);
  const appliedKeys = JSON.stringify(state.scene?.refresh?.keys ?? {});
  if (keys) updateModelContext(`The reader's filters are now: ${appliedKeys}\n${getResultText(result)}`);
  // A refresh replaces the cells, which discards the data that their load actions fetched.
  runLoadActions();
}

/**
 * Refreshes the current view. On `UNKNOWN_VIEW`, falls back to its base view, then to the dashboard's
 * parameters.
 */
async function callRefreshTool(keys?: JsonObject): Promise<JsonObject> {
  const { viewId, baseViewId, refresh } = state.scene ?? {};
  const { tool = "", keys: appliedKeys, baseKeys } = refresh ?? {};
  const params = getDashboardParams();
  const candidates = [
    viewId && { viewId, keys },
    baseViewId && { viewId: baseViewId, keys: { ...diffKeys(appliedKeys, baseKeys), ...keys } },
    params && mergeKeys(params, { ...appliedKeys, ...keys }),
  ].filter(isRecord);
  for (const args of candidates) {
    try {
      return await callTool(tool, args, REFRESH_TIMEOUT_MS);
    } catch (error) {
      if (!hasErrorCode(error, "UNKNOWN_VIEW") || args === candidates.at(-1)) throw error;
    }
  }
  throw new Error(VIEW_NOT_STORED_MESSAGE);
}

let refreshTimer: ReturnType<typeof setTimeout> | undefined;
let isInViewport = false;
let isObservingVisibility = false;

/** Resets the refresh timer from the current state. An overdue refresh runs as soon as the view becomes visible. */
export function scheduleRefresh(): void {
  clearTimeout(refreshTimer);
  const { everySeconds, renderedAt = 0 } = state.scene?.refresh ?? {};
  if (!everySeconds || state.isClosed || state.isRefreshing || getReadOnlyReason(state)) return;
  if (!isObservingVisibility) observeVisibility();
  if (!isInViewport || document.hidden) return;
  const ageMs = Math.max(0, Date.now() - (lastAttemptTime ?? renderedAt));
  refreshTimer = setTimeout(() => refreshView(), everySeconds * 1000 - ageMs);
}

function observeVisibility(): void {
  isObservingVisibility = true;
  document.addEventListener("visibilitychange", scheduleRefresh);
  const observer = new IntersectionObserver((entries) => {
    isInViewport = entries.at(-1)?.isIntersecting ?? false;
    scheduleRefresh();
  });
  observer.observe(document.body);
}
