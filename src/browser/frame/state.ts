// The frame's global state. Each update schedules a render of the root component.
import type { McpUiHostCapabilities, McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Scene } from "../../widgets/scene.ts";

export interface Message {
  title: string;
  detail?: string;
  isError?: boolean;
}

export interface FrameState {
  /** Undefined until the handshake completes. */
  capabilities?: McpUiHostCapabilities;
  context: McpUiHostContext;
  scene?: Scene;
  /** True if `scene` was rendered from the tool input, before the result arrived. */
  isPreview: boolean;
  /** True once the loading skeleton's delay has elapsed. */
  isSkeletonVisible?: boolean;
  /** Displayed when there is no `scene`. */
  message?: Message;
  /** Explains that `scene` is incomplete or stale. Cleared when the scene is replaced. */
  warning?: Message;
  /** The error of the reader's last operation. */
  alert?: Message;
  /** Confirms an operation that has no other visible effect. */
  status?: string;
  /** The `data-wg-action` values of the running and queued actions. */
  pendingActions: readonly string[];
  isRefreshing: boolean;
  /** The error of the last refresh or filter change. */
  refreshFailure?: Message;
  /** The label of the selected tab. Undefined selects the first tab. */
  tab?: string;
  isLoadingImages: boolean;
  isClosed: boolean;
}

export let state: FrameState = {
  context: {},
  isPreview: false,
  pendingActions: [],
  isRefreshing: false,
  isLoadingImages: false,
  isClosed: false,
};

let stateListener: (() => void) | undefined;
let isScheduled = false;

export function setStateListener(callback: () => void): void {
  stateListener = callback;
}

export function updateState(changes: Partial<FrameState> = {}): void {
  state = { ...state, ...changes };
  if (isScheduled) return;
  isScheduled = true;
  queueMicrotask(() => {
    isScheduled = false;
    stateListener?.();
  });
}

export const StateContext = createContext(state);

export function useFrameState(): FrameState {
  return useContext(StateContext);
}
