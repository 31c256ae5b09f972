import { json, text } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { createGuard, maskUrl } from "../../src/network/guard.ts";
import { connectToServer, type ServerTarget } from "../../src/network/mcp/connect.ts";
import { createConnectionPool } from "../../src/network/mcp/pool.ts";
import { createStdioDepotTarget, getResultText, isRunning, startHttpDepot } from "../support/depot-server.ts";
import { startLoopbackServer } from "../support/loopback.ts";

const guard = createGuard();

async function openSession(target: ServerTarget, timeoutMs?: number) {
  const session = await connectToServer(target, { guard, timeoutMs });
  onTestFinished(() => session.close());
  return session;
}

const createHttpTarget = (origin: string) => ({
  transport: "http" as const,
  url: `${origin}/mcp?key=secret`,
  trusted: true,
});
const createScriptTarget = (code: string) => ({
  transport: "stdio" as const,
  command: process.execPath,
  args: ["-e", code],
});

test.each([
  ["stdio", async () => createStdioDepotTarget()],
  ["stdio of the 2026 era alone", async () => createStdioDepotTarget("--modern")],
  ["stateless HTTP", async () => (await startHttpDepot()).target],
  ["HTTP with sessions", async () => (await startHttpDepot({ mode: "sessions" })).target],
  ["HTTP of the 2026 era alone", async () => (await startHttpDepot({ mode: "modern" })).target],
])("lists, reads and calls over %s", async (_name, startTarget) => {
  const server = await openSession(await startTarget());
  expect((await server.listTools())[0]).toMatchObject({ _meta: { ui: { resourceUri: "ui://depot/stock" } } });
  expect((await server.readResource("ui://depot/stock")).contents[0].text).toContain("<!doctype html>");
  expect(getResultText(await server.callTool("ship", { city: "Kraków" }))).toBe("Shipped to Kraków");
  await expect(server.callTool("hang", {}, { timeoutMs: 50 })).rejects.toMatchObject({ code: "TIMEOUT" });
  await expect(server.readResource("ui://depot/nowhere")).rejects.toMatchObject({ code: "SERVER_ERROR" });
});

