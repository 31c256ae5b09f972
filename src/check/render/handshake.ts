import { isJSONRPCRequest, type JSONRPCMessage } from "@modelcontextprotocol/client";
import { getAtPath } from "../../common/json.ts";

/** The state of the handshake, and the messages that the widget sent out of order. */
export interface Handshake {
  isRequested: boolean;
  isAccepted: boolean;
  /** The error message with which the bridge rejected `ui/initialize`. */
  rejectionReason?: string;
  isInitialized: boolean;
  /** The method of the first request that preceded the end of the handshake. */
  earlyMethod?: string;
  /** A description of the last message that the widget sent instead of the expected one. */
  unexpectedMessage?: string;
}

/** Tracks the handshake from the messages in both directions. */
export function createHandshakeTracker() {
  const handshake: Handshake = { isRequested: false, isAccepted: false, isInitialized: false };
  let initializeId: unknown;

  function onHostMessage(message: JSONRPCMessage): void {
    if (initializeId === undefined || "method" in message || message.id !== initializeId) return;
    initializeId = undefined;
    if ("error" in message) handshake.rejectionReason = message.error.message;
    else handshake.isAccepted = true;
  }

  function onWidgetMessage(message: unknown): void {
    const method = String(getAtPath(message, ["method"]));
    if (typeof message === "string") handshake.unexpectedMessage = "JSON text in place of an object";
    else if (getAtPath(message, ["jsonrpc"]) !== "2.0")
      handshake.unexpectedMessage = `${method} without jsonrpc: "2.0"`;
    else if (method === "ui/notifications/initialized") handshake.isInitialized = true;
    else if (isJSONRPCRequest(message) && method === "ui/initialize") {
      handshake.isRequested = true;
      initializeId = message.id;
    } else if (/initiali[sz]e/.test(method)) {
      handshake.unexpectedMessage = method === "ui/initialize" ? "it with no id" : method;
    } else if (isJSONRPCRequest(message) && method !== "ping" && !handshake.isInitialized) {
      handshake.earlyMethod ??= method;
    }
  }

  return { handshake, onHostMessage, onWidgetMessage };
}
