import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { Agent, buildConnector, type Dispatcher } from "undici";
import { waitUnlessAborted } from "../common/concurrency.ts";
import type { AddressGuard } from "./guard.ts";

const agents = new WeakMap<AddressGuard, Agent>();

/** Every socket is opened through the guard, so a kept-alive one needs no second check. */
function getAgent(guard: AddressGuard): Agent {
  return agents.getOrInsertComputed(
    guard,
    () =>
      new Agent({
        // Callers enforce timeouts through `signal`.
        headersTimeout: 0,
        bodyTimeout: 0,
        connect(options, callback) {
          guard
            .pinUrl(`${options.protocol}//${options.host}`)
            .then(({ lookup, autoSelectFamily }) =>
              buildConnector({ lookup, autoSelectFamily })(options, callback),
            )
            .catch((error) => callback(error, null));
        },
      }),
  );
}

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface HttpResponse {
  status: number;
  headers: Dispatcher.ResponseData["headers"];
  /** Decompressed. Read it to its end or destroy it. */
  body: Readable;
}

/** Sends one request on a pinned HTTP/1.1 or HTTP/2 connection. It follows no redirect. */
export async function sendRequest(
  guard: AddressGuard,
  url: URL,
  request: HttpRequest,
): Promise<HttpResponse> {
  request.signal?.throwIfAborted();
  const pendingResponse = getAgent(guard).request({
    ...request,
    origin: url.origin,
    path: url.pathname + url.search,
  });
  const { statusCode: status, headers, body } = await waitUnlessAborted(pendingResponse, request.signal);
  // An unread body must not emit an unhandled error when it is destroyed or aborted.
  body.on("error", () => {});
  const decoder =
    status === 204 ? undefined : DECODERS.get(String(headers["content-encoding"]).toLowerCase());
  return { status, headers, body: decoder ? pipeline(body, decoder(), () => {}) : body };
}
