// The server's side of the engine. DuckDB runs in child processes, because a query can exceed its memory limit.
import { fork } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { resolveAssetPath } from "../../common/assets.ts";
import { Refusal } from "../../common/errors.ts";
import { formatMegabytes } from "../../common/text.ts";
import type { OperationInput, OperationName, OperationOutput } from "./process/operations.ts";
import type {
  EngineConfig,
  EngineLimits,
  EngineMessage,
  Progress,
  ServerMessage,
  StopReason,
  Tenant,
} from "./protocol.ts";
import { createResultCache } from "./result-cache.ts";

export interface RequestOptions {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** The engine as one tenant sees it. */
export interface EngineSession {
  tenant: Tenant;
  limits: EngineLimits;
  run<Name extends OperationName>(
    operation: Name,
    input: OperationInput<Name>,
    options?: RequestOptions,
  ): Promise<OperationOutput<Name>>;
}

type PendingRequest = PromiseWithResolvers<unknown> & Pick<RequestOptions, "onProgress">;

/** Each running query holds one thread of the process's pool. */
const THREAD_POOL_SIZE = 64;
const DEFAULT_IDLE_TIMEOUT_MS = 15 * 60_000;

function createExitError(reason: StopReason, { queryMemoryBytes, queryTimeoutMs }: EngineLimits): Refusal {
  const messages = {
    memory: `The data engine was restarted, because a running query exceeded the memory limit of ${formatMegabytes(queryMemoryBytes)} (--query-memory-bytes).`,
    timeout: `The data engine was restarted, because a running query did not stop when it was cancelled or exceeded the time limit of ${queryTimeoutMs} ms (--query-timeout-ms).`,
    failure: "The data engine stopped during this query. Try again.",
  };
  return new Refusal("ENGINE_STOPPED", { message: messages[reason] });
}

/** Raising the setting that a refusal names would not help a caller without a key. */
function explainAnonymousLimit(error: unknown): never {
  if (!(error instanceof Refusal) || !/\(--(query|max-result)-[\w-]+\)/.test(error.message)) throw error;
  throw new Refusal(error.code, {
    ...error,
    message: `${error.message} Callers without a key have lower limits.`,
  });
}

function startProcess(limits: EngineLimits, idleTimeoutMs: number) {
  const temporaryDirectory = mkdtempSync(join(tmpdir(), "vitrine-engine-"));
  const config: EngineConfig = { limits, temporaryDirectory, idleTimeoutMs };
  const child = fork(resolveAssetPath("workers/engine.js"), [JSON.stringify(config)], {
    serialization: "advanced",
    // Node marks its ZIP reader, which opens workbooks, as experimental.
    execArgv: ["--disable-warning=ExperimentalWarning"],
    // It must outlive a kill of the server's process group, to remove its directory. It ends when the channel closes.
    detached: true,
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    // The server's environment holds secrets. Windows needs `SystemRoot` to load a library.
    env: { UV_THREADPOOL_SIZE: String(THREAD_POOL_SIZE), TZ: "UTC", SystemRoot: process.env.SystemRoot },
  });
  const pendingRequests = new Map<number, PendingRequest>();
  const exit = Promise.withResolvers<void>();
  let lastRequestId = 0;
  let isRunning = true;
  let isStopping = false;
  let stopReason: StopReason = "failure";
  const idleTimer = setTimeout(() => pendingRequests.size === 0 && stopProcess(), idleTimeoutMs).unref();

  /** An idle engine does not keep the server's process alive. */
  function updateReference(): void {
    const isBusy = isStopping || pendingRequests.size > 0;
    for (const handle of [child, child.channel]) handle?.[isBusy ? "ref" : "unref"]();
  }

  function stopProcess(): Promise<void> {
    [isRunning, isStopping] = [false, true];
    updateReference();
    child.kill("SIGKILL");
    return exit.promise;
  }

  async function handleExit(): Promise<void> {
    isRunning = false;
    clearTimeout(idleTimer);
    // Spill files can be large. A failure to remove them must not leave the requests pending.
    await rm(temporaryDirectory, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
    for (const { reject } of pendingRequests.values()) reject(createExitError(stopReason, limits));
    exit.resolve();
  }

  updateReference();
  // Unlike `exit`, `close` follows the last message.
  child.once("close", handleExit).on("error", handleExit);
  child.on("message", (message: EngineMessage) => {
    if (message.type === "stopping") {
      [isRunning, stopReason] = [false, message.reason];
      return;
    }
    const request = pendingRequests.get(message.requestId);
    if (message.type === "progress") request?.onProgress?.(message.progress);
    else if (message.type === "result") request?.resolve(message.output);
    else request?.reject(new Refusal(message.error.code, message.error));
  });
  // A failed send means that the process has ended, which `handleExit` reports.
  const send = (message: ServerMessage) => child.send(message, () => {});

  return {
    isRunning: () => isRunning,
    processId: child.pid,
    temporaryDirectory,

    async run(tenant: Tenant, operation: string, input: unknown, { signal, onProgress }: RequestOptions) {
      signal?.throwIfAborted();
      const requestId = ++lastRequestId;
      const request = { ...Promise.withResolvers<unknown>(), onProgress };
      function cancelRequest(): void {
        send({ type: "cancel", requestId });
        request.reject(signal?.reason);
      }
      pendingRequests.set(requestId, request);
      updateReference();
      signal?.addEventListener("abort", cancelRequest);
      send({ type: "run", requestId, tenant, operation, input });
      try {
        return await request.promise;
      } finally {
        signal?.removeEventListener("abort", cancelRequest);
        pendingRequests.delete(requestId);
        updateReference();
        if (isRunning) idleTimer.refresh();
      }
    },

    stop: stopProcess,
  };
}

export interface EngineOptions {
  limits: EngineLimits;
  anonymousLimits: EngineLimits;
  /** An instance or a process closes after this long without a request. */
  idleTimeoutMs?: number;
}

type Tier = "limits" | "anonymousLimits";

/** Starts no process until the first request. Callers without a key get their own, so they cannot end an account's. */
export function createEngine(options: EngineOptions) {
  const { idleTimeoutMs = DEFAULT_IDLE_TIMEOUT_MS } = options;
  const processes = new Map<Tier, ReturnType<typeof startProcess>>();
  const getOrRun = createResultCache();

  function getProcess(tier: Tier) {
    if (!processes.get(tier)?.isRunning()) processes.delete(tier);
    return processes.getOrInsertComputed(tier, () => startProcess(options[tier], idleTimeoutMs));
  }

  return {
    /** Starts the accounts' process unless it runs, so that the first request does not wait for it. */
    start(): { processId: number | undefined; temporaryDirectory: string } {
      const { processId, temporaryDirectory } = getProcess("limits");
      return { processId, temporaryDirectory };
    },

    createSession(tenant: Tenant): EngineSession {
      const tier = tenant.id === undefined ? "anonymousLimits" : "limits";
      return {
        tenant,
        limits: options[tier],
        async run(operation, input, requestOptions = {}) {
          requestOptions.signal?.throwIfAborted();
          const output = getOrRun({ tenant, operation, input, signal: requestOptions.signal }, () =>
            getProcess(tier).run(tenant, operation, input, requestOptions),
          );
          return tier === "limits" ? output : output.catch(explainAnonymousLimit);
        },
      };
    },

    async close(): Promise<void> {
      await Promise.all([...processes.values()].map((engineProcess) => engineProcess.stop()));
    },
  };
}

export type Engine = ReturnType<typeof createEngine>;
