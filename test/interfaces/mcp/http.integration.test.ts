import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";
import { type SpawnedServer, spawnServer, startServer } from "../../support/server.ts";

const formatRpcRequest = (method: string, params?: object) =>
  JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
const RENDER = formatRpcRequest("tools/call", {
  name: "render_widget",
  arguments: { widget: "card", data: { a: 1 } },
});

let server: SpawnedServer;
beforeAll(async () => {
  server = await spawnServer(["--log-level", "debug"]);
});

/** `fetch` would not let a test set Host. */
async function postRequest(url: string, body: string, headers: object = {}) {
  const outgoing = request(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "*/*", ...headers },
  });
  // The server may respond and disconnect before a refused body is all sent.
  const [response] = await once(outgoing.on("error", () => {}).end(body), "response");
  return { status: response.statusCode, headers: response.headers, body: (await json(response)) as any };
}

test("a bare POST, as curl sends it, gets plain JSON", async () => {
  const { status, headers, body } = await postRequest(`${server.url}/mcp`, RENDER);
  expect([status, headers["content-type"]]).toEqual([200, "application/json"]);
  expect(body.result.content[0].text).toContain("wg-card");
});

test("a client of unknown capabilities gets the digest only on request", async () => {
  const assumeUiServer = await spawnServer([], { env: { WIDGENTIC_ASSUME_UI: "1" } });
  expect((await postRequest(`${assumeUiServer.url}/mcp`, RENDER)).body.result.content[0].text).toContain(
    "already displayed",
  );
});

test("a key comes in either header or the URL, and any other caller gets the built-ins", async () => {
  const key = await server.createKey("check");
  const canCheck = async (query: string, headers?: object) => {
    const { body } = await postRequest(`${server.url}/mcp${query}`, formatRpcRequest("tools/list"), headers);
    return body.result.tools.some(({ name }: any) => name === "check_app");
  };
  expect(await canCheck("", { "x-api-key": key })).toBe(true);
  expect(await canCheck("", { authorization: `bearer ${key}` })).toBe(true);
  expect(await canCheck(`?key=${key}`)).toBe(true);
  expect(await canCheck("")).toBe(false);
  expect(await canCheck("?key=wgk_unknown")).toBe(false);

  const { body, headers } = await postRequest(`${server.url}/mcp?key=${key}`, RENDER);
  await expect.poll(server.output).toContain(headers["x-request-id"]);
  expect(JSON.stringify(body) + server.output()).not.toContain(key);

  await server.revokeKey(key);
  expect(await canCheck(`?key=${key}`)).toBe(false);
});

test("calls that share an id and overlap each get their own answer, as their own caller", async () => {
  const key = await server.createKey("check");
  const calls = Array.from({ length: 60 }, async (_, index) => {
    const [id, hasKey, isLean] = [index % 5 === 0 ? "1" : 1, index % 2 === 0, index % 3 === 0];
    const send = async (name: string, args: object) => {
      const message = { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: args } };
      const url = `${server.url}/mcp${isLean ? "?results=lean" : ""}`;
      const { body } = await postRequest(url, JSON.stringify(message), hasKey ? { "x-api-key": key } : {});
      expect(body.id).toBe(id);
      return body;
    };
    const [shown, checked, unknown] = await Promise.all([
      send("render_widget", { widget: "card", data: { title: `Card ${index}.` } }),
      send("check_app", { server: "none" }),
      send(`tool_${index}.`, {}),
    ]);
    expect(JSON.stringify(shown)).toContain(`Card ${index}.`);
    expect("html" in shown.result.structuredContent).toBe(!isLean);
    expect(checked.result.content[0].text.includes("vitrine key create")).toBe(!hasKey);
    expect(unknown.error.message).toContain(`tool_${index}.`);
  });
  await Promise.all(calls);
});

test.each([
  [{ jsonrpc: "1.0", id: 1, method: "tools/call" }, {}, 400],
  [{ jsonrpc: "2.0", id: {}, method: "tools/call" }, {}, 400],
  [{ jsonrpc: "2.0", method: "tools/call" }, {}, 202],
  [JSON.parse(RENDER), { "mcp-protocol-version": "1999-01-01" }, 400],
  [JSON.parse(RENDER), { "mcp-protocol-version": "2026-07-28" }, 400],
])("a malformed call is answered at once: %o %o", async (message, headers, status) => {
  const response = await fetch(`${server.url}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(message),
  });
  expect(response.status).toBe(status);
});

test("the advice on a missing scope keeps the scopes that the key has", async () => {
  const headers = { "x-api-key": await server.createKey("execute") };
  const { body } = await postRequest(
    `${server.url}/mcp`,
    formatRpcRequest("tools/call", { name: "check_app" }),
    headers,
  );
  expect(JSON.parse(body.result.content[0].text).message).toMatch(/--scopes check,execute$/);
});

test("--require-key turns anonymous use off", async () => {
  const strict = await startServer(["--require-key"]);
  expect(await postRequest(`${strict.url}/mcp`, RENDER)).toMatchObject({
    status: 401,
    body: { code: "UNAUTHORIZED" },
  });
  expect((await postRequest(`${strict.url}/mcp?key=${await strict.createKey()}`, RENDER)).status).toBe(200);
});

test.each([
  [{ host: "rebound.example" }, 403],
  [{ host: "localhost.rebound.example:3010" }, 403],
  [{ origin: "https://page.example" }, 403],
  [{ origin: "null" }, 403],
  [{ host: "localhost:3010" }, 200],
  [{ origin: "http://localhost:6274" }, 200],
  [{ "content-type": "text/plain" }, 415],
])("a request with %o gets %i", async (headers, status) => {
  expect((await postRequest(`${server.url}/mcp`, RENDER, headers)).status).toBe(status);
});

test("a server with a public URL answers to that name", async () => {
  const named = await startServer(["--public-url", "https://vitrine.example"]);
  const headers = { host: "vitrine.example", origin: "https://vitrine.example" };
  expect((await postRequest(`${named.url}/mcp`, RENDER, headers)).status).toBe(200);
  expect((await postRequest(`${named.url}/mcp`, RENDER, { host: "other.example" })).body.message).toContain(
    "--public-url",
  );
});

test.each([{}, { "transfer-encoding": "chunked" }])("a body over 4 MiB is refused (%o)", async (headers) => {
  const body = formatRpcRequest("tools/call", {
    name: "render_widget",
    arguments: { widget: "custom", data: "x".repeat(2 ** 22) },
  });
  expect(await postRequest(`${server.url}/mcp`, body, headers)).toMatchObject({
    status: 413,
    body: { code: "TOO_LARGE" },
  });
});

test("a body that is not JSON gets a parse error that says where", async () => {
  const { status, body } = await postRequest(`${server.url}/mcp`, '{"jsonrpc": oops}');
  expect([status, body.error.code]).toEqual([400, -32700]);
  expect(body.error.message).toContain("oops");
});

test("health and readiness answer", async () => {
  for (const path of ["/healthz", "/readyz"]) expect((await fetch(server.url + path)).status).toBe(200);
});
