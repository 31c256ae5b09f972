import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const inputSchema = z.object({ text: z.string() });

/** A minimal server on the official SDK: `echo` returns its text, and `nothing` has no input. */
export function createEchoServer(tool = "echo"): McpServer {
  const server = new McpServer({ name: tool, version: "1" });
  if (tool === "nothing") server.registerTool(tool, {}, () => ({ content: [] }));
  else server.registerTool(tool, { inputSchema }, ({ text }) => ({ content: [{ type: "text", text }] }));
  return server;
}
