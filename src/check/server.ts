import type { CallToolResult, Client, Tool } from "@modelcontextprotocol/client";
import type { Csp } from "../browser/host/csp.ts";
import { getErrorMessage, Refusal } from "../common/errors.ts";
import { getAtPath, getOwn, type JsonObject } from "../common/json.ts";
import type { AddressGuard } from "../network/guard.ts";
import {
  type CallOptions,
  type Connection,
  connectToServer,
  type ServerTarget,
} from "../network/mcp/connect.ts";

/**
 * The MCP server to check.
 *
 * - A URL or a `ServerTarget`: each check opens and closes its own connection.
 * - A function: called once the check has its permit. The check closes the connection that it returns.
 * - A `Client` of the official SDK or a `Connection`: owned by the caller, and left open.
 *
 * @example
 * const server: Server = { transport: "stdio", command: "node", args: ["server.js"] };
 */
export type Server =
  string | URL | ServerTarget | Client | Connection | ((options: CallOptions) => Promise<Connection>);

export interface ServerLease {
  connection: Connection;
  /** Whether the server runs on this machine and the operator specified it. */
  isLocal: boolean;
  release(): Promise<void>;
}

/** An in-process result can contain values that JSON cannot represent. */
const roundTripJson = (result: CallToolResult): CallToolResult => JSON.parse(JSON.stringify(result));

function adaptClient(client: Client): Connection {
  const toRequestOptions = (options?: CallOptions) => ({
    signal: options?.signal,
    timeout: options?.timeoutMs,
  });
  const toUncachedOptions = (options?: CallOptions) => ({
    ...toRequestOptions(options),
    cacheMode: "bypass" as const,
  });
  const throwRefusal = (error: unknown) => {
    const code = getAtPath(error, ["code"]);
    if (code === "REQUEST_TIMEOUT")
      throw new Refusal("TIMEOUT", { message: getErrorMessage(error), cause: error });
    throw new Refusal(typeof code === "number" ? "SERVER_ERROR" : "SERVER_UNREACHABLE", {
      message: getErrorMessage(error),
      cause: error,
    });
  };
  return {
    listTools: (options) =>
      client.listTools({}, toUncachedOptions(options)).then(({ tools }) => tools, throwRefusal),
    listResources: (options) =>
      client.listResources({}, toUncachedOptions(options)).then((page) => page.resources, throwRefusal),
    readResource: (uri, options) =>
      client.readResource({ uri }, toUncachedOptions(options)).catch(throwRefusal),
    callTool: (name, args, options) =>
      client.callTool({ name, arguments: args }, toRequestOptions(options)).then(roundTripJson, throwRefusal),
    close: async () => {},
  };
}

export function isConnected(server: Server): server is Client | Connection {
  return typeof server === "object" && "callTool" in server;
}

export async function acquireServer(
  server: Server,
  guard: AddressGuard,
  options: CallOptions,
): Promise<ServerLease> {
  if (typeof server === "string" || server instanceof URL) {
    return acquireServer({ transport: "http", url: String(server), trusted: true }, guard, options);
  }
  if (typeof server === "function") {
    const connection = await server(options);
    return { connection, isLocal: false, release: () => connection.close() };
  }
  if (isConnected(server)) {
    const connection = "getServerCapabilities" in server ? adaptClient(server) : server;
    return { connection, isLocal: false, release: async () => {} };
  }
  const connection = await connectToServer(server, { ...options, guard });
  const { isTrustedLocalServer } = await import("../network/address.ts");
  return { connection, isLocal: isTrustedLocalServer(server), release: connection.close };
}

/**
 * The parameter of `createLocalApp`.
 *
 * @example
 * const app: LocalApp = { html, result: { content: [] }, tools: { refresh: () => ({ content: [] }) } };
 */
export interface LocalApp {
  /** The widget's complete HTML document. */
  html: string;
  /** The result of the tool `app`, or a function of its arguments that returns it. */
  result: CallToolResult | ((args: JsonObject) => CallToolResult | Promise<CallToolResult>);
  /** Handlers of the tools that the widget may call, by tool name. Default: none. */
  tools?: Record<string, (args: JsonObject) => CallToolResult | Promise<CallToolResult>>;
  /** The resource's `_meta.ui.csp`. Default: none, which blocks all requests. */
  csp?: Csp;
}

/**
 * Creates an in-memory server for a widget that has no MCP server. Its app tool is named `app`.
 *
 * @param app - The widget's HTML, its tool result and the tools that it may call.
 * @returns A connection that needs no closing.
 * @example
 * const server = createLocalApp({ html, result: { content: [], structuredContent: { count: 12 } } });
 * const result = await checkApp(server, { toolName: "app" });
 */
export function createLocalApp({ html, result, tools = {}, csp }: LocalApp): Connection {
  const uri = "ui://local/app.html";
  const handlers = { ...tools, app: typeof result === "function" ? result : () => result };
  const createToolDefinition = (name: string): Tool => ({
    name,
    inputSchema: { type: "object" },
    _meta: { ui: name === "app" ? { resourceUri: uri } : { visibility: ["app"] } },
  });
  return {
    listTools: async () => Object.keys(handlers).map(createToolDefinition),
    listResources: async () => [],
    readResource: async () => ({
      contents: [
        { uri, mimeType: "text/html;profile=mcp-app", text: html, _meta: { ui: csp ? { csp } : {} } },
      ],
    }),
    async callTool(name, args) {
      try {
        const handler = getOwn(handlers, name);
        if (!handler) throw new Error(`There is no tool "${name}".`);
        return roundTripJson(await handler(args));
      } catch (error) {
        throw new Refusal("SERVER_ERROR", { message: getErrorMessage(error), cause: error });
      }
    },
    close: async () => {},
  };
}
