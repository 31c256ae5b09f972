import type { CallToolResult, ReadResourceResult, Resource, Tool } from "@modelcontextprotocol/client";
import { Refusal } from "../../common/errors.ts";
import { getAtPath } from "../../common/json.ts";
import type { CallOptions, Connection } from "../../network/mcp/connect.ts";
import { createFinding, type Finding } from "../findings.ts";
import {
  checkListedResource,
  checkResource,
  createUnreadableFinding,
  type FetchedResource,
} from "./resource.ts";
import { checkToolResult } from "./result.ts";
import { quoteValue } from "./schema.ts";
import { checkTool, getToolResource } from "./tool.ts";

export interface FetchedApp extends Pick<FetchedResource, "listed"> {
  tool: Tool;
  /** Absent if the resource could not be read. */
  contents?: FetchedResource["contents"] | undefined;
  /** Absent if the tool was not run, or failed. */
  result?: CallToolResult | undefined;
}

/** Runs the static checks on one tool, its resource and its result. */
export function checkFetchedApp({ tool, listed, contents, result }: FetchedApp): Finding[] {
  const resource = getToolResource(tool);
  return [
    ...checkTool(tool),
    ...(resource && contents ? checkResource({ ...resource, listed, contents }) : []),
    ...(result ? checkToolResult(tool, result) : []),
  ];
}

export interface InspectedApp {
  toolName: string;
  resourceUri: string;
  openAiOnly: boolean;
  findings: Finding[];
  /** Why the tool is not run automatically. Absent for a read-only tool that needs no arguments. */
  notRunBecause?: string;
}

export interface ServerInspection {
  /** The findings on the server itself, and on tools and resources that belong to no app. */
  findings: Finding[];
  apps: InspectedApp[];
}

function describeRequiredArguments(tool: Tool): string | undefined {
  const required = getAtPath(tool, ["inputSchema", "required"]);
  if (Array.isArray(required) && required.length > 0) return required.slice(0, 10).map(quoteValue).join(", ");
  const minProperties = getAtPath(tool, ["inputSchema", "minProperties"]);
  return typeof minProperties === "number" && minProperties > 0 ? "arguments" : undefined;
}

function getSkipReason(tool: Tool): string | undefined {
  const requiredArguments = describeRequiredArguments(tool);
  const reasons = [
    getAtPath(tool, ["annotations", "readOnlyHint"]) !== true && "it is not marked read-only",
    requiredArguments && `it needs ${requiredArguments}`,
  ];
  return reasons.filter(Boolean).join(" and ") || undefined;
}

/** Returns a server's error response, and rethrows a transport error. */
function catchServerError(error: unknown): Refusal {
  if (error instanceof Refusal && ["SERVER_ERROR", "FEATURE_NOT_SUPPORTED"].includes(error.code))
    return error;
  throw error;
}

/** Runs every static check on `server` within `options.timeoutMs`. It calls no tool. */
export async function inspectServer(
  server: Connection,
  options: CallOptions = {},
): Promise<ServerInspection> {
  const deadline = options.timeoutMs && Date.now() + options.timeoutMs;
  let lastRead: { uri: string; read: ReadResourceResult | Refusal } | undefined;
  /** Caches only the last resource: tools that share one are usually adjacent, and a full cache is unbounded. */
  async function readResourceCached(uri: string) {
    const timeoutMs = deadline && Math.max(1, deadline - Date.now());
    if (lastRead?.uri !== uri)
      lastRead = {
        uri,
        read: await server.readResource(uri, { ...options, timeoutMs }).catch(catchServerError),
      };
    return lastRead.read;
  }

  const [tools, resources] = await Promise.all([
    server.listTools(options),
    // A UI resource need not be listed.
    server.listResources(options).catch(catchServerError),
  ]);
  const listed: Resource[] = resources instanceof Refusal ? [] : resources;
  const unreferencedResources = new Map(listed.map((resource) => [resource.uri, resource]));
  const resourcesByUri = new Map(unreferencedResources);
  const inspection: ServerInspection = { findings: [], apps: [] };

  for (const tool of tools) {
    const resource = getToolResource(tool);
    if (!resource) {
      inspection.findings.push(...checkTool(tool));
      continue;
    }
    const { uri, openAiOnly } = resource;
    unreferencedResources.delete(uri);
    const read = await readResourceCached(uri);
    const contents = read instanceof Refusal ? undefined : read.contents;
    const findings = checkFetchedApp({ tool, listed: resourcesByUri.get(uri), contents });
    if (read instanceof Refusal) findings.push(createUnreadableFinding(uri, read.message, listed));
    inspection.apps.push({
      toolName: tool.name,
      resourceUri: uri,
      openAiOnly,
      findings,
      notRunBecause: getSkipReason(tool),
    });
  }

  for (const resource of unreferencedResources.values())
    inspection.findings.push(...checkListedResource(resource, false));
  if (inspection.apps.length === 0) {
    const message = `No tool names a UI resource (the server lists ${tools.length}).`;
    const fix = 'Set _meta.ui.resourceUri on the tool to the "ui://" URI of its HTML.';
    inspection.findings.push(createFinding("ui-tools-present", message, fix));
  }
  return inspection;
}
