import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import { type AddressGuard, createGuard } from "../network/guard.ts";
import { createHostPagePool, type PoolOptions } from "./browser/pool.ts";
import { CheckContext } from "./context.ts";
import type { LiveWidget } from "./live-widget.ts";
import { type CheckOptions, checkOptionsSchema } from "./options.ts";
import { capturePage, type PageCaptureOptions } from "./page-capture.ts";
import type { CheckResult } from "./result.ts";
import type { CheckRun, HostOverrides } from "./run.ts";
import { createCheckSemaphore } from "./semaphore.ts";
import { acquireServer, isConnected, type Server } from "./server.ts";

/**
 * The options of `createChecker`.
 *
 * @example
 * const options: CheckerOptions = { concurrency: 2, queue: true, trustedOrigins: ["http://localhost:8080"] };
 */
export interface CheckerOptions extends PoolOptions {
  /** Private or plain-http origins that a widget may reach, if it declares them. Default: none. */
  trustedOrigins?: readonly string[] | undefined;
  /** The address guard for all outbound connections. If set, `trustedOrigins` is ignored. */
  guard?: AddressGuard | undefined;
  /** The maximum number of concurrent checks. Default 4. */
  concurrency?: number | undefined;
  /** Whether a check beyond `concurrency` waits. Default `false`: it rejects with `RATE_LIMITED`. */
  queue?: boolean | undefined;
  /** The timeout of one check in milliseconds, excluding its time in the queue. Default 45,000. */
  timeoutMs?: number | undefined;
}

/**
 * Runs checks in one shared Chromium. Disposing it calls `close`.
 *
 * @example
 * await using checker = createChecker({ queue: true });
 * const results = await Promise.all(toolNames.map((toolName) => checker.check(server, { toolName })));
 */
export interface Checker extends AsyncDisposable {
  /**
   * Calls a tool, renders its widget and returns the verdict. It rejects only if there is no verdict.
   *
   * @param server - The MCP server that has the tool.
   * @param options - The tool's name and arguments, and the steps and profiles to run.
   */
  check(server: Server, options: CheckOptions): Promise<CheckResult>;
  /**
   * Like `check`, but the widget stays mounted until it is closed. It then does not count toward `concurrency`.
   *
   * @param server - The MCP server that has the tool.
   * @param options - As for `check`, with overrides for the host. `signal` and `timeoutMs` apply only to opening.
   */
  open(server: Server, options: CheckOptions & HostOverrides): Promise<LiveWidget>;
  /**
   * Captures a static page at its full height, without running its scripts.
   *
   * @param html - A complete HTML document.
   * @param options - The width, theme and format. Default: a light PNG, 1280 px wide.
   */
  screenshotPage(html: string, options?: PageCaptureOptions): Promise<Buffer>;
  /** Launches the browser in the background, so that the first check does not wait for it. */
  warmUp(): void;
  /** Whether a browser is running. */
  isWarm(): boolean;
  /** Aborts all checks with `CANCELLED`, closes all live widgets, and terminates the browser. */
  close(): Promise<void>;
}

type CallerOptions = Pick<CheckOptions, "signal" | "tenantId" | "timeoutMs" | "onProgress">;

const DEFAULT_CONCURRENCY = 4;
const DEFAULT_TIMEOUT_MS = 45_000;

/** Validates the options, connects to `server` and runs the check. `context` owns the connection. */
async function connectAndCheck(
  context: CheckContext,
  server: Server,
  { signal: _, ...rawOptions }: CheckOptions & HostOverrides,
  staysOpen: boolean,
): Promise<CheckRun> {
  const options = { ...rawOptions, ...parseRequest(checkOptionsSchema, rawOptions) };
  if (!isConnected(server)) context.reportProgress("Connecting");
  const pendingLease = acquireServer(server, context.guard, context.callOptions);
  context.defer(async () => (await pendingLease).release());
  // The browser launches while the server connects. `runCheck` reports a launch error.
  context.waitForBrowser().catch(() => {});
  const [{ runCheck }, { connection, isLocal }] = await Promise.all([import("./run.ts"), pendingLease]);
  return runCheck(context, connection, {
    ...options,
    trustLoopback: options.trustLoopback ?? isLocal,
    staysOpen,
  });
}

/**
 * Creates a checker with its own browser, which is launched at first use. Use it instead of `checkApp` to set the
 * concurrency, the browser or the trusted origins.
 *
 * @param options - Defaults: 4 concurrent checks, no queue, and a timeout of 45,000 ms.
 * @example
 * await using checker = createChecker({ timeoutMs: 20_000 });
 * const result = await checker.check("http://localhost:3001/mcp", { toolName: "forecast" });
 */
export function createChecker(options: CheckerOptions = {}): Checker {
  const {
    concurrency = DEFAULT_CONCURRENCY,
    queue = false,
    timeoutMs: defaultTimeoutMs = DEFAULT_TIMEOUT_MS,
  } = options;
  const guard = options.guard ?? createGuard({ trustedOrigins: options.trustedOrigins });
  const pool = createHostPagePool(options);
  const semaphore = createCheckSemaphore(concurrency, queue);
  const shutdown = new AbortController();
  const openContexts = new Set<CheckContext>();

  const combineWithShutdown = (signal?: AbortSignal) =>
    AbortSignal.any(signal ? [signal, shutdown.signal] : [shutdown.signal]);

  function acquirePermit({ signal, tenantId }: CallerOptions): Promise<Disposable> {
    return semaphore.acquire(combineWithShutdown(signal), tenantId);
  }

  function createContext({ signal, timeoutMs = defaultTimeoutMs, onProgress }: CallerOptions): CheckContext {
    const context = new CheckContext({
      pool,
      guard,
      timeoutMs,
      signal: combineWithShutdown(signal),
      onProgress,
    });
    openContexts.add(context);
    context.defer(() => void openContexts.delete(context));
    return context;
  }

  async function close(): Promise<void> {
    shutdown.abort(new Refusal("CANCELLED", { message: "The checker was closed." }));
    await Promise.all([...[...openContexts].map((context) => context[Symbol.asyncDispose]()), pool.close()]);
  }

  return {
    async check(server, checkOptions) {
      using _permit = await acquirePermit(checkOptions);
      await using context = createContext(checkOptions);
      return await context.run(async () => {
        const run = await connectAndCheck(context, server, checkOptions, false);
        await run.tearDown();
        context.closeHostPagesInBackground();
        return run.result;
      });
    },

    async open(server, checkOptions) {
      using _permit = await acquirePermit(checkOptions);
      await using stack = new AsyncDisposableStack();
      const context = stack.use(createContext(checkOptions));
      const widget = await context.run(async () => {
        const { widget: mountedWidget, result } = await connectAndCheck(context, server, checkOptions, true);
        const { createLiveWidget } = await import("./run.ts");
        return createLiveWidget(context, mountedWidget, result);
      });
      // From here on, the live widget disposes the context.
      stack.move();
      return widget;
    },

    async screenshotPage(html, captureOptions = {}) {
      using _permit = await acquirePermit(captureOptions);
      await using context = createContext(captureOptions);
      return await context.run(async () =>
        capturePage(await context.acquireHostPage(), guard, html, captureOptions),
      );
    },

    warmUp: () => void pool.warmUp().catch(() => {}),
    isWarm: pool.isRunning,
    close,
    [Symbol.asyncDispose]: close,
  };
}
