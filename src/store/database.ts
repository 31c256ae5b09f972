import { setImmediate } from "node:timers/promises";
import type { Kysely } from "kysely";
import { getErrorMessage, Refusal } from "../common/errors.ts";
import type { Tables } from "./tables.ts";

export interface StoreLocation {
  dataDir: string;
  /** A PostgreSQL URL. Without one the store is a SQLite file in `dataDir`. */
  databaseUrl?: string;
}

const LOCK_POLL_INTERVAL_MS = 50;

export type Db = Kysely<Tables>;
type Work<Result> = (db: Db) => Promise<Result>;

/** Runs queries. Every database error is rethrown as a `STORE_UNAVAILABLE` refusal. */
export interface Database {
  run<Result>(work: Work<Result>): Promise<Result>;
  /** Runs `work` in a transaction. It must use only its `db` argument: on SQLite any other write would deadlock. */
  transact<Result>(work: Work<Result>): Promise<Result>;
  /** `transact` for a large write. These run one at a time, with small calls served between them. */
  transactLarge<Result>(work: Work<Result>): Promise<Result>;
  /** Runs `work` on a consistent read-only snapshot, without blocking writers. */
  snapshot<Result>(work: Work<Result>): Promise<Result>;
  /**
   * Resolves to true when `write` settles, or to false once it is found waiting for another process's SQLite
   * write lock. `write` then stays queued. For callers that must not make reads wait for a write.
   */
  waitUnlessLocked(write: Promise<unknown>): Promise<boolean>;
  /** The number of queries that have failed with a database error. */
  getFailureCount(): number;
  close(): Promise<void>;
}

async function connect({ dataDir, databaseUrl }: StoreLocation) {
  const [{ Kysely }, { migrateStore }, engine] = await Promise.all([
    import("kysely"),
    import("./migrate.ts"),
    databaseUrl
      ? import("./postgres.ts").then(({ createPostgresEngine }) => createPostgresEngine(databaseUrl))
      : import("./sqlite.ts").then(({ createSqliteEngine }) => createSqliteEngine(dataDir)),
  ]);
  const db = new Kysely<Tables>({ dialect: engine.dialect });
  try {
    await migrateStore(db, engine);
    return { db, engine };
  } catch (error) {
    await db.destroy();
    throw error;
  }
}

export function isStoreUnavailable(error: unknown): error is Refusal {
  return error instanceof Refusal && error.code === "STORE_UNAVAILABLE";
}

function toStoreError(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  return new Refusal("STORE_UNAVAILABLE", {
    message: `The store is unavailable: ${getErrorMessage(cause)}.`,
    cause: error,
  });
}

/** Connects and migrates at the first query, and again at the next if that failed. */
export function openDatabase(location: StoreLocation): Database {
  let connectionPromise: ReturnType<typeof connect> | undefined;
  let failureCount = 0;

  async function withConnection<Result>(
    work: (connected: Awaited<ReturnType<typeof connect>>) => Promise<Result>,
  ): Promise<Result> {
    connectionPromise ??= connect(location).catch((error) => {
      connectionPromise = undefined;
      throw error;
    });
    try {
      return await work(await connectionPromise);
    } catch (error) {
      if (!(error instanceof Refusal)) failureCount++;
      throw toStoreError(error);
    }
  }

  let lastLargeWrite: Promise<unknown> = Promise.resolve();
  const transact: Database["transact"] = (work) => withConnection(({ db }) => db.transaction().execute(work));

  function waitUnlessLocked(write: Promise<unknown>): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setInterval(async () => {
      const connected = await connectionPromise?.catch(() => undefined);
      if (connected?.engine.isWriteLocked()) resolve(false);
    }, LOCK_POLL_INTERVAL_MS);
    const onSettled = () => resolve(true);
    write.then(onSettled, onSettled);
    return promise.finally(() => clearInterval(timer));
  }

  return {
    run: (work) => withConnection(({ db }) => work(db)),
    transact,
    transactLarge(work) {
      const write = lastLargeWrite.then(() => setImmediate()).then(() => transact(work));
      lastLargeWrite = write.catch(() => {});
      return write;
    },
    snapshot: (work) =>
      withConnection(({ db }) =>
        db.transaction().setIsolationLevel("repeatable read").setAccessMode("read only").execute(work),
      ),
    waitUnlessLocked,
    getFailureCount: () => failureCount,
    async close() {
      const connected = await connectionPromise?.catch(() => undefined);
      await connected?.db.destroy();
    },
  };
}
