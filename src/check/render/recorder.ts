import type { Tool } from "@modelcontextprotocol/client";
import type { Download, HostHandlers, ModelContext } from "../../browser/host/bridge.ts";
import { getErrorMessage } from "../../common/errors.ts";
import { getAtPath, type JsonObject } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import type { Connection } from "../../network/mcp/connect.ts";
import { getResultText } from "../app-call.ts";
import { createFinding, type Finding } from "../findings.ts";
import type { WidgetToolCall } from "../result.ts";
import type { TrafficTracker } from "./traffic.ts";

/** The widget's requests to the host. */
export interface Recording {
  /** The completed calls, in order of completion. */
  toolCalls: WidgetToolCall[];
  messages: string[];
  links: string[];
  downloads: Download[];
  modelContext?: ModelContext;
  viewState?: JsonObject | null;
}

export interface WidgetServices extends Pick<Connection, "readResource" | "listResources"> {
  tools: Tool[];
  callTool: NonNullable<HostHandlers["callTool"]>;
}

/** Limits the load that a looping widget puts on the server under test and on this process. */
const MAX_RECORDS = 500;

function isCallableByApps(tool: Tool): boolean {
  const visibility = getAtPath(tool, ["_meta", "ui", "visibility"]);
  if (Array.isArray(visibility)) return visibility.includes("app");
  return getAtPath(tool, ["_meta", "openai/widgetAccessible"]) !== false;
}

function checkToolAccess(name: string, tools: Tool[]): Finding | undefined {
  const tool = tools.find((candidate) => candidate.name === name);
  const messagePrefix = `The widget called the tool ${JSON.stringify(name.slice(0, 200))}`;
  if (!tool) {
    const suggestion = formatSuggestion(
      name,
      tools.map((listedTool) => listedTool.name),
    );
    const fix = `Call a listed tool, or register this one with the visibility ["app"].${suggestion}`;
    return createFinding("unknown-tool", `${messagePrefix}, which the server does not list.`, fix);
  }
  if (isCallableByApps(tool)) return undefined;
  const fix = 'Add "app" to the tool\'s _meta.ui.visibility.';
  return createFinding("model-only-tool", `${messagePrefix}, which only the model may call.`, fix);
}

/** Creates the host's request handlers, which record each request and enforce tool visibility. */
export function createRecorder(
  services: WidgetServices,
  traffic: TrafficTracker,
  reportFinding: (finding: Finding) => void,
) {
  const recording: Recording = { toolCalls: [], messages: [], links: [], downloads: [] };
  let callCount = 0;

  function appendEntries<Entry>(list: Entry[], ...entries: Entry[]): void {
    if (list.length < MAX_RECORDS) list.push(...entries);
  }

  function trackRequest<Value>(
    name: string,
    detail: string,
    sendRequest: () => Promise<Value>,
  ): Promise<Value> {
    if (++callCount > MAX_RECORDS) {
      const message = `The widget made more than ${MAX_RECORDS} calls, and the rest were refused.`;
      reportFinding(
        createFinding(
          "log-flood",
          message,
          "Look for a call in a loop or in an effect that triggers itself.",
        ),
      );
      return Promise.reject(new Error(message));
    }
    return sendRequest().finally(traffic.begin("tool", name, detail));
  }

  async function callTool(name: string, args: JsonObject) {
    const startTime = performance.now();
    const accessFinding = checkToolAccess(name, services.tools);
    function recordOutcome(outcome: { result?: unknown; error?: string }): void {
      const ok = outcome.error === undefined;
      recording.toolCalls.push({
        name,
        args,
        ok,
        ...outcome,
        elapsedMs: Math.round(performance.now() - startTime),
      });
      if (ok) return;
      const message = `The widget's call to ${JSON.stringify(name)} failed: ${outcome.error}`;
      reportFinding(
        accessFinding ??
          createFinding("widget-call-failed", message, "Check the arguments that the widget sends."),
      );
    }
    try {
      if (accessFinding) throw Object.assign(new Error(accessFinding.message), { code: -32000 });
      const result = await services.callTool(name, args);
      recordOutcome(result.isError ? { result, error: getResultText(result) } : { result });
      return result;
    } catch (error) {
      recordOutcome({ error: getErrorMessage(error) });
      throw error;
    }
  }

  const handlers: HostHandlers = {
    callTool: (name, args) => trackRequest(name, JSON.stringify(args), () => callTool(name, args)),
    listTools: () => services.tools.filter(isCallableByApps),
    readResource: (uri) => trackRequest(uri, "", () => services.readResource(uri)),
    listResources: () => trackRequest("resources/list", "", () => services.listResources()),
    openLink: (url) => appendEntries(recording.links, url),
    sendMessage: (text) => appendEntries(recording.messages, text),
    download: (files) => appendEntries(recording.downloads, ...files),
    updateModelContext: (modelContext) => Object.assign(recording, { modelContext }),
    saveState: (viewState) => Object.assign(recording, { viewState }),
  };
  return { recording, handlers };
}
