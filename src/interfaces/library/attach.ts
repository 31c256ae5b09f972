import type { CallToolResult, McpServer, ServerContext } from "@modelcontextprotocol/server";
import { z } from "zod";
import { renderDashboard } from "../../app/dashboards.ts";
import type { Services } from "../../app/services.ts";
import { renderWidget } from "../../app/widgets.ts";
import { type Caller, SCOPES } from "../../auth/permissions.ts";
import type { JsonObject } from "../../common/json.ts";
import { toJsonValue } from "../../common/json-value.ts";
import type { ViewParams } from "../../dashboards/params.ts";
import { createFrameResource, createFrameToolMeta } from "../../views/frame-resource.ts";
import { handleToolRequest, type Peer } from "../mcp/peer.ts";
import { createRunResult } from "../mcp/results/dashboard.ts";
import { getRenderOptions } from "../mcp/results/view.ts";
import { createWidgetResult } from "../mcp/results/widget.ts";
import { runToolCall, type ToolContext, toToolDefinition } from "../mcp/tool.ts";
import { createTools } from "../mcp/tools/index.ts";
import { callViewTool, getViewToolArguments } from "../mcp/view-tools.ts";
import type { WidgetInput } from "./render.ts";

/**
 * Lets the tools of your own MCP server return widgets and dashboards. `Vitrine.attach` creates it.
 * @example
 * const { toolMeta, widget } = vitrine.attach(server);
 * server.registerTool("show_stock", { _meta: toolMeta }, (context) => widget({ kind: "table", data: stock }, context));
 */
export interface Attachment {
  /** The `_meta` for each of your tools that returns a widget or a dashboard. */
  toolMeta: JsonObject;
  /**
   * Creates a tool result that displays one widget. Invalid input yields an error result.
   * @param input The widget. Dates and BigInts in it are converted to JSON.
   * @param context The last argument of your tool's handler, for cancellation and the client's capabilities.
   * @example
   * return widget({ kind: "metrics", data: [{ label: "Units", value: 420 }] }, context);
   */
  widget(input: WidgetInput, context: ServerContext): Promise<CallToolResult>;
  /**
   * Runs a dashboard, and creates a tool result that displays it. Invalid input yields an error result.
   * @param input The dashboard's keys, steps and layout.
   * @param context The last argument of your tool's handler, for cancellation, progress and the client's capabilities.
   * @example
   * return view({ keys: { stock }, layout: [{ row: [{ widget: "table", props: { from: "stock" } }] }] }, context);
   */
  view(input: ViewParams, context: ServerContext): Promise<CallToolResult>;
}

const frameArgumentsSchema = z.looseObject({ viewId: z.string() });

/** Converts `input` to the JSON in which it is stored and sent, so that a database driver's dates and BigInts work. */
function normalizeInput<Input>(input: Input): Input {
  return JSON.parse(JSON.stringify(toJsonValue(input)));
}

/** Applications often create a server for each request, so the definitions that those share are built once. */
export function createAttachFunction(
  services: Services,
  getCaller: () => Promise<Caller>,
): (server: McpServer) => Attachment {
  const { settings } = services;
  const { text, uri, ...frame } = createFrameResource(settings);
  const peer: Peer = {
    scopes: SCOPES,
    getCaller,
    resultMode: settings.results,
    getViewUrl: async () => undefined,
  };
  const tools = createTools(settings);
  const frameTools = [...getViewToolArguments(settings).keys()]
    .flatMap((name) => tools.get(name) ?? [])
    .map((tool) => {
      const { title, description, annotations, _meta } = toToolDefinition(tool, uri);
      return { tool, config: { title, description, annotations, _meta, inputSchema: frameArgumentsSchema } };
    });

  return (server) => {
    function handleRequest(
      request: ServerContext | undefined,
      run: (context: ToolContext) => Promise<CallToolResult>,
    ) {
      if (!request?.mcpReq)
        throw new Error("Pass your tool handler's last argument on, as in widget(input, context).");
      return handleToolRequest({ services, peer, server: server.server }, request, run);
    }

    server.registerResource("vitrine-view", uri, frame, () => ({ contents: [{ uri, text, ...frame }] }));
    // The clients of `server` have no Vitrine key, so each call is restricted to the view whose id it presents.
    for (const { tool, config } of frameTools) {
      server.registerTool(tool.name, config, (args, request) => {
        const link = { viewId: args.viewId, isReadOnly: false };
        return handleRequest(request, (context) => callViewTool(tool, args, { ...context, link }));
      });
    }

    return {
      toolMeta: createFrameToolMeta(uri),
      widget(input, request) {
        const { kind, ...fields } = normalizeInput(input);
        return handleRequest(request, (context) =>
          runToolCall(context, { name: "render_widget", worksWithoutStore: true }, async () => {
            const view = await renderWidget(context, {
              widget: kind,
              ...fields,
              ...getRenderOptions(context),
            });
            return createWidgetResult(context, view);
          }),
        );
      },
      view(input, request) {
        const params = normalizeInput(input);
        return handleRequest(request, (context) =>
          runToolCall(context, { name: "render-view" }, () =>
            createRunResult(context, renderDashboard(context, { ...params, ...getRenderOptions(context) })),
          ),
        );
      },
    };
  };
}
