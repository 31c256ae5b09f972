import { type DashboardRow, selectDashboards } from "./dashboards.ts";
import type { Database, Db } from "./database.ts";

export type EntryType = "widget" | "theme" | "schema" | "action" | "secret";

export interface EntryName {
  type: EntryType;
  name: string;
}

export interface EntryRow extends EntryName {
  /** JSON text, or the ciphertext for a secret. */
  body: string;
  /** The account's catalog version at this entry's last save. It never repeats, even after a removal. */
  version: number;
  createdAt: number;
  updatedAt: number;
}

export interface EntryChanges {
  /** An entry with `isEquivalent` gets the new `body`, and keeps its version and `updatedAt`. */
  put?: (EntryName & { body: string; isEquivalent?: boolean })[];
  remove?: EntryName[];
}

export interface EntryTransaction {
  /** The version of the entries that this transaction puts. */
  nextVersion: number;
  /** The account's dashboards, which no other writer can change until this transaction ends. */
  listDashboards(): Promise<DashboardRow[]>;
}

function selectEntries(db: Db, accountId: string) {
  return db
    .selectFrom("entries")
    .select(["type", "name", "body", "version", "created_at as createdAt", "updated_at as updatedAt"])
    .where("account_id", "=", accountId)
    .orderBy("type")
    .orderBy("name")
    .$narrowType<{ type: EntryType }>()
    .execute();
}

export function createEntryQueries({ run, transact }: Database) {
  return {
    list: (accountId: string): Promise<EntryRow[]> => run((db) => selectEntries(db, accountId)),

    /**
     * Atomically applies the result of `computeChanges`, which runs while the account is locked and throws to
     * cancel the write. It must not query the store, so encrypt secrets beforehand.
     */
    change: (
      accountId: string,
      computeChanges: (
        current: EntryRow[],
        transaction: EntryTransaction,
      ) => EntryChanges | Promise<EntryChanges>,
    ): Promise<void> =>
      transact(async (trx) => {
        // This comes first because it also locks the account's row.
        const { catalog_version: version } = await trx
          .updateTable("accounts")
          .set((eb) => ({ catalog_version: eb("catalog_version", "+", 1) }))
          .where("id", "=", accountId)
          .returning("catalog_version")
          .executeTakeFirstOrThrow();
        const { put = [], remove = [] } = await computeChanges(await selectEntries(trx, accountId), {
          nextVersion: version,
          listDashboards: () => selectDashboards(trx, accountId),
        });
        const now = Date.now();
        for (const { type, name } of remove) {
          await trx
            .deleteFrom("entries")
            .where((eb) => eb.and({ account_id: accountId, type, name }))
            .execute();
        }
        for (const { type, name, body, isEquivalent } of put) {
          const saved = { body, version, updated_at: now };
          await trx
            .insertInto("entries")
            .values({ account_id: accountId, type, name, created_at: now, ...saved })
            .onConflict((conflict) =>
              conflict.columns(["account_id", "type", "name"]).doUpdateSet(isEquivalent ? { body } : saved),
            )
            .execute();
        }
      }),
  };
}
