// The host page's script for the frame benchmark.
import type { CallToolResult } from "@modelcontextprotocol/client";
import { createHostContext } from "../src/browser/host/context.ts";
import { mountApp } from "../src/browser/host/mount.ts";

/** Returns the milliseconds from mounting the app at `src` until it posts "shown". */
async function timeMount(src: string, result: CallToolResult): Promise<number> {
  const start = performance.now();
  const app = mountApp(document.body, { src, context: createHostContext("light", 800) });
  const shown = new Promise<void>((resolve) => {
    addEventListener("message", ({ data }) => data === "shown" && resolve());
  });
  app.sendInput({});
  app.sendResult(result);
  await shown;
  const elapsedMs = performance.now() - start;
  await app.unmount();
  return elapsedMs;
}

Object.assign(window, { timeMount });
