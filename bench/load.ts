// Servers under load, each in a process of its own.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import autocannon from "autocannon";

export const CLI_PATH = "dist/cli.js";
const CONNECTION_COUNT = 32;

export interface ServerProcess {
  /** The origin. */
  url: string;
  child: ChildProcess;
  stop(): Promise<void>;
}

export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), "vitrine-bench-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Runs a Node program until it prints the origin that it listens on. */
export async function startProgram(args: string[], env: NodeJS.ProcessEnv = {}): Promise<ServerProcess> {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.once("exit", () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    const url = line.match(/http:\/\/[^\s/]+/)?.[0];
    if (!url) continue;
    child.stdout.resume();
    return { url, child, stop: async () => void (child.kill() && (await once(child, "exit"))) };
  }
  throw new Error(`${args.join(" ")} ended before it listened.`);
}

/** Runs a `vitrine` command on a store, and returns its stdout. */
export function runCli(dataDir: string, args: string[], env: NodeJS.ProcessEnv = {}): string {
  const options = {
    encoding: "utf8",
    env: { ...process.env, ...env, VITRINE_DATA: dataDir },
    stdio: "pipe",
  } as const;
  return execFileSync(process.execPath, [CLI_PATH, ...args], options).trim();
}

export function startVitrine(
  dataDir: string,
  args: string[] = [],
  env: NodeJS.ProcessEnv = {},
): Promise<ServerProcess> {
  return startProgram([CLI_PATH, "serve", "--port", "0", ...args], { ...env, VITRINE_DATA: dataDir });
}

export interface ToolCall {
  name: string;
  args: unknown;
  key?: string;
  era?: 2025 | 2026;
}

/** Returns the HTTP request of one tool call, from a client that supports MCP Apps. */
export function createToolRequest({ name, args, key, era = 2025 }: ToolCall) {
  const ui = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
  const isModernEra = era === 2026;
  const _meta = isModernEra
    ? {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": ui,
      }
    : undefined;
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    "mcp-protocol-version": isModernEra ? "2026-07-28" : "2025-11-25",
    ...(isModernEra && { "mcp-method": "tools/call", "mcp-name": name }),
    ...(key && { "x-api-key": key }),
  };
  const body = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name, arguments: args, _meta },
  });
  return { method: "POST" as const, headers, body };
}

/** Every response must contain `expected` and not be an error, so that a fast failure is never counted. */
export async function runLoadTest(url: string, call: ToolCall, { seconds = 2, expected = '"result"' } = {}) {
  const result = await autocannon({
    url: `${url}/mcp`,
    ...createToolRequest(call),
    connections: CONNECTION_COUNT,
    duration: seconds,
    verifyBody: (body) => String(body).includes(expected) && !String(body).includes('"isError":true'),
  });
  const failureCount = result.errors + result.non2xx + result.mismatches;
  if (failureCount > 0) throw new Error(`${failureCount} calls of ${call.name} failed.`);
  return { perSecond: result.requests.total / result.duration, p99Ms: result.latency.p99 };
}

const clientInfo = { name: "bench", version: "1" };
const handshakeMessages = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

/** Measures a stdio server from its start to its answer to `tools/list`. */
export async function measureToolListMs(args: string[]): Promise<number> {
  const start = performance.now();
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.write(handshakeMessages.join(""));
  for await (const line of createInterface(child.stdout)) {
    if (JSON.parse(line).result?.tools?.length > 0) {
      const ms = performance.now() - start;
      child.stdin.end();
      await once(child, "exit");
      return ms;
    }
  }
  throw new Error(`${args.join(" ")} listed no tools.`);
}
