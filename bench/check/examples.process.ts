// Serves each official example at /<name>, on loopback, in the stateless way that its own program does.
import { serve } from "@hono/node-server";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { examples } from "./examples.ts";

const modules = new Map<string, { createServer(): { connect(transport: unknown): Promise<void> } }>();
for (const { name } of examples)
  modules.set(`/${name}`, await import(`@modelcontextprotocol/server-${name}`));

async function fetch(request: Request): Promise<Response> {
  const server = modules.get(new URL(request.url).pathname)?.createServer();
  if (!server || request.method !== "POST") return new Response(null, { status: 405 });
  const transport = new WebStandardStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  return transport.handleRequest(request);
}

serve({ fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(`http://127.0.0.1:${port}`));
