import { randomUUID } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import { matchedRoutes, routePath } from "hono/route";
import type { Services } from "../../app/services.ts";
import type { Env } from "./env.ts";

/** Sets `services` and `requestId` on each request, and logs its route pattern. The URL may contain a key. */
export function observeRequests(services: Services): MiddlewareHandler<Env> {
  return async (c, next) => {
    const requestId = randomUUID();
    const startedAt = performance.now();
    c.set("services", services);
    c.set("requestId", requestId);
    await next();
    const { status, headers } = c.res;
    headers.set("X-Request-Id", requestId);
    const event = {
      requestId,
      method: c.req.method,
      // Middleware and catch-all handlers have the method ALL.
      route: matchedRoutes(c).find(({ method }) => method !== "ALL")?.path ?? routePath(c, -1),
      status,
      ms: performance.now() - startedAt,
    };
    services.events.emit("request", event);
    // Clients probe for optional endpoints, so 404 and 405 are routine.
    const level =
      status >= 500 ? "error" : status >= 400 && status !== 404 && status !== 405 ? "info" : "debug";
    if (services.log.isLevelEnabled(level))
      services.log[level]({ ...event, ms: Math.round(event.ms) }, "request");
  };
}
