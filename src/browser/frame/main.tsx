import { render } from "preact";
import { getErrorMessage } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { addInteractionListeners } from "./actions/events.ts";
import { applyAppearance, mergeHostContext, observeSizeAndColorScheme } from "./appearance.ts";
import {
  handleToolCancellation,
  handleToolInput,
  handleToolResult,
  restartResultTimer,
  restoreSavedState,
} from "./delivery.ts";
import { connectToHost } from "./host-connection.ts";
import { parseObjectArgument } from "./original-call.ts";
import { Page } from "./page.tsx";
import { saveReaderState } from "./reader-state.ts";
import { scheduleRefresh } from "./refresh.ts";
import { StateContext, setStateListener, state, updateState } from "./state.ts";

/** Delays the loading skeleton, so that it does not flash before a fast result. */
const SKELETON_DELAY_MS = 150;

const notificationHandlers = new Map<string, (params: JsonObject) => void>([
  [
    "ui/notifications/tool-input-partial",
    (params) => handleToolInput(parseObjectArgument(params.arguments) ?? {}, false),
  ],
  [
    "ui/notifications/tool-input",
    (params) => handleToolInput(parseObjectArgument(params.arguments) ?? {}, true),
  ],
  ["ui/notifications/tool-result", handleToolResult],
  ["ui/notifications/tool-cancelled", (params) => handleToolCancellation(params.reason)],
  ["ui/notifications/host-context-changed", mergeHostContext],
]);

async function startHandshake(): Promise<void> {
  try {
    await connectToHost((method, params) => notificationHandlers.get(method)?.(params));
  } catch (error) {
    const title = "The host rejected this view's handshake.";
    updateState({ message: { title, detail: getErrorMessage(error), isError: true } });
    return;
  }
  restoreSavedState();
}

setStateListener(() => {
  applyAppearance();
  render(
    <StateContext.Provider value={state}>
      <Page />
    </StateContext.Provider>,
    document.querySelector("main") ?? document.body,
  );
  saveReaderState();
  scheduleRefresh();
});

// `postMessage` captures its caller's source position. If the bundle's top level is on the stack, V8 parses
// the whole bundle again to compute it.
queueMicrotask(startHandshake);
setTimeout(() => updateState({ isSkeletonVisible: true }), SKELETON_DELAY_MS);
restartResultTimer();
addInteractionListeners();
observeSizeAndColorScheme();
