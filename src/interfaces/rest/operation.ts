import type { Context } from "hono";
import type { z } from "zod";
import type { AppContext } from "../../app/context.ts";
import { requireScope, type Scope } from "../../auth/permissions.ts";
import { hasErrorCode, Refusal } from "../../common/errors.ts";
import { authenticateRequest, createRequestContext, createUnauthorizedError } from "../http/auth.ts";
import { parseBody } from "../http/body.ts";
import type { Env } from "../http/env.ts";
import { createAbortHandler } from "../http/errors.ts";

interface OperationRequest<Body> {
  projectId: string;
  serverId: string;
  body: Body;
}

/** A route that calls one use case with the request's API key. */
interface KeyRoute<Body, Result> {
  /** The scope that the use case requires. The documentation and the 401 message name it. */
  scope: Scope;
  body?: z.ZodType<Body>;
  run(context: AppContext, request: OperationRequest<Body>): Promise<Result>;
}

/** One operation of the REST API. Its route and its part of the OpenAPI document both come from this. */
export interface Operation<Body = unknown, Result = unknown> extends KeyRoute<Body, Result> {
  id: string;
  method: "get" | "post" | "patch" | "delete";
  /** With parameters in braces. */
  path: string;
  summary: string;
  description?: string;
  response: z.ZodType<Result>;
  status?: 200 | 201;
  /** Descriptions by HTTP status, which add to or replace those that all operations have. */
  errors?: Record<number, string>;
}

export function defineOperation<Body, Result extends object>(operation: Operation<Body, Result>): Operation {
  return operation;
}

/** Authenticates the request's key, parses the body and runs `route`. */
export async function runKeyRoute<Body, Result>(
  c: Context<Env>,
  route: KeyRoute<Body, Result>,
): Promise<Result> {
  const caller = await authenticateRequest(c);
  if (!caller) throw createUnauthorizedError(c, route.scope);
  const context = createRequestContext(c, caller);
  const { projectId = "", serverId = "" } = c.req.param();
  try {
    const body =
      route.body &&
      (await parseBody(c, route.body).catch((error) => {
        // A missing scope takes precedence over a malformed body, as it does in a use case.
        requireScope(caller, route.scope);
        throw error;
      }));
    return await route
      .run(context, { projectId, serverId, body: body as Body })
      .catch(createAbortHandler(context.signal));
  } catch (error) {
    // The REST API has one code for every 403.
    if (!hasErrorCode(error, "FORBIDDEN_SCOPE")) throw error;
    throw new Refusal("FORBIDDEN", { message: error.message, cause: error });
  }
}
