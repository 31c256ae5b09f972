// Authorization of the operations that are also rate limited. Each consumes one token of its bucket.
import { Refusal } from "../common/errors.ts";
import type { Settings } from "../config/settings.ts";
import type { Account } from "../store/accounts.ts";
import { isStoreUnavailable } from "../store/database.ts";
import type { Store } from "../store/store.ts";
import { type Caller, requireScope } from "./permissions.ts";

interface RateLimitServices<Name extends keyof Settings> {
  store: Store;
  settings: Pick<Settings, Name>;
}

/** Five views, at the 24 images that the frame loads for one. */
const IMAGE_RATE = { perMinute: 120 };

/** Requires the `execute` scope, and limits the rate of the account. Returns that account. */
export async function authorizeAction(
  { store, settings }: RateLimitServices<"actionsPerMinute">,
  caller: Caller,
): Promise<Account> {
  const account = requireScope(caller, "execute");
  await store.rates.acquire(`actions:${account.id}`, { perMinute: settings.actionsPerMinute }, "actions");
  return account;
}

/** Requires the `check` scope, and limits the rate of the key, if there is one. Returns the caller's account. */
export async function authorizeCheck(
  { store, settings }: RateLimitServices<"checksPerMinute" | "checkBurst">,
  caller: Caller,
): Promise<Account> {
  const account = requireScope(caller, "check");
  const rate = { perMinute: settings.checksPerMinute, burst: settings.checkBurst };
  if (caller.keyId !== undefined) await store.rates.acquire(`check:${caller.keyId}`, rate, "checks");
  return account;
}

/** Requires an account, because the server would otherwise be an open proxy, and limits its rate. */
export async function authorizeImageLoad({ store }: { store: Store }, { account }: Caller): Promise<void> {
  if (!account) {
    const message = "Loading images needs a key. The operator makes one with: vitrine key create";
    throw new Refusal("FORBIDDEN_SCOPE", { message });
  }
  await store.rates.acquire(`images:${account.id}`, IMAGE_RATE, "images");
}

/** Limits the rate of requests without a key from `clientAddress`. */
export async function limitAnonymousRate(
  { store, settings }: RateLimitServices<"anonymousPerMinute">,
  clientAddress: string,
): Promise<void> {
  const rate = { perMinute: settings.anonymousPerMinute };
  await store.rates.acquire(`anonymous ${clientAddress}`, rate, "requests without a key").catch((error) => {
    // Without the store, a flood of requests can consume no storage.
    if (!isStoreUnavailable(error)) throw error;
  });
}
