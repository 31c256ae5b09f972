import { describe, inject } from "vitest";
import { openStore, type StoreOptions } from "../../src/store/store.ts";
import { createTempDirectory, registerCleanup } from "./cleanup.ts";
import { createDatabase } from "./postgres.ts";

export const MASTER_KEY = Buffer.alloc(32, 7).toString("base64");

export function openTestStore(options: StoreOptions) {
  const store = openStore(options);
  registerCleanup(() => store.close());
  return store;
}

const postgresUrl = inject("postgresUrl");

/** Without PostgreSQL its tests are skipped, with a warning. In CI the global set-up fails instead. */
export const hasPostgres = postgresUrl !== undefined;

export type StoreOptionsFactory = () => Promise<StoreOptions>;

export const createSqliteOptions: StoreOptionsFactory = async () => ({
  dataDir: createTempDirectory(),
  secretKey: MASTER_KEY,
});

export const createPostgresOptions: StoreOptionsFactory = async () => ({
  ...(await createSqliteOptions()),
  databaseUrl: await createDatabase(postgresUrl),
});

/** Returns the environment variables that select this store. */
export function toStoreEnvironment({ dataDir, databaseUrl = "", secretKey = "" }: StoreOptions) {
  return { VITRINE_DATA: dataDir, VITRINE_DATABASE_URL: databaseUrl, VITRINE_SECRET_KEY: secretKey };
}

/** Defines `suite` once for each engine. `createOptions` returns the options of an empty store. */
export function describeEachEngine(suite: (createOptions: StoreOptionsFactory) => void) {
  describe("on SQLite", () => suite(createSqliteOptions));
  describe.skipIf(!hasPostgres)("on PostgreSQL", () => suite(createPostgresOptions));
}
