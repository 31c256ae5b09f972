import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { getHttpStatus } from "../../common/error-codes.ts";
import { Refusal } from "../../common/errors.ts";
import type { Env } from "./env.ts";

function toRefusal(error: Error, c: Context<Env>): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof HTTPException && error.status < 500)
    return new Refusal("VALIDATION_ERROR", { message: error.message, cause: error });
  const { services, requestId } = c.var;
  services.log.error({ requestId, err: error }, "a request failed");
  return new Refusal("INTERNAL_ERROR", {
    message: `Vitrine failed. The server's log has the cause, under ${requestId}.`,
    cause: error,
  });
}

/** Returns a rejection handler. An error after the client has disconnected is not a defect, and is not logged as one. */
export function createAbortHandler(signal: AbortSignal) {
  return (error: unknown): never => {
    throw signal.aborted
      ? new Refusal("CANCELLED", { message: "The caller disconnected.", cause: error })
      : error;
  };
}

/** Responds with `{code, message, details?}`. A refusal's `details.retryAfter`, in seconds, also becomes the header. */
export function createErrorResponse(error: Error, c: Context<Env>): Response {
  const { code, path, message, details } = toRefusal(error, c);
  if (typeof details.retryAfter === "number") c.header("Retry-After", String(details.retryAfter));
  const allDetails = { ...(path && { path }), ...details };
  const body = { code, message, details: Object.keys(allDetails).length > 0 ? allDetails : undefined };
  // An MCP client shows the message of a JSON-RPC error, and nothing of any other body.
  const jsonRpcError = c.req.path === "/mcp" && {
    jsonrpc: "2.0",
    id: null,
    error: { code: -32000, message },
  };
  return c.json(jsonRpcError ? { ...jsonRpcError, ...body } : body, getHttpStatus(code));
}
