// Implements ChatGPT's `window.openai` on the MCP Apps protocol. It runs in the widget, before its scripts.
import { getAtPath, isRecord, type JsonObject } from "../../common/json.ts";

/** The initial values, injected by the host so that the globals are set before the widget's first script. */
declare const openAiSeed: { input: JsonObject; result?: JsonObject; context: JsonObject };

const pendingRequests = new Map<unknown, (response: JsonObject) => void>();
const files = new Map<string, File>();
let lastId = 0;

function sendNotification(method: string, params: JsonObject = {}): void {
  parent.postMessage({ jsonrpc: "2.0", method, params }, "*");
}

function sendRequest(method: string, params: JsonObject): Promise<unknown> {
  const id = `openai-${++lastId}`;
  parent.postMessage({ jsonrpc: "2.0", id, method, params }, "*");
  return new Promise((resolve, reject) => {
    pendingRequests.set(id, ({ result, error }) =>
      error ? reject(new Error(String(getAtPath(error, ["message"])))) : resolve(result),
    );
  });
}

let handshake: Promise<void> | undefined;

function ensureConnected(): Promise<void> {
  handshake ??= sendRequest("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "window.openai", version: "1" },
    appCapabilities: {},
  }).then(() => sendNotification("ui/notifications/initialized"));
  return handshake;
}

const requestWhenConnected = (method: string, params: JsonObject) =>
  ensureConnected().then(() => sendRequest(method, params));

function getResultGlobals(result: JsonObject | undefined): JsonObject {
  return { toolOutput: result?.structuredContent ?? null, toolResponseMetadata: result?._meta ?? null };
}

function getContextGlobals(context: JsonObject): JsonObject {
  const { theme, locale, displayMode, safeAreaInsets: insets, deviceCapabilities: capabilities } = context;
  const globals = {
    theme,
    locale,
    displayMode,
    view: displayMode && { mode: displayMode },
    maxHeight: getAtPath(context, ["containerDimensions", "maxHeight"]),
    safeArea: insets && { insets },
    userAgent: capabilities && { device: { type: "desktop" }, capabilities },
  };
  return Object.fromEntries(Object.entries(globals).filter(([, value]) => value !== undefined));
}

function setGlobals(globals: JsonObject): void {
  Object.assign(openai, globals);
  dispatchEvent(new CustomEvent("openai:set_globals", { detail: { globals } }));
}

const openai = {
  toolInput: openAiSeed.input,
  widgetState: openAiSeed.context.viewState ?? null,
  maxHeight: screen.height,
  ...getResultGlobals(openAiSeed.result),
  ...getContextGlobals(openAiSeed.context),

  callTool: (name: string, args: JsonObject = {}) =>
    requestWhenConnected("tools/call", { name, arguments: args }),
  sendFollowUpMessage: ({ prompt }: { prompt: string }) =>
    requestWhenConnected("ui/message", { role: "user", content: [{ type: "text", text: prompt }] }),
  openExternal: ({ href }: { href: string }) => requestWhenConnected("ui/open-link", { url: href }),
  requestDisplayMode: ({ mode }: { mode: string }) =>
    requestWhenConnected("ui/request-display-mode", { mode }),
  notifyIntrinsicHeight: (height: number) =>
    ensureConnected().then(() => sendNotification("ui/notifications/size-changed", { height })),
  requestClose: () => ensureConnected().then(() => sendNotification("ui/notifications/request-teardown")),
  requestModal: async (params: JsonObject) => sendNotification("openai/requestModal", params),
  requestCheckout: async (params: JsonObject) => sendNotification("openai/requestCheckout", params),
  setOpenInAppUrl: async (params: JsonObject) => sendNotification("openai/setOpenInAppUrl", params),

  async setWidgetState(widgetState: unknown) {
    setGlobals({ widgetState });
    const state = isRecord(widgetState) ? JSON.parse(JSON.stringify(widgetState)) : null;
    await requestWhenConnected("ui/set-view-state", { state });
  },
  selectFiles: async () => [],
  async uploadFile(file: File) {
    const fileId = `file-${files.size + 1}`;
    files.set(fileId, file);
    return { fileId };
  },
  async getFileDownloadUrl({ fileId }: { fileId: string }) {
    const file = files.get(fileId);
    if (!file) throw new Error(`No file has the id ${fileId}.`);
    const reader = new FileReader();
    reader.readAsDataURL(file);
    await new Promise((resolve) => reader.addEventListener("loadend", resolve));
    return { downloadUrl: reader.result };
  },
};

addEventListener("message", (event) => {
  const message = event.data;
  if (event.source !== parent || !isRecord(message)) return;
  const settleRequest = pendingRequests.get(message.id);
  if (settleRequest) {
    // A widget with its own protocol client must not receive responses to this script's requests.
    event.stopImmediatePropagation();
    pendingRequests.delete(message.id);
    return settleRequest(message);
  }
  if (getAtPath(message, ["result", "hostInfo"])) handshake ??= Promise.resolve();
  const params = isRecord(message.params) ? message.params : {};
  if (message.method === "ui/notifications/tool-input") setGlobals({ toolInput: params.arguments });
  if (message.method === "ui/notifications/tool-result") setGlobals(getResultGlobals(params));
  if (message.method === "ui/notifications/host-context-changed") setGlobals(getContextGlobals(params));
});
addEventListener("load", ensureConnected);

Object.assign(window, { openai: Object.assign(openai, { sendFollowupTurn: openai.sendFollowUpMessage }) });
