import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createToolRequest } from "../../bench/load.ts";
import { issueApiKey } from "../../src/auth/keys.ts";
import { SCOPES } from "../../src/auth/permissions.ts";
import type { StoreOptions } from "../../src/store/store.ts";
import { createTempDirectory, registerCleanup } from "./cleanup.ts";
import { startHttpServer } from "./mcp-app.ts";
import { runCli, spawnServer } from "./server.ts";
import { openTestStore, toStoreEnvironment } from "./store.ts";

export const createCardInput = (title: string) => ({ widget: "card", data: { title } });

export const startServerOnStore = (storeOptions: StoreOptions, args: string[] = [], env = {}) =>
  spawnServer(args, { env: { ...toStoreEnvironment(storeOptions), ...env } });

/** Creates a key with every scope for the account `name`, which is added unless it is the owner. */
export async function createFullScopeKey(storeOptions: StoreOptions, name = "owner") {
  const store = openTestStore(storeOptions);
  const account = await (name === "owner" ? store.accounts.getByName(name) : store.accounts.add(name));
  const { key } = await issueApiKey(store, account.id, { scopes: SCOPES });
  await store.close();
  return key;
}

/** Runs a command that must succeed, and returns its stdout. */
export async function runCliOnStore(storeOptions: StoreOptions, args: string[], input?: string) {
  const { code, stdout, stderr } = await runCli(args, { env: toStoreEnvironment(storeOptions), input });
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

export function writeTempFile(name: string, content: string | Buffer) {
  const file = join(createTempDirectory(), name);
  writeFileSync(file, content);
  return file;
}

/** Sends a tool call as a single HTTP request with no session, as a load balancer forwards it. */
export function postToolCall(
  url: string,
  key: string | undefined,
  name: string,
  args: unknown,
  headers = {},
) {
  const request = createToolRequest({ name, args, key });
  return fetch(`${url}/mcp`, { ...request, headers: { ...request.headers, ...headers } });
}

export async function fetchToolResult(
  url: string,
  key: string | undefined,
  name: string,
  args: unknown = {},
) {
  const body: any = await (await postToolCall(url, key, name, args)).json();
  if (!body.result) throw new Error(JSON.stringify(body));
  return body.result;
}

export const fetchStatus = async (url: string) => (await fetch(url)).status;

/** Starts an API that does not respond until `release` is called. The action `held` calls it. */
export async function startBlockingApi() {
  const pendingResponses: (() => void)[] = [];
  const api = await startHttpServer((_request, response) => {
    pendingResponses.push(() =>
      response.setHeader("content-type", "application/json").end('{"title":"Released"}'),
    );
  });
  registerCleanup(api.close);
  const action = { name: "held", definition: { kind: "http", method: "GET", url: `${api.origin}/held` } };
  return {
    trust: ["--trust-origin", api.origin],
    actionFile: writeTempFile("held.json", JSON.stringify(action)),
    view: {
      steps: [{ id: "answer", step: "action:run", args: { action: "held" } }],
      layout: [{ row: [{ widget: "card", props: { from: "answer" } }] }],
    },
    waiting: () => pendingResponses.length,
    release: () => pendingResponses.splice(0).map((respond) => respond()),
  };
}

/** Sends `requestPrefix` and leaves the connection open. */
export async function sendPartialRequest(url: string, requestPrefix: string) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
  registerCleanup(() => socket.destroy());
  let received = "";
  socket.setEncoding("utf8").on("data", (chunk) => {
    received += chunk;
  });
  const closed = new Promise<string>((resolve) => socket.on("close", () => resolve(received)));
  await once(socket, "connect");
  socket.write(requestPrefix);
  return { socket, closed, received: () => received };
}

export const formatPostHeaders = (framing: string) =>
  `POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n${framing}\r\n\r\n`;
