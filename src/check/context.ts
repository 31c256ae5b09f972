import { addAbortListener } from "node:events";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { waitUnlessAborted } from "../common/concurrency.ts";
import { formatSeconds } from "../network/errors.ts";
import type { AddressGuard } from "../network/guard.ts";
import type { CallOptions } from "../network/mcp/connect.ts";
import type { FrameConfig, HostPage } from "./browser/host-page.ts";
import type { HostPagePool } from "./browser/pool.ts";
import { CheckError } from "./errors.ts";

export interface RecordedCall {
  name: string;
  argsJson: string;
  response: Promise<CallToolResult>;
}

export interface CheckContextOptions {
  pool: HostPagePool;
  guard: AddressGuard;
  timeoutMs: number;
  /** Aborts the check while `run` is pending. It has no effect on a widget that stays open afterwards. */
  signal: AbortSignal;
  onProgress?: ((stage: string) => void) | undefined;
}

/** Adds `cleanUp` to `stack`, or calls it now if the resource was acquired after the stack's disposal. */
function deferOrRun(stack: AsyncDisposableStack, cleanUp: () => Promise<void> | void): void {
  // A failed clean-up must not replace the check's result or error.
  const cleanUpSilently = () => Promise.try(cleanUp).catch(() => {});
  if (stack.disposed) void cleanUpSilently();
  else stack.defer(cleanUpSilently);
}

/** Owns the deadline, the abort signal, the recorded tool calls and the clean-up of one check. */
export class CheckContext implements AsyncDisposable {
  readonly #options: CheckContextOptions;
  readonly #abortController = new AbortController();
  readonly #resources = new AsyncDisposableStack();
  readonly #hostPages = new AsyncDisposableStack();
  #stage: string | undefined;
  #disposal: Promise<unknown> | undefined;

  /** Aborted on a timeout, on the caller's abort, and on disposal. */
  readonly signal = this.#abortController.signal;
  /** The tool calls that the widget sent to the server. Later renders replay their responses. */
  readonly recordedCalls: RecordedCall[] = [];

  constructor(options: CheckContextOptions) {
    this.#options = options;
  }

  get guard(): AddressGuard {
    return this.#options.guard;
  }

  /** The options of every request to the server under test. */
  get callOptions(): CallOptions {
    return { signal: this.signal, timeoutMs: this.#options.timeoutMs };
  }

  /** Runs `operation`. Rejects after `timeoutMs` or on the caller's abort, even if `operation` never settles. */
  async run<Value>(operation: () => Promise<Value>): Promise<Value> {
    const { signal, timeoutMs } = this.#options;
    signal.throwIfAborted();
    using _abortListener = addAbortListener(signal, () => this.#abortController.abort(signal.reason));
    using _timer = setTimeout(() => {
      const stageHint = this.#stage ? ` Its last stage was: ${this.#stage}.` : "";
      const message = `The check timed out after ${formatSeconds(timeoutMs)}.${stageHint}`;
      this.#abortController.abort(new CheckError("TIMEOUT", { message }));
    }, timeoutMs);
    return await waitUnlessAborted(operation(), this.signal);
  }

  /** Passes `stage` to `onProgress`, and stores it for the timeout's error message. */
  reportProgress(stage: string): void {
    this.#stage = stage;
    this.#options.onProgress?.(stage);
  }

  /** Registers `cleanUp` to run on disposal. After disposal it runs immediately. */
  defer(cleanUp: () => Promise<void> | void): void {
    deferOrRun(this.#resources, cleanUp);
  }

  /** Rejects if the browser cannot be launched. */
  waitForBrowser(): Promise<void> {
    return this.#options.pool.warmUp();
  }

  /** Returns an unused host page, which is closed on disposal at the latest. */
  async acquireHostPage(frameConfig?: FrameConfig): Promise<HostPage> {
    const hostPage = await this.#options.pool.acquire(frameConfig);
    deferOrRun(this.#hostPages, hostPage.close);
    return hostPage;
  }

  /** Starts closing the host pages, so that disposal does not wait for the browser. */
  closeHostPagesInBackground(): void {
    // A second `disposeAsync` call resolves without waiting for the first.
    void this.#hostPages.disposeAsync();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#abortController.abort(new Error("The check has ended."));
    this.#disposal ??= Promise.all([this.#resources.disposeAsync(), this.#hostPages.disposeAsync()]);
    await this.#disposal;
  }
}
