import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import type { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
import { getAtPath, isRecord } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import type { HostPage } from "../browser/host-page.ts";
import { createFinding, type Finding } from "../findings.ts";
import { createHandshakeTracker, type Handshake } from "./handshake.ts";
import type { TrafficTracker } from "./traffic.ts";

export interface Relay extends Transport {
  handshake: Handshake;
  /** The matches of `PLACEHOLDER_PATTERN` in all messages sent to the widget. */
  sentPlaceholders: Set<string>;
  receive(message: unknown): void;
  /** While paused, messages to the widget are queued. */
  setPaused(isPaused: boolean): void;
}

/** The strings that JavaScript produces from a missing value or an object. */
export const PLACEHOLDER_PATTERN = /undefined|NaN|\[object Object\]/g;

const UI_METHODS = [
  "ui/initialize",
  "ui/download-file",
  "ui/message",
  "ui/open-link",
  "ui/request-display-mode",
  "ui/set-view-state",
  "ui/update-model-context",
  "ui/notifications/initialized",
  "ui/notifications/request-teardown",
  "ui/notifications/size-changed",
];

function createUnknownMethodFinding(method: string): Finding {
  const fix = formatSuggestion(method, UI_METHODS).trim() || `Use one of ${UI_METHODS.join(", ")}.`;
  return createFinding(
    "unknown-method",
    `The widget sent ${truncateText(method, 100)}, which hosts do not know.`,
    fix,
  );
}

/** The specification gives `ui/message` one content block, and the SDK a list. Both are valid. */
function normalizeMessageContent(message: unknown): void {
  const params = getAtPath(message, ["params"]);
  if (isRecord(params) && isRecord(params.content)) params.content = [params.content];
}

/**
 * The bridge logs a console warning for an early request and for a second handshake, and has no option to disable
 * that. An untrusted widget must not write to this process's console, so the bridge's state is reset before each
 * message.
 */
export function suppressBridgeWarnings(bridge: AppBridge, message: unknown): void {
  Reflect.set(bridge, "_initializedReceived", true);
  if (getAtPath(message, ["method"]) === "ui/initialize") Reflect.set(bridge, "_appInfo", undefined);
}

/** Creates the transport between the bridge and the widget's frame, through the host page. */
export function createRelay(
  hostPage: HostPage,
  traffic: TrafficTracker,
  reportFinding: (finding: Finding) => void,
): Relay {
  const { handshake, onHostMessage, onWidgetMessage } = createHandshakeTracker();
  const sentPlaceholders = new Set<string>();
  let pausedMessages: JSONRPCMessage[] | undefined;

  function postToWidget(message: JSONRPCMessage): void {
    traffic.eventCount++;
    const json = JSON.stringify(message);
    for (const [value] of json.matchAll(PLACEHOLDER_PATTERN)) sentPlaceholders.add(value);
    // The health monitor reports a closed page.
    hostPage.call("post", json).catch(() => {});
  }

  const relay: Relay = {
    handshake,
    sentPlaceholders,
    start: async () => {},
    close: async () => relay.onclose?.(),

    async send(message) {
      onHostMessage(message);
      if (pausedMessages) pausedMessages.push(message);
      else postToWidget(message);
    },

    receive(data) {
      traffic.eventCount++;
      onWidgetMessage(data);
      if (getAtPath(data, ["jsonrpc"]) !== "2.0") return;
      const method = String(getAtPath(data, ["method"]));
      if (method === "ui/message") normalizeMessageContent(data);
      // A wrong method during the handshake is reported by the handshake rule.
      if (handshake.isInitialized && method.startsWith("ui/") && !UI_METHODS.includes(method))
        reportFinding(createUnknownMethodFinding(method));
      relay.onmessage?.(data as JSONRPCMessage);
    },

    setPaused(isPaused) {
      const queued = pausedMessages ?? [];
      pausedMessages = isPaused ? queued : undefined;
      if (!isPaused) queued.forEach(postToWidget);
    },
  };
  return relay;
}
