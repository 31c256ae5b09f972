// The 2025 protocol: a client sends `initialize` once, and cancels a call with a second request.
import { randomUUID } from "node:crypto";
import {
  isJSONRPCRequest,
  isJsonContentType,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { getAtPath } from "../../../common/json.ts";
import { isStructuredContentHost, supportsMcpApps } from "../client-traits.ts";
import type { CallTracker, Peer } from "../peer.ts";
import type { CreateServer } from "../server.ts";

export const SESSION_HEADER = "mcp-session-id";
const ACCEPT = "application/json, text/event-stream";

export function hasLegacyVersionHeader({ headers }: Request): boolean {
  const version = headers.get("mcp-protocol-version");
  return version === null || SUPPORTED_PROTOCOL_VERSIONS.includes(version);
}

/**
 * Encodes what `initialize` says of the client, so that any replica can serve its later requests.
 * The format is `(ui|text)[.lean].<uuid>`.
 */
function createSessionId(initialize: unknown): string {
  const display = supportsMcpApps(getAtPath(initialize, ["params", "capabilities"])) ? "ui" : "text";
  const prefersLean = isStructuredContentHost(getAtPath(initialize, ["params", "clientInfo"]));
  return `${display}${prefersLean ? ".lean" : ""}.${randomUUID()}`;
}

function parseSessionId(sessionId: string | null): Pick<Peer, "supportsUi" | "prefersLean"> {
  return sessionId
    ? { supportsUi: sessionId.startsWith("ui."), prefersLean: sessionId.includes(".lean.") }
    : {};
}

/** The SDK refuses a client that does not accept both media types, although curl can read either. */
function withAcceptHeader(request: Request): Request {
  const accept = request.headers.get("accept") ?? "";
  if (accept.includes("application/json") && accept.includes("text/event-stream")) return request;
  const headers = new Headers(request.headers);
  headers.set("accept", ACCEPT);
  return new Request(request.url, { method: request.method, headers });
}

/** A request that the SDK's transport would refuse is passed to it, for its error message. */
function isWellFormedCall(request: Request, body: unknown): body is JSONRPCRequest {
  return (
    getAtPath(body, ["method"]) === "tools/call" &&
    hasLegacyVersionHeader(request) &&
    isJsonContentType(request.headers.get("content-type")) &&
    isJSONRPCRequest(body)
  );
}

interface PendingCall {
  peer: Peer;
  resolve(response: JSONRPCMessage): void;
}

/**
 * Returns a function that dispatches a request to one `Server` shared by all clients, over an in-memory transport.
 * This renders 1.2 times as many cards per second as a server and a transport for each request (bench/serve.bench.ts).
 * Request ids are not unique across clients, so each is replaced. It supports only requests that leave no state in the
 * server and have a single response.
 */
function createSharedDispatcher(createServer: CreateServer) {
  // A long-lived Map retains each deleted entry, and all that it references, until a full garbage collection.
  const pendingCalls: Record<RequestId, PendingCall> = Object.create(null);
  let lastId = 0;

  function getPendingCall(id: RequestId): PendingCall {
    const call = pendingCalls[id];
    if (!call) throw new Error(`The shared server has no pending call with id ${id}.`);
    return call;
  }

  const transport: Transport = {
    async start() {},
    async close() {},
    async send(message) {
      if ("method" in message || message.id === undefined) return;
      getPendingCall(message.id).resolve(message);
      delete pendingCalls[message.id];
    },
  };
  const connected = createServer((id) => getPendingCall(id).peer).connect(transport);

  return async (message: JSONRPCRequest, peer: Peer, request: Request): Promise<JSONRPCMessage> => {
    await connected;
    const id = ++lastId;
    const { promise, resolve } = Promise.withResolvers<JSONRPCMessage>();
    pendingCalls[id] = { peer, resolve };
    transport.onmessage?.({ ...message, id }, { request });
    return { ...(await promise), id: message.id };
  };
}

export function createLegacyHandler(createServer: CreateServer) {
  const dispatchShared = createSharedDispatcher(createServer);
  /** Keyed by session id and request id, which together identify a call in a cancellation. */
  const abortControllers = new Map<string, AbortController>();

  function trackCall(request: Request, callKey: string | null): CallTracker {
    const controller = new AbortController();
    const abort = () => controller.abort();
    const { signal } = request;
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    if (callKey) abortControllers.set(callKey, controller);
    return {
      signal: controller.signal,
      end() {
        // Node keeps a signal until a full collection, and with it everything that its listeners reference.
        signal.removeEventListener("abort", abort);
        if (callKey) abortControllers.delete(callKey);
      },
    };
  }

  return async (request: Request, peer: Peer, body: unknown): Promise<Response> => {
    const sessionId = request.headers.get(SESSION_HEADER);
    const method = getAtPath(body, ["method"]);
    if (sessionId && method === "notifications/cancelled") {
      abortControllers.get(`${sessionId} ${getAtPath(body, ["params", "requestId"])}`)?.abort();
    }
    const getPeer = (id: unknown): Peer => ({
      ...parseSessionId(sessionId),
      trackCall: () => trackCall(request, sessionId && `${sessionId} ${id}`),
      ...peer,
    });
    const isStreaming =
      getAtPath(body, ["params", "_meta", "progressToken"]) !== undefined &&
      withAcceptHeader(request) === request;
    if (!isStreaming && isWellFormedCall(request, body))
      return Response.json(await dispatchShared(body, getPeer(body.id), request));

    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: !isStreaming });
    await createServer(getPeer).connect(transport);
    const response = await transport.handleRequest(withAcceptHeader(request), { parsedBody: body });
    if (method === "initialize" && response.ok) response.headers.set(SESSION_HEADER, createSessionId(body));
    return response;
  };
}
