import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, type TestContext, test } from "vitest";
import { toViewWriter } from "../../src/auth/permissions.ts";
import type { StoreOptions } from "../../src/store/store.ts";
import { createFileFixture, createTempDirectory, registerCleanup } from "../support/cleanup.ts";
import {
  createCardInput,
  createFullScopeKey,
  fetchStatus,
  fetchToolResult,
  startServerOnStore,
} from "../support/deployment.ts";
import { createDatabase, startPostgres } from "../support/postgres.ts";
import { callTool, connectStdioClient, parseResultJson, stopProcess } from "../support/server.ts";
import {
  createPostgresOptions,
  createSqliteOptions,
  describeEachEngine,
  hasPostgres,
  openTestStore,
  toStoreEnvironment,
} from "../support/store.ts";

/** Text that PostgreSQL cannot compress. */
const generateRandomText = (length: number) => randomBytes(length / 2).toString("hex");
const dashboard = (name: string, size = 2) => ({
  name,
  keys: { note: generateRandomText(size) },
  layout: [],
});
const savedNames = async (url: string, key: string) =>
  (await fetchToolResult(url, key, "list-dashboards")).structuredContent.items.map(({ name }) => name);

describeEachEngine((newLocation) => {
  test("every acknowledged save survives kill -9 during writes", async () => {
    const location = await newLocation();
    const key = await createFullScopeKey(location);
    const saves: string[] = [];
    const views: string[] = [];

    for (const round of [1, 2, 3]) {
      const server = await startServerOnStore(location);
      async function runWriter(name: number) {
        for (let iteration = 0; iteration < 25; iteration++) {
          const args = dashboard(`${round}-${name}-${iteration}`, 2000);
          expect((await fetchToolResult(server.url, key, "save-dashboard", args)).isError).toBeUndefined();
          if (saves.push(args.name) >= round * 17) server.process.kill("SIGKILL");
          const large = { widget: "card", data: { note: generateRandomText(iteration % 2 ? 10 : 600_000) } };
          views.push(
            (await fetchToolResult(server.url, key, "render_widget", large)).structuredContent.viewId,
          );
        }
      }
      const outcomes = await Promise.allSettled([1, 2, 3, 4].map(runWriter));
      // Expect a connection error, not a tool error.
      expect(outcomes.map((end: any) => end.reason?.name)).toEqual(Array(4).fill("TypeError"));
      await stopProcess(server.process);
    }

    expect(await savedNames((await startServerOnStore(location)).url, key)).toEqual(
      expect.arrayContaining(saves),
    );
    const store = openTestStore(location);
    for (const id of views)
      expect(JSON.parse((await store.views.read(id))?.text ?? "")).toHaveProperty("payload");
  });

  test("a name that only one engine can store is a validation error on both", async () => {
    const store = openTestStore(await newLocation());
    const { id } = await store.accounts.getByName("owner");
    const put = store.projects.save(id, () => ({ id: "a", name: "a\0b", details: {} }));
    await expect(put).rejects.toMatchObject({ code: "VALIDATION_ERROR" });
  });
});

test("the store stops growing under continuous renders", async () => {
  const location = await createSqliteOptions();
  const { url } = await startServerOnStore(location, ["--max-account-view-bytes", String(2 ** 20)]);
  const size = (name: string) => statSync(join(location.dataDir, name)).size;
  for (let batch = 0; batch < 40; batch++) {
    const large = { widget: "card", data: { note: generateRandomText(100_000) } };
    await Promise.all(
      Array.from({ length: 6 }, () => fetchToolResult(url, undefined, "render_widget", large)),
    );
  }
  // 24 MB were written. The WAL is checkpointed every 4 MB.
  expect(size("vitrine.db")).toBeLessThan(3 * 2 ** 20);
  expect(size("vitrine.db-wal")).toBeLessThan(8 * 2 ** 20);
});

describeEachEngine((newLocation) => {
  test("a running server removes expired views by itself", async () => {
    const location = await newLocation();
    const { views, database } = openTestStore(location);
    await views.create("vw_old", toViewWriter({ scopes: [] }), generateRandomText(1_200_000));
    await database.run((db) => db.updateTable("views").set({ updated_at: 1 }).execute());
    await startServerOnStore(location);
    const pages = () => database.run((db) => db.selectFrom("view_pages").select("page").execute());
    await expect.poll(pages, { timeout: 60_000 }).toEqual([]);
  });
});

/** For tests that stop PostgreSQL or fill its disk, which would fail the other users of the shared cluster. */
const getOwnCluster = createFileFixture(
  () => startPostgres(["fsync=off"]),
  (cluster) => cluster.remove(),
);

