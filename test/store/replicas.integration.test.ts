import { describe, expect, test } from "vitest";
import {
  createCardInput,
  createFullScopeKey,
  fetchToolResult,
  postToolCall,
  runCliOnStore,
  startServerOnStore,
  writeTempFile,
} from "../support/deployment.ts";
import { callTool, parseResultJson, runCli, stopProcess } from "../support/server.ts";
import {
  createPostgresOptions,
  createSqliteOptions,
  hasPostgres,
  toStoreEnvironment,
} from "../support/store.ts";

const PUBLIC = ["--public-url", "https://vitrine.example"];
const badge = (label: string) =>
  writeTempFile(
    "badge.json",
    JSON.stringify({
      kind: "badge",
      template: { tag: "p", children: [label] },
      descriptor: { description: "A badge." },
    }),
  );

describe.skipIf(!hasPostgres)("replicas on PostgreSQL", () => {
  test("they start and migrate concurrently, and share keys, catalogs, views, sign-ins and rate limits", async () => {
    const location = await createPostgresOptions();
    const args = [...PUBLIC, "--anonymous-per-minute", "1"];
    const [a, b, c] = await Promise.all([1, 2, 3].map(() => startServerOnStore(location, args)));
    const key = await createFullScopeKey(location);

    for (const label of ["First", "Second"]) {
      await runCliOnStore(location, ["import", badge(label)]);
      for (const { url } of [a, b, c]) {
        const shown = await fetchToolResult(url, key, "render_widget", { widget: "badge", data: {} });
        expect(shown.structuredContent.html).toContain(label);
      }
    }

    const { viewId } = (await fetchToolResult(a.url, key, "render_widget", createCardInput("Ghent")))
      .structuredContent;
    const modern = await b.client({ key, era: "2026" });
    expect((await callTool(modern, "get_view", { viewId })).structuredContent.text).toContain("Ghent");

    const link = new URL(await runCliOnStore(location, ["login"]));
    const signIn = (url: string) => fetch(`${url}/login${link.search}`, { redirect: "manual" });
    const cookie = (await signIn(b.url)).headers.get("set-cookie")?.split(";")[0] ?? "";
    expect((await signIn(a.url)).status).toBe(401);
    expect((await fetch(`${c.url}/v/${viewId}`, { headers: { cookie } })).status).toBe(200);
    expect((await fetch(`${c.url}/v/${viewId}`)).ok).toBe(false);

    const anonymous = await Promise.all(
      [a, b, c].map(({ url }) => postToolCall(url, undefined, "list_themes", {})),
    );
    expect(anonymous.map(({ status }) => status).sort()).toEqual([200, 429, 429]);

    await runCliOnStore(location, ["key", "revoke", key]);
    for (const { url } of [a, b, c])
      expect((await postToolCall(url, key, "list_themes", {})).status).toBe(429);
  });

  test("one refuses to start without the master key of the others", async () => {
    const location = await createPostgresOptions();
    const start = (secretKey: string) =>
      runCli(["serve", "--port", "0"], { env: toStoreEnvironment({ ...location, secretKey }) });
    await startServerOnStore(location);
    const other = Buffer.alloc(32, 9).toString("base64");
    expect(await Promise.all([start(""), start("c2hvcnQ="), start(other)])).toMatchObject([
      { code: 1, stderr: expect.stringContaining("the same master key in VITRINE_SECRET_KEY") },
      { code: 1, stderr: expect.stringContaining("32 bytes as base64") },
      { code: 1, stderr: expect.stringContaining("is not the one that this store's secrets") },
    ]);
  });

  test("when one of two is killed under load, the other fails no call and has every view", async () => {
    const location = await createPostgresOptions();
    const [doomed, survivor] = await Promise.all([
      startServerOnStore(location),
      startServerOnStore(location),
    ]);
    const key = await createFullScopeKey(location);
    const stored = new Map<string, string>();
    let retried = 0;

    async function client(name: number) {
      for (let iteration = 0; iteration < 24; iteration++) {
        const title = `Order ${name}-${iteration}`;
        const render = ({ url }) => fetchToolResult(url, key, "render_widget", createCardInput(title));
        if (stored.size >= 80) doomed.process.kill("SIGKILL");
        const result = await (iteration % 2
          ? render(survivor)
          : render(doomed).catch(() => ++retried && render(survivor)));
        stored.set(result.structuredContent.viewId, title);
      }
    }
    await Promise.all(Array.from({ length: 8 }, (_, name) => client(name)));
    await stopProcess(doomed.process);

    expect([retried > 0, stored.size]).toEqual([true, 8 * 24]);
    for (const [viewId, title] of stored) {
      expect(
        (await fetchToolResult(survivor.url, key, "get_view", { viewId })).structuredContent.text,
      ).toContain(title);
    }
  });
});

describe("callers without a key", () => {
  async function fetchStatuses(args: string[], forwarded: string[]) {
    const location = await createSqliteOptions();
    const { url } = await startServerOnStore(location, ["--anonymous-per-minute", "1", ...args]);
    const seen: number[] = [];
    for (const address of forwarded) {
      const response = await postToolCall(url, undefined, "list_themes", {}, { "x-forwarded-for": address });
      if (response.status === 429) expect(Number(response.headers.get("retry-after"))).toBeGreaterThan(0);
      seen.push(response.status);
    }
    expect(
      parseResultJson(await fetchToolResult(url, await createFullScopeKey(location), "list_themes")),
    ).not.toHaveProperty("code");
    return seen;
  }

  test("have no limit on a local server", async () => {
    expect(await fetchStatuses([], ["", "", ""])).toEqual([200, 200, 200]);
  });

  test("cannot spoof their address", async () => {
    expect(await fetchStatuses(PUBLIC, ["192.0.2.1", "192.0.2.2"])).toEqual([200, 429]);
  });

  test("are identified only by the address that a trusted proxy appended", async () => {
    const hops = ["192.0.2.1", "192.0.2.2:4711", "192.0.2.3, 192.0.2.1", "2001:db8::1", "[2001:db8::2]:80"];
    expect(await fetchStatuses([...PUBLIC, "--trust-proxy", "127.0.0.0/8"], hops)).toEqual([
      200, 200, 429, 200, 429,
    ]);
  });

  test("cannot change a link's origin with forwarded headers", async () => {
    const { url } = await startServerOnStore(await createSqliteOptions());
    const forwarded = { "x-forwarded-host": "other.example", "x-forwarded-proto": "https" };
    const { result }: any = await (
      await postToolCall(url, undefined, "render_widget", createCardInput("Ghent"), forwarded)
    ).json();
    expect(result.structuredContent.viewUrl).toContain(`${url}/v/`);
  });
});
