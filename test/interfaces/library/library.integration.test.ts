import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { createVitrine, Refusal, renderHtml } from "vitrine-mcp";
import { createTempDirectory, registerCleanup } from "../../support/cleanup.ts";
import { callTool, connectHttpClient, stopProcess } from "../../support/server.ts";

test("a fragment needs no store, and bad input throws a refusal", () => {
  expect(renderHtml({ kind: "card", data: { note: "<b>" } })).toContain("&lt;b&gt;");
  expect(() => renderHtml({ kind: "crad", data: {} })).toThrow(Refusal);
});

test("an instance listens, renders pages and closes", async () => {
  const vitrine = await createVitrine({ dataDir: createTempDirectory(), demo: true, port: 0 });
  const url = await vitrine.listen();
  const { structuredContent } = await callTool(await connectHttpClient(url), "render_widget", {
    widget: "card",
    data: {},
  });
  expect((await vitrine.fetch(new Request(structuredContent.viewUrl))).status).toBe(200);
  const layout = [{ row: [{ widget: "markdown", props: { data: "**Open** orders" } }] }];
  expect(await vitrine.page({ title: "Today", layout })).toMatch(/<title>Today<.*<strong>Open/s);
  await vitrine.close();
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
});

test("the example that prints a page runs", () => {
  expect(execFileSync(process.execPath, ["examples/library/page.ts"], { encoding: "utf8" })).toContain(
    "Mercury",
  );
});

test("the example that mounts the handler runs", async () => {
  const env = { ...process.env, VITRINE_DATA: createTempDirectory(), PORT: "0" };
  const child = spawn(process.execPath, ["examples/library/mounted.ts"], { env });
  registerCleanup(() => stopProcess(child));
  const client = await connectHttpClient(String(await once(child.stdout, "data")).trim());
  expect((await callTool(client, "get-framework-manifest")).content[0].text).toContain(
    "articles:resolve-article",
  );
});
