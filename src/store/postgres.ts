import { PostgresDialect, type PostgresPoolClient, sql } from "kysely";
import pg from "pg";
import { type Engine, validateParameters } from "./engine.ts";

/** An arbitrary advisory lock id, shared by all replicas. */
const MIGRATION_LOCK_ID = 0x76697472;

/**
 * A timed-out connection may still be inside a transaction, where the next caller's writes would never commit.
 * After any failure other than a statement error, the client rejects further queries and is removed from the pool.
 */
function wrapPoolClient(client: pg.PoolClient): PostgresPoolClient {
  let connectionError: Error | undefined;
  async function query(text: string, parameters: readonly unknown[] = []): Promise<unknown> {
    if (connectionError) throw connectionError;
    return client.query(text, [...validateParameters(parameters)]).catch((error) => {
      if (!(error instanceof pg.DatabaseError) || error.severity !== "ERROR") connectionError = error;
      throw error;
    });
  }
  // The other form of `query` is for cursors, which we do not use.
  return { query: query as PostgresPoolClient["query"], release: () => client.release(connectionError) };
}

export function createPostgresEngine(connectionString: string): Engine {
  const types = new pg.TypeOverrides();
  // Our big integers are times and byte counts, which a double holds exactly.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString,
    types,
    connectionTimeoutMillis: 5000,
    query_timeout: 30_000,
    keepAlive: true,
  });
  // A dropped connection already fails its query. Without a listener, its `error` event would also crash the
  // process.
  const ignoreError = () => {};
  pool.on("error", ignoreError).on("connect", (client) => client.on("error", ignoreError));

  return {
    dialect: new PostgresDialect({
      pool: {
        connect: () => pool.connect().then(wrapPoolClient),
        end: () => pool.end(),
        options: pool.options,
      },
    }),
    isWriteLocked: () => false,
    hasTable: async (db, name) => {
      const query = sql`select 1 from pg_tables where schemaname = current_schema() and tablename = ${name}`;
      return (await query.execute(db)).rows.length > 0;
    },
    lockForMigration: async (trx) => {
      await sql`select pg_advisory_xact_lock(${MIGRATION_LOCK_ID})`.execute(trx);
    },
  };
}
