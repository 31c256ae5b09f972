import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import { DEPOT_PATH } from "../../support/depot-server.ts";
import { clickReorderStep, createRestClient, type RestClient } from "../../support/rest-api.ts";
import { spawnServer, startServer, stopProcess, type TestServer } from "../../support/server.ts";

const SESSIONS = "/api/mcp/widget-session";
const stock = { serverId: "depot", toolName: "stock" };
let server: TestServer;
let api: RestClient;

const startSession = async () => `${SESSIONS}/${(await api.send("POST", SESSIONS, stock)).body.sessionId}`;

beforeAll(async () => {
  server = await startServer(["--check-burst", "1000"]);
  api = createRestClient(server, await server.createKey("check"));
  await server.addServer("depot", DEPOT_PATH);
});

test("every verdict of widget-render is a 200, and an error is {error}", async () => {
  const render = (body: object, as = api) => as.send("POST", "/api/mcp/widget-render", body);
  expect((await render(stock)).body).toMatchObject({
    status: "rendered",
    screenshotBase64: expect.stringMatching(/^iVBOR/),
  });
  expect(await render({ ...stock, toolName: "count" })).toMatchObject({
    status: 200,
    body: { status: "no_ui_resource" },
  });
  expect(await render({ toolName: "stock" })).toMatchObject({
    status: 400,
    body: { error: '"serverId" is required.' },
  });
  expect(await render(stock, createRestClient(server))).toMatchObject({
    status: 401,
    body: { error: expect.any(String) },
  });
});

test("a session keeps its widget between requests, for its own account", async () => {
  const session = await startSession();
  const { body } = await api.send("POST", `${session}/scripted-step`, { step: clickReorderStep });
  expect(body).toMatchObject({
    ok: true,
    widgetToolCalls: [{ name: "count", ok: true }],
    expiresAt: expect.any(Number),
  });
  expect((await api.send("GET", `${session}/snapshot`)).body.snapshot.tree).toContain("Reordered");

  await server.addAccount("rival");
  const otherAccountClient = createRestClient(server, await server.createKey("check", { account: "rival" }));
  expect((await otherAccountClient.send("GET", `${session}/snapshot`)).status).toBe(404);
  expect((await otherAccountClient.send("DELETE", session)).body).toEqual({ closed: false });
  expect((await api.send("DELETE", session)).body).toEqual({ closed: true });
  expect((await api.send("GET", `${session}/snapshot`)).status).toBe(404);
});

test("the limits are 4 sessions, 1 concurrent request in each, and 12 steps", async () => {
  const sessions = [await startSession(), await startSession(), await startSession(), await startSession()];
  expect((await api.send("POST", SESSIONS, stock)).status).toBe(429);

  const runAction = (action: object, session = sessions[0]) =>
    api.send("POST", `${session}/action`, { action });
  const concurrentResponses = await Promise.all(
    [1, 2].map(() => runAction({ action: "wait", duration: 2000 }, sessions[1])),
  );
  expect(concurrentResponses.map(({ status }) => status).sort()).toEqual([200, 409]);

  for (let step = 0; step < 12; step++)
    expect((await runAction({ action: "screenshot" })).body.ok).toBe(true);
  expect((await runAction({ action: "screenshot" })).body.note).toBe("step_budget_exceeded");
  const closed = await Promise.all(
    sessions.map(async (session) => (await api.send("DELETE", session)).body.closed),
  );
  expect(closed).toEqual([false, true, true, true]);
});

test("a session that starts as the server stops is a 503", async () => {
  const stoppingServer = await spawnServer();
  await stoppingServer.addServer("depot", DEPOT_PATH);
  const headers = {
    authorization: `Bearer ${await stoppingServer.createKey("check")}`,
    expect: "100-continue",
  };
  const pendingRequest = request(stoppingServer.url + SESSIONS, { method: "POST", headers });
  await once(pendingRequest, "continue");
  const stopped = stopProcess(stoppingServer.process);
  const [response] = await once(pendingRequest.end(JSON.stringify(stock)), "response");
  expect([response.statusCode, await json(response)]).toMatchObject([503, { code: "SHUTTING_DOWN" }]);
  expect(await stopped).toBe(0);
});

test("a public server has none of these routes", async () => {
  const publicServer = await startServer(["--public-url", "https://vitrine.test"]);
  expect(
    (
      await createRestClient(publicServer, await publicServer.createKey("check")).send(
        "POST",
        SESSIONS,
        stock,
      )
    ).body.error,
  ).toContain("Only a local server");
});
