import { expect, test } from "vitest";
import { startServer } from "../../support/server.ts";

const server = await startServer();

async function createSessionCookie(account?: string) {
  const link = await server.createSignInLink(account);
  return (await fetch(link, { redirect: "manual" })).headers.getSetCookie()[0].split(";")[0];
}
const cookie = await createSessionCookie();

async function callOperation(name: string, input: object = {}, headers: object = { cookie }) {
  const response = await fetch(`${server.url}/designer/api/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(input),
  });
  return { status: response.status, body: await response.json() };
}

test("the API requires a session, and rejects an API key", async () => {
  const key = await server.createKey("execute,check,manage");
  expect(await callOperation("entries", {}, {})).toMatchObject({
    status: 401,
    body: { code: "UNAUTHORIZED" },
  });
  for (const headers of [{ "x-api-key": key }, { authorization: `Bearer ${key}` }]) {
    expect(await callOperation("entries", {}, headers)).toMatchObject({
      status: 401,
      body: { code: "KEY_NOT_A_SESSION" },
    });
  }
  expect((await callOperation("entries")).status).toBe(200);
  expect((await callOperation("constructor")).status).toBe(404);
});

test.each([
  { origin: "http://127.0.0.1:1" },
  { origin: "null" },
  { "sec-fetch-site": "same-site" },
  { "content-type": "text/plain;application/json" },
])("a write that another page could send is refused: %o", async (headers) => {
  expect(
    (await callOperation("createKey", { label: "stray", scopes: [] }, { cookie, ...headers })).status,
  ).toBe(403);
  expect(JSON.stringify((await callOperation("keys")).body)).not.toContain("stray");
});

test("another page can neither sign out nor call a view, even where a proxy drops its origin", async () => {
  const headers = { cookie, "sec-fetch-site": "same-site" };
  for (const path of ["/logout", "/v/any/call"]) {
    expect((await fetch(server.url + path, { method: "POST", headers, body: "{}" })).status).toBe(403);
  }
  expect((await callOperation("entries")).status).toBe(200);
  expect((await fetch(`${server.url}/designer`, { headers })).status).toBe(200);
});

test("a stdio server can be neither registered, changed nor removed", async () => {
  await server.addServer("stock", "examples/check/server.js");
  const name = { projectId: "default", id: "stock" };
  expect((await callOperation("addServer", { name: "other", command: "node" })).status).toBe(403);
  expect((await callOperation("allowTool", { ...name, tool: "reorder", isAllowed: true })).status).toBe(403);
  expect((await callOperation("changeServer", { ...name, changes: { name: "other" } })).status).toBe(403);
  expect((await callOperation("removeServer", name)).status).toBe(403);
  expect((await callOperation("servers")).body).toMatchObject([{ id: "stock", allowedTools: [] }]);
});

test("previews store no view, and an account sees only its own entries", async () => {
  const entries = [{ kind: "quay", template: "Quay", descriptor: { description: "A quay." } }];
  expect(JSON.stringify((await callOperation("preview", { entries })).body.scene.tree)).toContain("Quay");
  expect((await callOperation("previewDashboard", { layout: [] })).body.scene).toBeDefined();
  expect((await callOperation("recentViews")).body).toEqual([]);

  await callOperation("saveEntries", { entries, seen: [] });
  await server.addAccount("depot");
  expect((await callOperation("entries")).body).toHaveLength(1);
  expect((await callOperation("entries", {}, { cookie: await createSessionCookie("depot") })).body).toEqual(
    [],
  );
});

test("a list saves beside entries that it leaves unchanged, and not over ones that it would change", async () => {
  const schema = (name: string, type = "object") => ({ name, schema: { type } });
  const saveEntries = (...entries: object[]) => callOperation("saveEntries", { entries, seen: [] });
  await saveEntries(schema("berth"));
  expect((await saveEntries(schema("berth"), schema("crane"))).status).toBe(200);
  const conflictResponse = await saveEntries(schema("berth", "array"), schema("hoist"));
  expect(conflictResponse).toMatchObject({
    status: 409,
    body: { details: { conflicts: [{ entry: schema("berth") }] } },
  });
  expect(JSON.stringify((await callOperation("entries")).body)).not.toContain("hoist");
});
