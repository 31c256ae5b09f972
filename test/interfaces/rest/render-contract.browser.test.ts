// The render endpoint under its default settings, against servers with unusual behaviour.
import { getRequestListener } from "@hono/node-server";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { startHttpDepot } from "../../support/depot-server.ts";
import { startOrigin } from "../../support/frame-fixtures.ts";
import { createAppHtml } from "../../support/mcp-app.ts";
import { createErrorResponse, createRestClient } from "../../support/rest-api.ts";
import { spawnServer } from "../../support/server.ts";

const mimeType = "text/html;profile=mcp-app";
const NOISY = `console.warn("minor"); console.error("x".repeat(3000));
  await fetch("https://api.example.invalid/a").catch(() => {}); show("Hi")`;
const ITEMS: Record<string, object> = {
  plain: { text: createAppHtml({ onResult: 'show(innerWidth + " wide, " + typeof window.openai)' }) },
  blob: { blob: Buffer.from(createAppHtml({ body: "Łódź" })).toString("base64") },
  noisy: { text: createAppHtml({ onResult: NOISY }) },
  misfit: { text: createAppHtml({ body: "Hi" }) },
  empty: { text: "" },
};
const tools = Object.keys(ITEMS).map((name) => ({
  name,
  inputSchema: { type: "object" as const },
  _meta: { ui: { resourceUri: `ui://quay/${name}` } },
}));

/** Creates a server that lists one tool on each page. */
function createPagedServer() {
  const server = new Server({ name: "quay", version: "1" }, { capabilities: { tools: {}, resources: {} } });
  server.setRequestHandler("tools/list", ({ params }): any => {
    const page = Number(params?.cursor ?? 0);
    return { tools: [tools[page]], nextCursor: page + 1 < tools.length ? String(page + 1) : undefined };
  });
  server.setRequestHandler("tools/call", ({ params }) => ({
    content: [{ type: "text", text: `Ran ${params.name}` }],
  }));
  server.setRequestHandler("resources/read", ({ params: { uri } }): any => ({
    contents: [{ uri, mimeType, ...ITEMS[uri.replace("ui://quay/", "")] }],
  }));
  return server;
}

const server = await spawnServer(["--demo"]);
const registerServer = (id: string, url: string) => server.addServer(id, url);
async function serveAndRegister(id: string, factory: () => Server) {
  const handler = createMcpHandler(factory);
  // The SDK would not send a result that violates the protocol, so the response is modified afterwards.
  async function handleRequest(request: Request) {
    const response = await handler.fetch(request);
    return new Response((await response.text()).replace('"Ran misfit"', "7") || null, response);
  }
  await registerServer(
    id,
    await startOrigin(getRequestListener(handleRequest, { overrideGlobalObjects: false })),
  );
}
await serveAndRegister("quay", createPagedServer);
const createApiClient = async () => createRestClient(server, await server.createKey("check"));
const api = await createApiClient();

test("a clean render is 1280 by 800, timed, and lists no errors or requests", async () => {
  const startedAt = Date.now();
  const { body } = await api.render("quay", { toolName: "plain", includeScreenshot: true });
  expect(body).toMatchObject({
    snapshot: { mode: "a11y", tree: expect.stringContaining("1280 wide, undefined"), elements: [] },
    screenshot: { mimeType: "image/png" },
  });
  const png = Buffer.from(body.screenshot.base64, "base64");
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([1280, 800]);
  const { renderMs, totalMs } = body.timings;
  expect([renderMs, totalMs, body.snapshot.capturedAt].every(Number.isInteger)).toBe(true);
  expect([0 < renderMs, renderMs <= totalMs, startedAt <= body.snapshot.capturedAt]).toEqual([
    true,
    true,
    true,
  ]);
  expect([body.consoleErrors, body.blockedRequests]).toEqual([undefined, undefined]);
});

test("injectOpenAiCompat defines window.openai", async () => {
  const { body } = await api.render("quay", { toolName: "plain", injectOpenAiCompat: true });
  expect(body.snapshot.tree).toContain("wide, object");
});

test("a tool on a later page renders, from HTML that comes as a blob", async () => {
  expect((await api.render("quay", { toolName: "blob" })).body.snapshot.tree).toContain("Łódź");
});

test("errors and blocked requests are reported on a widget that rendered", async () => {
  const { body } = await api.render("quay", { toolName: "noisy" });
  expect(body).toMatchObject({ status: "rendered", blockedRequests: ["https://api.example.invalid/a"] });
  expect(body.consoleErrors[0]).toHaveLength(2000);
  expect(body.consoleErrors).not.toContain("minor");
});

test("a result that breaks the protocol is a render_error", async () => {
  expect((await api.render("quay", { toolName: "misfit" })).body).toMatchObject({
    status: "render_error",
    ok: false,
  });
});

