import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { DEPOT_PATH, startHttpDepot } from "../../support/depot-server.ts";
import { createErrorResponse, createRestClient, type RestClient } from "../../support/rest-api.ts";
import { spawnServer, startServer, type TestServer } from "../../support/server.ts";

const SERVERS = "/projects/default/servers";
let server: TestServer;
let api: RestClient;

beforeAll(async () => {
  server = await startServer();
  api = createRestClient(server, await server.createKey("manage,check"));
});

test("a project is created, changed and deleted with its servers, and only its account sees it", async () => {
  const created = await api.send("POST", "/api/v1/projects", { name: "Harbour", description: "Cranes" });
  expect(created).toMatchObject({ status: 201, body: { name: "Harbour", description: "Cranes" } });
  const path = `/projects/${created.body.id}`;
  expect((await api.send("PATCH", path, { name: "Quay" })).body).toMatchObject({
    name: "Quay",
    description: "Cranes",
  });
  const nestedServer = await api.send("POST", `${path}/servers`, {
    name: "cranes",
    transportType: "http",
    url: "https://depot.test/mcp",
  });
  expect(nestedServer).toMatchObject({
    status: 201,
    body: { projectId: created.body.id, enabled: true, useOAuth: false },
  });

  await server.addAccount("rival");
  const otherAccountClient = createRestClient(server, await server.createKey("manage", { account: "rival" }));
  expect((await otherAccountClient.send("GET", "/projects")).body.items).toMatchObject([{ id: "default" }]);
  for (const method of ["GET", "DELETE"]) {
    for (const resourcePath of [path, `${path}/servers/${nestedServer.body.id}`]) {
      expect(await otherAccountClient.send(method, resourcePath)).toMatchObject(
        createErrorResponse(404, "NOT_FOUND"),
      );
    }
  }

  expect((await api.send("DELETE", path)).body).toEqual({ id: created.body.id, deleted: true });
  expect((await server.cli(["server", "list"])).stdout).not.toContain(nestedServer.body.id);
  expect(await api.send("DELETE", "/projects/default")).toMatchObject(createErrorResponse(409, "CONFLICT"));
  expect(
    await createRestClient(server, await server.createKey("check")).send("GET", "/projects"),
  ).toMatchObject(createErrorResponse(403, "FORBIDDEN"));
});

test("a stdio server cannot be added, changed or removed over HTTP", async () => {
  await server.cli([
    "server",
    "add",
    "local",
    "--env",
    "TOKEN=hush",
    "--allow-tool",
    "ship",
    "--",
    process.execPath,
    DEPOT_PATH,
  ]);
  const remote = (await api.send("POST", SERVERS, { name: "remote", url: "https://depot.test/mcp" })).body.id;
  const attempts: [string, string, object?][] = [
    ["POST", SERVERS, { name: "new", transportType: "stdio", command: "node" }],
    ["PATCH", `${SERVERS}/${remote}`, { command: "node" }],
    ["PATCH", `${SERVERS}/local`, { args: ["other.js"] }],
    ["PATCH", `${SERVERS}/local`, { transportType: "http", url: "https://depot.test/mcp" }],
    ["DELETE", `${SERVERS}/local`],
  ];
  for (const attempt of attempts)
    expect(await api.send(...attempt)).toMatchObject(createErrorResponse(403, "FORBIDDEN"));
  const { body } = await api.send("GET", `${SERVERS}/local`);
  expect(body).toMatchObject({ transportType: "stdio", url: null, allowedTools: ["ship"] });
  expect(JSON.stringify(body)).not.toMatch(/hush|depot\.js/);
});

test.each([
  [{}, "url"],
  [{ url: "depot.test/mcp" }, "url"],
  [{ url: "https://me:hush@depot.test" }, "url"],
  [{ url: "https://depot.test", headers: { Host: "hush" } }, "headers"],
  [{ url: "https://depot.test", headers: { "X-Key": "hush\r\nX: 1" } }, "headers"],
  [{ url: "https://depot.test", name: "a\0" }, "name"],
])("%j is refused at %s", async (fields, path) => {
  const response = await api.send("POST", SERVERS, { name: "bad", ...fields });
  expect(response).toMatchObject({ status: 400, body: { details: { path } } });
  expect(response.body.message).not.toContain("hush");
});

