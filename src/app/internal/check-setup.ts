// What every check of a registered server needs before the browser is used.
import { authorizeCheck } from "../../auth/rate-limits.ts";
import { Refusal } from "../../common/errors.ts";
import type { CallOptions } from "../../network/mcp/connect.ts";
import type { ServerName } from "../../store/servers.ts";
import type { AppContext } from "../context.ts";
import { findServer } from "./server-lookup.ts";

/** The number of stages is not known in advance, so the reported total always exceeds the completed count. */
const ESTIMATED_STAGE_COUNT = 5;

/** Adapts the context's `progress` to the checker's `onProgress`. */
export function createStageReporter({ progress }: Pick<AppContext, "progress">): (stage: string) => void {
  let stageCount = 0;
  return (stage) => progress(++stageCount, Math.max(ESTIMATED_STAGE_COUNT, stageCount + 1), stage);
}

/** Authorizes one check of the server `name`. Returns the checker, a connector, and the options of the run. */
export async function prepareCheck(context: AppContext, name: ServerName) {
  const { services, caller, signal } = context;
  const { settings, store, checks, connections } = services;
  const account = await authorizeCheck(services, caller);
  const server = await findServer(store, account.id, name);
  if (!server.enabled) {
    const message = `The server "${server.name}" is disabled. Set its "enabled" to true.`;
    throw new Refusal("FORBIDDEN", { message });
  }
  const { target, timeoutMs = settings.checkTimeoutMs } = server;
  const [checker, { isTrustedLocalServer }] = await Promise.all([
    checks.getChecker(),
    import("../../network/address.ts"),
  ]);
  return {
    checker,
    connect: (options: CallOptions) => connections.openIsolated(target, options),
    runOptions: {
      signal,
      onProgress: createStageReporter(context),
      timeoutMs: Math.min(timeoutMs, settings.checkTimeoutMs),
      trustLoopback: isTrustedLocalServer(target),
      tenantId: account.id,
    },
  };
}
