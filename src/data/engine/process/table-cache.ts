// The loaded sources and the slow, small results of one instance, by the id of their plan node.
import { randomUUID } from "node:crypto";
import type { DuckDBInstance } from "@duckdb/node-api";
import type { Note } from "../../../common/notes.ts";

/** Callers' SQL cannot name a schema, so it cannot name these tables. */
export const TABLE_SCHEMA = "cache";

const MAX_ENTRY_COUNT = 128;
const MAX_TOTAL_BYTES = 2 ** 30;
const IDLE_MS = 15 * 60_000;

export interface CachedTable {
  /** A SELECT of its rows, with the hidden columns. */
  sql: string;
  /** The names of the columns of `sql`. */
  columnNames: string[];
  rowCount: number;
  /** About how much memory or spill space it takes. */
  sizeBytes: number;
  notes: Note[];
  /** Set instead of rows for a JSON file that is no list of records. */
  jsonText?: string;
  /** Set if `sql` reads files in place. Throws if they have changed. */
  assertCurrent?(): Promise<void>;
}

interface Entry {
  tableName: string;
  loading: Promise<CachedTable>;
  table?: CachedTable;
  useCount: number;
  lastUsedAt: number;
}

export function createTableCache(instance: DuckDBInstance) {
  const entries = new Map<string, Entry>();

  async function dropEntry(nodeId: string, { tableName }: Entry): Promise<void> {
    entries.delete(nodeId);
    using connection = await instance.connect();
    await connection.run(`DROP TABLE IF EXISTS ${tableName}`);
  }

  /** The entry that was used last is kept whatever its size, until it is idle. */
  function evictEntries(): void {
    const newestFirst = [...entries].sort(([, a], [, b]) => b.lastUsedAt - a.lastUsedAt);
    let totalBytes = 0;
    for (const [index, [nodeId, entry]] of newestFirst.entries()) {
      const isOverLimit = index >= MAX_ENTRY_COUNT || totalBytes > MAX_TOTAL_BYTES;
      totalBytes += entry.table?.sizeBytes ?? 0;
      if (entry.useCount === 0 && (isOverLimit || Date.now() - entry.lastUsedAt > IDLE_MS))
        // It fails only if the instance has closed, which frees the table too.
        dropEntry(nodeId, entry).catch(() => {});
    }
  }
  const evictionTimer = setInterval(evictEntries, IDLE_MS / 15).unref();

  function holdEntry(entry: Entry, resources: AsyncDisposableStack): void {
    entry.useCount++;
    resources.defer(() => {
      entry.useCount--;
      entry.lastUsedAt = Date.now();
    });
  }

  return {
    close: () => clearInterval(evictionTimer),

    /** Returns the table if it is loaded, and keeps it until `resources` is disposed of. */
    find(nodeId: string, resources: AsyncDisposableStack): CachedTable | undefined {
      const entry = entries.get(nodeId);
      if (entry?.table) holdEntry(entry, resources);
      return entry?.table;
    },

    /** The same, but `load` creates the table if it is absent. Concurrent requests share one load. */
    async getOrLoad(
      nodeId: string,
      resources: AsyncDisposableStack,
      load: (tableName: string) => Promise<CachedTable>,
    ): Promise<CachedTable> {
      // Another request's load can fail by being cancelled, and this request then loads for itself.
      for (let shared = entries.get(nodeId); shared; shared = entries.get(nodeId)) {
        holdEntry(shared, resources);
        const table = await shared.loading.catch(() => undefined);
        if (table) return table;
      }
      const tableName = `${TABLE_SCHEMA}."${randomUUID()}"`;
      const loading = load(tableName).catch(async (error) => {
        await dropEntry(nodeId, entry);
        throw error;
      });
      const entry: Entry = { tableName, loading, useCount: 0, lastUsedAt: Date.now() };
      entries.set(nodeId, entry);
      holdEntry(entry, resources);
      entry.table = await loading;
      evictEntries();
      return entry.table;
    },
  };
}

export type TableCache = ReturnType<typeof createTableCache>;
