import { getAtPath } from "../common/json.ts";

const NETWORK_ERROR_DESCRIPTIONS: [RegExp, string][] = [
  [/^ECONNREFUSED$/, "the connection was refused"],
  [/^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/, "the server closed the connection"],
  [/^(EHOSTUNREACH|ENETUNREACH)$/, "there is no route to the host"],
  [/^(ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT)$/, "the connection attempt timed out"],
  [/CERT|SIGNATURE/, "its TLS certificate is not valid"],
  [/^ERR_SSL|^EPROTO$/, "the TLS handshake failed"],
  [/^(Z_|ERR__ERROR_)/, "its response could not be decompressed"],
  [/^UND_ERR_INVALID_ARG$/, "a request header is not valid"],
];

/** Describes `error` by its code only, because its message may contain a URL or a header. */
export function describeNetworkError(error: unknown): string {
  const code = getAtPath(error, ["code"]);
  if (typeof code !== "string") return "its response was not valid HTTP";
  const description =
    NETWORK_ERROR_DESCRIPTIONS.find(([pattern]) => pattern.test(code))?.[1] ?? "the request failed";
  return `${description} (${code})`;
}

/** Whether `error` arose while connecting or building the request, so that the server received none of it. */
export function isPreRequestError(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(isPreRequestError);
  const preRequestCodes =
    /^(UND_ERR_CONNECT_TIMEOUT|UND_ERR_INVALID_ARG|ERR_SSL_WRONG_VERSION_NUMBER)$|CERT|SIGNATURE/;
  return (
    getAtPath(error, ["syscall"]) === "connect" || preRequestCodes.test(String(getAtPath(error, ["code"])))
  );
}

export function formatSeconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(2))} s`;
}

export function formatByteSize(bytes: number): string {
  if (bytes >= 2 ** 20) return `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;
  return bytes >= 1024 ? `${Math.round(bytes / 1024)} KiB` : `${bytes} bytes`;
}
