import type { Logger } from "pino";
import { createCatalogCache } from "../catalog/cache.ts";
import { getErrorMessage } from "../common/errors.ts";
import { parseSettings, type Settings, type SettingsInput } from "../config/settings.ts";
import { loadModules } from "../dashboards/modules/load.ts";
import { createEngine } from "../data/engine/client.ts";
import { getEngineOptions } from "../data/engine/settings.ts";
import { isLoopbackHost } from "../network/address.ts";
import { createGuard } from "../network/guard.ts";
import { createConnectionPool } from "../network/mcp/pool.ts";
import { openStore } from "../store/store.ts";
import { createViewRepository } from "../views/repository.ts";
import { createCheckService } from "./internal/check-service.ts";
import { createEvents, createLog } from "./telemetry.ts";

const SWEEP_INTERVAL_MS = 10 * 60_000;
/** Early enough for a short-lived `stdio` server to sweep, and late enough not to slow its start. */
const FIRST_SWEEP_DELAY_MS = 5000;
/** After a host has listed the tools, and before its model has written a call. */
const ENGINE_START_DELAY_MS = 1000;

/** Creates the services of all use cases. Each one acquires its resources on first use. */
export async function createServices(options: SettingsInput) {
  const settings = parseSettings(options);
  const modules = await loadModules(settings);
  const store = openStore(settings);
  // Replicas that sealed under different keys could not read each other's secrets.
  if (settings.databaseUrl)
    await store.vault.verifyKey().catch((error) => store.close().then(() => Promise.reject(error)));
  const guard = createGuard({ trustedOrigins: settings.trustOrigins });
  const connections = createConnectionPool({ guard });
  const checks = createCheckService(settings, guard);
  const engine = createEngine(getEngineOptions(settings));
  let log: Logger | undefined;

  const sweep = () =>
    store
      .sweep()
      .catch((error) => services.log.warn(`Could not remove expired views. ${getErrorMessage(error)}`));
  const timers = [
    setTimeout(sweep, FIRST_SWEEP_DELAY_MS).unref(),
    setInterval(sweep, SWEEP_INTERVAL_MS).unref(),
  ];
  if (settings.files.length > 0) {
    // The first query reports a failure to start.
    const startEngine = () => Promise.try(engine.start).catch(() => {});
    timers.push(setTimeout(startEngine, ENGINE_START_DELAY_MS).unref());
  }

  const services = {
    settings,
    store,
    guard,
    connections,
    checks,
    engine,
    modules,
    events: createEvents(),
    catalogs: createCatalogCache(store),
    views: createViewRepository(store),

    get log(): Logger {
      log ??= createLog(settings);
      return log;
    },

    async close(): Promise<void> {
      for (const timer of timers) clearTimeout(timer);
      await engine.close();
      await checks.close();
      await connections.close();
      await store.close();
    },
  };
  if (settings.logLevel === "debug") {
    services.events.on("toolCall", (call) =>
      services.log.debug({ ...call, ms: Math.round(call.ms) }, "tool call"),
    );
  }
  return services;
}

export type Services = Awaited<ReturnType<typeof createServices>>;

/** Whether only this machine can reach the server. Such a server trusts a view's link, and offers live sessions. */
export function isLocalServer({ host, publicUrl }: Pick<Settings, "host" | "publicUrl">): boolean {
  return !publicUrl && isLoopbackHost(host);
}
