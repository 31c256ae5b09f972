import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import type { IncomingHttpHeaders } from "node:http";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { createDepotServer } from "./depot.js";
import { startLoopbackServer } from "./loopback.ts";

export const DEPOT_PATH = fileURLToPath(new URL("depot.js", import.meta.url));

export const createStdioDepotTarget = (...args: string[]) => ({
  transport: "stdio" as const,
  command: process.execPath,
  args: [DEPOT_PATH, ...args],
});

interface DepotOptions {
  mode?: "stateless" | "modern" | "sessions";
  only?: string[];
  token?: string;
  tls?: object;
  port?: number;
}

export async function startHttpDepot({
  mode = "stateless",
  only,
  token,
  ...listenOptions
}: DepotOptions = {}) {
  const state = { calls: [] as string[], cancelled: [] as string[], only };
  const requests: IncomingHttpHeaders[] = [];
  const sessions = new Map<string, WebStandardStreamableHTTPServerTransport>();
  const stateless = createMcpHandler(
    () => createDepotServer(state),
    mode === "modern" ? { legacy: "reject" } : {},
  );

  async function handleSessionRequest(request: Request) {
    const id = request.headers.get("mcp-session-id");
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport: WebStandardStreamableHTTPServerTransport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await createDepotServer(state).connect(transport);
    return transport.handleRequest(request);
  }

  const listener = getRequestListener(
    mode === "sessions" ? handleSessionRequest : (request) => stateless.fetch(request),
    {
      overrideGlobalObjects: false,
    },
  );
  const server = await startLoopbackServer((request, response) => {
    requests.push(request.headers);
    if (token && request.headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else listener(request, response);
  }, listenOptions);
  const url = `${server.origin}/mcp`;
  return {
    ...server,
    ...state,
    url,
    requests,
    sessions,
    target: { transport: "http" as const, url, trusted: true },
  };
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // In a container without an init, an orphan that has exited stays listed as a zombie.
  const status = `/proc/${pid}/status`;
  return !(existsSync(status) && /^State:\s+Z/m.test(readFileSync(status, "utf8")));
}

export const getResultText = (result: any): string => result.content[0].text;
