// One DuckDB instance for each tenant, because SQL can reach every table of its instance.
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { quoteLiteral } from "../../plan.ts";
import type { EngineConfig, Tenant } from "../protocol.ts";
import type { OperationContext } from "./context.ts";
import { createSemaphore } from "./semaphore.ts";
import { runStatement } from "./statement.ts";
import { createTableCache, TABLE_SCHEMA } from "./table-cache.ts";

/** An eighth of the process's thread pool, so that one tenant cannot make another's statements wait. */
const MAX_STATEMENTS_PER_TENANT = 8;

async function openInstance(
  { directories }: Tenant,
  { limits, temporaryDirectory: parentDirectory }: EngineConfig,
) {
  const temporaryDirectory = join(parentDirectory, randomUUID());
  mkdirSync(temporaryDirectory);
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    allow_community_extensions: "false",
    memory_limit: `${limits.queryMemoryBytes}B`,
    temp_directory: join(temporaryDirectory, "spill"),
    max_temp_directory_size: `${limits.querySpillBytes}B`,
  });
  using connection = await instance.connect();
  // The check of a caller's parse tree is the first defence. The locked configuration is the second.
  await connection.run(`
    CREATE SCHEMA ${TABLE_SCHEMA};
    SET GLOBAL TimeZone = 'UTC';
    SET GLOBAL errors_as_json = true;
    SET allowed_directories = [${[...directories, temporaryDirectory].map(quoteLiteral).join(", ")}];
    SET allowed_configs = ['TimeZone', 'enable_progress_bar', 'enable_progress_bar_print'];
    SET enable_external_access = false;
    SET lock_configuration = true;`);
  return { instance, directories, temporaryDirectory, tables: createTableCache(instance) };
}

export function createInstancePool(config: EngineConfig) {
  const { limits, idleTimeoutMs } = config;
  const entriesByTenant = new Map<string, ReturnType<typeof createEntry>>();

  function createEntry(tenant: Tenant, tenantKey: string) {
    const opening = openInstance(tenant, config);
    const idleTimer = setTimeout(closeIfIdle, idleTimeoutMs).unref();
    const entry = {
      opening,
      idleTimer,
      requestCount: 0,
      acquirePermit: createSemaphore(MAX_STATEMENTS_PER_TENANT),
    };
    opening.catch(() => {
      clearTimeout(idleTimer);
      entriesByTenant.delete(tenantKey);
    });

    async function closeIfIdle(): Promise<void> {
      if (entry.requestCount > 0 || entriesByTenant.get(tenantKey) !== entry) return;
      entriesByTenant.delete(tenantKey);
      const { instance, tables, temporaryDirectory } = await opening;
      tables.close();
      instance.closeSync();
      await rm(temporaryDirectory, { recursive: true, force: true });
    }
    return entry;
  }

  return {
    getCount: () => entriesByTenant.size,

    async createContext(
      tenant: Tenant,
      request: Pick<OperationContext, "signal" | "reportProgress">,
    ): Promise<OperationContext> {
      const entry = entriesByTenant.getOrInsertComputed(JSON.stringify(tenant), (key) =>
        createEntry(tenant, key),
      );
      await using stack = new AsyncDisposableStack();
      entry.requestCount++;
      stack.defer(() => {
        entry.requestCount--;
        entry.idleTimer.refresh();
      });
      const { instance, ...shared } = await entry.opening;
      const connection = stack.use(await instance.connect());
      const resources = stack.move();
      const context: OperationContext = {
        ...request,
        ...shared,
        connection,
        limits,
        timeZone: "UTC",
        resources,
        async runSql(sql, options) {
          using _permit = await entry.acquirePermit(request.signal);
          return await runStatement(context, sql, options);
        },
        [Symbol.asyncDispose]: () => resources.disposeAsync(),
      };
      return context;
    },
  };
}
