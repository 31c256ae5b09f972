// An MCP server of your own, whose tools answer with a widget and with a live dashboard.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { createVitrine } from "vitrine-mcp";

const stock = [
  { depot: "Antwerp", part: "Valves", units: 420 },
  { depot: "Antwerp", part: "Pumps", units: 65 },
  { depot: "Gdańsk", part: "Valves", units: 180 },
  { depot: "Gdańsk", part: "Pumps", units: 140 },
];

const server = new McpServer({ name: "warehouse", version: "1.0.0" });
const { toolMeta, widget, view } = (await createVitrine()).attach(server);

server.registerTool("show_stock", { description: "Shows all stock.", _meta: toolMeta }, (context) =>
  widget({ kind: "table", data: stock, meta: { title: "Stock" } }, context),
);

const depots = { name: "depot", label: "Depot", options: { from: "stock", field: "depot" } };
const query = {
  from: "stock",
  where: { depot: { $key: "depot" } },
  groupBy: ["part"],
  aggregate: { units: { sum: "units" } },
};
const dashboard = {
  title: "Stock by part",
  keys: { stock },
  steps: [{ id: "parts", step: "data:query", args: query }],
  layout: [
    { row: [{ widget: "form", props: { data: { fields: [depots] } } }] },
    { row: [{ widget: "chart", span: 12, props: { from: "parts" } }] },
  ],
};

server.registerTool("stock_dashboard", { description: "Charts stock by part.", _meta: toolMeta }, (context) =>
  view(dashboard, context),
);

await server.connect(new StdioServerTransport());
