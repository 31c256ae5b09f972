import { describe, expect, test } from "vitest";
import { createVitrine } from "vitrine-mcp";
import { createTempDirectory, registerCleanup } from "../support/cleanup.ts";
import { callTool, parseResultJson, startServer } from "../support/server.ts";

const WARNING = "key was not recognised";
const CARD = { widget: "card", data: { title: "Hello" } };

const server = await startServer();
const strictServer = await createVitrine({
  dataDir: createTempDirectory(),
  requireKey: true,
  logLevel: "error",
});
registerCleanup(() => strictServer.close());
const validKey = await server.createKey();
const revokedKey = await server.createKey("check");
await server.revokeKey(revokedKey);

function createRequest(path: string, headers: object, name = "list_widgets", args = {}) {
  return new Request(server.url + path, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
}

async function postToolCall(...parameters: Parameters<typeof createRequest>) {
  return ((await (await fetch(createRequest(...parameters))).json()) as any).result;
}

describe.each([
  ["a revoked key", { "x-api-key": revokedKey }, "", "mistyped or revoked"],
  [
    "a truncated bearer token",
    { authorization: `Bearer ${validKey.slice(0, -1)}` },
    "",
    "mistyped or revoked",
  ],
  ["a revoked key in the URL", {}, `key=${revokedKey}`, "mistyped or revoked"],
  ["an unexpanded variable", { "x-api-key": `\${wgk_VARIABLE}` }, "", "did not expand"],
  ["an empty header", { "x-api-key": "" }, "", "it is empty"],
  ["a key without a scheme", { authorization: validKey }, "", "Authorization header"],
  ["a scheme without a key", { authorization: "Bearer" }, "", "Authorization header"],
])("%s", (_description, headers, query, expectedCause) => {
  test.each(["full", "lean"])("is reported in both parts of a %s result", async (mode) => {
    const result = await postToolCall(`/mcp?results=${mode}&${query}`, headers, "render_widget", CARD);
    expect(result.isError).toBeUndefined();
    expect(result.content.at(-1).text).toContain(WARNING);
    expect(result.structuredContent.keyWarning).toContain(expectedCause);
    expect(JSON.stringify(result)).not.toContain("wgk_");
  });

  test("is reported in an error, which remains one JSON block", async () => {
    const result = await postToolCall(`/mcp?${query}`, headers, "check_app", { server: "none" });
    expect(result.content).toHaveLength(1);
    expect(parseResultJson(result)).toMatchObject({
      code: "FORBIDDEN_SCOPE",
      message: expect.stringContaining(WARNING),
    });
  });

  test("is named in the 401 of --require-key and of the REST API", async () => {
    const responses = [
      await strictServer.fetch(createRequest(`/mcp?${query}`, headers)),
      await fetch(`${server.url}/api/v1/projects?${query}`, { headers }),
    ];
    for (const response of responses) {
      const body = await response.text();
      expect(response.status).toBe(401);
      expect(body).toContain(WARNING);
      expect(body).not.toContain("wgk_");
    }
  });
});

test.each([
  {},
  { "x-api-key": validKey },
  { "x-api-key": validKey, authorization: "Basic cHJveHk6cHJveHk=" },
])("a missing or valid key gets no warning (%#)", async (headers) => {
  expect(JSON.stringify(await postToolCall("/mcp", headers, "render_widget", CARD))).not.toContain(WARNING);
});

test.each(["2025", "2026"] as const)("a %s client can still parse a listing", async (era) => {
  const result = await callTool(await server.client({ key: revokedKey, era }), "list_widgets");
  expect(parseResultJson(result)).toEqual(
    parseResultJson(await callTool(await server.client({ era }), "list_widgets")),
  );
  expect(result.content[1].text).toContain(WARNING);
});
