// Relays the frame's tool calls for a client that is authorized by a view's id alone.
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { ViewLink } from "../../app/context.ts";
import { createLinkScopeError } from "../../app/links.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Settings } from "../../config/settings.ts";
import { VIEW_TOOL } from "../../widgets/scene.ts";
import type { Tool, ToolContext } from "./tool.ts";

/** Returns the tools that the frame calls on a view, each with the arguments that are relayed beside `viewId`. */
export function getViewToolArguments({ refreshToolName }: Settings): ReadonlyMap<string, string[]> {
  return new Map([
    [VIEW_TOOL, ["revision", "live", "query", "part"]],
    [refreshToolName, ["keys"]],
    ["execute_action", ["widget", "action", "args", "at", "item", "cell"]],
    ["load_image", ["url"]],
  ]);
}

/** Calls `tool` on `args.viewId`, which defaults to the link's view. The tool's use case enforces `context.link`. */
export async function callViewTool(
  tool: Tool,
  { viewId, ...args }: JsonObject,
  context: ToolContext & { link: ViewLink },
): Promise<CallToolResult> {
  const relayedNames = getViewToolArguments(context.services.settings).get(tool.name);
  if (!relayedNames) throw createLinkScopeError();
  const relayedArgs = Object.fromEntries(
    Object.entries(args).filter(([name]) => relayedNames.includes(name)),
  );
  return tool.call({ ...relayedArgs, viewId: viewId ?? context.link.viewId }, context);
}
