import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { toRefusal } from "../../app/context.ts";
import type { Services } from "../../app/services.ts";
import { ANONYMOUS_CALLER, type Caller, type Scope } from "../../auth/permissions.ts";
import { Refusal } from "../../common/errors.ts";
import { getAtPath, isRecord } from "../../common/json.ts";
import type { ResultMode } from "../../config/settings.ts";
import { isStoreUnavailable } from "../../store/database.ts";
import { isStructuredContentHost, supportsMcpApps } from "./client-traits.ts";
import { createErrorResult, type ToolContext } from "./tool.ts";

/** Adds `warning` to the text of `result` and to its `structuredContent`, since a model may receive only one. */
function addKeyWarning(result: CallToolResult, warning: string): CallToolResult {
  const { content, structuredContent } = result;
  return {
    ...result,
    content: [...content, { type: "text", text: warning }],
    ...(isRecord(structuredContent) && { structuredContent: { ...structuredContent, keyWarning: warning } }),
  };
}

export interface CallTracker {
  signal?: AbortSignal;
  end(): void;
}

/** What a transport knows of its client. */
export interface Peer extends Pick<ToolContext, "requestId"> {
  resultMode: ResultMode;
  /** Returns the URL of a view, if it has one. `isLean` is the resolved result mode of the call. */
  getViewUrl(viewId: string, isLean: boolean): Promise<string | undefined>;
  /** Set if the request had a key that was not recognised. Every tool result then includes this text. */
  keyWarning?: string;
  /** Available synchronously, so that listing the tools needs no store. */
  scopes: readonly Scope[];
  getCaller(): Promise<Caller>;
  /** For a transport on which the server does not see the client's capabilities. */
  supportsUi?: boolean;
  /** What `auto` resolves to, for a transport on which the server does not see `clientInfo`. */
  prefersLean?: boolean;
  /** Notifies the transport that a call starts. The tracker's `signal` replaces that of the SDK. */
  trackCall?(): CallTracker;
}

/** Calls `run` with the `ToolContext` of one MCP request. An error becomes an error result. */
export async function handleToolRequest(
  { services, peer, server }: { services: Services; peer: Peer; server: Server },
  { mcpReq: request }: ServerContext,
  run: (context: ToolContext) => Promise<CallToolResult>,
): Promise<CallToolResult> {
  const capabilities =
    getAtPath(request.envelope, [CLIENT_CAPABILITIES_META_KEY]) ?? server.getClientCapabilities();
  const clientInfo = getAtPath(request.envelope, [CLIENT_INFO_META_KEY]) ?? server.getClientVersion();
  const isLean =
    peer.resultMode === "auto"
      ? (peer.prefersLean ?? isStructuredContentHost(clientInfo))
      : peer.resultMode === "lean";
  const progressToken = request._meta?.progressToken;
  const tracker = peer.trackCall?.();
  try {
    const callerOrFault = await peer
      .getCaller()
      .catch((error) => (isStoreUnavailable(error) ? error : Promise.reject(error)));
    const result = await run({
      services,
      requestId: peer.requestId,
      caller: callerOrFault instanceof Refusal ? ANONYMOUS_CALLER : callerOrFault,
      storeFault: callerOrFault instanceof Refusal ? callerOrFault : undefined,
      supportsUi: supportsMcpApps(capabilities) ?? peer.supportsUi ?? services.settings.assumeUi,
      isLean,
      getViewUrl: (viewId) => peer.getViewUrl(viewId, isLean),
      signal: tracker?.signal ?? request.signal,
      progress(progress, total, message) {
        if (progressToken === undefined) return;
        const params = { progressToken, progress, total, message };
        // The notification fails only if the client has disconnected.
        request.notify({ method: "notifications/progress", params }).catch(() => {});
      },
    });
    return peer.keyWarning ? addKeyWarning(result, peer.keyWarning) : result;
  } catch (error) {
    return createErrorResult(toRefusal(error, { services, requestId: peer.requestId }), peer.keyWarning);
  } finally {
    tracker?.end();
  }
}
