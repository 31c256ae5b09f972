import { closeSync, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import { ensureDataDirectory } from "../config/storage.ts";
import type { Engine } from "./engine.ts";
import { createSqliteDriver } from "./sqlite-driver.ts";

/** Disables Kysely's connection mutex, which would queue reads behind a write that waits for the lock. */
class ConcurrentSqliteAdapter extends SqliteAdapter {
  override get supportsMultipleConnections(): boolean {
    return true;
  }
}

export function createSqliteEngine(dataDir: string): Engine {
  ensureDataDirectory(dataDir);
  const file = join(dataDir, "vitrine.db");
  // SQLite gives its log files the mode of the database file.
  if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
  const driver = createSqliteDriver(file);

  return {
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new ConcurrentSqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
    isWriteLocked: driver.isWriteLocked,
    hasTable: async (db, name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(db)).rows.length > 0,
    // The transaction already holds the only write lock.
    lockForMigration: async () => {},
  };
}