describe("over HTTP", () => {
  test("declares the MCP Apps extension", async () => {
    let requestBody: any;
    const { origin } = await startLoopbackServer(async (request, response) => {
      requestBody = JSON.parse(await text(request));
      response.writeHead(500).end();
    });
    await expect(openSession(createHttpTarget(origin))).rejects.toThrow("HTTP 500");
    expect(requestBody.params.capabilities.extensions).toEqual({
      "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] },
    });
  });

  test("an untrusted server is checked by the guard", async () => {
    const { target, seen, origin } = await startHttpDepot();
    await expect(openSession({ ...target, trusted: false })).rejects.toThrow(`--trust-origin ${origin}`);
    expect(seen.connections).toBe(0);
  });

  test("401 asks for a token, and a token that the server echoes is redacted", async () => {
    const { target } = await startHttpDepot({ token: "quay-4711" });
    await expect(openSession(target)).rejects.toMatchObject({ code: "OAUTH_REQUIRED" });
    const server = await openSession({ ...target, headers: { Authorization: "Bearer quay-4711" } });
    await expect(server.callTool("refuse", { quote: "quay-4711" })).rejects.toThrow("No entry for ***");
  });

  test.each([
    [404, "text/plain", "The path is often /mcp"],
    [200, "text/html", "not MCP"],
    [200, "application/json", "not MCP"],
    [200, "text/event-stream", "ended its stream without a response"],
  ])(
    "reports the cause of a %i response with an invalid %s body, without quoting the body",
    async (status, type, cause) => {
      const { origin } = await startLoopbackServer((_request, response) =>
        response.writeHead(status, { "content-type": type }).end("secret"),
      );
      const error = await openSession(createHttpTarget(origin)).catch((error) => error);
      expect(error).toMatchObject({ code: "SERVER_UNREACHABLE", message: expect.stringContaining(cause) });
      expect(JSON.stringify(error)).not.toContain("secret");
    },
  );

  test("an unresponsive server times out, and a closed one is unreachable", async () => {
    const { origin, close } = await startLoopbackServer(() => {});
    await expect(openSession(createHttpTarget(origin), 100)).rejects.toMatchObject({ code: "TIMEOUT" });
    await close();
    await expect(openSession(createHttpTarget(origin))).rejects.toThrow("the connection was refused");
  });

  test("aborting a call closes its socket, so a stateless server cancels it", async () => {
    const { target, calls, cancelled } = await startHttpDepot();
    const caller = new AbortController();
    const pendingCall = (await openSession(target)).callTool("hang", {}, { signal: caller.signal });
    await expect.poll(() => calls).toEqual(["hang"]);
    caller.abort(new Error("gone"));
    await expect(pendingCall).rejects.toThrow("gone");
    await expect.poll(() => cancelled).toEqual(["hang"]);
  });

  test.each(["at once", "when resumed"])(
    "a stream that is oversized %s fails its own call, and no other",
    async (when) => {
      const oversizedEvent = `data: ${"x".repeat(33 * 2 ** 20)}`;
      let endOtherStream = () => {};
      const { origin } = await startLoopbackServer(async (request, response) => {
        const startStream = () => response.writeHead(200, { "content-type": "text/event-stream" });
        const writeOversizedEvent = () => response.on("close", () => endOtherStream()).write(oversizedEvent);
        if (request.method === "GET") return startStream() && writeOversizedEvent();
        const { id, method, params } = (await json(request)) as {
          id?: number;
          method: string;
          params: { name: string };
        };
        if (id === undefined) return response.writeHead(202).end();
        startStream().flushHeaders();
        if (method === "initialize") {
          const result = {
            protocolVersion: "2025-11-25",
            capabilities: { tools: {} },
            serverInfo: { name: "depot", version: "1" },
          };
          return response.end(`data: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
        }
        if (params.name === "other") endOtherStream = () => response.end();
        else if (response.write("id: 1\nretry: 1\ndata:\n\n") && when === "at once") writeOversizedEvent();
        else response.end();
      });
      const server = await openSession(createHttpTarget(origin));
      await Promise.all([
        expect(server.callTool("other", {})).rejects.toThrow("ended its stream without a response"),
        expect(server.callTool("huge", {})).rejects.toThrow("more than 32 MiB"),
      ]);
    },
  );

  test("an oversized response fails only its own call, and closing ends the session", async () => {
    const { target, sessions } = await startHttpDepot({ mode: "sessions" });
    const server = await openSession(target);
    await expect(server.callTool("huge", {})).rejects.toThrow("more than 32 MiB");
    expect(getResultText(await server.callTool("count", {}))).toBe("2");
    await server.close();
    await expect.poll(() => sessions.size).toBe(0);
  });
});

describe("over stdio", () => {
  test("reports why a server did not start", async () => {
    await expect(openSession({ transport: "stdio", command: "no-such-depot" })).rejects.toThrow(
      "command was not found",
    );
    await expect(openSession({ ...createStdioDepotTarget(), cwd: "no-such-directory" })).rejects.toThrow(
      "no-such-directory does not exist",
    );
    await expect(openSession(createScriptTarget("throw new Error('no manifest')"))).rejects.toThrow(
      /exited with code 1.*no manifest/s,
    );
    await expect(openSession(createScriptTarget("console.log('Listening on 3001')"))).rejects.toThrow(
      "such as --stdio",
    );
  });

  test("the error for a server that exits during a call includes its standard error", async () => {
    await expect((await openSession(createStdioDepotTarget())).callTool("exit", {})).rejects.toThrow(
      /code 3.*the pallet fell/s,
    );
  });

  test("an oversized response is refused", async () => {
    await expect((await openSession(createStdioDepotTarget())).callTool("huge", {})).rejects.toThrow(
      "more than 32 MiB",
    );
  });

  test("the child gets its own variables and none of our settings", async () => {
    process.env.VITRINE_TEST_SETTING = "secret";
    const server = await openSession({ ...createStdioDepotTarget(), env: { REGION: "north" } });
    expect(getResultText(await server.callTool("env", { name: "REGION" }))).toBe("north");
    expect(getResultText(await server.callTool("env", { name: "VITRINE_TEST_SETTING" }))).toBe("unset");
  });

  test("closing terminates a server that ignores SIGTERM, and its descendants", async () => {
    const server = await openSession(createStdioDepotTarget("--stubborn"));
    const pids = [
      Number(getResultText(await server.callTool("pid", {}))),
      Number(getResultText(await server.callTool("spawn", {}))),
    ];
    expect(pids.map(isRunning)).toEqual([true, true]);
    await server.close();
    await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  });
});

describe("the pool", () => {
  function createPool(idleTimeoutMs?: number) {
    const pool = createConnectionPool({ guard, idleTimeoutMs });
    onTestFinished(() => pool.close());
    return pool;
  }
  const getServerPid = async (server: any) => Number(getResultText(await server.callTool("pid", {})));

  test("keeps one process for each owner, and ends them on close", async () => {
    const pool = createPool();
    const pids = await Promise.all(
      ["north", "north", "south"].map((owner) =>
        getServerPid(pool.getShared(createStdioDepotTarget(), owner)),
      ),
    );
    expect(pids[0]).toBe(pids[1]);
    expect(pids[0]).not.toBe(pids[2]);
    await pool.close();
    expect(pids.filter(isRunning)).toEqual([]);
  });

  test("ends an idle process, and starts another after that or after a crash", async () => {
    const server = createPool(50).getShared(createStdioDepotTarget());
    const first = await getServerPid(server);
    await expect.poll(() => isRunning(first)).toBe(false);
    await expect(server.callTool("exit", {})).rejects.toThrow("code 3");
    expect(await getServerPid(server)).not.toBe(first);
  });

  test("renews an expired session, and the tool runs once", async () => {
    const { target, sessions, calls } = await startHttpDepot({ mode: "sessions" });
    const server = createPool().getShared(target);
    await server.listTools();
    sessions.clear();
    await server.callTool("stock", {});
    expect(calls).toEqual(["stock"]);
  });

  test("never repeats a call that was interrupted", async () => {
    const first = await startHttpDepot();
    const server = createPool().getShared(first.target);
    await server.listTools();
    const interruptedCall = server.callTool("hang", {}).catch((error) => error);
    await expect.poll(() => first.calls).toEqual(["hang"]);
    await first.close();
    const second = await startHttpDepot({ port: first.port });
    expect(await interruptedCall).toMatchObject({ code: "SERVER_UNREACHABLE" });
    await server.callTool("stock", {});
    expect(second.calls).toEqual(["stock"]);
  });

  test("an isolated connection shares no process or session, and sees a server that was replaced", async () => {
    const pool = createPool();
    const processes = [
      await pool.openIsolated(createStdioDepotTarget()),
      await pool.openIsolated(createStdioDepotTarget()),
    ];
    expect(new Set(await Promise.all(processes.map(getServerPid))).size).toBe(2);
    await Promise.all(processes.map((server) => server.close()));

    const before = await startHttpDepot({ only: ["stock"] });
    expect(await (await pool.openIsolated(before.target)).listTools()).toHaveLength(1);
    await before.close();
    await startHttpDepot({ only: ["stock", "ship"], mode: "modern", port: before.port });
    expect(await (await pool.openIsolated(before.target)).listTools()).toHaveLength(2);
  });
});

test("an invalid HTTP status is reported as SERVER_UNREACHABLE", async () => {
  const { origin } = await startLoopbackServer((_request, response) => response.writeHead(999).end("No"));
  await expect(openSession(createHttpTarget(origin))).rejects.toMatchObject({
    code: "SERVER_UNREACHABLE",
    message: expect.stringContaining("999"),
  });
});

test.each([
  ["/a&b", "/a&b"],
  ["/mcp?key=secret&v=a=b", "/mcp?key=***&v=***"],
  ["/mcp?secret&v=1", "/mcp?***&v=***"],
  ["/mcp?v=1#secret&more", "/mcp?v=***#***"],
])("the URL %s is masked as %s", (path, maskedPath) => {
  expect(maskUrl(`https://depot.example${path}`)).toBe(`https://depot.example${maskedPath}`);
});
