import { Hono } from "hono";
import type { Env } from "../http/env.ts";
import { getOwnOrigin } from "../http/origin.ts";
import { createLocalRoutes } from "./local.ts";
import { runKeyRoute } from "./operation.ts";
import { projectOperations } from "./projects.ts";
import { renderOperation } from "./render.ts";
import { serverOperations } from "./servers.ts";

const BASE_PATH = "/api/v1";
const operations = [renderOperation, ...projectOperations, ...serverOperations];

/** The REST API, at the root and under its versioned base, and the local routes. */
export function createRestRoutes(): Hono<Env> {
  const api = new Hono<Env>().get("/openapi.json", async (c) => {
    const { createOpenApiDocument } = await import("./openapi.ts");
    return c.json(createOpenApiDocument(operations, getOwnOrigin(c) + BASE_PATH));
  });
  for (const operation of operations) {
    api.on(operation.method, operation.path.replace(/\{(\w+)\}/g, ":$1"), async (c) =>
      c.json(await runKeyRoute(c, operation), operation.status ?? 200),
    );
  }
  return new Hono<Env>().route("/", api).route(BASE_PATH, api).route("/api/mcp", createLocalRoutes());
}
