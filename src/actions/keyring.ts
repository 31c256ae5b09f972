import type { Catalog } from "../catalog/catalog.ts";
import { decryptSecret, formatSecretAdvice } from "../catalog/secrets.ts";
import { Refusal } from "../common/errors.ts";
import type { Account } from "../store/accounts.ts";
import type { Store } from "../store/store.ts";
import type { SecretResolver } from "./request.ts";
import { createScrubber, type Scrubber } from "./scrub.ts";

interface Keyring {
  resolveSecret: SecretResolver;
  /** Masks all of the account's secrets, since an API can echo what another action sent it. */
  scrubber: Scrubber;
}

const keyringCache = new WeakMap<Catalog["secrets"], Keyring>();

/** Returns an account's secrets, decrypted once for each catalog version. */
export function getKeyring(store: Store, account: Account, { secrets }: Catalog): Keyring {
  const cached = keyringCache.get(secrets);
  if (cached) return cached;

  const values = new Map<string, string>();
  const errors = new Map<string, Refusal>();
  for (const [name, ciphertext] of secrets) {
    try {
      values.set(name, decryptSecret(store, account.id, name, ciphertext));
    } catch (error) {
      // An action that needs no secret, or another one, still runs.
      if (!(error instanceof Refusal)) throw error;
      errors.set(name, error);
    }
  }
  const resolveSecret: SecretResolver = (name, path) => {
    const value = values.get(name);
    if (value !== undefined) return value;
    const decryptionError = errors.get(name);
    const message = decryptionError
      ? `The secret "${name}" cannot be decrypted. ${decryptionError.message}`
      : `The secret "${name}" is not set. ${formatSecretAdvice(name)}`;
    throw new Refusal("UNKNOWN_SECRET", {
      path,
      message,
      details: decryptionError && { reason: decryptionError.code },
      cause: decryptionError,
    });
  };
  const keyring = { resolveSecret, scrubber: createScrubber([...values.values()]) };
  // A failure is not cached, because the master key may be restored.
  if (errors.size === 0) keyringCache.set(secrets, keyring);
  return keyring;
}
