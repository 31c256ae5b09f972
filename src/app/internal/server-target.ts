// The fields of a server that a request may set, and the target that results from them.

import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { maskUrl, parseUrl } from "../../network/guard.ts";
import { findHeaderProblem, type ServerTarget } from "../../network/mcp/connect.ts";
import { nameSchema } from "./identifiers.ts";

const MAX_HEADERS = 32;

export const transportTypeSchema = z.enum(["http", "stdio"]);

export const serverFieldsSchema = z.object({
  name: nameSchema,
  enabled: z.boolean().optional().describe("Default true. A disabled server is not called."),
  transportType: transportTypeSchema.optional().describe("Only `http`, the default, is accepted here."),
  url: z.string().max(4000).optional().describe("Its Streamable HTTP endpoint. Required on creation."),
  headers: z
    .record(z.string(), z.string().max(8000))
    .optional()
    .describe("Stored encrypted and never returned. They replace the earlier ones."),
  timeout: z.int().min(1).max(600_000).nullish().describe("Milliseconds. It can shorten a check's deadline."),
  command: z.unknown().optional().describe("Refused: only the CLI registers a command."),
});
type ServerFields = z.output<typeof serverFieldsSchema>;

export const serverChangesSchema = serverFieldsSchema.partial().extend({
  expectedUpdatedAt: z
    .int()
    .optional()
    .describe("The `updatedAt` that was read. If the server has changed since, the request fails with 409."),
});

export function createStdioError(): Refusal {
  const message =
    "A stdio server is a command on this machine, so only the operator can add, change or remove one, with: vitrine server";
  return new Refusal("FORBIDDEN", { message });
}

function parseServerUrl(text: string | undefined): URL {
  if (text === undefined)
    throw new Refusal("VALIDATION_ERROR", { path: "url", message: '"url" is required.' });
  try {
    return parseUrl(text);
  } catch (error) {
    throw new Refusal("VALIDATION_ERROR", { path: "url", message: getErrorMessage(error), cause: error });
  }
}

function validateHeaders(headers: Record<string, string> = {}): void {
  const entries = Object.entries(headers);
  const problem =
    entries.length > MAX_HEADERS
      ? `A server may have ${MAX_HEADERS} headers.`
      : entries.map(([name, value]) => findHeaderProblem(name, value)).find(Boolean);
  if (problem) throw new Refusal("VALIDATION_ERROR", { path: "headers", message: problem });
}

/** Returns the target that results from applying `fields` to `stored`. */
export function resolveTarget(fields: Partial<ServerFields>, stored?: ServerTarget): ServerTarget {
  if (fields.transportType === "stdio" || fields.command || stored?.transport === "stdio")
    throw createStdioError();
  validateHeaders(fields.headers);
  // A client may send back the masked URL that it read.
  if (stored && [undefined, stored.url, maskUrl(stored.url)].includes(fields.url)) {
    return { ...stored, headers: fields.headers ?? stored.headers };
  }
  const url = parseServerUrl(fields.url);
  if ((url.search + url.hash).includes("***")) {
    const message = "The URL has changed, so type the values that are shown as *** again.";
    throw new Refusal("VALIDATION_ERROR", { path: "url", message });
  }
  // Stored headers are not sent to another origin, whose owner could read them.
  const inheritedHeaders = stored && new URL(stored.url).origin === url.origin ? stored.headers : undefined;
  // `trusted` applies only to the URL that the operator entered.
  return { transport: "http", url: url.href, headers: fields.headers ?? inheritedHeaders, trusted: false };
}

/** Whether two targets are the same URL or the same command. Headers and environment variables are not compared. */
export function isSameEndpoint(first: ServerTarget, second: ServerTarget): boolean {
  const getEndpoint = (target: ServerTarget) =>
    target.transport === "http" ? new URL(target.url).href : [target.command, target.args, target.cwd];
  return isDeepStrictEqual(getEndpoint(first), getEndpoint(second));
}
