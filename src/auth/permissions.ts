// Callers, their scopes, and the checks that use cases apply to them.
import { Refusal } from "../common/errors.ts";
import type { Account } from "../store/accounts.ts";
import type { Permissions, ViewWriter } from "../store/views.ts";

export const SCOPES = ["read", "execute", "check", "manage"] as const;
export type Scope = (typeof SCOPES)[number];

/** The principal of a call. It is read from the store for each call, so a revocation applies to the next one. */
export interface Caller {
  /** Absent for an anonymous caller. */
  account?: Account;
  /** Absent for the operator (`stdio`, the CLI) and for a signed-in user. */
  keyId?: string;
  scopes: readonly Scope[];
  /** The non-public modules that the key may use. Absent means all. */
  modules?: readonly string[];
}

export const ANONYMOUS_CALLER: Caller = { scopes: ["read"] };

export function createFullScopeCaller(account: Account): Caller {
  return { account, scopes: SCOPES };
}

export function getPermissions({ scopes, modules }: Caller): Permissions {
  return { canExecute: scopes.includes("execute"), modules };
}

export function toViewWriter(caller: Caller): ViewWriter {
  return { accountId: caller.account?.id, keyId: caller.keyId, permissions: getPermissions(caller) };
}

/** Returns the command that creates a key with `scope` and the caller's current scopes. */
export function formatKeyCommand(scope: Scope, { scopes }: Caller = ANONYMOUS_CALLER): string {
  const otherScopes = scopes.filter((each) => each !== "read" && each !== scope);
  return `vitrine key create --scopes ${[scope, ...otherScopes].join(",")}`;
}

/** Returns the caller's account, or throws `FORBIDDEN_SCOPE` with the command that creates a key with `scope`. */
export function requireScope(caller: Caller, scope: Scope): Account {
  if (caller.account && caller.scopes.includes(scope)) return caller.account;
  const reason = caller.account ? "This key lacks it" : "This call came with no valid key";
  throw new Refusal("FORBIDDEN_SCOPE", {
    message: `That needs a key with the "${scope}" scope. ${reason}. The operator makes one with: ${formatKeyCommand(scope, caller)}`,
  });
}

/**
 * Returns the account of the operator or of a signed-in user, and throws `FORBIDDEN` for an API key of any scope.
 * @param operation Completes the message "An API key cannot …", such as "manage entries".
 */
export function requireUser(caller: Caller, operation: string): Account {
  if (caller.keyId === undefined) return requireScope(caller, "manage");
  throw new Refusal("FORBIDDEN", { message: `An API key cannot ${operation}. Use the designer or the CLI.` });
}

/** Throws `FORBIDDEN` unless the call comes from the CLI. `operation` completes "Only the operator can …". */
export function requireOperator({ isOperator }: { isOperator?: boolean }, operation: string): void {
  if (!isOperator) throw new Refusal("FORBIDDEN", { message: `Only the operator can ${operation}.` });
}
