// The usual way to render an MCP App headlessly: a browser for each render, and screenshots until they stop changing.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { chromium, type Page } from "playwright-core";
import { getAtPath } from "../../src/common/json.ts";

/** The host page's script: the official bridge, bundled ahead of the measurement. */
export const HOST_SCRIPT = ".cache/bench/baseline-host.js";

async function serveDocuments(widget: string) {
  const host = `<!doctype html><body><script type="module">${readFileSync(HOST_SCRIPT, "utf8")}</script>`;
  const server = createServer((request, response) => {
    response
      .setHeader("content-type", "text/html; charset=utf-8")
      .end(request.url === "/widget" ? widget : host);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}

async function waitForStableScreenshot(page: Page, blank: Buffer): Promise<void> {
  await page.waitForLoadState("networkidle", { timeout: 2000 }).catch(() => {});
  let previous = await page.screenshot();
  for (const deadline = Date.now() + 8000; Date.now() < deadline;) {
    await sleep(150);
    const next = await page.screenshot();
    if (next.equals(previous) && !next.equals(blank)) return;
    previous = next;
  }
}

/** Returns the widget's ARIA snapshot. */
export async function renderByLaunching(url: string, name: string, executablePath: string): Promise<string> {
  const client = new Client({ name: "baseline", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const tool = (await client.listTools()).tools.find((candidate) => candidate.name === name);
  const result = await client.callTool({ name, arguments: {} });
  const resource = await client.readResource({
    uri: String(getAtPath(tool, ["_meta", "ui", "resourceUri"])),
  });
  const documents = await serveDocuments(String(getAtPath(resource, ["contents", 0, "text"])));

  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.exposeFunction("callTool", (name: string, args = {}) =>
      client.callTool({ name, arguments: args }),
    );
    await page.goto(`http://127.0.0.1:${documents.port}/`);
    const blank = await page.screenshot();
    await page.evaluate(`mount("http://localhost:${documents.port}/widget", ${JSON.stringify(result)})`);
    await waitForStableScreenshot(page, blank);
    return await page.frameLocator("iframe").locator("body").ariaSnapshot();
  } finally {
    await Promise.all([browser.close(), client.close()]);
    documents.close();
  }
}
