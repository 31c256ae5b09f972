import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { createToolRequest } from "../../../bench/load.ts";
import { registerCleanup } from "../../support/cleanup.ts";
import { resolveProjectPath } from "../../support/dashboards.ts";
import {
  createFullScopeKey,
  fetchStatus,
  fetchToolResult,
  formatPostHeaders,
  postToolCall,
  runCliOnStore,
  sendPartialRequest,
  startBlockingApi,
  startServerOnStore,
} from "../../support/deployment.ts";
import { CLI_PATH, stopProcess } from "../../support/server.ts";
import { createSqliteOptions, toStoreEnvironment } from "../../support/store.ts";

function listProcesses() {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" })
    .trim()
    .split("\n");
  const allProcesses = lines.map((line) => line.trim().split(/\s+/));
  return allProcesses
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , ...commandParts]) => ({
      pid: +pid,
      parent: +parent,
      command: commandParts.join(" "),
    }));
}

function listDescendants(pid: number, allProcesses = listProcesses()) {
  return allProcesses
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...listDescendants(child.pid, allProcesses)]);
}

const filterRunning = (candidates: { pid: number }[]) =>
  listProcesses().filter(({ pid }) => candidates.some((each) => each.pid === pid));

/** Creates a store with a stdio server and an action that blocks until it is released. */
async function createFixture() {
  const [location, api] = [await createSqliteOptions(), await startBlockingApi()];
  await runCliOnStore(location, ["import", api.actionFile]);
  await runCliOnStore(location, [
    "server",
    "add",
    "stock",
    "--",
    process.execPath,
    resolveProjectPath("examples/check/server.js"),
  ]);
  const stock = { id: "stock", step: "mcp:call", args: { server: "stock", tool: "show-stock" } };
  return { location, api, view: { ...api.view, steps: [stock, ...api.view.steps] } };
}

describe.skipIf(process.platform === "win32")("SIGTERM", () => {
  test("completes an in-flight call, rejects new connections, and leaves no browser or child server", async () => {
    const { location, api, view } = await createFixture();
    const key = await createFullScopeKey(location);
    const { url, process: server } = await startServerOnStore(location, api.trust);
    const checkResult = await fetchToolResult(url, key, "check_app", {
      serverId: "stock",
      toolName: "show-stock",
    });
    expect(checkResult.isError).toBeUndefined();
    const inFlight = postToolCall(url, key, "render-view", view);
    await expect.poll(api.waiting).toBe(1);
    const listCommands = () =>
      listDescendants(server.pid)
        .map(({ command }) => command)
        .join("\n");
    await expect.poll(listCommands).toContain("check/server.js");
    expect(listCommands()).toContain("--user-data-dir");
    const children = listDescendants(server.pid);

    const stopped = stopProcess(server);
    await expect.poll(() => fetchStatus(`${url}/readyz`).catch(() => "refused")).toBe("refused");
    api.release();

    const response = await inFlight;
    expect(response.headers.get("connection")).toBe("close");
    const { result }: any = await response.json();
    expect(result.structuredContent.viewId).toBeDefined();
    expect(JSON.stringify(result)).toMatch(/12 crates.*Released/s);
    expect(await stopped).toBe(0);
    await expect.poll(() => filterRunning(children)).toEqual([]);
  });

  // The drain timeout is 60 s, so an exit within this test's timeout shows that none of these connections delayed it.
  test("does not wait for a connection without a complete request", { timeout: 55_000 }, async () => {
    const { url, process: server } = await startServerOnStore(await createSqliteOptions());
    for (const requestPrefix of ["", "GET /hea", `${formatPostHeaders("Content-Length: 99")}{`])
      await sendPartialRequest(url, requestPrefix);
    const { headers, body } = createToolRequest({ name: "", args: {}, era: 2026 });
    const { _meta } = JSON.parse(body).params;
    const method = "subscriptions/listen";
    const subscription = await fetch(`${url}/mcp`, {
      method: "POST",
      headers: { ...headers, "mcp-method": method },
      body: JSON.stringify({
        jsonrpc: "2.0",
        id: 1,
        method,
        params: { _meta, notifications: { toolsListChanged: true } },
      }),
    });
    expect(subscription.status).toBe(200);
    subscription.text().catch(() => {});
    expect(await stopProcess(server)).toBe(0);
  });

  test.each(["SIGTERM", "the end of its input"])(
    "stdio completes an in-flight call after %s",
    async (trigger) => {
      const { location, api, view } = await createFixture();
      const server = spawn(process.execPath, [CLI_PATH, "stdio", ...api.trust], {
        env: { ...process.env, ...toStoreEnvironment(location) },
      });
      registerCleanup(() => stopProcess(server));
      const [output, exit] = [text(server.stdout), once(server, "exit")];
      server.stdin.write(`${createToolRequest({ name: "render-view", args: view, era: 2026 }).body}\n`);
      await expect.poll(api.waiting).toBe(1);
      await expect.poll(() => listDescendants(server.pid)).not.toEqual([]);
      const children = listDescendants(server.pid);

      if (trigger === "SIGTERM") server.kill();
      else server.stdin.end();
      setTimeout(api.release, 300);

      expect(await output).toMatch(/12 crates.*Released/s);
      expect(await exit).toEqual([0, null]);
      await expect.poll(() => filterRunning(children)).toEqual([]);
    },
  );
});
