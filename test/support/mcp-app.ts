import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type CheckResult, createLocalApp, type LocalApp } from "../../src/check/index.ts";

/** A minimal MCP Apps client. A test's script may define `onResult`, and call `ask` and `notify`. */
const CLIENT_SCRIPT = `
  const heard = [], waiting = new Map();
  let host, lastId = 0;
  const notify = (method, params) => parent.postMessage({ jsonrpc: "2.0", method, params }, "*");
  const ask = (method, params) => new Promise((resolve, reject) => {
    waiting.set(++lastId, { resolve, reject });
    parent.postMessage({ jsonrpc: "2.0", id: lastId, method, params }, "*");
  });
  const call = (name, args = {}) => ask("tools/call", { name, arguments: args });
  const show = (html) => { document.querySelector("main").innerHTML = html; };
  addEventListener("message", ({ data }) => {
    if (!data.method) return data.error ? waiting.get(data.id).reject(data.error) : waiting.get(data.id).resolve(data.result);
    heard.push(data);
    if (data.method === "ui/notifications/tool-result") window.onResult?.(data.params);
    window.onHeard?.(data);
  });
  const hello = { protocolVersion: "2026-01-26", appInfo: { name: "test", version: "1" }, appCapabilities: {} };
  const connect = async () => { host = await ask("ui/initialize", hello); notify("ui/notifications/initialized"); };
  const reportHeight = () => new ResizeObserver(() => notify("ui/notifications/size-changed", {
    height: Math.ceil(document.documentElement.getBoundingClientRect().height),
  })).observe(document.documentElement);
`;

export interface TestAppOptions extends Partial<Omit<LocalApp, "html">> {
  body?: string;
  /** Script that runs when the tool result arrives, with `result` in scope. */
  onResult?: string;
  /** Script that runs on load. The default performs the handshake. */
  start?: string;
}

export const createToolResult = (structuredContent: Record<string, unknown>) => ({
  content: [{ type: "text" as const, text: "Done" }],
  structuredContent,
});

export function createAppHtml({ body = "", onResult = "", start = "connect()" }: TestAppOptions): string {
  const script = `${CLIENT_SCRIPT} window.onResult = async (result) => { ${onResult} }; ${start}`;
  return `<!doctype html><html lang="en"><body><main>${body}</main><script>${script}</script></body></html>`;
}

export function createTestApp(options: TestAppOptions) {
  return createLocalApp({
    result: createToolResult({ city: "Lisbon" }),
    ...options,
    html: createAppHtml(options),
  });
}

export function getFindingCodes({ findings }: Pick<CheckResult, "findings">, severity = "error"): string[] {
  return [
    ...new Set(findings.filter((finding) => finding.severity === severity).map(({ code }) => code)),
  ].sort();
}

export async function startHttpServer(handler: RequestListener) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as { port: number };
  return {
    server,
    port,
    origin: `http://127.0.0.1:${port}`,
    close: () => server.close().closeAllConnections(),
  };
}
