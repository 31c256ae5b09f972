import type { CallToolResult, ReadResourceResult, Resource, Tool } from "@modelcontextprotocol/client";

/**
 * How to reach an MCP server: a Streamable HTTP `url`, or a `command` to spawn. A spawned server gets basic
 * variables such as `PATH` and `HOME`, plus `env`. `cwd` defaults to the current working directory.
 *
 * @example
 * const local: ServerTarget = { transport: "stdio", command: "node", args: ["server.js"] };
 * const remote: ServerTarget = { transport: "http", url: "https://mcp.example.com/mcp", trusted: false };
 */
export type ServerTarget =
  | {
      transport: "http";
      url: string;
      headers?: Record<string, string>;
      /** Whether `url` may use plain http or a private address. Set it only for a URL from the operator. */
      trusted: boolean;
    }
  | { transport: "stdio"; command: string; args?: string[]; env?: Record<string, string>; cwd?: string };

export interface CallOptions {
  signal?: AbortSignal | undefined;
  /** The timeout of each request, in milliseconds. Default 30,000. */
  timeoutMs?: number | undefined;
}

/**
 * A connection to an MCP server of either protocol era. Nothing is cached, and lists and resources are returned
 * unvalidated, so that they can be checked. An aborted call rejects with its signal's reason. Any other failure is
 * a `Refusal`: `SERVER_UNREACHABLE`, `OAUTH_REQUIRED`, `TIMEOUT`, `FEATURE_NOT_SUPPORTED`, or `SERVER_ERROR` for
 * an error response (`details.rpcCode`) or a malformed result.
 *
 * @example
 * const connection: Connection = createLocalApp({ html, result: { content: [] } });
 * const tools = await connection.listTools({ timeoutMs: 5000 });
 */
export interface Connection {
  listTools(options?: CallOptions): Promise<Tool[]>;
  listResources(options?: CallOptions): Promise<Resource[]>;
  readResource(uri: string, options?: CallOptions): Promise<ReadResourceResult>;
  callTool(name: string, args: Record<string, unknown>, options?: CallOptions): Promise<CallToolResult>;
  /** Resolves once a stdio server's processes have exited. */
  close(): Promise<void>;
}

export interface Session extends Connection {
  isOpen(): boolean;
  /** Whether the server has state for this connection: a process, or an HTTP session. */
  isStateful(): boolean;
}
