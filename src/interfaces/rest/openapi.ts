import { OpenAPIHono } from "@hono/zod-openapi";
import { z } from "zod";
import { version } from "../../common/assets.ts";
import type { Operation } from "./operation.ts";

const errorSchema = z
  .object({
    code: z.string().describe("Stable, unlike the message."),
    message: z.string(),
    details: z.record(z.string(), z.unknown()).optional(),
  })
  .meta({ id: "Error" });

const toJsonContent = (schema: z.ZodType) => ({ "application/json": { schema } });

function toOpenApiRoute({
  id,
  method,
  path,
  summary,
  description,
  scope,
  body,
  response,
  status = 200,
  errors,
}: Operation) {
  const parameters = path.match(/(?<=\{)\w+/g) ?? [];
  const errorDescriptions = {
    ...(body && { 400: "The body is malformed. `details.path` names the field." }),
    401: "No valid key.",
    403: "The key lacks the scope.",
    ...(parameters.length > 0 && { 404: "The key's account has nothing with that id." }),
    500: "Vitrine failed. Its log has the cause.",
    ...errors,
  };
  const errorResponses = Object.entries(errorDescriptions).map(([code, description]) => [
    code,
    { description, content: toJsonContent(errorSchema) },
  ]);
  return {
    operationId: id,
    method,
    path,
    summary,
    description: [description, `Needs a key with the \`${scope}\` scope.`].filter(Boolean).join(" "),
    request: {
      params: z.object(Object.fromEntries(parameters.map((name) => [name, z.string()]))),
      body: body && { required: true, content: toJsonContent(body) },
    },
    responses: {
      [status]: { description: "Done.", content: toJsonContent(response) },
      ...Object.fromEntries(errorResponses),
    },
  };
}

export function createOpenApiDocument(operations: Operation[], baseUrl: string): object {
  const app = new OpenAPIHono();
  app.openAPIRegistry.registerComponent("securitySchemes", "key", { type: "http", scheme: "bearer" });
  for (const operation of operations) app.openAPIRegistry.registerPath(toOpenApiRoute(operation));
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: { title: "Vitrine", version, description: "Register MCP servers and check their apps." },
    servers: [{ url: baseUrl }],
    security: [{ key: [] }],
  });
}
