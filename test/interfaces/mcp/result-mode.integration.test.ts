import { randomUUID } from "node:crypto";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, test } from "vitest";
import { createVitrine, type VitrineOptions } from "vitrine-mcp";
import { createTempDirectory, registerCleanup } from "../../support/cleanup.ts";
import { CLI_PATH, callTool } from "../../support/server.ts";

const ERAS = ["2025", "2026"];
const CARD = { widget: "card", data: { title: "Hello" } };
const dataDir = createTempDirectory();

async function createReplica(options: VitrineOptions = {}) {
  const vitrine = await createVitrine({ dataDir, logLevel: "error", ...options });
  registerCleanup(() => vitrine.close());
  return vitrine;
}

const replicas = [await createReplica(), await createReplica()];

async function connectClient(transport: Transport, name: string, era = "2025") {
  const options = era === "2026" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
  const client = new Client({ name, version: "1" }, options);
  await client.connect(transport);
  registerCleanup(() => client.close());
  return client;
}

/** Sends consecutive requests to different servers. */
function createRoundRobinTransport(query = "", servers = replicas) {
  let requestCount = 0;
  return new StreamableHTTPClientTransport(new URL(`http://127.0.0.1/mcp${query}`), {
    fetch: (url, init) => servers[requestCount++ % servers.length].fetch(new Request(url, init)),
  });
}

function getResultMode({ structuredContent }: any) {
  expect("digest" in structuredContent).not.toBe("tree" in structuredContent);
  return "digest" in structuredContent ? "lean" : "full";
}

describe.each(ERAS)("in the %s era", (era) => {
  test.each([
    ["claude-code", "lean"],
    ["openai-mcp", "lean"],
    ["openai-mcp (ChatGPT)", "lean"],
    ["codex-mcp-client", "lean"],
    ["Visual Studio Code", "lean"],
    ["Visual Studio Code - Insiders", "lean"],
    ["copilot-cli", "lean"],
    ["claude-ai", "full"],
    ["cursor-vscode", "full"],
    ["claude-code-proxy", "full"],
  ])("%s gets %s results from every replica", async (name, expectedMode) => {
    const client = await connectClient(createRoundRobinTransport(), name, era);
    expect(getResultMode(await callTool(client, "render_widget", CARD))).toBe(expectedMode);
    const streamed = await client.callTool({ name: "render_widget", arguments: CARD }, { onprogress() {} });
    expect(getResultMode(streamed)).toBe(expectedMode);
  });

  test.each([
    ["auto", "?results=full", "claude-code", "full"],
    ["auto", "?results=lean", "other", "lean"],
    ["full", "", "claude-code", "full"],
    ["full", "?results=auto", "claude-code", "lean"],
    ["lean", "?results=auto", "other", "full"],
  ] as const)("the setting %s with %j gives %s %s results", async (results, query, name, expectedMode) => {
    const transport = createRoundRobinTransport(query, [await createReplica({ results })]);
    const client = await connectClient(transport, name, era);
    expect(getResultMode(await callTool(client, "render_widget", CARD))).toBe(expectedMode);
  });

  test("stdio gives a working link to a lean host only", async () => {
    const [leanResult, fullResult] = await Promise.all(
      ["claude-code", "other"].map(async (name) => {
        const command = {
          command: process.execPath,
          args: [CLI_PATH, "stdio", "--data", createTempDirectory()],
        };
        return callTool(
          await connectClient(new StdioClientTransport(command), name, era),
          "render_widget",
          CARD,
        );
      }),
    );
    expect([leanResult, fullResult].map(getResultMode)).toEqual(["lean", "full"]);
    expect((await fetch(leanResult.structuredContent.viewUrl)).status).toBe(200);
    expect(fullResult.structuredContent.viewUrl).toBeUndefined();
  });

  test("the frame's calls return their data through a lean host", async () => {
    const client = await connectClient(createRoundRobinTransport(), "openai-mcp", era);
    const layout = [{ row: [{ widget: "markdown", props: { from: "greeting" } }] }];
    const rendered = await callTool(client, "render-view", { keys: { greeting: "First text" }, layout });
    const { viewId } = rendered.structuredContent;
    expect((await callTool(client, "get_view", { viewId })).structuredContent.text).toContain("First text");
    const refreshed = await callTool(client, "refresh-view", { viewId, keys: { greeting: "Second text" } });
    expect(JSON.stringify(refreshed._meta)).toContain("Second text");
    expect((await callTool(client, "preview_widget", CARD)).structuredContent).toHaveProperty("tree");
  });
});

test.each([
  ["ui", "already displayed"],
  ["text", "wg-card"],
])("a session id of the form %s.<uuid> gets full results", async (prefix, expectedText) => {
  const request = new Request("http://127.0.0.1/mcp", {
    method: "POST",
    headers: { "content-type": "application/json", "mcp-session-id": `${prefix}.${randomUUID()}` },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "render_widget", arguments: CARD },
    }),
  });
  const { result } = (await (await replicas[0].fetch(request)).json()) as any;
  expect(getResultMode(result)).toBe("full");
  expect(result.content[0].text).toContain(expectedText);
});

test("an unknown result mode is rejected with the valid ones", async () => {
  await expect(connectClient(createRoundRobinTransport("?results=slim"), "other")).rejects.toThrow(
    "auto, full, lean",
  );
});

test.each([
  ["claude-code", "lean"],
  ["other", "full"],
])("attach gives %s %s results", async (name, expectedMode) => {
  const server = new McpServer({ name: "embedder", version: "1" });
  const { toolMeta, widget } = replicas[0].attach(server);
  server.registerTool("show", { _meta: toolMeta }, (context) => widget({ kind: "card", data: {} }, context));
  const [clientTransport, serverTransport] = InMemoryTransport.createLinkedPair();
  await server.connect(serverTransport);
  expect(getResultMode(await callTool(await connectClient(clientTransport, name), "show"))).toBe(
    expectedMode,
  );
});
