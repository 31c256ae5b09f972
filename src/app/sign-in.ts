// Use cases that sign a user in to the designer, and out of it.
import { z } from "zod";
import { requireOperator, requireUser } from "../auth/permissions.ts";
import { issueSignInLink, redeemSignInLink, revokeSession } from "../auth/sign-in.ts";
import { parseRequest } from "../common/validation.ts";
import type { StoreContext } from "./context.ts";

const originSchema = z.object({ origin: z.string() });
const tokenSchema = z.object({ token: z.string() });
const createLinkSchema = z.object({
  /** Defaults to the recorded server origin, and then to `fallbackOrigin`. */
  origin: z.string().optional(),
  fallbackOrigin: z.string().default(""),
});

/** Records where the server runs, for sign-in links that another process creates. It does not wait for a write lock. */
export async function recordServerOrigin(
  context: StoreContext,
  input: z.input<typeof originSchema>,
): Promise<void> {
  requireOperator(context, "record the server's origin");
  const { store } = context.services;
  const write = store.facts.set("url", parseRequest(originSchema, input).origin);
  // If the store is locked, the write outlives this call and its failure has no listener.
  if (await store.database.waitUnlessLocked(write.catch(() => {}))) await write;
}

/** Returns a one-time URL that signs its user in to the caller's account. */
export async function createSignInLink(
  context: StoreContext,
  input: z.input<typeof createLinkSchema>,
): Promise<string> {
  requireOperator(context, "create a sign-in link");
  const account = requireUser(context.caller, "create a sign-in link");
  const { store } = context.services;
  const { origin, fallbackOrigin } = parseRequest(createLinkSchema, input);
  return issueSignInLink(store, account.id, origin ?? (await store.facts.get("url")) ?? fallbackOrigin);
}

/** Exchanges a link's `token` for a session token. Returns undefined if it is unknown, already redeemed or expired. */
export async function signIn(
  { services }: StoreContext,
  input: z.input<typeof tokenSchema>,
): Promise<string | undefined> {
  return redeemSignInLink(services.store, parseRequest(tokenSchema, input).token);
}

/** Ends the session of `token`, if there is one. */
export async function signOut({ services }: StoreContext, input: z.input<typeof tokenSchema>): Promise<void> {
  await revokeSession(services.store, parseRequest(tokenSchema, input).token);
}
