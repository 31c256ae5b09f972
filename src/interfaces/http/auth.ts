import type { Context } from "hono";
import { type AppContext, createAppContext } from "../../app/context.ts";
import { authenticateKey } from "../../auth/keys.ts";
import { type Caller, formatKeyCommand, type Scope } from "../../auth/permissions.ts";
import { Refusal } from "../../common/errors.ts";
import type { Env } from "./env.ts";

export function getPresentedKey({ req }: Context<Env>): string | undefined {
  return (
    req.header("x-api-key") || req.header("authorization")?.match(/^Bearer +(\S+)/i)?.[1] || req.query("key")
  );
}

/** Returns the caller of the request's key, or undefined if the key is missing or unknown. */
export async function authenticateRequest(c: Context<Env>): Promise<Caller | undefined> {
  const key = getPresentedKey(c);
  return key ? authenticateKey(c.get("services").store, key) : undefined;
}

/**
 * For a request that did not authenticate: explains why, without quoting the credential.
 * Returns undefined if the request had no credential.
 */
export function describeUnrecognisedKey(c: Context<Env>): string | undefined {
  const key = getPresentedKey(c);
  const prefix = "The API key was not recognised:";
  if (key?.match(/^[$%{]/)) return `${prefix} it is a variable reference that the host did not expand.`;
  if (key) return `${prefix} it is mistyped or revoked.`;
  if (c.req.header("authorization") !== undefined)
    return `${prefix} the Authorization header is not of the form "Bearer <key>".`;
  const isEmpty = (c.req.header("x-api-key") ?? c.req.query("key")) !== undefined;
  return isEmpty ? `${prefix} it is empty, possibly because its variable is not set.` : undefined;
}

export function createUnauthorizedError(c: Context<Env>, scope: Scope = "read"): Refusal {
  const reason =
    describeUnrecognisedKey(c) ?? 'This needs a valid key, sent as "Authorization: Bearer <key>".';
  return new Refusal("UNAUTHORIZED", {
    message: `${reason} The operator creates a key with: ${formatKeyCommand(scope)}`,
  });
}

/** Creates the context in which a route calls a use case. It aborts when the client disconnects. */
export function createRequestContext(c: Context<Env>, caller: Caller): AppContext {
  return createAppContext(c.var.services, caller, { signal: c.req.raw.signal, requestId: c.var.requestId });
}
