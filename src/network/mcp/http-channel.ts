import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type FetchLike,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { version } from "../../common/assets.ts";
import { Refusal } from "../../common/errors.ts";
import { getAtPath } from "../../common/json.ts";
import { createEventStreamRewriter, quoteLongNumbers } from "../../common/json-stream.ts";
import { describeNetworkError } from "../errors.ts";
import { type AddressGuard, parseUrl } from "../guard.ts";
import { sendRequest } from "../request.ts";
import {
  type Channel,
  createMessageSizeError,
  createUnreachableError,
  MAX_MESSAGE_BYTES,
} from "./channel.ts";
import type { ServerTarget } from "./connection.ts";

const SESSION_TERMINATION_TIMEOUT_MS = 500;
const NULL_BODY_STATUSES = new Set([204, 205, 304]);

const derivedGuards = new WeakMap<AddressGuard, Map<string, AddressGuard>>();

/** Memoized, because sockets are pooled per guard. */
function getGuardTrustingOrigin(guard: AddressGuard, origin: string): AddressGuard {
  return derivedGuards
    .getOrInsertComputed(guard, () => new Map())
    .getOrInsertComputed(origin, () => guard.withTrustedOrigins([origin]));
}

/** A request that has no response yet. */
interface PendingRequest {
  abortController: AbortController;
  /** The id of the last event on its stream, from which the transport resumes after an interruption. */
  lastEventId?: string;
  /** The error that interrupted its stream. */
  streamError?: Refusal;
}

type PendingRequests = Map<unknown, PendingRequest>;

function limitBodySize(
  body: Readable,
  label: string,
  request: PendingRequest | undefined,
): ReadableStream<Uint8Array> {
  const chunks = body[Symbol.asyncIterator]();
  let byteCount = 0;
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next().catch((error) => {
        const streamError = createUnreachableError(
          `${label} did not complete its response: ${describeNetworkError(error)}.`,
        );
        if (request) request.streamError = streamError;
        throw streamError;
      });
      if (done) return stream.close();
      byteCount += value.length;
      if (byteCount <= MAX_MESSAGE_BYTES) return stream.enqueue(value);
      body.destroy();
      // Prevents resumption, which would deliver the same oversized message.
      request?.abortController.abort(createMessageSizeError(label));
      throw createMessageSizeError(label);
    },
    cancel: () => void body.destroy(),
  });
}

function createGuardedFetch(guard: AddressGuard, label: string, pendingRequests: PendingRequests): FetchLike {
  return async (url, { method = "GET", headers: headersInit, body, signal } = {}) => {
    const requestHeaders = new Headers(headersInit);
    const headers = { "user-agent": `vitrine/${version}`, ...Object.fromEntries(requestHeaders) };
    // Server notifications are unused, so the standalone SSE stream is never opened.
    const resumedEventId = requestHeaders.get("last-event-id");
    if (method === "GET" && resumedEventId === null) return new Response(null, { status: 405 });
    const pendingRequest = body
      ? pendingRequests.get(JSON.parse(body.toString()).id)
      : [...pendingRequests.values()].find(({ lastEventId }) => lastEventId === resumedEventId);
    const httpRequest = { method, headers, body: body?.toString(), signal: signal ?? undefined };
    const response = await sendRequest(guard, new URL(url), httpRequest).catch((error) => {
      if (error instanceof Refusal)
        throw createUnreachableError(error.message, { ...error.details, reason: error.code });
      throw createUnreachableError(`Could not reach ${new URL(url).origin}: ${describeNetworkError(error)}.`);
    });
    const { status } = response;
    if (status < 200 || status > 599) {
      response.body.on("error", () => {}).destroy();
      throw createUnreachableError(`${label} responded with the invalid HTTP status ${status}.`);
    }
    const responseHeaders = Object.entries(response.headers).map(([name, value]): [string, string] => [
      name,
      String(value),
    ]);
    if (NULL_BODY_STATUSES.has(status)) response.body.resume();
    return new Response(
      NULL_BODY_STATUSES.has(status) ? null : limitBodySize(response.body, label, pendingRequest),
      {
        status,
        headers: responseHeaders,
      },
    );
  };
}

/** Makes the transport read the messages of `response` as `parseJson` does. */
async function preserveDigits(response: Response): Promise<Response> {
  const { status, headers } = response;
  if (status !== 200 || !response.body) return response;
  const contentType = headers.get("content-type") ?? "";
  if (/^application\/json/i.test(contentType)) {
    return new Response(quoteLongNumbers(await response.text()), { status, headers });
  }
  if (!/^text\/event-stream/i.test(contentType)) return response;
  const events = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(createEventStreamRewriter());
  return new Response(events.pipeThrough(new TextEncoderStream()), { status, headers });
}

/**
 * Fails a request as soon as its stream ends, and closes the socket of a cancelled request. By default the
 * transport waits for the timeout, and keeps a cancelled 2025-era request's socket open until the connection
 * closes.
 */
function watchRequests(
  transport: StreamableHTTPClientTransport,
  label: string,
  pendingRequests: PendingRequests,
): void {
  const send = transport.send.bind(transport);

  transport.onmessage = (message) => {
    if (!("method" in message)) pendingRequests.delete(message.id);
  };

  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message)) {
      const isCancel = getAtPath(message, ["method"]) === "notifications/cancelled";
      if (isCancel) pendingRequests.get(getAtPath(message, ["params", "requestId"]))?.abortController.abort();
      return send(message, options);
    }
    const { id } = message;
    const pendingRequest: PendingRequest = { abortController: new AbortController() };
    const requestSignal = pendingRequest.abortController.signal;
    const callerSignal = options?.requestSignal;
    callerSignal?.addEventListener("abort", () => pendingRequest.abortController.abort(callerSignal.reason));
    pendingRequests.set(id, pendingRequest);
    // The client fails a request if `send` rejects, and ignores the rejection after a response.
    return new Promise((_never, reject) => {
      function failRequest(error: unknown): void {
        pendingRequests.delete(id);
        setImmediate(reject, error);
      }
      const onRequestStreamEnd = () =>
        failRequest(
          pendingRequest.streamError ??
            createUnreachableError(`${label} ended its stream without a response.`),
        );
      const onresumptiontoken = (lastEventId: string) => Object.assign(pendingRequest, { lastEventId });
      requestSignal.addEventListener("abort", () => failRequest(requestSignal.reason));
      send(message, { ...options, requestSignal, onRequestStreamEnd, onresumptiontoken }).catch(failRequest);
    });
  };
}

export function createHttpChannel(
  target: Extract<ServerTarget, { transport: "http" }>,
  guard: AddressGuard,
  preservesDigits = false,
): Channel {
  const url = parseUrl(target.url);
  const label = `The server at ${url.origin}`;
  const pendingRequests: PendingRequests = new Map();
  const fetch = createGuardedFetch(
    target.trusted ? getGuardTrustingOrigin(guard, url.origin) : guard,
    label,
    pendingRequests,
  );
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers: target.headers },
    fetch: preservesDigits ? (...args) => fetch(...args).then(preserveDigits) : fetch,
  });

  watchRequests(transport, label, pendingRequests);

  async function release(): Promise<void> {
    const termination = transport.terminateSession().catch(() => {});
    await Promise.race([termination, sleep(SESSION_TERMINATION_TIMEOUT_MS, undefined, { ref: false })]);
  }

  return { transport, label, getDiagnostics: () => "", getFailure: () => undefined, release };
}
