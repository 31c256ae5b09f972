// A backup is the store's rows as JSON Lines, so it is portable between the two engines.

import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { getErrorMessage, Refusal } from "../common/errors.ts";
import { isRecord, type JsonObject } from "../common/json.ts";
import { DEFAULT_PROJECT, insertRevocation, OWNER_ACCOUNT_NAME } from "./accounts.ts";
import type { Database, Db } from "./database.ts";
import { STORE_FORMAT } from "./migrate.ts";
import { migrateSavedDashboards } from "./migrations/002-view-ownership.ts";
import type { Tables } from "./tables.ts";

/** Each table's primary key, parent tables first. Sign-ins and rate buckets are transient, and are omitted. */
const TABLES = {
  facts: ["name"],
  accounts: ["id"],
  keys: ["id"],
  revoked_keys: ["hash"],
  entries: ["account_id", "type", "name"],
  dashboards: ["account_id", "id"],
  projects: ["account_id", "id"],
  servers: ["account_id", "project_id", "id"],
  views: ["id"],
  view_pages: ["view_id", "page"],
} satisfies { [Table in keyof Tables]?: (keyof Tables[Table])[] };

type TableName = keyof typeof TABLES;
export type RowCounts = Record<TableName, number>;

export interface RestoredKey {
  id: string;
  label: string;
  accountName: string;
}

export interface RestoreResult {
  /** The restored rows, without `revokedKeys`. */
  counts: RowCounts;
  /** The backup's keys that were not restored, because they are revoked. */
  revokedKeys: RestoredKey[];
  /** Restored keys that a replaced store with accounts did not hold. Format 1 recorded no revocations. */
  addedKeys: RestoredKey[];
}

const TABLE_NAMES = Object.keys(TABLES) as TableName[];
/** A view's row can take a megabyte. */
const PAGE_ROWS = 64;

const createZeroCounts = () => Object.fromEntries(TABLE_NAMES.map((name) => [name, 0])) as RowCounts;

/** The other facts describe one installation, and not its data. */
const isPortable = (table: TableName, row: JsonObject) => table !== "facts" || row.name === "master-key";

async function* iterateRows(db: Db, table: TableName): AsyncGenerator<JsonObject> {
  const key = sql.join(TABLES[table].map((column) => sql.ref(column)));
  let keysetFilter = sql``;
  for (;;) {
    const page = sql<JsonObject>`select * from ${sql.table(table)} ${keysetFilter} order by ${key} limit ${PAGE_ROWS}`;
    const { rows } = await page.execute(db);
    yield* rows;
    const last = rows.at(PAGE_ROWS - 1);
    if (!last) return;
    keysetFilter = sql`where (${key}) > (${sql.join(TABLES[table].map((column) => last[column]))})`;
  }
}

/** Writes a consistent snapshot of the store, without blocking writers. Secrets stay encrypted. */
export function writeBackup(database: Database, write: (line: string) => Promise<void>): Promise<RowCounts> {
  return database.snapshot(async (db) => {
    const counts = createZeroCounts();
    await write(JSON.stringify({ vitrineBackup: STORE_FORMAT }));
    for (const table of TABLE_NAMES) {
      for await (const row of iterateRows(db, table)) {
        if (!isPortable(table, row)) continue;
        await write(JSON.stringify({ table, row }));
        counts[table]++;
      }
    }
    if (counts.accounts === 0) {
      const message =
        "The store has never been used, so there is nothing to back up. Check --data or --database-url.";
      throw new Refusal("NOT_FOUND", { message });
    }
    await write(JSON.stringify({ counts }));
    return counts;
  });
}

export function createInvalidBackupError(reason: string, cause?: unknown): Refusal {
  return new Refusal("INVALID_BACKUP", {
    message: `The backup cannot be restored: ${reason}. Nothing was changed.`,
    cause,
  });
}

function parseBackupFormat({ vitrineBackup: format }: JsonObject): number {
  if (typeof format !== "number") throw createInvalidBackupError("it was not written by `vitrine backup`");
  if (format > STORE_FORMAT) throw createInvalidBackupError(`it has format ${format}, from a newer Vitrine`);
  return format;
}

