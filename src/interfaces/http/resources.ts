// The JSON representations that the REST API and the designer return.
import { z } from "zod";
import { transportTypeSchema } from "../../app/internal/server-target.ts";
import { maskUrl } from "../../network/guard.ts";
import type { RegisteredServer } from "../../store/servers.ts";

export const timestampFields = {
  createdAt: z.int().describe("Milliseconds since 1970."),
  updatedAt: z.int(),
};

export const deletedSchema = z.object({ id: z.string(), deleted: z.literal(true) });

/** A list has at most 200 items, so it is not paginated. */
export const createListSchema = <Item>(item: z.ZodType<Item>) => z.object({ items: z.array(item) });

export const serverSchema = z
  .object({
    id: z.string(),
    projectId: z.string(),
    name: z.string(),
    enabled: z.boolean(),
    transportType: transportTypeSchema,
    url: z.string().nullable().describe("With the values of its query masked. Null for a stdio server."),
    headerNames: z.array(z.string()),
    timeout: z.int().optional(),
    allowedTools: z
      .array(z.string())
      .describe("Set with `vitrine server add --allow-tool` or in the designer. A new URL clears it."),
    useOAuth: z.literal(false),
    hasClientSecret: z.literal(false),
    oauthScopes: z.array(z.string()),
    ...timestampFields,
  })
  .meta({ id: "Server" });

export function serializeServer({
  target,
  timeoutMs,
  ...server
}: RegisteredServer): z.output<typeof serverSchema> {
  const isHttp = target.transport === "http";
  return {
    ...server,
    transportType: target.transport,
    url: isHttp ? maskUrl(target.url) : null,
    headerNames: isHttp ? Object.keys(target.headers ?? {}) : [],
    timeout: timeoutMs,
    useOAuth: false,
    hasClientSecret: false,
    oauthScopes: [],
  };
}
