import type { Kysely } from "kysely";
import { Refusal } from "../common/errors.ts";
import type { Engine } from "./engine.ts";
import { createInitialTables } from "./migrations/001-initial.ts";
import { migrateToFormat2 } from "./migrations/002-view-ownership.ts";
import type { Tables } from "./tables.ts";

/** A store of format n has run the first n migrations. Never change a released migration: append a new one. */
const migrations = [createInitialTables, migrateToFormat2];

export const STORE_FORMAT = migrations.length;

async function readStoreFormat(db: Kysely<Tables>, engine: Engine): Promise<number> {
  if (!(await engine.hasTable(db, "facts"))) return 0;
  const fact = await db.selectFrom("facts").select("value").where("name", "=", "format").executeTakeFirst();
  const format = Number(fact?.value ?? 0);
  if (format <= STORE_FORMAT) return format;
  throw new Refusal("STORE_TOO_NEW", {
    message: `The store has format ${format}, from a newer Vitrine; this one reads up to format ${STORE_FORMAT}. Upgrade Vitrine. Nothing was changed.`,
  });
}

export async function migrateStore(db: Kysely<Tables>, engine: Engine): Promise<void> {
  if ((await readStoreFormat(db, engine)) === STORE_FORMAT) return;
  await db.transaction().execute(async (trx) => {
    await engine.lockForMigration(trx);
    // Another process may have migrated while this one waited for the lock.
    const format = await readStoreFormat(trx, engine);
    await trx.schema
      .createTable("facts")
      .ifNotExists()
      .addColumn("name", "text", (column) => column.notNull().primaryKey())
      .addColumn("value", "text", (column) => column.notNull())
      .execute();
    for (const migration of migrations.slice(format)) await migration(trx);
    const value = String(STORE_FORMAT);
    await trx
      .insertInto("facts")
      .values({ name: "format", value })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
      .execute();
  });
}
