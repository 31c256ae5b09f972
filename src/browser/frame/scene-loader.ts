// Loads and displays scenes. All reads and writes of the stored view run through one serial queue, so that an
// older response cannot overwrite a newer one, in the frame or on the server.

import { getErrorMessage } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { pluralizeCount } from "../../common/text.ts";
import type { Scene, Truncation } from "../../widgets/scene.ts";
import { type Message, updateState } from "./state.ts";
import { fetchScene, RESULT_DROPPED_MESSAGE, VIEW_NOT_STORED_MESSAGE } from "./stored-view.ts";
import { getResultScene, getResultViewId } from "./tool-result.ts";

export const INITIAL_SCENE_TITLE = "This is the view as it was first shown.";

let queueTail: Promise<unknown> = Promise.resolve();

export function enqueueViewTask<Result>(task: () => Promise<Result>): Promise<Result> {
  const taskResult = queueTail.then(task);
  queueTail = taskResult.catch(() => {});
  return taskResult;
}

export function showScene(scene: Scene, warning?: Message): void {
  updateState({ scene, warning, isPreview: false, message: undefined });
}

/**
 * Replaces the displayed scene with the stored one. On failure, sets a warning that the scene is partial or
 * stale.
 */
export async function showStoredScene({ viewId, truncated }: Scene): Promise<void> {
  try {
    if (!viewId) throw new Error(VIEW_NOT_STORED_MESSAGE);
    showScene(await fetchScene(viewId));
  } catch (error) {
    const title = truncated ? describeTruncation(truncated) : INITIAL_SCENE_TITLE;
    updateState({ warning: { title, detail: getErrorMessage(error) } });
  }
}

function describeTruncation(truncations: Truncation[]): string {
  const truncation = truncations.find(({ unit }) => unit === "items");
  const totalText = truncation ? ` It has ${pluralizeCount(truncation.total, "item")} in all.` : "";
  return `Only part of the data is shown.${totalText}`;
}

export interface LoadedScene {
  scene: Scene;
  /** Set if `scene` is incomplete. */
  warning?: Message;
}

/** Returns the scene in an action or refresh `result`. Fetches the stored scene if it is missing or truncated. */
export async function loadResultScene(result: JsonObject, fallbackViewId?: string): Promise<LoadedScene> {
  const scene = getResultScene(result);
  if (scene && !scene.truncated) return { scene };
  const viewId = getResultViewId(result) ?? fallbackViewId;
  try {
    if (!viewId) throw new Error(RESULT_DROPPED_MESSAGE);
    return { scene: await fetchScene(viewId) };
  } catch (error) {
    if (!scene?.truncated) throw error;
    return { scene, warning: { title: describeTruncation(scene.truncated), detail: getErrorMessage(error) } };
  }
}

/**
 * `fallbackViewId` is fetched if the host stripped `result`. A refresh passes none, because it creates a new
 * view.
 */
export async function showResultScene(result: JsonObject, fallbackViewId?: string): Promise<void> {
  const { scene, warning } = await loadResultScene(result, fallbackViewId);
  showScene(scene, warning);
}
