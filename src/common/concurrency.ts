import { performance } from "node:perf_hooks";
import { setImmediate as nextTurn } from "node:timers/promises";

const TIME_SLICE_MS = 20;

/** Returns a function to await between the iterations of a CPU-bound loop. It yields once every `TIME_SLICE_MS`. */
export function createTimeSlicer(): () => Promise<void> {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart < TIME_SLICE_MS) return;
    // The first turn can come before the loop has polled for I/O.
    await nextTurn();
    await nextTurn();
    sliceStart = performance.now();
  };
}

/** Stops waiting for work once the signal fires. The work itself goes on. */
export function waitUnlessAborted<Value>(
  work: Promise<Value>,
  signal: AbortSignal | undefined,
): Promise<Value> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
