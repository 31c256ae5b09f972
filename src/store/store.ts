import { DEFAULT_VIEW_CAPS } from "../config/storage.ts";
import { createAccountQueries } from "./accounts.ts";
import { createDashboardQueries } from "./dashboards.ts";
import { openDatabase } from "./database.ts";
import { createEntryQueries } from "./entries.ts";
import { createFactQueries, createPing } from "./facts.ts";
import { createKeyQueries } from "./keys.ts";
import type { MasterKeySource } from "./master-key.ts";
import { createProjectQueries } from "./projects.ts";
import { createRateQueries } from "./rates.ts";
import { createServerQueries } from "./servers.ts";
import { createSignInQueries } from "./sign-ins.ts";
import { createVault } from "./vault.ts";
import { createViewQueries, type ViewCaps } from "./views.ts";

export type StoreOptions = MasterKeySource & Partial<ViewCaps>;

/** No driver is loaded and no file is opened until the first query. */
export function openStore(options: StoreOptions) {
  const database = openDatabase(options);
  const vault = createVault(database, options);
  const views = createViewQueries(database, {
    maxViewBytes: options.maxViewBytes ?? DEFAULT_VIEW_CAPS.maxViewBytes,
    maxAccountViewBytes: options.maxAccountViewBytes ?? DEFAULT_VIEW_CAPS.maxAccountViewBytes,
  });
  const facts = createFactQueries(database);
  const rates = createRateQueries(database);
  const signIns = createSignInQueries(database);

  return {
    accounts: createAccountQueries(database),
    keys: createKeyQueries(database),
    signIns,
    views,
    entries: createEntryQueries(database),
    dashboards: createDashboardQueries(database),
    projects: createProjectQueries(database),
    servers: createServerQueries(database, vault),
    rates,
    facts,
    vault,

    database,

    /** Rejects unless the store currently accepts a write. */
    ping: createPing(database, facts),

    /** Deletes expired views, rate buckets and sign-ins. */
    async sweep(): Promise<void> {
      for (const table of [views, rates, signIns]) await table.sweep();
    },

    close: database.close,
  };
}

export type Store = ReturnType<typeof openStore>;
