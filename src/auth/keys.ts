// API keys: their format, issuance, revocation and authentication. Only a key's hash is stored.
import type { Store } from "../store/store.ts";
import { type Caller, SCOPES, type Scope } from "./permissions.ts";
import { generateRandomHex, hashToken } from "./token.ts";

const KEY_PATTERN = /^wgk_[0-9a-f]{64}$/;

interface KeyGrant {
  /** `read` is always added. */
  scopes: readonly Scope[];
  modules?: readonly string[];
  label?: string;
}

/** Stores a new key of the account. This is the only time that `key` is returned. */
export async function issueApiKey(
  store: Store,
  accountId: string,
  { scopes, modules, label = "" }: KeyGrant,
): Promise<{ id: string; key: string }> {
  const id = `key_${generateRandomHex(6)}`;
  const key = `wgk_${generateRandomHex(32)}`;
  const grantedScopes = SCOPES.filter((scope) => scope === "read" || scopes.includes(scope));
  await store.keys.insert(accountId, { id, hash: hashToken(key), label, scopes: grantedScopes, modules });
  return { id, key };
}

/** `idOrKey` is a key's id or the key itself. Returns whether the account had that key. */
export function revokeApiKey(store: Store, accountId: string, idOrKey: string): Promise<boolean> {
  return store.keys.revoke(
    accountId,
    KEY_PATTERN.test(idOrKey) ? { hash: hashToken(idOrKey) } : { id: idOrKey },
  );
}

/** Returns the caller that `key` identifies, or undefined if `key` is malformed, unknown or revoked. */
export async function authenticateKey(store: Store, key: string): Promise<Caller | undefined> {
  return KEY_PATTERN.test(key)
    ? (store.keys.findByHash(hashToken(key)) as Promise<Caller | undefined>)
    : undefined;
}

/** Returns the caller of the key `keyId`, or undefined if that key has been revoked. */
export function findKeyCaller(store: Store, keyId: string): Promise<Caller | undefined> {
  return store.keys.findById(keyId) as Promise<Caller | undefined>;
}
