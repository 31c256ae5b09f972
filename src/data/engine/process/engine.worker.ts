// The engine process. It holds nothing but caches, so the server may end and restart it at any time.
import { rmSync } from "node:fs";
import { totalmem } from "node:os";
import { getErrorMessage, Refusal } from "../../../common/errors.ts";
import type { EngineConfig, EngineMessage, ServerMessage } from "../protocol.ts";
import { createInstancePool } from "./instances.ts";
import { type OperationName, operations } from "./operations.ts";
import { killProcess, stopEngine } from "./terminate.ts";

const WATCHDOG_INTERVAL_MS = 25;
/** DuckDB's limit covers only its buffers, and Node needs memory of its own. */
const WATCHDOG_FACTOR = 1.5;
const WATCHDOG_BASE_BYTES = 384 * 2 ** 20;
/** What further tenants' instances may bring the process to. */
const MAX_SHARED_BYTES = 0.75 * Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);

const config: EngineConfig = JSON.parse(process.argv[2] ?? "");
const instances = createInstancePool(config);
const controllers = new Map<number, AbortController>();
const send = (message: EngineMessage) => process.send?.(message, () => {});
let watchdog: NodeJS.Timeout | undefined;

function checkMemory(): void {
  const { queryMemoryBytes } = config.limits;
  const singleBytes = queryMemoryBytes * WATCHDOG_FACTOR + WATCHDOG_BASE_BYTES;
  const sharedBytes = Math.min(singleBytes + queryMemoryBytes * (instances.getCount() - 1), MAX_SHARED_BYTES);
  if (process.memoryUsage.rss() > Math.max(singleBytes, sharedBytes)) stopEngine("memory");
}

async function runRequest({
  requestId,
  tenant,
  operation,
  input,
}: ServerMessage & { type: "run" }): Promise<void> {
  const controller = new AbortController();
  controllers.set(requestId, controller);
  watchdog ??= setInterval(checkMemory, WATCHDOG_INTERVAL_MS);
  try {
    await using context = await instances.createContext(tenant, {
      signal: controller.signal,
      reportProgress: (progress) => send({ type: "progress", requestId, progress }),
    });
    send({
      type: "result",
      requestId,
      output: await operations[operation as OperationName](context, input as never),
    });
  } catch (error) {
    const { code, path, message, details } =
      error instanceof Refusal ? error : new Refusal("INTERNAL_ERROR", { message: getErrorMessage(error) });
    send({ type: "error", requestId, error: { code, path, message, details } });
  } finally {
    controllers.delete(requestId);
    if (controllers.size === 0) {
      clearInterval(watchdog);
      watchdog = undefined;
    }
  }
}

process.on("message", (message: ServerMessage) => {
  if (message.type === "run") runRequest(message);
  else controllers.get(message.requestId)?.abort();
});
// A service manager signals every process of the service. The server decides when its engine ends.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

function handleDisconnect(): void {
  try {
    rmSync(config.temporaryDirectory, { recursive: true, force: true, maxRetries: 3 });
  } finally {
    killProcess();
  }
}
process.on("disconnect", handleDisconnect);
// The server may have ended while this process loaded.
if (!process.connected) handleDisconnect();