describe.skipIf(!hasPostgres)("PostgreSQL", () => {
  test.each(["SIGINT", "SIGQUIT"] as const)("stopped by %s: clear errors, then recovery", async (signal) => {
    const cluster = await getOwnCluster();
    const location = { ...(await createSqliteOptions()), databaseUrl: await createDatabase(cluster.url) };
    const key = await createFullScopeKey(location);
    const [{ url }, stdio] = await Promise.all([
      startServerOnStore(location),
      connectStdioClient([], { env: toStoreEnvironment(location) }),
    ]);
    await fetchToolResult(url, key, "save-dashboard", dashboard("Before"));

    await cluster.stop(signal);
    try {
      expect([await fetchStatus(`${url}/healthz`), await fetchStatus(`${url}/readyz`)]).toEqual([200, 503]);
      const refused = await fetchToolResult(url, key, "save-dashboard", dashboard("During"));
      expect(parseResultJson(refused)).toMatchObject({ code: "STORE_UNAVAILABLE" });
      for (const renderResult of [
        await fetchToolResult(url, key, "render_widget", createCardInput("Ghent")),
        await fetchToolResult(url, undefined, "render_widget", createCardInput("Ghent")),
        await callTool(stdio, "render_widget", createCardInput("Ghent")),
      ]) {
        expect(renderResult.structuredContent.html).toContain("Ghent");
        expect(renderResult.structuredContent.viewId).toBeUndefined();
        expect(renderResult.content[0].text).toContain("was not stored");
      }
    } finally {
      await cluster.start();
    }

    expect(await fetchStatus(`${url}/readyz`)).toBe(200);
    await fetchToolResult(url, key, "save-dashboard", dashboard("After"));
    expect(await savedNames(url, key)).toEqual(["After", "Before"]);
    expect(
      (await callTool(stdio, "render_widget", createCardInput("Ghent"))).structuredContent.viewId,
    ).toBeDefined();
  });

  async function lockTable({ databaseUrl }: StoreOptions, table: string) {
    const lockClient = new pg.Client(databaseUrl);
    await lockClient.connect();
    await lockClient.query(`begin; lock table ${table}`);
    return () => lockClient.end();
  }

  test("that hangs makes the server unready", async () => {
    const location = await createPostgresOptions();
    const { url } = await startServerOnStore(location);
    const unlock = await lockTable(location, "facts");
    expect(await fetchStatus(`${url}/readyz`)).toBe(503);
    await unlock();
    await expect.poll(() => fetchStatus(`${url}/readyz`)).toBe(200);
  });

  test("commits the writes that follow a transaction that timed out", async () => {
    const location = await createPostgresOptions();
    const observer = openTestStore(location);
    const { id } = await observer.accounts.getByName("owner");
    const shortTimeoutStore = openTestStore({
      ...location,
      databaseUrl: `${location.databaseUrl}?query_timeout=1500`,
    });
    const unlock = await lockTable(location, "projects");
    await expect(
      shortTimeoutStore.projects.save(id, () => ({ id: "a", name: "A", details: {} })),
    ).rejects.toThrow("timeout");
    await unlock();
    await shortTimeoutStore.facts.set("url", "https://vitrine.example");
    expect(await observer.facts.get("url")).toBe("https://vitrine.example");
  });
});

describe("a full disk", () => {
  const succeeds = (command: string, ...args: string[]) => spawnSync(command, args).status === 0;

  function skipUnsupported({ skip }: TestContext, reason: string) {
    console.warn(`A full disk was not tested in this way: ${reason}.`);
    skip(reason);
  }

  function mountSmallDisk(context: TestContext) {
    const mountPath = createTempDirectory();
    if (!succeeds("mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", mountPath))
      skipUnsupported(context, "no tmpfs can be mounted here");
    registerCleanup(() => succeeds("umount", "--lazy", mountPath));
    const [folder, ballast] = [join(mountPath, "store"), join(mountPath, "ballast")];
    mkdirSync(folder);
    return {
      folder,
      fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(24 * 2 ** 20))).toThrow("ENOSPC"),
      free: () => rmSync(ballast),
    };
  }

  async function expectRecoveryFromFullDisk(
    location: StoreOptions,
    mountPath: { fill(pid: number): void; free(pid: number): void },
    cause: RegExp,
  ) {
    const key = await createFullScopeKey(location);
    const { url, process } = await startServerOnStore(location);
    await fetchToolResult(url, key, "save-dashboard", dashboard("Before"));

    mountPath.fill(process.pid);
    const refused = parseResultJson(
      await fetchToolResult(url, key, "save-dashboard", dashboard("During", 90_000)),
    );
    expect(refused).toMatchObject({ code: "STORE_UNAVAILABLE", message: expect.stringMatching(cause) });
    for (const size of [90_000, 3_000_000]) {
      const renderResult = await fetchToolResult(url, key, "render_widget", {
        widget: "card",
        data: { title: "Ghent", note: generateRandomText(size) },
      });
      expect(renderResult.structuredContent.html).toContain("Ghent");
      expect(renderResult.content[0].text).toMatch(cause);
    }
    expect(await savedNames(url, key)).toEqual(["Before"]);
    expect(await fetchStatus(`${url}/readyz`)).toBe(503);

    mountPath.free(process.pid);
    await fetchToolResult(url, key, "save-dashboard", dashboard("After", 90_000));
    expect(await savedNames(url, key)).toEqual(["After", "Before"]);
    expect(await fetchStatus(`${url}/readyz`)).toBe(200);
  }

  test("under SQLite", async (context) => {
    const mountPath = mountSmallDisk(context);
    await expectRecoveryFromFullDisk(
      { ...(await createSqliteOptions()), dataDir: mountPath.folder },
      mountPath,
      /disk is full/,
    );
  });

  test("under SQLite, as a limit on the size of files", async (context) => {
    if (!succeeds("prlimit", "--version")) skipUnsupported(context, "prlimit is not installed");
    const limit = (bytes: string) => (pid: number) =>
      expect(succeeds("prlimit", `--pid=${pid}`, `--fsize=${bytes}:`)).toBe(true);
    await expectRecoveryFromFullDisk(
      await createSqliteOptions(),
      { fill: limit("4096"), free: limit("unlimited") },
      /disk/,
    );
  });

  test.skipIf(!hasPostgres)("under PostgreSQL", async (context) => {
    const mountPath = mountSmallDisk(context);
    const databaseUrl = await createDatabase((await getOwnCluster()).url, mountPath.folder);
    await expectRecoveryFromFullDisk(
      { ...(await createSqliteOptions()), databaseUrl },
      mountPath,
      /No space left/,
    );
  });
});
