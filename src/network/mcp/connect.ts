import { truncateText } from "../../common/text.ts";
import type { ServerTarget, Session } from "./connection.ts";
import type { ConnectOptions } from "./session.ts";

export type { CallOptions, Connection, ServerTarget } from "./connection.ts";

/** Opens a session with `target`. The MCP client is loaded at first use. */
export async function connectToServer(target: ServerTarget, options: ConnectOptions): Promise<Session> {
  options.signal?.throwIfAborted();
  // The server process starts while the MCP client loads, which takes about the same time.
  const serverProcess =
    target.transport === "stdio"
      ? (await import("./server-process.ts")).spawnServerProcess(target)
      : undefined;
  const { openSession } = await import("./session.ts");
  return openSession(target, options, serverProcess);
}

const RESERVED_HEADERS =
  /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|mcp-session-id)$/i;

/** Returns the reason why a header cannot be sent to an MCP server, if any. The reason never contains `value`. */
export function findHeaderProblem(name: string, value: string): string | undefined {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "A header's name is one word, as in X-Api-Key.";
  if (RESERVED_HEADERS.test(name)) return `The header ${name} is set by the connection itself.`;
  if (/[^\t -~\x80-\xff]/.test(value)) {
    return `The value of the header ${truncateText(name, 80)} contains a line break or a character that HTTP does not allow.`;
  }
  return undefined;
}
