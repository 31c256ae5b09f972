import { expect, test } from "vitest";
import {
  callTool,
  parseResultJson,
  spawnServer,
  startServer,
  type TestServer,
} from "../../support/server.ts";

const article = {
  keys: { "articles:articleId": "1" },
  steps: [{ id: "article", step: "articles:resolve-article" }],
  layout: [{ row: [{ widget: "articles:article-card" }] }],
};

async function renderView(server: TestServer, key?: string) {
  const { viewId, viewUrl } = (await callTool(await server.client({ key }), "render-view", article))
    .structuredContent;
  const url = `${server.url}/v/${viewId}`;
  return {
    viewId,
    viewUrl,
    status: async (cookie = "") => (await fetch(url, { headers: { cookie } })).status,
    /** The code with which a call through the link is refused, or "ok". */
    async outcome(name: string, args: object = {}, headers = {}) {
      const body = JSON.stringify({ name, arguments: { viewId, ...args } });
      const answer: any = await (await fetch(`${url}/call`, { method: "POST", body, headers })).json();
      return answer.code ?? (answer.isError ? parseResultJson(answer).code : "ok");
    },
  };
}

async function signIn(server: TestServer, account?: string) {
  const { search } = new URL(await server.createSignInLink(account));
  const response = await fetch(`${server.url}/login${search}`, { redirect: "manual" });
  return response.headers.getSetCookie()[0].split(";")[0];
}

test("a local link can access only its own view, while its key is valid", async () => {
  const server = await startServer(["--demo"]);
  const key = await server.createKey("execute");
  const [view, other] = [await renderView(server, key), await renderView(server, key)];
  expect(view.viewUrl).toBe(`${server.url}/v/${view.viewId}`);
  expect(await view.status()).toBe(200);
  expect(await view.outcome("get_view")).toBe("ok");
  expect(await view.outcome("refresh-view")).toBe("ok");

  expect(await view.outcome("get_view", { viewId: other.viewId })).toBe("UNKNOWN_VIEW");
  expect(await view.outcome("list_widgets")).toBe("FORBIDDEN");
  expect(await view.outcome("render-view", article)).toBe("FORBIDDEN");
  expect(await view.outcome("load_image", { url: `${server.url}/elsewhere.png` })).toBe("FORBIDDEN");
  expect(await view.outcome("refresh-view", { keys: { "articles:articleId": "2" } })).not.toBe("ok");
  expect(await view.outcome("get_view", {}, { origin: "http://localhost:8080" })).toBe("FORBIDDEN");

  await server.revokeKey(key);
  expect(await view.outcome("get_view")).toBe("ok");
  expect(await view.outcome("refresh-view")).toBe("FORBIDDEN");
  expect((await fetch(`${server.url}/v/vw_${"0".repeat(32)}`)).status).toBe(404);
});

test("on any other server a link needs the account's sign-in, and an anonymous view has none", async () => {
  const server = await startServer(["--demo", "--public-url", "https://vitrine.example"]);
  await server.addAccount("other");
  const view = await renderView(server, await server.createKey());
  expect(view.viewUrl).toBe(`https://vitrine.example/v/${view.viewId}`);
  expect(await view.status()).toBe(401);
  expect(await view.outcome("get_view")).toBe("UNAUTHORIZED");
  expect(await view.status(await signIn(server, "other"))).toBe(401);
  const cookie = await signIn(server);
  expect(await view.status(cookie)).toBe(200);
  expect(await view.outcome("refresh-view", {}, { cookie })).toBe("ok");

  const anonymous = await renderView(server);
  expect(anonymous.viewUrl).toBeUndefined();
  expect(await anonymous.status(cookie)).toBe(404);
});

test("--share-links opens a view read-only, and VITRINE_SHARE_LINKS=0 does not", async () => {
  const args = ["--demo", "--public-url", "https://vitrine.example"];
  const sharing = await spawnServer(args, { env: { VITRINE_SHARE_LINKS: "1" } });
  const view = await renderView(sharing, await sharing.createKey("execute"));
  expect(await view.outcome("get_view")).toBe("ok");
  expect(await view.outcome("refresh-view")).toBe("FORBIDDEN");

  const closed = await spawnServer(args, { env: { VITRINE_SHARE_LINKS: "0" } });
  expect(await (await renderView(closed, await closed.createKey())).status()).toBe(401);
});
