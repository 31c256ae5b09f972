// One table through each interface that users call, at a usual size and at ten and a hundred times that.
// It also counts what a model writes and reads.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type CallToolResult,
  Client,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { renderPage } from "vitrine-mcp";
import type { JsonObject } from "../src/common/json.ts";
import { CLI_PATH, createTempDirectory, runCli, startVitrine } from "./load.ts";
import { measureElapsedMs, measureInterleaved } from "./measure.ts";

const DATASET_DIRECTORY = "node_modules/vega-datasets/data";
const flights: JsonObject[] = JSON.parse(readFileSync(`${DATASET_DIRECTORY}/flights-20k.json`, "utf8"));

const dataDir = createTempDirectory();
const key = runCli(dataDir, ["key", "create", "--scopes", "execute"]);
const filesDirectory = createTempDirectory();
const server = await startVitrine(dataDir, ["--files", filesDirectory]);
const openClients: Client[] = [];

async function connect(transport: Transport, era: 2025 | 2026): Promise<Client> {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const versionNegotiation = era === 2026 ? { mode: { pin: "2026-07-28" } } : undefined;
  const client = new Client(
    { name: "bench", version: "1" },
    { capabilities: { extensions }, versionNegotiation },
  );
  await client.connect(transport);
  openClients.push(client);
  return client;
}

const connectHttp = (era: 2025 | 2026, results = "full") =>
  connect(new StreamableHTTPClientTransport(new URL(`/mcp?key=${key}&results=${results}`, server.url)), era);
const connectStdio = (era: 2025 | 2026) =>
  connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI_PATH, "stdio", "--data", dataDir] }),
    era,
  );

async function callTool(client: Client, name: string, args: JsonObject): Promise<CallToolResult> {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(JSON.stringify(result.content));
  return result;
}

const [full, lean] = [await connectHttp(2025), await connectHttp(2025, "lean")];
const clients = {
  "HTTP 2025": full,
  "HTTP 2026": await connectHttp(2026),
  "HTTP lean": lean,
  "stdio 2025": await connectStdio(2025),
  "stdio 2026": await connectStdio(2026),
};

for (const rowCount of [200, 2000, 20_000]) {
  const data = flights.slice(0, rowCount);
  const file = join(filesDirectory, "flights.json");
  writeFileSync(file, JSON.stringify(data));
  const mcpTimers = Object.entries(clients).map(([name, client]) => [
    name,
    () => measureElapsedMs(() => callTool(client, "render_widget", { widget: "table", data })),
  ]);
  const times: Record<string, number> = await measureInterleaved(
    {
      ...Object.fromEntries(mcpTimers),
      library: () => measureElapsedMs(() => renderPage({ kind: "table", data })),
      CLI: () =>
        measureElapsedMs(() =>
          execFileSync(process.execPath, [CLI_PATH, "render", file, "--data", dataDir], { stdio: "ignore" }),
        ),
    },
    { rounds: 5, warmUp: 2 },
  );
  console.log(
    `  a table of ${rowCount} rows: ${Object.entries(times)
      .map(([name, ms]) => `${name} ${ms.toFixed(1)} ms`)
      .join(", ")}`,
  );
}

/** A host shows the model either the text blocks or `structuredContent`. */
async function reportTokens(name: string, tool: string, args: JsonObject): Promise<void> {
  const reads = [];
  for (const [mode, client] of Object.entries({ default: full, lean })) {
    const { content, structuredContent } = await callTool(client, tool, args);
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    reads.push(
      `${mode}: text ${countTokens(text)}, structuredContent ${countTokens(JSON.stringify(structuredContent))}`,
    );
  }
  console.log(
    `  ${name}, in o200k tokens: writes ${countTokens(JSON.stringify(args))}; reads ${reads.join("; ")}`,
  );
}

const sampleRows = flights.slice(0, 50);
const columns = Object.keys(sampleRows[0] ?? {});
await reportTokens("50 rows as records", "render_widget", { widget: "table", data: sampleRows });
await reportTokens("50 rows as {columns, rows}", "render_widget", {
  widget: "table",
  data: { columns, rows: sampleRows.map(Object.values) },
});

const lines = flights.map((flight) => `${Object.values(flight)}\n`).join("");
writeFileSync(join(filesDirectory, "flights.csv"), `${columns}\n${lines.repeat(5)}`);
await reportTokens("a dashboard over 100,000 rows", "render-view", {
  steps: [
    { id: "flights", step: "file:read", args: { path: "flights.csv" } },
    {
      id: "delays",
      step: "data:query",
      args: { from: "flights", groupBy: ["origin"], aggregate: { delay: { mean: "delay" } } },
    },
  ],
  layout: [
    {
      row: [
        { widget: "chart", props: { from: "delays" } },
        { widget: "table", props: { from: "flights" } },
      ],
    },
  ],
});

await Promise.all(openClients.map((client) => client.close()));
await server.stop();
