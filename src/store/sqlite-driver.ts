// A Kysely driver for `node:sqlite`. SQLite's busy handler sleeps on the calling thread, so it stays disabled:
// a statement that gets SQLITE_BUSY is retried on a timer, and the event loop keeps serving reads.
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from "kysely";
import { LRUCache } from "lru-cache";
import { getAtPath } from "../common/json.ts";
import { validateParameters } from "./engine.ts";

const LOCK_TIMEOUT_MS = 10_000;
const MAX_RETRY_DELAY_MS = 20;
const SQLITE_BUSY = 5;

/** The low byte of an extended result code is its primary result code. */
const isBusyError = (error: unknown) => (Number(getAtPath(error, ["errcode"])) & 0xff) === SQLITE_BUSY;

const isSelect = ({ query, sql }: CompiledQuery) =>
  query.kind === "SelectQueryNode" || sql.startsWith("select ");

/** Repeats `attempt` while it throws SQLITE_BUSY, until `LOCK_TIMEOUT_MS` after `startTime`. */
async function retryWhileBusy<Result>(
  attempt: () => Result,
  startTime = performance.now(),
  onBusy?: () => void,
): Promise<Result> {
  for (let delayMs = 1; ; delayMs = Math.min(2 * delayMs, MAX_RETRY_DELAY_MS)) {
    try {
      return attempt();
    } catch (error) {
      if (!isBusyError(error)) throw error;
      if (performance.now() - startTime > LOCK_TIMEOUT_MS) {
        const message = `timed out after ${LOCK_TIMEOUT_MS} ms waiting for another process to release its SQLite lock`;
        throw new Error(message, { cause: error });
      }
      onBusy?.();
      await sleep(Math.random() * delayMs);
    }
  }
}

/** Opens a native connection with a cache of prepared statements. */
function openHandle(file: string) {
  const database = new DatabaseSync(file, { timeout: 0 });
  const statements = new LRUCache<string, { statement: StatementSync; returnsRows: boolean }>({
    max: 200,
    memoMethod(sql) {
      const statement = database.prepare(sql);
      return { statement, returnsRows: statement.columns().length > 0 };
    },
  });

  function executeQuery<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    const { statement, returnsRows } = statements.memo(sql);
    const values = validateParameters(parameters) as SQLInputValue[];
    if (returnsRows) return { rows: statement.all(...values) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(...values).changes) };
  }

  return { database, executeQuery };
}

type Handle = ReturnType<typeof openHandle>;

interface Connection extends DatabaseConnection {
  /** Set from the start of a transaction until the connection is released. */
  transaction?: { handle: Handle; release(): void };
}

export interface SqliteDriver extends Driver {
  /** Whether this process's writes are queued behind a lock that another process holds. */
  isWriteLocked(): boolean;
}

/**
 * Writes run in FIFO order on one native connection, and reads never enter their queue. A transaction syncs to
 * disk. A single statement (a new view, a rate bucket) survives a crash, but not a power failure.
 */
export function createSqliteDriver(file: string): SqliteDriver {
  const primary = openHandle(file);
  // It serves reads only while `primary` is in a transaction, since every commit invalidates its page cache.
  const secondary = openHandle(file);
  let lastWrite = Promise.resolve();
  let isWriteLocked = false;

  /** Runs `attempt` after all earlier writes. The next write starts when the caller calls `release`. */
  async function enqueueWrite<Result>(attempt: () => Result) {
    const startTime = performance.now();
    const previousWrite = lastWrite;
    const { promise, resolve: release } = Promise.withResolvers<void>();
    lastWrite = promise;
    await previousWrite;
    try {
      const result = await retryWhileBusy(attempt, startTime, () => {
        isWriteLocked = true;
      });
      return { result, release };
    } catch (error) {
      release();
      throw error;
    } finally {
      isWriteLocked = false;
    }
  }

  /** Takes the write lock at once, because upgrading a stale read transaction fails and cannot be retried. */
  async function beginWriteTransaction(): Promise<Connection["transaction"]> {
    const { database } = primary;
    const resetSynchronous = () => database.exec("pragma synchronous = normal");
    const { release } = await enqueueWrite(() => {
      try {
        database.exec("pragma synchronous = full; begin immediate");
      } catch (error) {
        resetSynchronous();
        throw error;
      }
    });
    return {
      handle: primary,
      release() {
        release();
        resetSynchronous();
      },
    };
  }

  function beginReadTransaction(): Connection["transaction"] {
    const handle = openHandle(file);
    handle.database.exec("begin deferred");
    return { handle, release: () => handle.database.close() };
  }

  async function executeQuery<Row>(this: Connection, query: CompiledQuery): Promise<QueryResult<Row>> {
    const { transaction } = this;
    if (transaction) return retryWhileBusy(() => transaction.handle.executeQuery(query));
    if (isSelect(query)) {
      return retryWhileBusy(() => (primary.database.isTransaction ? secondary : primary).executeQuery(query));
    }
    const { result, release } = await enqueueWrite(() => primary.executeQuery<Row>(query));
    release();
    return result;
  }

  function streamQuery(): never {
    throw new Error("The SQLite driver does not implement streamQuery.");
  }

  async function destroy(): Promise<void> {
    secondary.database.close();
    primary.database.close();
  }

  return {
    isWriteLocked: () => isWriteLocked,

    async init() {
      const pragmas = `pragma journal_mode = wal; pragma synchronous = normal; pragma journal_size_limit = ${2 ** 24}`;
      try {
        await retryWhileBusy(() => primary.database.exec(pragmas));
      } catch (error) {
        // Kysely does not destroy a driver whose `init` failed.
        await destroy();
        throw error;
      }
    },

    acquireConnection: async () => ({ executeQuery, streamQuery }),

    async beginTransaction(connection: Connection, { accessMode }: TransactionSettings) {
      connection.transaction =
        accessMode === "read only" ? beginReadTransaction() : await beginWriteTransaction();
    },

    commitTransaction: async ({ transaction }: Connection) => transaction?.handle.database.exec("commit"),

    async rollbackTransaction({ transaction }: Connection) {
      // On a full disk SQLite has already rolled back, and the error of a second rollback would hide that cause.
      if (transaction?.handle.database.isTransaction) transaction.handle.database.exec("rollback");
    },

    releaseConnection: async ({ transaction }: Connection) => transaction?.release(),

    destroy,
  };
}
