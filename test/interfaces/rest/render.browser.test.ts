import { beforeAll, expect, test } from "vitest";
import { DEPOT_PATH, startHttpDepot } from "../../support/depot-server.ts";
import { startLoopbackServer } from "../../support/loopback.ts";
import {
  clickReorderStep,
  createErrorResponse,
  createRestClient,
  type RestClient,
} from "../../support/rest-api.ts";
import { callTool, parseResultJson, type SpawnedServer, spawnServer } from "../../support/server.ts";

let server: SpawnedServer;
let key: string;
let api: RestClient;
let serverCount = 0;

async function registerServer(url: string, targetServer = server): Promise<string> {
  const id = `depot-${++serverCount}`;
  await targetServer.addServer(id, url);
  return id;
}

beforeAll(async () => {
  server = await spawnServer(["--check-burst", "1000", "--check-concurrency", "1"]);
  key = await server.createKey("check,manage");
  api = createRestClient(server, key);
  await server.addServer("depot", DEPOT_PATH);
});

test("by default the response has a verdict and a snapshot, and no screenshot", async () => {
  const { status, body } = await api.send("POST", "/projects/default/servers/depot/widgets/render", {
    toolName: "stock",
    unknown: 1,
  });
  expect(status).toBe(200);
  expect(body).toMatchObject({
    status: "rendered",
    ok: true,
    findings: [],
    resourceUri: "ui://depot/stock",
    bridgeInitialized: true,
  });
  expect(body.snapshot.tree).toContain("12 crates in Rotterdam");
  expect(body.snapshot.elements).toMatchObject([clickReorderStep.target]);
  expect(Object.keys(body)).not.toContain("screenshot");
});

test("parameters, viewport, steps and the screenshot all take effect, and the tool runs once", async () => {
  const depot = await startHttpDepot();
  const { body } = await api.render(await registerServer(depot.url), {
    toolName: "ship",
    parameters: { city: "Ghent" },
    includeSnapshot: false,
    includeScreenshot: true,
    viewport: { width: 400, height: 300 },
    steps: [
      clickReorderStep,
      { kind: "assert", assertion: { type: "textVisible", text: "Shipped to Ghent" } },
    ],
  });
  expect(body).toMatchObject({
    ok: true,
    steps: [{ ok: true }, { ok: true }],
    widgetToolCalls: [{ name: "count" }],
  });
  expect(body.snapshot).toBeUndefined();
  const png = Buffer.from(body.screenshot.base64, "base64");
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([400, 300]);
  expect(depot.calls).toEqual(["ship", "count"]);
});

test("a broken app is a 200 that is not ok", async () => {
  expect(await api.render("depot", { toolName: "throws" })).toMatchObject({
    status: 200,
    body: { ok: false, findings: [{ code: "uncaught-error" }] },
  });
  expect(await api.render("depot", { toolName: "lost" })).toMatchObject({
    status: 200,
    body: { status: "resource_read_failed" },
  });
});

test.each(
  [
    ["{", "not JSON"],
    [[], "Expected object"],
    [{}, '"toolName" is required'],
    [{ toolName: "stock", parameters: [] }, '"parameters"'],
    [{ toolName: "stock", viewport: { width: 8193 } }, '"viewport.width"'],
    [{ toolName: "stock", steps: [{ kind: "click", target: {} }] }, '"steps.0.target"'],
    [`{"toolName": "stock", "parameters": {"a": ${"[".repeat(9000)}${"]".repeat(9000)}}}`, "levels deep"],
  ].map(([body, expectedText]) => ({ body, expectedText })),
)("400 contains $expectedText", async ({ body, expectedText }) => {
  const response = await api.render("depot", body);
  expect(response).toMatchObject(createErrorResponse(400, "VALIDATION_ERROR"));
  expect(response.body.message).toContain(expectedText);
});

test("401, 403 and 404 distinguish keys and accounts", async () => {
  const stock = { toolName: "stock" };
  await server.addAccount("harbour");
  const otherAccountClient = createRestClient(
    server,
    await server.createKey("check", { account: "harbour" }),
  );
  expect(await createRestClient(server).render("depot", stock)).toMatchObject(
    createErrorResponse(401, "UNAUTHORIZED"),
  );
  expect(await createRestClient(server, "sk_wrong").render("depot", stock)).toMatchObject(
    createErrorResponse(401, "UNAUTHORIZED"),
  );
  expect(
    await createRestClient(server, await server.createKey("manage")).render("depot", stock),
  ).toMatchObject(createErrorResponse(403, "FORBIDDEN"));
  expect(await otherAccountClient.render("depot", stock)).toMatchObject(
    createErrorResponse(404, "NOT_FOUND"),
  );
  expect(await api.render("de%00pot", stock)).toMatchObject(createErrorResponse(404, "NOT_FOUND"));
  const protectedDepot = await startHttpDepot({ token: "quay-4711" });
  expect(await api.render(await registerServer(protectedDepot.url), stock)).toMatchObject(
    createErrorResponse(401, "OAUTH_REQUIRED"),
  );
});

test("422 comes without running the tool", async () => {
  const depot = await startHttpDepot();
  const id = await registerServer(depot.url);
  for (const toolName of ["count", "stok"]) {
    expect(await api.render(id, { toolName })).toMatchObject(
      createErrorResponse(422, "FEATURE_NOT_SUPPORTED"),
    );
  }
  expect(depot.calls).toEqual([]);
});

