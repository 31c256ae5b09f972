// JSON-RPC connection to the host. Only the SDK's types are used: its `App` class would triple the frame's
// size.
import type { McpUiInitializeRequest, McpUiInitializeResult } from "@modelcontextprotocol/ext-apps";
import { Refusal } from "../../common/errors.ts";
import { isRecord, type JsonObject } from "../../common/json.ts";
import { state, updateState } from "./state.ts";
import { parseErrorResult } from "./tool-result.ts";

export const NO_SERVER_TOOLS_MESSAGE = "This host does not let a view reach its server.";
const DEFAULT_TIMEOUT_MS = 30_000;
const METHOD_NOT_FOUND_CODE = -32601;

const pendingRequests = new Map<unknown, (response: JsonObject) => void>();
let lastRequestId = 0;
let resolveHandshake: () => void;
/** A host may drop a message that is sent before the handshake completes, or hide the frame because of it. */
const handshake = new Promise<void>((resolve) => {
  resolveHandshake = resolve;
});

function postToHost(message: JsonObject): void {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function dispatchRequest(method: string, params: JsonObject, timeoutMs?: number): Promise<JsonObject> {
  const id = ++lastRequestId;
  return new Promise((resolve, reject) => {
    const timer =
      timeoutMs &&
      setTimeout(() => {
        pendingRequests.delete(id);
        reject(new Error(`${method} timed out after ${timeoutMs} ms.`));
      }, timeoutMs);
    function handleResponse({ result, error }: JsonObject) {
      clearTimeout(timer);
      pendingRequests.delete(id);
      if (isRecord(error)) reject(new Error(String(error.message)));
      else resolve(isRecord(result) ? result : {});
    }
    pendingRequests.set(id, handleResponse);
    postToHost({ id, method, params });
  });
}

export async function connectToHost(
  onNotification: (method: string, params: JsonObject) => void,
): Promise<void> {
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || source === window || !isRecord(data) || data.jsonrpc !== "2.0") return;
    const { id, method, params } = data;
    if (typeof method !== "string") pendingRequests.get(id)?.(data);
    else if (id !== undefined) handleHostRequest(id, method);
    else if (!state.isClosed) onNotification(method, isRecord(params) ? params : {});
  });

  const initializeParams: McpUiInitializeRequest["params"] = {
    protocolVersion: "2026-01-26",
    appInfo: { name: "Vitrine frame", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  };
  const { hostCapabilities, hostContext }: Partial<McpUiInitializeResult> = await dispatchRequest(
    "ui/initialize",
    initializeParams,
  );
  updateState({ capabilities: hostCapabilities ?? {}, context: { ...hostContext, ...state.context } });
  postToHost({ method: "ui/notifications/initialized", params: {} });
  resolveHandshake();
}

function handleHostRequest(id: unknown, method: string): void {
  if (method === "ui/resource-teardown") updateState({ isClosed: true });
  if (method === "ui/resource-teardown" || method === "ping") postToHost({ id, result: {} });
  else postToHost({ id, error: { code: METHOD_NOT_FOUND_CODE, message: `Method not found: ${method}` } });
}

export async function sendNotification(method: string, params: JsonObject): Promise<void> {
  await handshake;
  if (!state.isClosed) postToHost({ method, params });
}

export async function sendRequest(
  method: string,
  params: JsonObject,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<JsonObject> {
  await handshake;
  if (state.isClosed) throw new Error("This view has been closed.");
  return dispatchRequest(method, params, timeoutMs);
}

/** Calls server tool `name` through the host. Rejects with a `Refusal` if the result has `isError`. */
export async function callTool(name: string, args: JsonObject, timeoutMs?: number): Promise<JsonObject> {
  await handshake;
  if (!state.capabilities?.serverTools) {
    throw new Refusal("NO_SERVER_TOOLS", { message: NO_SERVER_TOOLS_MESSAGE });
  }
  const result = await sendRequest("tools/call", { name, arguments: args }, timeoutMs);
  if (result.isError) throw parseErrorResult(result);
  return result;
}
