// A small MCP App to check: a tool that shows a warehouse's stock, and one that only its widget may call.
import { readFile } from "node:fs/promises";
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const uri = "ui://stock/view.html";
const mimeType = "text/html;profile=mcp-app";
let crates = 12;

function getStock() {
  return { content: [{ type: /** @type {const} */ ("text"), text: `${crates} crates in stock` }] };
}

serveStdio(() => {
  const server = new McpServer({ name: "stock", version: "1.0.0" });
  server.registerResource("view", uri, { mimeType }, async () => ({
    contents: [{ uri, mimeType, text: await readFile(new URL("view.html", import.meta.url), "utf8") }],
  }));
  server.registerTool(
    "show-stock",
    { annotations: { readOnlyHint: true }, _meta: { ui: { resourceUri: uri } } },
    getStock,
  );
  server.registerTool(
    "reorder",
    { inputSchema: z.object({ count: z.int().min(1) }), _meta: { ui: { visibility: ["app"] } } },
    ({ count }) => {
      crates += count;
      return getStock();
    },
  );
  return server;
});
