import { type Account, revokeKeys, selectAccounts } from "./accounts.ts";
import { createBatcher } from "./batch.ts";
import type { Database, Db } from "./database.ts";

/** The resolution of `last_used_at`, so that a busy key does not cause a write on every call. */
const LAST_USE_RESOLUTION_MS = 60_000;

export interface KeyGrant {
  scopes: readonly string[];
  modules?: readonly string[];
}

export interface KeyRecord extends KeyGrant {
  id: string;
  label: string;
  createdAt: number;
  lastUsedAt?: number;
}

export interface AccountKey extends KeyGrant {
  account: Account;
  keyId: string;
}

function parseGrant(row: { scopes: string; modules: string | null }): KeyGrant {
  return {
    scopes: JSON.parse(row.scopes),
    modules: row.modules === null ? undefined : JSON.parse(row.modules),
  };
}

function selectAccountKeys(db: Db) {
  return selectAccounts(db)
    .innerJoin("keys", "keys.account_id", "accounts.id")
    .select(["keys.id as keyId", "hash", "scopes", "modules", "last_used_at"]);
}

type AccountKeyRow = Awaited<ReturnType<ReturnType<typeof selectAccountKeys>["executeTakeFirstOrThrow"]>>;

function toAccountKey(row: AccountKeyRow): AccountKey {
  const { id, name, catalogVersion, keyId } = row;
  return { account: { id, name, catalogVersion }, keyId, ...parseGrant(row) };
}

export function createKeyQueries({ run, transact }: Database) {
  /** Keys whose `last_used_at` update is in flight, so that a locked store queues one update for each. */
  const updatingKeyIds = new Set<string>();

  /** Updates `last_used_at` in the background, so that neither a lock nor a full disk delays or fails a lookup. */
  function recordLastUse(rows: AccountKeyRow[]): void {
    const now = Date.now();
    const keyIds = rows
      .filter(
        (row) => (row.last_used_at ?? 0) < now - LAST_USE_RESOLUTION_MS && !updatingKeyIds.has(row.keyId),
      )
      .map((row) => row.keyId);
    if (keyIds.length === 0) return;
    for (const keyId of keyIds) updatingKeyIds.add(keyId);
    run((db) => db.updateTable("keys").set({ last_used_at: now }).where("id", "in", keyIds).execute())
      .catch(() => {})
      .finally(() => {
        for (const keyId of keyIds) updatingKeyIds.delete(keyId);
      });
  }

  const findByHash = createBatcher(async (hashes: string[]) => {
    const rows = await run((db) =>
      selectAccountKeys(db)
        .where("hash", "in", [...new Set(hashes)])
        .execute(),
    );
    recordLastUse(rows);
    const keysByHash = new Map(rows.map((row) => [row.hash, toAccountKey(row)]));
    return (hash: string) => keysByHash.get(hash);
  });

  return {
    async insert(
      accountId: string,
      key: KeyGrant & { id: string; hash: string; label: string },
    ): Promise<void> {
      const row = {
        id: key.id,
        account_id: accountId,
        hash: key.hash,
        label: key.label,
        scopes: JSON.stringify(key.scopes),
        modules: key.modules ? JSON.stringify(key.modules) : null,
        created_at: Date.now(),
      };
      await transact((trx) => trx.insertInto("keys").values(row).execute());
    },

    async list(accountId: string): Promise<KeyRecord[]> {
      const rows = await run((db) =>
        db.selectFrom("keys").selectAll().where("account_id", "=", accountId).orderBy("created_at").execute(),
      );
      return rows.map((row) => ({
        id: row.id,
        label: row.label,
        ...parseGrant(row),
        createdAt: row.created_at,
        lastUsedAt: row.last_used_at ?? undefined,
      }));
    },

    /** Returns whether the account had a key that equals `match`. */
    async revoke(accountId: string, match: { id: string } | { hash: string }): Promise<boolean> {
      return (await transact((trx) => revokeKeys(trx, { account_id: accountId, ...match }))) > 0;
    },

    findByHash,

    async findById(keyId: string): Promise<AccountKey | undefined> {
      const row = await run((db) => selectAccountKeys(db).where("keys.id", "=", keyId).executeTakeFirst());
      return row && toAccountKey(row);
    },
  };
}
