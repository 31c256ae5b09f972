// The 2026 protocol: each request carries its client's capabilities and info.
import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Peer } from "../peer.ts";
import type { CreateServer } from "../server.ts";

export function createModernHandler(createServer: CreateServer) {
  const peers = new WeakMap<Request, Peer>();

  function createPeerServer(peer: Peer | undefined) {
    if (!peer) throw new Error("A request reached the MCP handler without its peer.");
    return createServer(() => peer);
  }
  const handler = createMcpHandler(
    ({ requestInfo }) => createPeerServer(requestInfo && peers.get(requestInfo)),
    {
      legacy: "reject",
    },
  );

  return (request: Request, peer: Peer, body: unknown): Promise<Response> => {
    peers.set(request, peer);
    return handler.fetch(request, { parsedBody: body });
  };
}
