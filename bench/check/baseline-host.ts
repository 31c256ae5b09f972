import type { CallToolResult } from "@modelcontextprotocol/client";
import type { HostHandlers } from "../../src/browser/host/bridge.ts";
import { createHostContext } from "../../src/browser/host/context.ts";
import { mountApp } from "../../src/browser/host/mount.ts";

declare const callTool: HostHandlers["callTool"];

async function mount(src: string, result: CallToolResult): Promise<void> {
  const sandbox = "allow-scripts allow-same-origin";
  const app = mountApp(document.body, { src, sandbox, context: createHostContext("light", 1280), callTool });
  await app.sendInput({});
  await app.sendResult(result);
}

Object.assign(window, { mount });
