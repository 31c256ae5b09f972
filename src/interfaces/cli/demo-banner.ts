// What `serve --demo` prints: one command to try for each job.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import { resolveAssetPath } from "../../common/assets.ts";

/** Returns the command that runs this installation from the current directory. */
function getCommandName(): string {
  const path = relative(process.cwd(), resolveAssetPath("cli.js"));
  if (!path.startsWith("..") && existsSync("package.json") && !path.includes("node_modules"))
    return `node ${path}`;
  return process.env.npm_command === "exec" ? "npx vitrine-mcp" : "vitrine";
}

const CHART_EXAMPLE = {
  widget: "chart",
  meta: { title: "Orders by weekday" },
  data: {
    columns: ["day", "orders"],
    rows: [
      ["Mon", 42],
      ["Tue", 57],
      ["Wed", 51],
      ["Thu", 68],
      ["Fri", 74],
    ],
  },
};

const DASHBOARD_EXAMPLE = {
  keys: { "orders:customerId": "c-1" },
  steps: [
    { id: "customer", step: "orders:resolve-customer" },
    { id: "orders", step: "orders:list-customer-orders" },
  ],
  layout: [
    {
      row: [
        { widget: "orders:kpi", span: 5 },
        { widget: "orders:table", span: 7 },
      ],
    },
  ],
};

export function formatDemoBanner(url: string): string {
  const formatCurlCommand = (name: string, args: object) => {
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: args },
    });
    return `curl -s '${url}/mcp?results=lean' -H 'content-type: application/json' -d '${body}'`;
  };
  const card = JSON.stringify({ widget: "card", data: { title: "Hello" } });
  return `
Try it from another terminal. The first two answers end in a viewUrl: open that in your browser.

Show a chart:
  ${formatCurlCommand("render_widget", CHART_EXAMPLE)}

Compose a dashboard:
  ${formatCurlCommand("render-view", DASHBOARD_EXAMPLE)}

Check an MCP App, here Vitrine's own:
  ${getCommandName()} check --tool render_widget --args '${card}' ${url}/mcp
`;
}