/** A store with only the owner account and its default project counts as empty. */
async function assertStoreEmpty(trx: Db): Promise<void> {
  const nonDefaultRowFilters: Partial<Record<TableName, unknown>> = {
    accounts: sql`where name <> ${OWNER_ACCOUNT_NAME}`,
    projects: sql`where id <> ${DEFAULT_PROJECT}`,
  };
  for (const table of TABLE_NAMES.filter((name) => name !== "facts" && name !== "revoked_keys")) {
    const existenceQuery = sql`select 1 from ${sql.table(table)} ${nonDefaultRowFilters[table] ?? sql``} limit 1`;
    if ((await existenceQuery.execute(trx)).rows.length === 0) continue;
    const message = `The store holds ${table} already. Pass --replace to discard all that it holds.`;
    throw new Refusal("CONFLICT", { message });
  }
}

/** Inserts the rows between the header and the closing counts, which must be the last record and must agree. */
async function insertRecords(trx: Db, records: AsyncIterable<unknown>): Promise<RowCounts> {
  const counts = createZeroCounts();
  let format: number | undefined;
  let last: JsonObject | undefined;
  for await (const record of records) {
    const fields = isRecord(record) ? record : {};
    const table = TABLE_NAMES.find((name) => name === fields.table);
    if (!last) format = parseBackupFormat(fields);
    else if (table && isRecord(fields.row)) {
      counts[table]++;
      const inserted =
        table === "revoked_keys"
          ? insertRevocation(trx, fields.row as Tables["revoked_keys"])
          : trx.insertInto(table).values(fields.row).execute();
      await inserted.catch((error) => {
        throw createInvalidBackupError(
          `the store rejected row ${counts[table]} of ${table} (${getErrorMessage(error)})`,
          error,
        );
      });
    }
    last = fields;
  }
  // A backup of an older format has no count for a table that was added later.
  const expectedCounts = isRecord(last?.counts) && { ...createZeroCounts(), ...last.counts };
  if (!isDeepStrictEqual(expectedCounts, counts)) throw createInvalidBackupError("it is incomplete");
  if (format === 1) await migrateSavedDashboards(trx);
  return counts;
}

function selectKeys(trx: Db) {
  return trx
    .selectFrom("keys")
    .innerJoin("accounts", "accounts.id", "keys.account_id")
    .select(["keys.id", "keys.label", "accounts.name as accountName"])
    .orderBy("keys.created_at");
}

/** Deletes the keys whose hashes are in `revoked_keys`, and returns them. */
async function deleteRevokedKeys(trx: Db): Promise<RestoredKey[]> {
  const revokedHashes = trx.selectFrom("revoked_keys").select("hash");
  const revokedKeys = await selectKeys(trx).where("hash", "in", revokedHashes).execute();
  await trx.deleteFrom("keys").where("hash", "in", revokedHashes).execute();
  return revokedKeys;
}

/**
 * Replaces the store's rows with the backup's, in one transaction. Revocations are merged instead: a key that
 * either the store or the backup records as revoked is not restored.
 */
export function restoreBackup(
  database: Database,
  records: AsyncIterable<unknown>,
  { replace = false },
): Promise<RestoreResult> {
  return database.transact(async (trx) => {
    if (!replace) await assertStoreEmpty(trx);
    const versions = await trx.selectFrom("accounts").select("catalog_version").execute();
    const previousKeyIds = new Set((await selectKeys(trx).execute()).map(({ id }) => id));
    await trx.deleteFrom("views").execute();
    await trx.deleteFrom("accounts").execute();
    await trx.deleteFrom("facts").where("name", "=", "master-key").execute();

    const counts = await insertRecords(trx, records);
    const revokedKeys = await deleteRevokedKeys(trx);
    const comparedKeys = replace && versions.length > 0 ? await selectKeys(trx).execute() : [];
    const addedKeys = comparedKeys.filter(({ id }) => !previousKeyIds.has(id));

    // A running server caches each catalog until it sees a higher version.
    const maxPreviousVersion = versions.reduce((maximum, row) => Math.max(maximum, row.catalog_version), 0);
    await trx
      .updateTable("accounts")
      .set((eb) => ({ catalog_version: eb("catalog_version", "+", maxPreviousVersion + 1) }))
      .execute();
    return { counts: { ...counts, keys: counts.keys - revokedKeys.length }, revokedKeys, addedKeys };
  });
}
