import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import { version } from "../common/assets.ts";
import { Refusal } from "../common/errors.ts";
import { describeNetworkError, formatByteSize, formatSeconds, isPreRequestError } from "./errors.ts";
import { type AddressGuard, parseUrl } from "./guard.ts";

export interface FetchOptions {
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  headers?: Record<string, string>;
  body?: string;
  /** The timeout in milliseconds, including redirects and the body. Default 10,000. */
  timeoutMs?: number;
  /** The maximum size of the decompressed body. Default 1 MiB. */
  maxBytes?: number;
  /** The maximum number of redirects that a GET follows, each checked by the guard. Default 0. */
  redirects?: number;
  signal?: AbortSignal;
}

export interface FetchResponse {
  status: number;
  /** In lower case and without parameters, such as `application/json`; empty if none was sent. */
  mediaType: string;
  /** The header as it was sent, with its charset. */
  contentType: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const DEFAULT_HEADERS = { "user-agent": `vitrine/${version}`, "accept-encoding": "gzip, br" };

let requestModule: Promise<typeof import("./request.ts")> | undefined;

async function readBody(body: Readable, maxBytes: number, origin: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of body) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) {
      throw new Refusal("RESPONSE_TOO_LARGE", {
        message: `${origin} responded with more than ${formatByteSize(maxBytes)}.`,
      });
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, byteCount);
}

async function fetchFollowingRedirects(
  guard: AddressGuard,
  url: URL,
  options: FetchOptions,
  signal: AbortSignal,
): Promise<FetchResponse> {
  const { method = "GET", maxBytes = 2 ** 20, redirects = 0 } = options;
  const customHeaders = Object.entries(options.headers ?? {}).map(([name, value]) => [
    name.toLowerCase(),
    value,
  ]);
  const headers = { ...DEFAULT_HEADERS, ...Object.fromEntries(customHeaders) };
  requestModule ??= import("./request.ts");
  const response = await (await requestModule).sendRequest(guard, url, {
    method,
    headers,
    body: options.body,
    signal,
  });
  const { status } = response;

  if (status >= 200 && status < 300) {
    const contentType = String(response.headers["content-type"] ?? "");
    const mediaType = contentType.replace(/;.*/, "").trim().toLowerCase();
    return {
      status,
      mediaType,
      contentType,
      headers: response.headers,
      body: await readBody(response.body, maxBytes, url.origin),
    };
  }

  response.body.destroy();
  const { location } = response.headers;
  if (!REDIRECT_STATUSES.has(status) || typeof location !== "string") {
    throw new Refusal("UPSTREAM_STATUS", {
      message: `${url.origin} responded with HTTP ${status}.`,
      details: { status },
    });
  }
  if (redirects === 0 || method !== "GET") {
    const message = `${url.origin} responded with a redirect (HTTP ${status}) that is not followed. Use the final URL.`;
    throw new Refusal("UPSTREAM_REDIRECT", { message, details: { status } });
  }
  const nextUrl = parseUrl(location, url);
  // Headers may contain secrets, so they are not forwarded to another origin.
  const forwardedHeaders = nextUrl.origin === url.origin ? options.headers : {};
  return fetchFollowingRedirects(
    guard,
    nextUrl,
    { ...options, headers: forwardedHeaders, redirects: redirects - 1 },
    signal,
  );
}

/**
 * Fetches `address` through `guard` and returns a 2xx response. Otherwise it throws a `Refusal` that contains the
 * origin, but never the path, the query, a header or the body: `ADDRESS_REFUSED`, `HOST_NOT_FOUND`,
 * `UPSTREAM_UNREACHABLE`, `UPSTREAM_TIMEOUT`, `UPSTREAM_STATUS`, `UPSTREAM_REDIRECT` or `RESPONSE_TOO_LARGE`.
 */
export async function fetchThroughGuard(
  guard: AddressGuard,
  address: string | URL,
  options: FetchOptions = {},
): Promise<FetchResponse> {
  const { timeoutMs = 10_000, signal } = options;
  signal?.throwIfAborted();
  const url = parseUrl(address);
  const timeoutSignal = AbortSignal.timeout(timeoutMs);
  try {
    return await fetchFollowingRedirects(
      guard,
      url,
      options,
      signal ? AbortSignal.any([signal, timeoutSignal]) : timeoutSignal,
    );
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof Refusal) throw error;
    if (timeoutSignal.aborted) {
      throw new Refusal("UPSTREAM_TIMEOUT", {
        message: `${url.origin} did not respond within ${formatSeconds(timeoutMs)}.`,
        cause: error,
      });
    }
    throw new Refusal("UPSTREAM_UNREACHABLE", {
      message: `Could not fetch from ${url.origin}: ${describeNetworkError(error)}.`,
      details: isPreRequestError(error) ? { requestSent: false } : {},
      cause: error,
    });
  }
}
