import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { type Csp, parseCsp } from "../browser/host/csp.ts";
import { Refusal } from "../common/errors.ts";
import { getAtPath, isRecord, type JsonObject } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import type { CallOptions, Connection } from "../network/mcp/connect.ts";
import { createUnreadableFinding, getResourceHtml } from "./conformance/resource.ts";
import { checkFetchedApp } from "./conformance/server.ts";
import { getToolResource } from "./conformance/tool.ts";
import { CheckError } from "./errors.ts";
import { createFinding, type Finding } from "./findings.ts";
import type { ResolvedCheckOptions } from "./options.ts";

/** The result of the tool call, or the server's error message. */
export type ToolOutcome = { result: CallToolResult } | { failure: string };

export interface ToolListing {
  tools: Tool[];
  tool: Tool;
  uri: string;
}

/** A pending tool call, and the UI resource that displays its result. */
export interface AppCall extends ToolListing {
  /** Absent if the resource could not be read. */
  document?: { html: string; csp: Csp | undefined; permissions: JsonObject };
  args: JsonObject;
  outcome: Promise<ToolOutcome>;
  /** The findings of the static checks on the tool, its resource and its result. */
  findings: Promise<Finding[]>;
}

const createNoResourceError = (message: string) =>
  new CheckError("FEATURE_NOT_SUPPORTED", { message, status: "no_ui_resource" });

export async function findAppTool(
  server: Connection,
  options: ResolvedCheckOptions,
  callOptions: CallOptions,
): Promise<ToolListing> {
  const tools = await server.listTools(callOptions).catch((error) => {
    throw error?.code === "SERVER_ERROR"
      ? new CheckError("SERVER_UNREACHABLE", { message: error.message, cause: error })
      : error;
  });
  const name = JSON.stringify(options.toolName);
  const tool = tools.find((candidate) => candidate.name === options.toolName);
  if (!tool) {
    const appToolNames = tools.filter(getToolResource).map((app) => app.name);
    const toolListHint =
      appToolNames.length > 0 ? ` Its app tools are: ${appToolNames.slice(0, 20).join(", ")}.` : "";
    throw createNoResourceError(
      `The server has no tool ${name}.${formatSuggestion(options.toolName, appToolNames) || toolListHint}`,
    );
  }
  const resource = getToolResource(tool);
  if (!resource?.uri.startsWith("ui://")) {
    throw createNoResourceError(
      `The tool ${name} names no ui:// resource in _meta.ui.resourceUri, so it was not run.`,
    );
  }
  if (resource.openAiOnly && !options.injectOpenAiCompat) {
    throw createNoResourceError(
      `The tool ${name} names its widget only in "openai/outputTemplate", so it was not run. ` +
        "Set injectOpenAiCompat (--openai) to render it as ChatGPT does.",
    );
  }
  return { tools, tool, uri: resource.uri };
}

/** Converts a server's error response to a failure, which gets a verdict. Rethrows a transport error. */
function toToolFailure(error: unknown): { failure: string } {
  if (error instanceof Refusal && error.code === "SERVER_ERROR") return { failure: error.message };
  throw error;
}

function getResourceCsp(getMeta: (path: string[]) => unknown, injectsOpenAi: boolean): Csp | undefined {
  const openAiCsp = injectsOpenAi ? getMeta(["openai/widgetCSP"]) : undefined;
  const fallback = isRecord(openAiCsp) && {
    connectDomains: openAiCsp.connect_domains,
    resourceDomains: openAiCsp.resource_domains,
    frameDomains: openAiCsp.frame_domains,
  };
  return parseCsp(getMeta(["ui", "csp"]) ?? fallback);
}

function checkToolOutcome(outcome: ToolOutcome): Finding[] {
  const fix = "Check the arguments against the tool's inputSchema, then the tool's own code.";
  if ("failure" in outcome) return [createFinding("tool-failed", outcome.failure, fix)];
  if (!outcome.result.isError) return [];
  return [
    createFinding("tool-error", `The tool's result has isError: ${getResultText(outcome.result)}`, fix),
  ];
}

export function getResultText({ content = [] }: CallToolResult): string {
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  return texts.join(" ").slice(0, 500) || "it gives no text";
}

/** Calls the tool and resolves once its resource is read, so that the widget loads while the tool runs. */
export async function startAppCall(
  server: Connection,
  listing: ToolListing,
  options: ResolvedCheckOptions,
  callOptions: CallOptions,
): Promise<AppCall> {
  const { tool, uri } = listing;
  const pendingRead = server.readResource(uri, callOptions).catch((error) => {
    return error?.code === "FEATURE_NOT_SUPPORTED"
      ? { failure: String(error.message) }
      : toToolFailure(error);
  });
  // A UI resource need not be listed.
  const resources = server.listResources(callOptions).catch(() => []);
  const outcome = server
    .callTool(tool.name, options.parameters, callOptions)
    .then((result) => ({ result }), toToolFailure);
  outcome.catch(() => {});

  const readResult = await pendingRead;
  const contents = "contents" in readResult ? readResult.contents : undefined;
  const listed = (await resources).find((resource) => resource.uri === uri);
  const findings = outcome.then((settledOutcome) => [
    ...checkToolOutcome(settledOutcome),
    ...checkFetchedApp({
      tool,
      listed,
      contents,
      result: "result" in settledOutcome ? settledOutcome.result : undefined,
    }),
  ]);
  findings.catch(() => {});
  const app = { ...listing, args: options.parameters, outcome, findings };

  if (!contents) {
    const readFinding = createUnreadableFinding(uri, String(readResult.failure), await resources);
    return { ...app, findings: Promise.resolve([readFinding, ...(await findings)]) };
  }
  const html = getResourceHtml(contents[0]);
  if (!html?.trim()) throw createNoResourceError(`The resource ${uri} holds no HTML.`);

  const getMeta = (path: string[]) =>
    getAtPath(contents, [0, "_meta", ...path]) ?? getAtPath(listed, ["_meta", ...path]);
  const permissions = getMeta(["ui", "permissions"]);
  const csp = getResourceCsp(getMeta, options.injectOpenAiCompat);
  return { ...app, document: { html, csp, permissions: isRecord(permissions) ? permissions : {} } };
}
