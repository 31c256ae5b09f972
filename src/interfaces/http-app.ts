import type { Hono } from "hono";
import type { Services } from "../app/services.ts";
import type { Env } from "./http/env.ts";
import { createMcpRoutes } from "./mcp/http/index.ts";
import { createRestRoutes } from "./rest/index.ts";
import { designerRoutes } from "./web/designer/index.ts";
import { createLinkApp } from "./web/link-app.ts";
import { sessionRoutes } from "./web/session.ts";

export function createHttpApp(services: Services): Hono<Env> {
  return createLinkApp(services)
    .route("/mcp", createMcpRoutes(services))
    .route("/", sessionRoutes)
    .route("/", createRestRoutes())
    .route("/", designerRoutes);
}
