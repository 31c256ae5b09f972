import { ProtocolError, ProtocolErrorCode, type RequestId, Server } from "@modelcontextprotocol/server";
import { createAppContext } from "../../app/context.ts";
import { assertRequestSize } from "../../app/input.ts";
import type { Services } from "../../app/services.ts";
import { version } from "../../common/assets.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { truncateText } from "../../common/text.ts";
import { createFrameResource, FRAME_URI_PATTERN } from "../../views/frame-resource.ts";
import { handleToolRequest, type Peer } from "./peer.ts";
import { pageTemplate, readExamplePage } from "./resources.ts";
import { toToolDefinition } from "./tool.ts";
import { createTools } from "./tools/index.ts";

const INSTRUCTIONS = `Vitrine shows data to the user as interactive tables, charts and dashboards.
- For data that you already hold, call render_widget.
- For data in a file or on another server, call describe_data, then render-view once. Compute every figure in a data:sql step (DuckDB), never by hand. Write a filter as ($x IS NULL OR col = $x), where x is a form field's name.
- For a figure that you need without showing it, call query_data.
The user already sees what is rendered, so do not repeat its rows. Pass on any note that changes a figure.`;

/** `getPeer` returns the sender of the request with the given id. */
export type CreateServer = (getPeer: (id: RequestId) => Peer) => Server;

/** The HTTP transport creates a server for each request, so the definitions that they share are built once. */
export function createServerFactory(services: Services): CreateServer {
  const tools = createTools(services.settings);
  const { text, ...frame } = createFrameResource(services.settings);
  const toolListings = [...tools.values()].map((tool) => ({
    scope: tool.scope,
    definition: toToolDefinition(tool, frame.uri),
  }));
  const info = { name: "vitrine", title: "Vitrine", version };
  const options = { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS };

  return (getPeer) => {
    const server = new Server(info, options);

    server.setRequestHandler("tools/list", (_request, { mcpReq }) => {
      const { scopes } = getPeer(mcpReq.id);
      const visibleListings = toolListings.filter(({ scope = "read" }) => scopes.includes(scope));
      return { tools: visibleListings.map(({ definition }) => definition) };
    });

    server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }, context) => {
      const tool = tools.get(name);
      if (!tool) {
        const message = `There is no tool "${truncateText(name, 80)}".${formatSuggestion(name, tools.keys())}`;
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
      }
      const peer = getPeer(context.mcpReq.id);
      return handleToolRequest({ services, peer, server }, context, (toolContext) => {
        // Over HTTP the body was measured before it was read.
        if (!context.http) assertRequestSize(args, tool.maxDepth);
        return tool.call(args, toolContext);
      });
    });

    server.setRequestHandler("resources/list", () => ({
      resources: [{ name: "mcp-app-html", title: "Vitrine view", ...frame }],
    }));
    server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [pageTemplate] }));
    server.setRequestHandler("resources/read", async ({ params: { uri } }, { mcpReq }) =>
      FRAME_URI_PATTERN.test(uri)
        ? { contents: [{ ...frame, uri, text }] }
        : readExamplePage(createAppContext(services, await getPeer(mcpReq.id).getCaller()), uri),
    );
    return server;
  };
}
