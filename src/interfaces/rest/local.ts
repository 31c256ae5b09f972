// /api/mcp: renders and live widget sessions, for a server that only this machine reaches.
import { Server } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { z } from "zod";
import {
  closeCheckSession,
  getSessionSnapshot,
  runSessionAction,
  runSessionStep,
  sessionActionSchema,
  sessionStepSchema,
  startCheckSession,
} from "../../app/check-sessions.ts";
import { checkTool } from "../../app/checks.ts";
import type { AppContext } from "../../app/context.ts";
import { isLocalServer } from "../../app/services.ts";
import { checkOptionsSchema } from "../../check/options.ts";
import type { CheckResult } from "../../check/result.ts";
import { hasErrorCode, Refusal } from "../../common/errors.ts";
import { DEFAULT_PROJECT } from "../../store/accounts.ts";
import type { Env } from "../http/env.ts";
import { createErrorResponse } from "../http/errors.ts";
import { runKeyRoute } from "./operation.ts";

const renderBodySchema = checkOptionsSchema.extend({
  serverId: z.string(),
  projectId: z.string().default(DEFAULT_PROJECT),
  includeScreenshot: z.boolean().default(true),
});

function flattenResult({ screenshot, ...result }: CheckResult) {
  const hint = result.findings.find(({ severity }) => severity === "error")?.fix;
  return { ...result, screenshotBase64: screenshot?.base64, elapsedMs: result.timings.totalMs, hint };
}

/** On these routes a missing resource or browser is a verdict with status 200, and an error is `{error, code}`. */
async function createLocalErrorResponse(error: Error, c: Context<Env>): Promise<Response> {
  if (hasErrorCode(error, "FEATURE_NOT_SUPPORTED") && error.details.status) {
    return c.json({ status: error.details.status, ok: false, findings: [], hint: error.message });
  }
  const response = createErrorResponse(error, c);
  const { code, message } = await response.json();
  return Response.json({ error: message, code }, { status: response.status, headers: response.headers });
}

/** A server that is shutting down completes its in-flight requests, but its sessions end with it. */
function assertListening(c: Context<Env>): void {
  const { socket } = (c.env as HttpBindings).incoming;
  if ("server" in socket && socket.server instanceof Server && !socket.server.listening) {
    throw new Refusal("SHUTTING_DOWN", {
      message: "Vitrine is shutting down, and its widget sessions end with it.",
    });
  }
}

function createHandler<Body>(
  body: z.ZodType<Body> | undefined,
  run: (context: AppContext, body: Body, c: Context<Env>) => Promise<object>,
) {
  return async (c: Context<Env>) =>
    c.json(
      await runKeyRoute(c, {
        scope: "check",
        body,
        run: (context, request) => run(context, request.body, c),
      }),
    );
}

const getSessionId = (c: Context<Env>) => ({ sessionId: c.req.param("id") ?? "" });

export function createLocalRoutes(): Hono<Env> {
  return new Hono<Env>()
    .onError(createLocalErrorResponse)
    .use((c, next) => {
      if (isLocalServer(c.var.services.settings)) return next();
      throw new Refusal("NOT_FOUND", {
        message: 'Only a local server has these routes. Send "steps" to the render endpoint.',
      });
    })
    .post(
      "/widget-render",
      createHandler(renderBodySchema, async (context, { serverId: id, projectId, ...options }) =>
        flattenResult(await checkTool(context, { projectId, id, options })),
      ),
    )
    .post(
      "/widget-session",
      createHandler(renderBodySchema, async (context, { serverId: id, projectId, ...options }, c) => {
        assertListening(c);
        const { result, session } = await startCheckSession(context, { projectId, id, options });
        if (!session) return flattenResult(result);
        assertListening(c);
        const { id: sessionId, ...lifetime } = session;
        return {
          ...flattenResult(result),
          sessionId,
          mountedWidgetId: sessionId,
          viewport: options.viewport,
          ...lifetime,
        };
      }),
    )
    .get(
      "/widget-session/:id/snapshot",
      createHandler(undefined, (context, _body, c) => getSessionSnapshot(context, getSessionId(c))),
    )
    .post(
      "/widget-session/:id/scripted-step",
      createHandler(sessionStepSchema, (context, body, c) => {
        assertListening(c);
        return runSessionStep(context, { ...body, ...getSessionId(c) });
      }),
    )
    .post(
      "/widget-session/:id/action",
      createHandler(sessionActionSchema, (context, body, c) => {
        assertListening(c);
        return runSessionAction(context, { ...body, ...getSessionId(c) });
      }),
    )
    .delete(
      "/widget-session/:id",
      createHandler(undefined, async (context, _body, c) => ({
        closed: await closeCheckSession(context, getSessionId(c)),
      })),
    );
}
