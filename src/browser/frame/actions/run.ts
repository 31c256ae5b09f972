import { getErrorMessage, Refusal } from "../../../common/errors.ts";
import { getOwn, type JsonObject } from "../../../common/json.ts";
import type { ActionDescriptor } from "../../../widgets/scene.ts";
import { callTool } from "../host-connection.ts";
import { sendMessage, updateModelContext } from "../host-requests.ts";
import { originalCall, recordToolResult } from "../original-call.ts";
import { enqueueViewTask, showResultScene } from "../scene-loader.ts";
import { state, updateState } from "../state.ts";
import { VIEW_NOT_STORED_MESSAGE } from "../stored-view.ts";
import { getResultPayload, getResultText } from "../tool-result.ts";
import { getDisabledReason, getReadOnlyReason, parseActionDescriptor } from "./availability.ts";

const OUTCOMES_BY_EFFECT: Record<string, string> = {
  applied: "went through, but this view does not show the result",
  unknown: "may have gone through",
};

/**
 * Runs the action in `descriptorJson` at most once. It may be a write, so it is never duplicated or retried.
 * Resolves to whether the server applied it.
 */
export async function runAction(descriptorJson: string, label: string, input?: JsonObject): Promise<boolean> {
  if (state.pendingActions.includes(descriptorJson)) return false;
  const action = parseActionDescriptor(descriptorJson);
  const disabledReason = getDisabledReason(action, state);
  if (disabledReason) {
    updateState({ alert: { title: `${label} is not available.`, detail: disabledReason } });
    return false;
  }

  updateState({
    pendingActions: [...state.pendingActions, descriptorJson],
    alert: undefined,
    status: undefined,
  });
  let isApplied = false;
  if (action.kind === "prompt") await sendMessage(action.text ?? "");
  else
    isApplied = await enqueueViewTask(() => executeHttpAction(action, label, { ...action.args, ...input }));
  updateState({
    pendingActions: state.pendingActions.filter((pendingJson) => pendingJson !== descriptorJson),
  });
  return isApplied;
}

export function runLoadActions(): void {
  const { load, loads = [] } = state.scene ?? {};
  if (getReadOnlyReason(state)) return;
  for (const action of load ? [load, ...loads] : loads) {
    runAction(JSON.stringify(action), "Loading");
  }
}

async function executeHttpAction(
  action: ActionDescriptor,
  label: string,
  args: JsonObject,
): Promise<boolean> {
  let result: JsonObject;
  try {
    result = await callTool("execute_action", buildActionArguments(action, args));
  } catch (error) {
    return reportFailure(error, action, label, args);
  }
  recordToolResult(result);
  const data = getResultPayload(result)?.data;
  const dataText = data === undefined ? "" : `\nIts data is now: ${JSON.stringify(data)}`;
  try {
    await showResultScene(result, state.scene?.viewId);
  } catch (error) {
    updateState({
      warning: { title: `${label} worked, but this view is from before it.`, detail: getErrorMessage(error) },
    });
  }
  updateModelContext(
    `${label} ran in the widget with ${JSON.stringify(args)}.\n${getResultText(result)}${dataText}`,
  );
  return true;
}

/** Reports `error` to the reader and the model. Returns whether the upstream API applied the action. */
function reportFailure(error: unknown, { id }: ActionDescriptor, label: string, args: JsonObject): boolean {
  // `FAILED` is an error result created by the host. Without the server's response, the write's effect is
  // unknown.
  const isResponseLost = id !== "load" && (!(error instanceof Refusal) || error.code === "FAILED");
  const reportedEffect = error instanceof Refusal ? error.details.effect : undefined;
  const effect = isResponseLost ? "unknown" : reportedEffect;
  const outcome = getOwn(OUTCOMES_BY_EFFECT, String(effect));
  const title = `${label} ${outcome ?? "failed"}.`;
  const detail = getErrorMessage(error) + (isResponseLost ? " Check before you try again." : "");
  updateState({ alert: { title, detail } });
  if (outcome) updateModelContext(`${title} It ran in the widget with ${JSON.stringify(args)}.\n${detail}`);
  return effect === "applied";
}

function buildActionArguments({ id, widget, at, cell }: ActionDescriptor, args: JsonObject): JsonObject {
  const viewId = state.scene?.viewId;
  if (!viewId && state.scene?.truncated) {
    throw new Refusal("UNKNOWN_VIEW", { message: VIEW_NOT_STORED_MESSAGE });
  }
  const { widget: kind, data, hints, meta, theme } = originalCall.input ?? {};
  const payload = originalCall.payload ?? { kind, data, hints, meta, theme };
  return {
    widget: at ? "group" : (widget ?? payload.kind),
    action: id,
    args,
    ...(viewId ? { viewId } : { payload }),
    ...(at && { at, item: widget }),
    ...(cell && { cell }),
  };
}
