// Servers under test, in this process or as the built CLI, and the official client to connect to them.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Command } from "commander";
import { createServices } from "../../src/app/services.ts";
import { addSettingOptions, getSettings, serveOptions } from "../../src/interfaces/cli/options.ts";
import { startHttpListener } from "../../src/interfaces/http/listen.ts";
import { createHttpApp } from "../../src/interfaces/http-app.ts";
import { createTempDirectory, registerCleanup } from "./cleanup.ts";
import { createOperator } from "./operator.ts";

export const CLI_PATH = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

type Env = Record<string, string>;

/** Returns this process's environment plus `env`, with a new data directory unless `env` names one. */
function createEnvironment(env: Env = {}): Env & { VITRINE_DATA: string } {
  return { ...(process.env as Env), ...env, VITRINE_DATA: env.VITRINE_DATA ?? createTempDirectory() };
}

interface RunOptions {
  input?: string | Buffer;
  env?: Env;
  cwd?: string;
}

export async function runCli(args: string[], { input, env, cwd }: RunOptions = {}) {
  const child = spawn(process.execPath, [CLI_PATH, ...args], { env: createEnvironment(env), cwd });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return { stdout, stderr, code: code as number };
}

export interface ClientOptions {
  key?: string;
  era?: "2025" | "2026";
  /** Whether the client declares support for MCP Apps. The default is true. */
  ui?: boolean;
  lean?: boolean;
}

async function connectClient(transport: any, { era = "2025", ui = true }: ClientOptions) {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: ui ? { extensions } : {},
      ...(era === "2026" && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    },
  );
  await client.connect(transport);
  registerCleanup(() => client.close());
  return client;
}

export function connectHttpClient(origin: string, options: ClientOptions = {}) {
  const url = new URL(options.lean ? "/mcp?results=lean" : "/mcp", origin);
  const headers: Env = options.key ? { "x-api-key": options.key } : {};
  return connectClient(new StreamableHTTPClientTransport(url, { requestInit: { headers } }), options);
}

export function connectStdioClient(args: string[] = [], options: ClientOptions & { env?: Env } = {}) {
  const command = {
    command: process.execPath,
    args: [CLI_PATH, "stdio", ...args],
    env: createEnvironment(options.env),
  };
  return connectClient(new StdioClientTransport(command), options);
}

export async function stopProcess(child: ChildProcess, signal: NodeJS.Signals = "SIGTERM") {
  if (child.exitCode !== null || child.signalCode !== null) return child.exitCode;
  child.kill(signal);
  return (await once(child, "exit"))[0];
}

function createTestServer(url: string, env: ReturnType<typeof createEnvironment>) {
  const { VITRINE_DATA: dataDir, VITRINE_DATABASE_URL: databaseUrl, VITRINE_SECRET_KEY: secretKey } = env;
  return {
    url,
    dataDir,
    ...createOperator(url, {
      dataDir,
      databaseUrl: databaseUrl || undefined,
      secretKey: secretKey || undefined,
    }),
    /** Runs a CLI command on the same store. */
    cli: (args: string[], options: RunOptions = {}) =>
      runCli(args, { ...options, env: { ...env, ...options.env } }),
    client: (options?: ClientOptions) => connectHttpClient(url, options),
  };
}

export type TestServer = ReturnType<typeof createTestServer>;

/**
 * Starts a server in this process, on a free port and a new store. It stops when the test file ends.
 * @param args The flags of `vitrine serve`.
 */
export async function startServer(args: string[] = []): Promise<TestServer> {
  const env = createEnvironment();
  const command = addSettingOptions(new Command().exitOverride(), serveOptions);
  command.parse(["--port", "0", "--data", env.VITRINE_DATA, "--log-level", "error", ...args], {
    from: "user",
  });
  const settings = getSettings(command);
  const services = await createServices(settings);
  registerCleanup(() => services.close());
  const listener = await startHttpListener(createHttpApp(services), settings);
  registerCleanup(() => listener.close());
  await services.store.facts.set("url", settings.publicUrl ?? listener.url);
  return createTestServer(listener.url, env);
}

/** Like `startServer`, but runs `vitrine serve`: for tests of its output, signals, environment or event loop. */
export async function spawnServer(args: string[] = [], options: { env?: Env } = {}) {
  const env = createEnvironment(options.env);
  const child = spawn(process.execPath, [CLI_PATH, "serve", "--port", "0", ...args], { env });
  registerCleanup(() => stopProcess(child));
  let output = "";
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (chunk) => {
      output += chunk;
      const url = output.match(/(http:\/\/\S+)\/mcp/)?.[1];
      if (url) resolve(url);
    });
  }
  child.on("close", () => reject(new Error(`The server exited before it listened:\n${output}`)));
  return {
    ...createTestServer(await promise, env),
    process: child,
    /** Returns its stdout and stderr so far. */
    output: () => output,
  };
}

export type SpawnedServer = Awaited<ReturnType<typeof spawnServer>>;

export function callTool(client: Client, name: string, args: Record<string, unknown> = {}): Promise<any> {
  return client.callTool({ name, arguments: args });
}

/** Parses the JSON in the first text block of `result`: a listing, or an error. */
export function parseResultJson(result: any) {
  return JSON.parse(result.content[0].text);
}