test("502 for a server that is gone, speaks no MCP, or was registered on a private address", async () => {
  const site = await startLoopbackServer((_request, response) => response.end("<html>"));
  const id = await registerServer(site.origin);
  expect(await api.render(id, { toolName: "stock" })).toMatchObject(
    createErrorResponse(502, "SERVER_UNREACHABLE"),
  );
  await site.close();
  expect(await api.render(id, { toolName: "stock" })).toMatchObject(
    createErrorResponse(502, "SERVER_UNREACHABLE"),
  );

  const depot = await startHttpDepot();
  const { body } = await api.send("POST", "/projects/default/servers", { name: "private", url: depot.url });
  const response = await api.render(body.id, { toolName: "stock" });
  expect([response.status, depot.seen.connections]).toEqual([502, 0]);
  expect(response.body.message).toContain(`--trust-origin ${depot.origin}`);
});

test("504 at the server's own deadline, and 403 once it is disabled", async () => {
  const id = await registerServer((await startHttpDepot()).url);
  await api.send("PATCH", `/projects/default/servers/${id}`, { timeout: 500 });
  expect(await api.render(id, { toolName: "hang" })).toMatchObject(createErrorResponse(504, "TIMEOUT"));
  await api.send("PATCH", `/projects/default/servers/${id}`, { enabled: false });
  expect(await api.render(id, { toolName: "stock" })).toMatchObject(createErrorResponse(403, "FORBIDDEN"));
});

test("a full pool is a 429, and a caller that disconnects frees its slot and cancels the call", async () => {
  const depot = await startHttpDepot({ mode: "sessions" });
  const id = await registerServer(depot.url);
  const abortController = new AbortController();
  const pendingRender = api.render(id, { toolName: "hang" }, abortController.signal).catch(() => {});
  await expect.poll(() => depot.calls).toEqual(["hang"]);
  const requests = depot.sessions.size;
  const rejectedResponse = await api.render(id, { toolName: "stock" });
  expect([rejectedResponse.status, rejectedResponse.headers.get("retry-after"), depot.sessions.size]).toEqual(
    [429, "1", requests],
  );
  abortController.abort();
  await pendingRender;
  await expect.poll(() => depot.cancelled).toEqual(["hang"]);
  await expect.poll(async () => (await api.render(id, { toolName: "stock" })).body.ok).toBe(true);
  expect(server.output()).not.toContain("a request failed");
});

test("without Chromium it is 422, a rate-limited key is 429, and a lost master key is 500", async () => {
  const env = { VITRINE_SECRET_KEY: Buffer.alloc(32, 1).toString("base64") };
  const browserlessServer = await spawnServer(
    ["--chromium", "no-such-browser", "--checks-per-minute", "1", "--check-burst", "1"],
    { env },
  );
  const depot = await startHttpDepot();
  const id = await registerServer(depot.url, browserlessServer);
  const [first, second] = [
    await browserlessServer.createKey("check"),
    await browserlessServer.createKey("check"),
  ];
  const missingBrowserResponse = await createRestClient(browserlessServer, first).render(id, {
    toolName: "stock",
  });
  expect(missingBrowserResponse).toMatchObject({
    status: 422,
    body: { details: { status: "browser_unavailable" } },
  });
  expect(depot.calls).toEqual([]);

  const rateLimitedResponse = await createRestClient(browserlessServer, first).render(id, {
    toolName: "stock",
  });
  expect(rateLimitedResponse).toMatchObject(createErrorResponse(429, "RATE_LIMITED"));
  expect(rateLimitedResponse.headers.get("retry-after")).toMatch(/^[1-9]\d?$/);
  expect(
    parseResultJson(
      await callTool(await browserlessServer.client({ key: first }), "check_app", { serverId: id }),
    ).code,
  ).toBe("RATE_LIMITED");

  const rekeyed = await spawnServer([], {
    env: {
      VITRINE_DATA: browserlessServer.dataDir,
      VITRINE_SECRET_KEY: Buffer.alloc(32, 2).toString("base64"),
    },
  });
  expect((await createRestClient(rekeyed, second).render(id, { toolName: "stock" })).status).toBe(500);
});

test("check_app is listed only for keys with the scope, as having side effects", async () => {
  const find = async (key?: string) =>
    (await (await server.client({ key })).listTools()).tools.find(({ name }) => name === "check_app");
  const tool = await find(key);
  expect(tool?.annotations).toMatchObject({ readOnlyHint: false });
  expect(JSON.stringify(tool).length).toBeLessThanOrEqual(1400);
  expect(await find(await server.createKey("execute"))).toBeUndefined();
});

test("check_app gives an agent the finding, its fix and the screenshot in a short result", async () => {
  const client = await server.client({ key });
  const broken = await callTool(client, "check_app", {
    serverId: "depot",
    toolName: "throws",
    includeScreenshot: true,
  });
  expect(broken.content).toMatchObject([
    { text: expect.stringMatching(/^Failed.*uncaught-error.*rows.*Fix:/s) },
    { type: "image" },
  ]);
  expect(broken.content[0].text.length).toBeLessThan(1000);
  const stepped = await callTool(client, "check_app", {
    serverId: "depot",
    toolName: "stock",
    steps: [clickReorderStep],
  });
  expect(stepped.content[0].text).toMatch(/^Passed.*Reordered/s);
  expect(parseResultJson(await callTool(client, "check_app", { serverId: "depo" })).message).toContain(
    'It has "depot"',
  );
});

test("check_app without a tool runs only the read-only ones", async () => {
  const depot = await startHttpDepot({ only: ["stock", "ship"] });
  const { content } = await callTool(await server.client({ key }), "check_app", {
    serverId: await registerServer(depot.url),
  });
  expect(content[0].text).toMatch(/stock: ok.*ship: not run/s);
  expect(depot.calls).toEqual(["stock"]);
});
