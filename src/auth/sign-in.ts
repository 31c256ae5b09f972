// A user signs in by exchanging the token of a one-time link for a session token. Only hashes are stored.
import type { Account } from "../store/accounts.ts";
import type { SignInToken } from "../store/sign-ins.ts";
import type { Store } from "../store/store.ts";
import { type Caller, createFullScopeCaller } from "./permissions.ts";
import { generateRandomHex, hashToken } from "./token.ts";

const LINK_LIFETIME_MS = 10 * 60_000;
export const SESSION_LIFETIME_MS = 7 * 24 * 3_600_000;

function generateToken(lifetimeMs: number): { token: string; row: SignInToken } {
  const token = generateRandomHex(32);
  return { token, row: { hash: hashToken(token), expiresAt: Date.now() + lifetimeMs } };
}

/** Returns a one-time URL on `origin` that signs its user in to the account. */
export async function issueSignInLink(store: Store, accountId: string, origin: string): Promise<string> {
  const { token, row } = generateToken(LINK_LIFETIME_MS);
  await store.signIns.insertLink(accountId, row);
  return `${origin}/login?token=${token}`;
}

/** Returns a new session token, or undefined if `linkToken` is unknown, already redeemed or expired. */
export async function redeemSignInLink(store: Store, linkToken: string): Promise<string | undefined> {
  const { token, row } = generateToken(SESSION_LIFETIME_MS);
  return (await store.signIns.replaceLink(hashToken(linkToken), row)) ? token : undefined;
}

export function authenticateSession(store: Store, sessionToken: string): Promise<Account | undefined> {
  return store.signIns.findSessionAccount(hashToken(sessionToken));
}

export function revokeSession(store: Store, sessionToken: string): Promise<void> {
  return store.signIns.remove(hashToken(sessionToken));
}

/** Returns the caller for a process that the operator started. Access to the store is the operator's credential. */
export async function authenticateOperator(store: Store, accountName: string): Promise<Caller> {
  return createFullScopeCaller(await store.accounts.getByName(accountName));
}
