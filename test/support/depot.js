// An MCP server on the official SDK, with healthy and broken apps. Run as a program, it serves stdio.
import { spawn } from "node:child_process";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const MIME_TYPE = "text/html;profile=mcp-app";

const createPage = (
  onResult,
) => `<!doctype html><html lang="en"><title>Depot</title><body><main></main><script>
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const main = document.querySelector("main");
addEventListener("message", ({ data }) => {
  if (data.id === 1 && data.result) send({ method: "ui/notifications/initialized" });
  if (data.method === "ui/resource-teardown") send({ id: data.id, result: {} });
  if (data.method === "ui/notifications/tool-result") { ${onResult} }
});
send({ id: 1, method: "ui/initialize", params: {
  appInfo: { name: "depot", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" } });
</script></body></html>`;

const STOCK = `main.innerHTML = "<h1></h1><button>Reorder</button><p></p>";
  main.firstChild.textContent = data.params.content[0].text;
  main.children[1].onclick = () => {
    main.lastChild.textContent = "Reordered";
    send({ id: 2, method: "tools/call", params: { name: "count", arguments: {} } });
  };`;

const PAGES = {
  "ui://depot/stock": createPage(STOCK),
  "ui://depot/throws": createPage(
    `main.textContent = "Crates"; data.params.structuredContent.rows.map(String);`,
  ),
};

const defineAppTool = (name, uri, extraFields) => ({
  name,
  _meta: { ui: { resourceUri: `ui://depot/${uri}` } },
  ...extraFields,
});
const readOnly = { annotations: { readOnlyHint: true } };
const city = {
  inputSchema: { type: "object", properties: { city: { type: "string" } }, required: ["city"] },
};

const TOOLS = [
  defineAppTool("stock", "stock", readOnly),
  defineAppTool("ship", "stock", city),
  defineAppTool("throws", "throws", readOnly),
  defineAppTool("lost", "nowhere"),
  defineAppTool("hang", "stock"),
  ...["count", "pid", "env", "exit", "refuse", "huge", "spawn"].map((name) => ({ name })),
].map((tool) => ({ inputSchema: { type: "object" }, ...tool }));

/** @param {{calls?: string[], cancelled?: string[], only?: string[]}} state What it records, and which tools it lists. */
export function createDepotServer({ calls = [], cancelled = [], only } = {}) {
  const server = new Server({ name: "depot", version: "1" }, { capabilities: { tools: {}, resources: {} } });
  const handlers = {
    stock: () => "12 crates in Rotterdam",
    ship: (args) => `Shipped to ${args.city}`,
    count: () => String(calls.length),
    pid: () => String(process.pid),
    env: (args) => process.env[args.name] ?? "unset",
    exit: () => process.stderr.write("the pallet fell\n", () => process.exit(3)) && new Promise(() => {}),
    hang: (_args, signal) =>
      new Promise(() => signal.addEventListener("abort", () => cancelled.push("hang"))),
    refuse: (args) => Promise.reject(new Error(`No entry for ${args.quote}`)),
    huge: () => "x".repeat(33 * 2 ** 20),
    spawn: () =>
      String(spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" }).pid),
  };
  server.setRequestHandler("tools/list", () => ({
    tools: TOOLS.filter(({ name }) => only?.includes(name) ?? true),
  }));
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    calls.push(params.name);
    const text = await (handlers[params.name] ?? handlers.stock)(params.arguments, context.mcpReq.signal);
    return { content: [{ type: "text", text }] };
  });
  server.setRequestHandler("resources/list", () => ({ resources: [] }));
  server.setRequestHandler("resources/read", ({ params: { uri } }) => {
    if (!PAGES[uri]) throw new Error("No such page");
    return { contents: [{ uri, mimeType: MIME_TYPE, text: PAGES[uri] }] };
  });
  return server;
}

if (import.meta.main) {
  const args = process.argv.slice(2);
  const only = args.filter((arg) => !arg.startsWith("--"));
  if (args.includes("--stubborn")) process.on("SIGTERM", () => {}) && setInterval(() => {}, 1000);
  serveStdio(
    () => createDepotServer({ only: only.length > 0 ? only : undefined }),
    args.includes("--modern") ? { legacy: "reject" } : {},
  );
}
