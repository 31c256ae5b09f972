import type {
  CallToolResult,
  ReadResourceResult,
  Resource,
  Tool,
  Transport,
} from "@modelcontextprotocol/client";
import {
  AppBridge,
  type McpUiDisplayMode,
  type McpUiDownloadFileRequest,
  type McpUiHostCapabilities,
  type McpUiHostContext,
  type McpUiUpdateModelContextRequest,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import type { JsonObject } from "../../common/json.ts";

export type Download = McpUiDownloadFileRequest["params"]["contents"][number];
export type ModelContext = McpUiUpdateModelContextRequest["params"];

/** The host's request handlers. Each one that is defined is advertised to the app as a capability. */
export interface HostHandlers {
  /** The bridge forwards any tool name, so the handler must enforce tool visibility. */
  callTool?(name: string, args: JsonObject): Promise<CallToolResult>;
  listTools?(): Tool[];
  readResource?(uri: string): Promise<ReadResourceResult>;
  listResources?(): Promise<Resource[]>;
  openLink?(url: string): void;
  sendMessage?(text: string): void;
  download?(files: Download[]): void;
  updateModelContext?(context: ModelContext): void;
  saveState?(state: JsonObject | null): void;
  setDisplayMode?(mode: McpUiDisplayMode): void;
}

export interface HostOptions extends HostHandlers {
  context: McpUiHostContext;
  /** Merged into the capabilities that are derived from the handlers. */
  capabilities?: McpUiHostCapabilities;
}

/** Each message is queued until the handshake completes, and is delivered in call order. */
export interface AppHost {
  bridge: AppBridge;
  initialized: Promise<void>;
  sendPartialInput(args: JsonObject): Promise<void>;
  sendInput(args: JsonObject): Promise<void>;
  sendResult(result: CallToolResult): Promise<void>;
  sendCancelled(reason: string): Promise<void>;
  changeContext(change: McpUiHostContext): Promise<void>;
  /** Sends the teardown request. Resolves on a response, on an error, or after `timeoutMs` (default 1000). */
  teardown(timeoutMs?: number): Promise<void>;
}

function getCapabilities(options: HostOptions): McpUiHostCapabilities {
  return {
    logging: {},
    ...(options.callTool && { serverTools: {} }),
    ...(options.readResource && { serverResources: {} }),
    ...(options.openLink && { openLinks: {} }),
    ...(options.sendMessage && { message: { text: {} } }),
    ...(options.download && { downloadFile: {} }),
    ...(options.updateModelContext && { updateModelContext: { text: {}, structuredContent: {} } }),
    ...(options.saveState && { viewState: { maxBytes: 65_536 } }),
    ...options.capabilities,
  };
}

function registerHandlers(bridge: AppBridge, handlers: HostHandlers): void {
  const { callTool, listTools, readResource, listResources } = handlers;
  if (callTool) bridge.oncalltool = (params) => callTool(params.name, params.arguments ?? {});
  if (listTools) bridge.setRequestHandler("tools/list", async () => ({ tools: listTools() }));
  if (readResource) bridge.onreadresource = ({ uri }) => readResource(uri);
  if (listResources) bridge.onlistresources = async () => ({ resources: await listResources() });

  const createHandler =
    <Params, Value>(handler: ((value: Value) => void) | undefined, getValue: (params: Params) => Value) =>
    async (params: Params) => {
      handler?.(getValue(params));
      return handler ? {} : { isError: true };
    };
  bridge.onopenlink = createHandler(handlers.openLink, ({ url }) => url);
  bridge.ondownloadfile = createHandler(handlers.download, ({ contents }) => contents);
  bridge.onmessage = createHandler(handlers.sendMessage, ({ content }) =>
    content.map((block) => (block.type === "text" ? block.text : `[${block.type}]`)).join("\n"),
  );
  bridge.onupdatemodelcontext = async (context) => {
    handlers.updateModelContext?.(context);
    return {};
  };
  bridge.onsetviewstate = createHandler(handlers.saveState, ({ state }) => state);
}

/** Creates the host side of the MCP Apps protocol on the official bridge. It needs only `transport`, and no DOM. */
export function createAppHost(transport: Transport, options: HostOptions): AppHost {
  let context: McpUiHostContext = { ...(options.saveState && { viewState: null }), ...options.context };
  const bridge = new AppBridge(null, { name: "vitrine", version: "1" }, getCapabilities(options), {
    hostContext: context,
  });
  registerHandlers(bridge, options);

  let isInitialized = false;
  const initialized = new Promise<void>((resolve) => {
    bridge.addEventListener("initialized", () => {
      isInitialized = true;
      resolve();
    });
  });

  function changeContext(change: McpUiHostContext): Promise<void> {
    return initialized.then(() => {
      context = { ...context, ...change };
      bridge.setHostContext(context);
    });
  }

  bridge.onrequestdisplaymode = async ({ mode }) => {
    const declaredModes = bridge.getAppCapabilities()?.availableDisplayModes ?? [mode];
    if (
      !options.setDisplayMode ||
      !context.availableDisplayModes?.includes(mode) ||
      !declaredModes.includes(mode)
    ) {
      return { mode: context.displayMode ?? "inline" };
    }
    options.setDisplayMode(mode);
    void changeContext({ displayMode: mode });
    return { mode };
  };
  void bridge.connect(transport);

  return {
    bridge,
    initialized,
    changeContext,
    sendPartialInput: (args) => initialized.then(() => bridge.sendToolInputPartial({ arguments: args })),
    sendInput: (args) => initialized.then(() => bridge.sendToolInput({ arguments: args })),
    sendResult: (result) => initialized.then(() => bridge.sendToolResult(result)),
    sendCancelled: (reason) => initialized.then(() => bridge.sendToolCancelled({ reason })),
    async teardown(timeout = 1000) {
      if (isInitialized) await bridge.teardownResource({}, { timeout }).catch(() => {});
    },
  };
}