test("a resource with no HTML, and a server with no tools, are 422", async () => {
  await serveAndRegister("bare", () => new Server({ name: "bare", version: "1" }, { capabilities: {} }));
  for (const id of ["quay", "bare"]) {
    expect(await api.render(id, { toolName: "empty" })).toMatchObject(
      createErrorResponse(422, "FEATURE_NOT_SUPPORTED"),
    );
  }
});

test("the demo registers a server that renders", async () => {
  const request = { toolName: "render_widget", parameters: { widget: "card", data: { depth: "16 m" } } };
  expect((await api.render("demo", request)).body).toMatchObject({
    ok: true,
    snapshot: { tree: expect.stringContaining("16 m") },
  });
});

test("an unknown project is 404, and a key that is revoked or has lost its account is 401", async () => {
  const plain = { toolName: "plain" };
  expect(await api.send("POST", "/projects/lost/servers/quay/widgets/render", plain)).toMatchObject(
    createErrorResponse(404, "NOT_FOUND"),
  );
  await server.addAccount("gone");
  const keys = [await server.createKey("check"), await server.createKey("check", { account: "gone" })];
  await server.revokeKey(keys[0]);
  await server.cli(["account", "remove", "gone"]);
  for (const key of keys) {
    expect(await createRestClient(server, key).render("quay", plain)).toMatchObject(
      createErrorResponse(401, "UNAUTHORIZED"),
    );
  }
});

test("a key has a burst of ten, and then waits a second for the next", async () => {
  const limitedClient = await createApiClient();
  const responses = [];
  do responses.push(await limitedClient.render("absent", { toolName: "plain" }));
  while (responses.at(-1).status === 404);
  expect(responses.length).toBeGreaterThan(10);
  expect([responses.at(-1).body.code, responses.at(-1).headers.get("retry-after")]).toEqual([
    "RATE_LIMITED",
    "1",
  ]);
});

test("four renders run at once and a fifth is refused, and none leaves a session behind", async () => {
  const [depot, busyClient, abortController] = [
    await startHttpDepot({ mode: "sessions" }),
    await createApiClient(),
    new AbortController(),
  ];
  await registerServer("depot", depot.url);
  expect((await busyClient.render("depot", { toolName: "stock" })).status).toBe(200);
  await expect.poll(() => depot.sessions.size).toBe(0);

  const pendingRenders = [1, 2, 3, 4].map(() =>
    busyClient.render("depot", { toolName: "hang" }, abortController.signal),
  );
  await expect.poll(() => depot.calls).toHaveLength(5);
  expect(await busyClient.render("depot", { toolName: "stock" })).toMatchObject(
    createErrorResponse(429, "RATE_LIMITED"),
  );
  abortController.abort();
  await Promise.allSettled(pendingRenders);
  await expect.poll(() => depot.sessions.size).toBe(0);
});

test("a check of Vitrine itself finds nothing, and runs no tool that needs arguments", async () => {
  const { stdout } = await server.cli(["check", `${server.url}/mcp`]);
  expect(stdout).toMatch(/render-view {2}not run.*0 errors, 0 warnings/s);
});

test("a session reports its expiry, and an assertion counts the calls that its client remembers", async () => {
  const { send } = await createApiClient();
  const { body } = await send("POST", "/api/mcp/widget-session", { serverId: "quay", toolName: "plain" });
  expect(body).toMatchObject({
    mountedWidgetId: expect.any(String),
    viewport: { width: 1280, height: 800 },
    idleTimeoutMs: 300_000,
    expiresAt: expect.any(Number),
  });
  const step = { kind: "assert", assertion: { type: "widgetToolCalled", toolName: "count" } };
  const request = { step, priorWidgetToolCalls: [{ name: "count", args: {}, ok: true }] };
  const session = `/api/mcp/widget-session/${body.sessionId}`;
  expect((await send("POST", `${session}/scripted-step`, request)).body).toMatchObject({
    step,
    ok: true,
    followUps: [],
  });
});

test("without a widget, the snapshot is empty and has a reason", async () => {
  await registerServer("sparse", (await startHttpDepot()).url);
  expect(
    (await (await createApiClient()).render("sparse", { toolName: "lost" })).body.snapshot,
  ).toMatchObject({
    tree: "",
    elements: [],
    note: "no_rendered_widget",
  });
});

test("an endless tool list is abandoned after 50 pages", async () => {
  let pageCount = 0;
  await serveAndRegister("endless", () => {
    const endless = createPagedServer();
    endless.setRequestHandler("tools/list", () => ({ tools: [], nextCursor: String(++pageCount) }));
    return endless;
  });
  const response = await (await createApiClient()).render("endless", { toolName: "plain" });
  expect([response, pageCount]).toMatchObject([createErrorResponse(502, "SERVER_UNREACHABLE"), 50]);
});
