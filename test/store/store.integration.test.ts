import { afterEach, expect, test, vi } from "vitest";
import { createAccount } from "../../src/app/accounts.ts";
import { createStoreContext } from "../../src/app/context.ts";
import { authenticateKey, issueApiKey, revokeApiKey } from "../../src/auth/keys.ts";
import { ANONYMOUS_CALLER, createFullScopeCaller, toViewWriter } from "../../src/auth/permissions.ts";
import {
  authenticateSession,
  issueSignInLink,
  redeemSignInLink,
  revokeSession,
} from "../../src/auth/sign-in.ts";
import { Refusal } from "../../src/common/errors.ts";
import { openDatabase } from "../../src/store/database.ts";
import { generateViewId, VIEW_LIFETIME_MS } from "../../src/store/views.ts";
import { describeEachEngine, openTestStore } from "../support/store.ts";

function advanceClock(ms: number) {
  vi.spyOn(Date, "now").mockReturnValue(Date.now() + ms);
}
afterEach(() => vi.restoreAllMocks());

describeEachEngine((newLocation) => {
  async function createFreshStore(options = {}) {
    const location = { ...(await newLocation()), ...options };
    const store = openTestStore(location);
    return { location, store, owner: await store.accounts.getByName("owner") };
  }

  test("only the owner is created on first use", async () => {
    const { store } = await createFreshStore();
    await expect(store.accounts.getByName("tema")).rejects.toThrow("vitrine account add tema");
    await store.accounts.add("team");
    await expect(store.accounts.add("team")).rejects.toMatchObject({ code: "CONFLICT" });
    await expect(createAccount(createStoreContext(store), { name: "a b" })).rejects.toMatchObject({
      code: "INVALID_IDENTIFIER",
    });
    expect((await store.accounts.list()).map(({ name }) => name)).toEqual(["owner", "team"]);
  });

  test("concurrent connections to a new store migrate it once, and agree on the owner", async () => {
    const location = await newLocation();
    // On SQLite two stores in one thread would wait on each other, so processes race in processes.test.ts.
    const stores = location.databaseUrl
      ? [1, 2, 3, 4].map(() => openTestStore(location))
      : [openTestStore(location)];
    const owners = await Promise.all(
      [...stores, ...stores].map((store) => store.accounts.getByName("owner")),
    );
    expect(new Set(owners.map(({ id }) => id)).size).toBe(1);
  });

  test("a key is stored as a hash, always has the read scope, and is rejected after revocation", async () => {
    const { store, owner, location } = await createFreshStore();
    const { id, key } = await issueApiKey(store, owner.id, { scopes: ["check"], modules: ["crm"] });
    expect(key).toMatch(/^wgk_[0-9a-f]{64}$/);
    expect(await authenticateKey(store, key)).toEqual({
      account: owner,
      keyId: id,
      scopes: ["read", "check"],
      modules: ["crm"],
    });
    await expect.poll(async () => (await store.keys.list(owner.id))[0].lastUsedAt).toBeGreaterThan(0);

    const database = openDatabase(location);
    const rows = await database.run((db) => db.selectFrom("keys").selectAll().execute());
    await database.close();
    expect(JSON.stringify(rows)).not.toContain(key.slice(4));

    const other = await store.accounts.add("other");
    expect(await revokeApiKey(store, other.id, id)).toBe(false);
    expect(await revokeApiKey(store, owner.id, key)).toBe(true);
    expect(await authenticateKey(store, key)).toBeUndefined();
  });

  test("keys looked up in one batch each get their own caller", async () => {
    const { store } = await createFreshStore();
    const names = Array.from({ length: 5 }, (_, index) => `team${index}`);
    const keys = [];
    for (const name of names)
      keys.push((await issueApiKey(store, (await store.accounts.add(name)).id, { scopes: [] })).key);
    const requestedKeys = Array.from(
      { length: 150 },
      (_, index) => keys[index % 6] ?? `wgk_${"0".repeat(64)}`,
    );
    const callers = await Promise.all(requestedKeys.map((key) => authenticateKey(store, key)));
    expect(callers.map((caller) => caller?.account?.name)).toEqual(
      requestedKeys.map((_, index) => names[index % 6]),
    );
  });

  test.each([10, 2 ** 19, 2 ** 19 + 1, 1_700_001])(
    "a view of %i characters reads back whole",
    async (length) => {
      const { store, owner } = await createFreshStore();
      const text = `a${"😀".repeat((length - 1) / 2)}`.padEnd(length, "z");
      const id = generateViewId();
      await store.views.create(id, toViewWriter(createFullScopeCaller(owner)), text);
      const view = await store.views.read(id);
      expect(view?.text === text).toBe(true);
      expect(view?.head).toMatchObject({ id, accountId: owner.id, revision: 1 });
    },
  );

  test("an overwrite replaces every page, and only at the expected revision", async () => {
    const { store } = await createFreshStore();
    const id = generateViewId();
    await store.views.create(id, toViewWriter(ANONYMOUS_CALLER), "x".repeat(2_000_000));
    const head = (await store.views.findHead(id)) as any;
    expect(await store.views.overwrite(head, toViewWriter(ANONYMOUS_CALLER), "first")).toBe(true);
    expect(await store.views.overwrite(head, toViewWriter(ANONYMOUS_CALLER), "second")).toBe(false);
    expect(await store.views.read(id)).toMatchObject({ text: "first", head: { revision: 2 } });
  });

  test("an account's oldest views are evicted first, and other accounts' are kept", async () => {
    const { store, owner } = await createFreshStore({ maxViewBytes: 50_000, maxAccountViewBytes: 200_000 });
    const otherAccountViewId = generateViewId();
    await store.views.create(otherAccountViewId, toViewWriter(ANONYMOUS_CALLER), "kept");
    const ids = [];
    for (let index = 0; index < 60; index++) {
      advanceClock(1);
      ids.push(generateViewId());
      await store.views.create(ids[index], toViewWriter(createFullScopeCaller(owner)), "x".repeat(10_000));
      expect((await store.views.listRecent(owner.id, 100)).length).toBeLessThanOrEqual(20);
    }
    const remainingIds = (await store.views.listRecent(owner.id, 100)).map(({ id }) => id);
    expect(remainingIds.length).toBeGreaterThanOrEqual(18);
    expect(remainingIds).toEqual(ids.slice(-remainingIds.length).reverse());
    expect(await store.views.findHead(otherAccountViewId)).toBeDefined();
    await expect(
      store.views.create(generateViewId(), toViewWriter(ANONYMOUS_CALLER), "é".repeat(30_000)),
    ).rejects.toMatchObject({
      code: "TOO_LARGE",
    });
  });

  test("a view expires after 7 days, and the sweep removes its pages", async () => {
    const { store, location } = await createFreshStore();
    const id = generateViewId();
    await store.views.create(id, toViewWriter(ANONYMOUS_CALLER), "x".repeat(2_000_000));
    advanceClock(VIEW_LIFETIME_MS - 60_000);
    expect(await store.views.findHead(id)).toBeDefined();
    advanceClock(60_000);
    expect(await store.views.findHead(id)).toBeUndefined();
    await store.sweep();
    const database = openDatabase(location);
    expect(await database.run((db) => db.selectFrom("view_pages").select("page").execute())).toEqual([]);
    await database.close();
  });

  test("entries change atomically, and each change increments the catalog's version", async () => {
    const { store, owner } = await createFreshStore();
    const entry = { type: "theme", name: "sea", body: "{}" } as const;
    await store.entries.change(owner.id, () => ({ put: [entry] }));
    const refuse = () => Promise.reject(new Refusal("NO", { message: "no" }));
    await expect(store.entries.change(owner.id, refuse)).rejects.toMatchObject({ code: "NO" });
    const count = (rows: any[]) => ({ put: [{ ...entry, body: String((Number(rows[0].body) || 0) + 1) }] });
    await Promise.all(Array.from({ length: 8 }, () => store.entries.change(owner.id, count)));
    expect(await store.entries.list(owner.id)).toMatchObject([{ name: "sea", body: "8", version: 9 }]);
    expect((await store.accounts.getByName("owner")).catalogVersion).toBe(9);
  });

  test("a dashboard keeps its previous version", async () => {
    const { store, owner } = await createFreshStore();
    for (const body of ["1", "2", "2"])
      await store.dashboards.save(owner.id, () => ({ id: "a", name: "A", body }));
    expect(await store.dashboards.list(owner.id)).toMatchObject([{ body: "2", previous: "1", version: 3 }]);
  });

  test("a bucket allows its burst, then one token for each refill", async () => {
    const { store } = await createFreshStore();
    advanceClock(0);
    const acquireToken = () => store.rates.tryAcquire("key", { perMinute: 30, burst: 5 });
    expect((await Promise.all(Array.from({ length: 7 }, acquireToken))).sort()).toEqual([
      0, 0, 0, 0, 0, 2, 2,
    ]);
    advanceClock(2000);
    expect([await acquireToken(), await acquireToken()]).toEqual([0, 2]);
    expect(await store.rates.tryAcquire("other", { perMinute: 30, burst: 5 })).toBe(0);
  });

  test("a rate above one per millisecond admits a process whose clock is behind", async () => {
    const { store } = await createFreshStore();
    const acquireToken = () => store.rates.tryAcquire("key", { perMinute: 1_000_000 });
    advanceClock(0);
    await acquireToken();
    advanceClock(-5);
    expect(await acquireToken()).toBe(0);
  });

  test("a value decrypts only with its associated data and its key", async () => {
    const { store, location } = await createFreshStore();
    const sealed = await store.vault.encrypt("hunter2 ✓", "here");
    expect(store.vault.decrypt(sealed, "here")).toBe("hunter2 ✓");
    expect(() => store.vault.decrypt(sealed, "there")).toThrow("damaged");

    const wrongKeyStore = openTestStore({ ...location, secretKey: Buffer.alloc(32, 9).toString("base64") });
    expect(() => wrongKeyStore.vault.decrypt(sealed, "here")).toThrow("master key");
    await expect(wrongKeyStore.vault.encrypt("x", "here")).rejects.toMatchObject({
      code: "WRONG_MASTER_KEY",
    });
    await wrongKeyStore.vault.forgetKey();
    expect(wrongKeyStore.vault.decrypt(await wrongKeyStore.vault.encrypt("x", "here"), "here")).toBe("x");
  });

  test("a sign-in link works once, and not after 10 minutes", async () => {
    const { store, owner } = await createFreshStore();
    const issueToken = async () => (await issueSignInLink(store, owner.id, "")).split("=")[1];
    const [link, late] = [await issueToken(), await issueToken()];
    expect(await authenticateSession(store, link)).toBeUndefined();
    const session = (await redeemSignInLink(store, link)) as string;
    expect(await redeemSignInLink(store, link)).toBeUndefined();
    advanceClock(600_000);
    expect(await redeemSignInLink(store, late)).toBeUndefined();
    expect(await authenticateSession(store, session)).toEqual(owner);
    await revokeSession(store, session);
    expect(await authenticateSession(store, session)).toBeUndefined();
  });

  test("of several changes to the version of a server that was read, one is saved", async () => {
    const { store } = await createFreshStore();
    const { id } = await store.accounts.add("team");
    const target = { transport: "http", url: "https://tickets.example/mcp", trusted: false } as const;
    const server = { projectId: "default", id: "t", name: "t", enabled: true, target, allowedTools: [] };
    const { updatedAt } = await store.servers.put(id, server);
    const change = (name: string) =>
      store.servers.put(id, { ...server, name }, { expectedUpdatedAt: updatedAt }).then(
        () => "saved",
        ({ code }) => code,
      );
    const outcomes = await Promise.all(["a", "b", "c"].map(change));
    expect(outcomes.toSorted()).toEqual(["CONFLICT", "CONFLICT", "saved"]);
    expect((await store.servers.get(id, server))?.name).toBe("abc"[outcomes.indexOf("saved")]);
  });

  test("removing an account deletes its keys, servers and views", async () => {
    const { store } = await createFreshStore();
    const team = await store.accounts.add("team");
    const { key } = await issueApiKey(store, team.id, { scopes: [] });
    const target = { transport: "http", url: "https://tickets.example/mcp", trusted: false } as const;
    await store.servers.put(team.id, {
      projectId: "default",
      id: "t",
      name: "t",
      enabled: true,
      target,
      allowedTools: [],
    });
    expect(await store.servers.list(team.id)).toMatchObject([{ id: "t", target }]);
    const id = generateViewId();
    await store.views.create(id, toViewWriter(createFullScopeCaller(team)), "{}");
    await store.accounts.remove(team.id);
    expect([await authenticateKey(store, key), await store.views.findHead(id)]).toEqual([
      undefined,
      undefined,
    ]);
    expect(await store.servers.list(team.id)).toEqual([]);
  });

  test("a store from a newer release is rejected and not modified", async () => {
    const { location } = await createFreshStore();
    const database = openDatabase(location);
    await database.run((db) =>
      db.updateTable("facts").set({ value: "999" }).where("name", "=", "format").execute(),
    );
    await expect(openTestStore(location).ping()).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
    expect(await database.run((db) => db.selectFrom("facts").select("value").execute())).toEqual([
      { value: "999" },
    ]);
    await database.close();
  });
});
