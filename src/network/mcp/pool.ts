import { waitUnlessAborted } from "../../common/concurrency.ts";
import { Refusal } from "../../common/errors.ts";
import type { AddressGuard } from "../guard.ts";
import { connectToServer } from "./connect.ts";
import type { CallOptions, Connection, ServerTarget, Session } from "./connection.ts";

export interface ConnectionPool {
  /**
   * Returns a pooled connection that opens at first use. Its `close` is a no-op. Results keep long numbers as
   * strings, with all digits. Only callers with the same `owner` share it, since a session can have state.
   */
  getShared(target: ServerTarget, owner?: string): Connection;
  /**
   * Returns a connection that has no state from earlier calls and reaches the server's current code: a new process
   * or session, or a pooled connection to a stateless server. The caller must close it.
   */
  openIsolated(target: ServerTarget, options?: CallOptions): Promise<Connection>;
  close(): Promise<void>;
}

interface PoolEntry {
  pendingSession: Promise<Session>;
  /** Set once it is open. */
  session?: Session;
  activeCallCount: number;
  idleTimer?: NodeJS.Timeout;
}

const MAX_IDLE_CONNECTIONS = 64;

export function createConnectionPool(options: {
  guard: AddressGuard;
  idleTimeoutMs?: number;
}): ConnectionPool {
  const { guard, idleTimeoutMs = 300_000 } = options;
  const entriesByKey = new Map<string, PoolEntry>();
  const openEntries = new Set<PoolEntry>();
  const shutdown = new AbortController();

  async function closeEntry(entry: PoolEntry): Promise<void> {
    clearTimeout(entry.idleTimer);
    await (await entry.pendingSession.catch(() => undefined))?.close();
    openEntries.delete(entry);
  }

  /** Removes `entry` from the pool, and closes it once its active calls have finished. */
  function evictEntry(key: string, entry: PoolEntry): void {
    if (entriesByKey.get(key) === entry) entriesByKey.delete(key);
    if (entry.activeCallCount === 0) void closeEntry(entry);
  }

  function addEntry(key: string, pendingSession: Promise<Session>): PoolEntry {
    for (const [oldKey, oldEntry] of entriesByKey) {
      if (oldKey === key || (entriesByKey.size >= MAX_IDLE_CONNECTIONS && oldEntry.activeCallCount === 0))
        evictEntry(oldKey, oldEntry);
    }
    const entry: PoolEntry = { pendingSession, activeCallCount: 0 };
    entry.idleTimer = setTimeout(
      () => entry.activeCallCount === 0 && evictEntry(key, entry),
      idleTimeoutMs,
    ).unref();
    pendingSession.then(
      (session) => Object.assign(entry, { session }),
      () => evictEntry(key, entry),
    );
    entriesByKey.set(key, entry);
    openEntries.add(entry);
    return entry;
  }

  function createSharedConnection(target: ServerTarget, key: string, preservesDigits = false): Connection {
    async function callWithSession<Result>(
      call: (session: Session) => Promise<Result>,
      { signal }: CallOptions = {},
      isIdempotent = true,
      mayRetry = true,
    ): Promise<Result> {
      shutdown.signal.throwIfAborted();
      const existingEntry = entriesByKey.get(key);
      const usableEntry = existingEntry?.session?.isOpen() === false ? undefined : existingEntry;
      const entry =
        usableEntry ??
        addEntry(key, connectToServer(target, { guard, signal: shutdown.signal, preservesDigits }));
      const wasOpen = entry.session !== undefined;
      entry.activeCallCount++;
      try {
        return await call(await waitUnlessAborted(entry.pendingSession, signal));
      } catch (error) {
        if (!(error instanceof Refusal && error.code === "SERVER_UNREACHABLE")) throw error;
        evictEntry(key, entry);
        // A tool call that may have reached the tool is never sent again.
        if (!mayRetry || !wasOpen || !(isIdempotent || error.details.sessionLost)) throw error;
      } finally {
        entry.activeCallCount--;
        if (entriesByKey.get(key) === entry) entry.idleTimer?.refresh();
        else evictEntry(key, entry);
      }
      return callWithSession(call, { signal }, isIdempotent, false);
    }

    return {
      listTools: (options) => callWithSession((session) => session.listTools(options), options),
      listResources: (options) => callWithSession((session) => session.listResources(options), options),
      readResource: (uri, options) =>
        callWithSession((session) => session.readResource(uri, options), options),
      callTool: (name, args, options) =>
        callWithSession((session) => session.callTool(name, args, options), options, false),
      close: async () => {},
    };
  }

  return {
    getShared: (target, owner = "") => createSharedConnection(target, JSON.stringify([target, owner]), true),

    async openIsolated(target, options) {
      shutdown.signal.throwIfAborted();
      const key = JSON.stringify([target]);
      if (entriesByKey.get(key)?.session?.isStateful() === false) return createSharedConnection(target, key);
      const session = await connectToServer(target, { ...options, guard });
      if (session.isStateful()) return session;
      addEntry(key, Promise.resolve(session));
      return createSharedConnection(target, key);
    },

    async close() {
      shutdown.abort(new Refusal("SERVER_UNREACHABLE", { message: "Vitrine is shutting down." }));
      entriesByKey.clear();
      await Promise.all([...openEntries].map(closeEntry));
    },
  };
}
