// Access control for stored views.

import { type Caller, getPermissions } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { formatMegabytes } from "../common/text.ts";
import type { Permissions, ViewCaps, ViewHead } from "../store/views.ts";

/** A view of format 1 does not record its permissions, so it is assumed to need all of them. */
const ALL_PERMISSIONS: Permissions = { canExecute: true };

export function describeViewRetention({ maxAccountViewBytes }: ViewCaps): string {
  return (
    `A view lasts 7 days. When an account's views exceed their quota of ${formatMegabytes(maxAccountViewBytes)}, ` +
    "the key that holds the most loses its oldest ones sooner."
  );
}

/** Also the error for another account's view, whose existence is not disclosed. */
export function createUnknownViewError(caps: ViewCaps): Refusal {
  const message = `This account has no such view. ${describeViewRetention(caps)} Render it again.`;
  return new Refusal("UNKNOWN_VIEW", { path: "viewId", message });
}

function includesPermissions(held: Permissions, required: Permissions): boolean {
  if (required.canExecute && !held.canExecute) return false;
  const { modules } = held;
  return !modules || (required.modules?.every((name) => modules.includes(name)) ?? false);
}

/** A caller without a key id is the operator, a signed-in person or the holder of the view's link. */
function isOtherKey({ keyId }: Caller, head: ViewHead): boolean {
  return keyId !== undefined && keyId !== head.keyId;
}

/** An anonymous caller's view is readable by anyone who knows its id. */
export function assertCanRead(caller: Caller, head: ViewHead, caps: ViewCaps): void {
  if (!head.accountId) return;
  if (head.accountId !== caller.account?.id) throw createUnknownViewError(caps);
  if (!isOtherKey(caller, head)) return;
  if (includesPermissions(getPermissions(caller), head.permissions ?? ALL_PERMISSIONS)) return;
  const message =
    'This view belongs to a key or user with the "execute" scope or with modules that this key lacks. Render it again with this key.';
  throw new Refusal("FORBIDDEN_VIEW", { path: "viewId", message });
}

/** Running a view's steps or actions needs its account: a key's data must not reach an anonymous view. */
export function assertSameAccount(caller: Caller, head: ViewHead, caps: ViewCaps): void {
  if (head.accountId !== caller.account?.id) throw createUnknownViewError(caps);
}

export function assertCanWrite(caller: Caller, head: ViewHead, caps: ViewCaps): void {
  assertSameAccount(caller, head, caps);
  if (!isOtherKey(caller, head)) return;
  const message =
    "This view belongs to another key or user, so this key cannot change it. Render it again with this key.";
  throw new Refusal("FORBIDDEN_VIEW", { path: "viewId", message });
}
