import { randomUUID } from "node:crypto";
import { Refusal } from "../common/errors.ts";
import { OWNER_ACCOUNT_NAME } from "../config/storage.ts";
import type { Database, Db } from "./database.ts";
import type { Tables } from "./tables.ts";

export { OWNER_ACCOUNT_NAME };
export const DEFAULT_PROJECT = "default";

export interface Account {
  id: string;
  name: string;
  /** Incremented by every change to the account's entries, which invalidates its cached catalog. */
  catalogVersion: number;
}

export function selectAccounts(db: Db) {
  return db
    .selectFrom("accounts")
    .select(["accounts.id", "accounts.name", "accounts.catalog_version as catalogVersion"]);
}

/** Serializes transactions on one account, which PostgreSQL would otherwise interleave. */
export async function lockAccount(trx: Db, accountId: string): Promise<void> {
  await trx
    .updateTable("accounts")
    .set((eb) => ({ created_at: eb.ref("created_at") }))
    .where("id", "=", accountId)
    .execute();
}

export function createAccountQueries({ run, transact }: Database) {
  const findByName = (name: string) =>
    run((db) => selectAccounts(db).where("name", "=", name).executeTakeFirst());

  /** Returns whether the account was created. */
  function insertIfAbsent(name: string): Promise<boolean> {
    return transact(async (trx) => {
      const now = Date.now();
      const account = await trx
        .insertInto("accounts")
        .values({ id: randomUUID(), name, catalog_version: 0, created_at: now })
        .onConflict((conflict) => conflict.column("name").doNothing())
        .returning("id")
        .executeTakeFirst();
      if (!account) return false;
      const project = { account_id: account.id, id: DEFAULT_PROJECT, name: "Default", details: "{}" };
      await trx
        .insertInto("projects")
        .values({ ...project, created_at: now, updated_at: now })
        .execute();
      return true;
    });
  }

  /** Only `owner` is created on first use, so a mistyped name is an error, not a new empty account. */
  async function getByName(name: string): Promise<Account> {
    const account = await findByName(name);
    if (account) return account;
    if (name === OWNER_ACCOUNT_NAME) return insertIfAbsent(name).then(() => getByName(name));
    throw new Refusal("NOT_FOUND", {
      path: "name",
      message: `There is no account "${name}". Add it with: vitrine account add ${name}`,
    });
  }

  return {
    getByName,

    findById: (id: string): Promise<Account | undefined> =>
      run((db) => selectAccounts(db).where("id", "=", id).executeTakeFirst()),

    async add(name: string): Promise<Account> {
      if (await insertIfAbsent(name)) return getByName(name);
      throw new Refusal("CONFLICT", { path: "name", message: `The account "${name}" exists already.` });
    },

    list: () => run((db) => selectAccounts(db).select("created_at as createdAt").orderBy("name").execute()),

    /** Revokes the account's keys, and deletes it with everything that it stored. */
    remove: (id: string) =>
      transact(async (trx) => {
        await revokeKeys(trx, { account_id: id });
        await trx.deleteFrom("views").where("owner", "=", id).execute();
        await trx.deleteFrom("accounts").where("id", "=", id).execute();
      }),
  };
}

/**
 * Deletes the keys that equal `match` in every column, and returns their count. Their hashes stay in `revoked_keys`
 * permanently, so that restoring an older backup cannot reactivate them.
 */
export async function revokeKeys(trx: Db, match: Partial<Tables["keys"]>): Promise<number> {
  const deletedKeys = await trx
    .deleteFrom("keys")
    .where((eb) => eb.and(match))
    .returning("hash")
    .execute();
  for (const { hash } of deletedKeys) await insertRevocation(trx, { hash, revoked_at: Date.now() });
  return deletedKeys.length;
}

/** Inserts `row` unless its hash is already recorded. */
export function insertRevocation(trx: Db, row: Tables["revoked_keys"]): Promise<unknown> {
  return trx
    .insertInto("revoked_keys")
    .values(row)
    .onConflict((conflict) => conflict.column("hash").doNothing())
    .execute();
}
