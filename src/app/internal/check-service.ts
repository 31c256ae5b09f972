// The state that checks share in one process: the browser pool and the live sessions.
import type { Checker } from "../../check/checker.ts";
import type { Settings } from "../../config/settings.ts";
import type { AddressGuard } from "../../network/guard.ts";
import { createSessionRegistry } from "./session-registry.ts";

export function createCheckService(settings: Settings, guard: AddressGuard) {
  let checker: Promise<Checker> | undefined;

  return {
    sessions: createSessionRegistry(),

    /** Loads and creates the checker at its first use. */
    getChecker(): Promise<Checker> {
      const { chromium, sandbox, checkConcurrency: concurrency, checkTimeoutMs: timeoutMs } = settings;
      checker ??= import("../../check/checker.ts").then(({ createChecker }) =>
        createChecker({ guard, chromium, sandbox, concurrency, timeoutMs }),
      );
      return checker;
    },

    async close(): Promise<void> {
      await (await checker)?.close();
    },
  };
}
