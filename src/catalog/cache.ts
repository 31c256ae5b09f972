import { LRUCache } from "lru-cache";
import type { Account } from "../store/accounts.ts";
import type { Store } from "../store/store.ts";
import { builtInCatalog, type Catalog } from "./catalog.ts";

const MAX_CACHED_ACCOUNTS = 10_000;
const MAX_CACHED_BYTES = 256 * 2 ** 20;

export function createCatalogCache(store: Pick<Store, "entries">) {
  const cache = new LRUCache<string, { version: number; catalog: Promise<Catalog> }>({
    max: MAX_CACHED_ACCOUNTS,
    maxSize: MAX_CACHED_BYTES,
  });

  async function readCatalog(accountId: string, onAllocate: (bytes: number) => void): Promise<Catalog> {
    const rows = await store.entries.list(accountId);
    if (rows.length === 0) return builtInCatalog;
    onAllocate(rows.reduce((sum, row) => sum + row.body.length, 0));
    return (await import("./build-catalog.ts")).buildCatalog(rows, onAllocate);
  }

  function loadCatalog({ id, catalogVersion: version }: Account): Promise<Catalog> {
    const isCurrent = () => cache.peek(id)?.catalog === catalog;
    let size = 1;
    // Compiling entries grows a catalog to many times the size of their source.
    const catalog: Promise<Catalog> = readCatalog(id, (bytes) => {
      size += bytes;
      if (isCurrent()) cache.set(id, { version, catalog }, { size: Math.min(size, MAX_CACHED_BYTES) });
    });
    catalog.catch(() => isCurrent() && cache.delete(id));
    cache.set(id, { version, catalog }, { size });
    return catalog;
  }

  return {
    /** `account.catalogVersion` is current, so a cache hit needs no query. */
    for({ account }: { account?: Account }): Promise<Catalog> {
      if (!account || account.catalogVersion === 0) return Promise.resolve(builtInCatalog);
      const cached = cache.get(account.id);
      return cached && cached.version >= account.catalogVersion ? cached.catalog : loadCatalog(account);
    },
  };
}

export type CatalogCache = ReturnType<typeof createCatalogCache>;