test("header values are sent, and are never returned, stored in plaintext or sent to another origin", async () => {
  const [first, second] = [await startHttpDepot(), await startHttpDepot()];
  const trustingServer = await spawnServer(["--trust-origin", first.origin, "--trust-origin", second.origin]);
  const { send, render } = createRestClient(trustingServer, await trustingServer.createKey("manage,check"));
  const fields = { name: "depot", url: `${first.url}?key=hush-query`, headers: { "X-Key": "hush-header" } };
  const { body } = await send("POST", SERVERS, fields);
  const path = `${SERVERS}/${body.id}`;
  expect(await send("POST", SERVERS, fields)).toMatchObject(createErrorResponse(409, "CONFLICT"));

  // A response body can be sent back unchanged.
  const renamed = await send("PATCH", path, { ...body, name: "quay" });
  expect(renamed.body).toMatchObject({ url: `${first.url}?key=***`, headerNames: ["X-Key"] });
  for (const mask of ["?key=***", "?***", "#***"]) {
    const moved = await send("PATCH", path, { url: `${first.url}/v2${mask}` });
    expect(moved).toMatchObject(createErrorResponse(400, "VALIDATION_ERROR"));
  }
  await render(body.id, { toolName: "count" });
  expect(first.requests[0]["x-key"]).toBe("hush-header");

  const files = readdirSync(trustingServer.dataDir).map((file) =>
    readFileSync(join(trustingServer.dataDir, file), "latin1"),
  );
  const outputs = [
    JSON.stringify((await send("GET", SERVERS)).body),
    (await trustingServer.cli(["server", "list"])).stdout,
    trustingServer.output(),
  ];
  expect([...files, ...outputs].filter((text) => text.includes("hush"))).toEqual([]);

  expect((await send("PATCH", path, { url: second.url })).body.headerNames).toEqual([]);
  await render(body.id, { toolName: "count" });
  expect(second.requests[0]).not.toHaveProperty("x-key");
});

test("the operator's trust does not follow a URL that is changed over HTTP", async () => {
  const [named, other] = [await startHttpDepot(), await startHttpDepot()];
  await server.cli(["server", "add", "named", "--url", named.url]);
  for (const url of [`${named.origin}/admin`, other.url]) {
    await api.send("PATCH", `${SERVERS}/named`, { url });
    expect(await api.render("named", { toolName: "stock" })).toMatchObject(
      createErrorResponse(502, "SERVER_UNREACHABLE"),
    );
  }
  expect(named.seen.connections + other.seen.connections).toBe(0);
});

test("the CLI overwrites a server only with --replace", async () => {
  const getExitCode = async (...args: string[]) => (await server.cli(["server", ...args])).code;
  const addArguments = ["add", "twice", "--url", "https://depot.test/mcp"];
  expect([
    await getExitCode(...addArguments),
    await getExitCode(...addArguments),
    await getExitCode(...addArguments, "--replace"),
  ]).toEqual([0, 1, 0]);
  expect([await getExitCode("remove", "twice"), await getExitCode("remove", "twice")]).toEqual([0, 1]);
  expect([await getExitCode("add", "neither"), await getExitCode("add", "a/b", "--", "node")]).toEqual([
    2, 2,
  ]);
});

test("the OpenAPI document needs no key, and each of its operations is served", async () => {
  const { body: document } = await createRestClient(server).send("GET", "/api/v1/openapi.json");
  expect(document.components.schemas.RenderRequest).toMatchObject({
    required: ["toolName"],
    properties: { includeSnapshot: { default: true }, includeScreenshot: { default: false } },
  });
  const render = document.paths["/projects/{projectId}/servers/{serverId}/widgets/render"].post;
  expect(Object.keys(render.responses).join(" ")).toBe("200 400 401 403 404 422 429 500 502 504");
  const routes = Object.entries<object>(document.paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => [method, path]),
  );
  expect(routes).toHaveLength(11);
  for (const [method, path] of routes) {
    const response = await fetch(document.servers[0].url + path.replace(/\{\w+\}/g, "x"), {
      method: method.toUpperCase(),
    });
    expect([method, path, response.status]).toEqual([method, path, 401]);
  }
});
