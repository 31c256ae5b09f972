import { waitUnlessAborted } from "../common/concurrency.ts";
import { CheckError } from "./errors.ts";

export interface CheckSemaphore {
  /** Resolves to a permit, which is released on disposal. */
  acquire(signal: AbortSignal, tenantId?: string): Promise<Disposable>;
}

/**
 * Creates a semaphore with `permitCount` permits. If one tenant holds all of them, one extra permit is granted to
 * another tenant. Without a free permit, `acquire` waits if `shouldQueue`, and otherwise throws `RATE_LIMITED`.
 */
export function createCheckSemaphore(permitCount: number, shouldQueue: boolean): CheckSemaphore {
  const activeTenantIds: (string | undefined)[] = [];
  const waiters = new Set<() => void>();

  function hasFreePermit(tenantId: string | undefined): boolean {
    if (activeTenantIds.length !== permitCount) return activeTenantIds.length < permitCount;
    return new Set(activeTenantIds).size === 1 && activeTenantIds[0] !== tenantId;
  }

  return {
    async acquire(signal, tenantId) {
      signal.throwIfAborted();
      while (!hasFreePermit(tenantId)) {
        if (!shouldQueue) {
          throw new CheckError("RATE_LIMITED", {
            message: `All ${permitCount} render slots are in use. Try again shortly.`,
          });
        }
        await waitUnlessAborted(new Promise<void>((resolve) => waiters.add(resolve)), signal);
      }
      activeTenantIds.push(tenantId);
      return {
        [Symbol.dispose]() {
          activeTenantIds.splice(activeTenantIds.indexOf(tenantId), 1);
          for (const resolve of waiters) resolve();
          waiters.clear();
        },
      };
    },
  };
}
