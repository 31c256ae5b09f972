import { join } from "node:path";
import { expect, test } from "vitest";
import { createBackup } from "../../src/app/backup.ts";
import { createStoreContext } from "../../src/app/context.ts";
import { authenticateKey, issueApiKey, revokeApiKey } from "../../src/auth/keys.ts";
import type { Store, StoreOptions } from "../../src/store/store.ts";
import { createTempDirectory } from "../support/cleanup.ts";
import { runCli } from "../support/server.ts";
import {
  createSqliteOptions,
  describeEachEngine,
  openTestStore,
  toStoreEnvironment,
} from "../support/store.ts";

async function createBackupFile(store: Store) {
  const file = join(createTempDirectory(), "store.jsonl.gz");
  await createBackup(createStoreContext(store), { file });
  return file;
}

async function runRestore(location: StoreOptions, ...args: string[]) {
  const { code, stderr } = await runCli(["restore", ...args], { env: toStoreEnvironment(location) });
  expect(code, stderr).toBe(0);
  return stderr;
}

/** A store with two keys, and a backup that holds both. */
async function createFixture(location: StoreOptions) {
  const store = openTestStore(location);
  const owner = await store.accounts.getByName("owner");
  const validKey = await issueApiKey(store, owner.id, { scopes: [] });
  const leakedKey = await issueApiKey(store, owner.id, { scopes: [], label: "Help desk" });
  return { store, owner, validKey, leakedKey, oldBackup: await createBackupFile(store) };
}

describeEachEngine((newLocation) => {
  test("a key revoked after a backup stays revoked in every restore of it", async () => {
    const location = await newLocation();
    const { store, owner, validKey, leakedKey, oldBackup } = await createFixture(location);
    await revokeApiKey(store, owner.id, leakedKey.id);

    for (let round = 0; round < 2; round++) {
      expect((await runRestore(location, oldBackup, "--replace")).split("\n")).toEqual([
        expect.stringContaining("1 account, 1 key,"),
        "Revoked after the backup was made, and still revoked:",
        `  ${leakedKey.id} "Help desk" of the account owner`,
        "",
      ]);
      expect(await authenticateKey(store, leakedKey.key)).toBeUndefined();
      expect(await authenticateKey(store, validKey.key)).toMatchObject({ keyId: validKey.id });
    }
  });

  test("a removed account is restored without its keys, also into a store that is otherwise empty", async () => {
    const location = await newLocation();
    const store = openTestStore(location);
    const account = await store.accounts.add("finance");
    const { id, key } = await issueApiKey(store, account.id, { scopes: [] });
    const backup = await createBackupFile(store);
    await store.accounts.remove(account.id);

    expect(await runRestore(location, backup)).toContain(`still revoked:\n  ${id} of the account finance`);
    expect(await store.accounts.list()).toMatchObject([{ name: "finance" }]);
    expect(await authenticateKey(store, key)).toBeUndefined();
  });

  test("a backup carries its revocations into another store", async () => {
    const { store, owner, leakedKey, oldBackup } = await createFixture(await createSqliteOptions());
    await revokeApiKey(store, owner.id, leakedKey.key);
    const newBackup = await createBackupFile(store);

    const location = await newLocation();
    expect(await runRestore(location, newBackup)).toMatch(/^Restored [^\n]*\n$/);
    // Now both the store and the backup hold the revocation.
    await runRestore(location, newBackup, "--replace");
    expect(await runRestore(location, oldBackup, "--replace")).toContain(`still revoked:\n  ${leakedKey.id}`);
    expect(await authenticateKey(openTestStore(location), leakedKey.key)).toBeUndefined();
  });

  test("a key that a restore discarded is not revoked, and is listed when a later restore adds it", async () => {
    const location = await newLocation();
    const { store, owner, oldBackup } = await createFixture(location);
    const { id, key } = await issueApiKey(store, owner.id, { scopes: [] });
    const newBackup = await createBackupFile(store);

    await runRestore(location, oldBackup, "--replace");
    expect(await authenticateKey(store, key)).toBeUndefined();
    expect(await runRestore(location, newBackup, "--replace")).toMatch(
      new RegExp(`valid now.*:\n  ${id} of the account owner\n$`),
    );
    expect(await authenticateKey(store, key)).toMatchObject({ keyId: id });
  });
});
