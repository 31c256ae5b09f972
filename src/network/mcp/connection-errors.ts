import {
  InsufficientScopeError,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { formatSeconds } from "../errors.ts";
import { type Channel, createUnreachableError } from "./channel.ts";
import type { ServerTarget } from "./connection.ts";

const METHOD_NOT_FOUND = -32601;
const MAX_QUOTE_LENGTH = 500;

interface FailedRequest {
  channel: Channel;
  method: string;
  timeoutMs: number;
}

const createAuthorizationError = (message: string) =>
  new Refusal("OAUTH_REQUIRED", { message: `${message} Give it a valid token in an Authorization header.` });

function classifyHttpStatus(status: number, { channel, method }: FailedRequest): Refusal {
  if (status === 401) return createAuthorizationError(`${channel.label} requires authorization (HTTP 401).`);
  const statusMessage = `${channel.label} responded to ${method} with HTTP ${status}.`;
  if (status >= 300 && status < 400)
    return createUnreachableError(`${statusMessage} Use the URL that it redirects to.`, { status });
  if (method === "initialize" && (status === 404 || status === 405)) {
    return createUnreachableError(
      `${statusMessage} Is this its Streamable HTTP endpoint? The path is often /mcp.`,
      {
        status,
      },
    );
  }
  // A server rejects the requests of an unknown session without executing them.
  const sessionLost = channel.transport.sessionId !== undefined && (status === 404 || status === 400);
  return createUnreachableError(statusMessage, sessionLost ? { status, sessionLost } : { status });
}

function classifyError(error: unknown, request: FailedRequest, getQuotedMessage: () => string): Refusal {
  const { channel, method, timeoutMs } = request;
  if (error instanceof Refusal) return error;
  if (error instanceof SdkHttpError) return classifyHttpStatus(error.status, request);
  if (error instanceof InsufficientScopeError)
    return createAuthorizationError(`${channel.label} requires a wider scope (HTTP 403).`);
  if (error instanceof ProtocolError) {
    const details = { rpcCode: error.code };
    return error.code === METHOD_NOT_FOUND
      ? new Refusal("FEATURE_NOT_SUPPORTED", {
          message: `${channel.label} does not support ${method}.`,
          details,
        })
      : new Refusal("SERVER_ERROR", {
          message: `${channel.label} refused ${method}: ${getQuotedMessage()}`,
          details,
        });
  }
  const code = error instanceof SdkError ? error.code : undefined;
  if (code === SdkErrorCode.RequestTimeout) {
    return new Refusal("TIMEOUT", {
      message: `${channel.label} did not respond to ${method} within ${formatSeconds(timeoutMs)}.`,
    });
  }
  if (code === SdkErrorCode.InvalidResult || code === SdkErrorCode.UnsupportedResultType) {
    return new Refusal("SERVER_ERROR", {
      message: `${channel.label} sent a result that hosts reject. ${getQuotedMessage()}`,
    });
  }
  if (code === SdkErrorCode.ConnectionClosed || getErrorMessage(error) === "Not connected")
    return createUnreachableError(`${channel.label} closed the connection.`);
  // A parser's message would quote the body.
  return createUnreachableError(`${channel.label} responded to ${method} with something that is not MCP.`);
}

function getTargetSecrets(target: ServerTarget): string[] {
  const values =
    target.transport === "http"
      ? Object.values(target.headers ?? {}).flatMap((value) => [value, value.replace(/^\S+ /, "")])
      : Object.entries(target.env ?? {}).flatMap(([name, value]) =>
          /KEY|TOKEN|SECRET|PASS/i.test(name) ? value : [],
        );
  return values.filter((value) => value.length >= 6);
}

/**
 * Converts `error` to one of the refusals that `Connection` documents. The original is not attached as `cause`,
 * because its message may contain the secrets that are redacted here.
 */
export function toConnectionError(error: unknown, target: ServerTarget, request: FailedRequest): Refusal {
  const redactSecrets = (text: string) =>
    getTargetSecrets(target).reduce((redacted, secret) => redacted.replaceAll(secret, "***"), text);
  const getQuotedMessage = () =>
    redactSecrets(getErrorMessage(error)).replace(/\s+/g, " ").slice(0, MAX_QUOTE_LENGTH);
  const { code, message, details } =
    request.channel.getFailure() ?? classifyError(error, request, getQuotedMessage);
  const diagnostics =
    code === "SERVER_UNREACHABLE" || code === "TIMEOUT" ? request.channel.getDiagnostics() : "";
  return new Refusal(code, { message: message + redactSecrets(diagnostics), details });
}
