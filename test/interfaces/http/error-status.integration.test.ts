import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { type ErrorCode, getHttpStatus } from "../../../src/common/error-codes.ts";
import { startLoopbackServer } from "../../support/loopback.ts";
import { startServer } from "../../support/server.ts";

async function postJson(url: string, headers: object, body: string) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
  return [response.status, (await response.json()).code];
}

/** Starts a server that trusts `upstreamOrigin`, and returns a function that calls its designer API. */
async function startDesigner(upstreamOrigin: string) {
  const server = await startServer(["--trust-origin", upstreamOrigin, "--check-timeout-ms", "1000"]);
  await server.addServer("upstream", `${upstreamOrigin}/mcp`);
  const signIn = await fetch(await server.createSignInLink(), { redirect: "manual" });
  const cookie = signIn.headers.getSetCookie()[0].split(";")[0];
  return (name: string, input: object) =>
    postJson(`${server.url}/designer/api/${name}`, { cookie }, JSON.stringify(input));
}

const serverName = { projectId: "default", id: "upstream" };

test("each status in the REST documentation is the status of its code", () => {
  const documentation = readFileSync(new URL("../../../docs/rest-api.md", import.meta.url), "utf8");
  const rows = [...documentation.matchAll(/^\| (\d{3}) \| `(\w+)` \|/gm)];
  expect(rows).toHaveLength(12);
  for (const [, status, code] of rows)
    expect([code, getHttpStatus(code as ErrorCode)]).toEqual([code, Number(status)]);
});

test("the designer returns 502 when an API or an MCP server fails", async () => {
  const upstream = await startLoopbackServer((_request, response) => response.writeHead(500).end());
  const callDesigner = await startDesigner(upstream.origin);
  const definition = {
    kind: "http",
    method: "GET",
    url: `${upstream.origin}/orders`,
    input: { type: "object" },
    output: { type: "object" },
  };
  const testAction = () => callDesigner("testAction", { entry: { name: "orders", definition }, args: {} });

  expect(await testAction()).toEqual([502, "ACTION_FETCH_FAILED"]);
  expect(await callDesigner("serverTools", serverName)).toEqual([502, "SERVER_UNREACHABLE"]);
  await upstream.close();
  expect(await testAction()).toEqual([502, "ACTION_FETCH_FAILED"]);
  expect(await callDesigner("checkServer", serverName)).toEqual([502, "SERVER_UNREACHABLE"]);
});

test("the designer returns 504 when an MCP server times out", async () => {
  const upstream = await startLoopbackServer(() => {});
  const callDesigner = await startDesigner(upstream.origin);
  expect(await callDesigner("checkServer", serverName)).toEqual([504, "TIMEOUT"]);
});

test.each(["/projects", "/projects/default/servers/demo/widgets/render", "/api/mcp/widget-session"])(
  "%s reports a missing scope as FORBIDDEN, even if the body is malformed",
  async (path) => {
    const server = await startServer();
    const headers = { "x-api-key": await server.createKey("execute") };
    const validBody = JSON.stringify({ name: "Support", serverId: "demo", toolName: "show" });
    for (const body of [validBody, "{}", "not JSON"])
      expect(await postJson(server.url + path, headers, body)).toEqual([403, "FORBIDDEN"]);
  },
);
