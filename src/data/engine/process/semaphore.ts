/** Returns a function that waits for one of `permitCount` permits, in order of arrival, unless `signal` aborts. */
export function createSemaphore(permitCount: number) {
  const waiters = new Set<() => void>();
  let availableCount = permitCount;

  function releasePermit(): void {
    const [grantPermit] = waiters;
    if (grantPermit) grantPermit();
    else availableCount++;
  }

  return async function acquirePermit(signal: AbortSignal): Promise<Disposable> {
    signal.throwIfAborted();
    if (availableCount > 0) availableCount--;
    else {
      const { promise, resolve, reject } = Promise.withResolvers<void>();
      const stopWaiting = () => {
        waiters.delete(stopWaiting);
        signal.removeEventListener("abort", stopWaiting);
        if (signal.aborted) reject(signal.reason);
        else resolve();
      };
      waiters.add(stopWaiting);
      signal.addEventListener("abort", stopWaiting);
      await promise;
    }
    return { [Symbol.dispose]: releasePermit };
  };
}
