// What the holder of a view's id may do without a key.
import { z } from "zod";
import { findKeyCaller } from "../auth/keys.ts";
import { ANONYMOUS_CALLER, type Caller, createFullScopeCaller } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { createUnknownViewError } from "../views/access.ts";
import { getViewTitle } from "../views/page.ts";
import { formatViewPath } from "../views/scene.ts";
import type { AppContext, ViewLink } from "./context.ts";
import { parseInput } from "./input.ts";
import { isLocalServer } from "./services.ts";

const linkSchema = z.strictObject({ viewId: z.string() });

/** Returns the caller that a link acts as, and its restriction. `context.caller` is the signed-in user or anonymous. */
export async function resolveLinkAccess(
  { services: { store, settings }, caller: visitor }: AppContext,
  input: z.input<typeof linkSchema>,
): Promise<{ caller: Caller; link: ViewLink }> {
  const { viewId } = parseInput(linkSchema, input);
  const grantAccess = (caller: Caller, isReadOnly = false) => ({ caller, link: { viewId, isReadOnly } });
  const isLocal = isLocalServer(settings);
  const head = await store.views.findHead(viewId);
  if (head && !head.accountId && isLocal) return grantAccess(ANONYMOUS_CALLER);
  const account = head?.accountId && (await store.accounts.findById(head.accountId));
  if (!head || !account) throw createUnknownViewError(store.views.caps);

  if (isLocal) {
    const owner = head.keyId ? await findKeyCaller(store, head.keyId) : createFullScopeCaller(account);
    if (owner) return grantAccess(owner);
  }
  if (visitor.account?.id === account.id) return grantAccess(visitor);
  if (isLocal || settings.shareLinks) return grantAccess({ ...ANONYMOUS_CALLER, account }, true);
  throw new Refusal("UNAUTHORIZED", {
    message: "Sign in to the account that made this view, then open the link again.",
  });
}

/** Returns what the page of a link needs. A derived view has a `redirectPath`, which names its base view. */
export async function openViewLink(context: AppContext, input: z.input<typeof linkSchema>) {
  const { caller, link } = await resolveLinkAccess(context, input);
  const { head, document } = await context.services.views.open(link.viewId, caller);
  const redirectPath = head.baseId ? formatViewPath(head, document) : undefined;
  return { title: getViewTitle(document), isReadOnly: link.isReadOnly, redirectPath };
}

export function createLinkScopeError(): Refusal {
  return new Refusal("FORBIDDEN", { message: "A view reaches its own data and actions, and nothing else." });
}

/** Throws if `context.link` does not permit `access` to `viewId`. A context without a link passes. */
export async function assertLinkPermits(
  { services: { store }, link }: AppContext,
  viewId: string | undefined,
  access: "read" | "interact",
): Promise<void> {
  if (!link) return;
  if (viewId === undefined) throw createLinkScopeError();
  if (viewId !== link.viewId && (await store.views.findHead(viewId))?.baseId !== link.viewId)
    throw createUnknownViewError(store.views.caps);
  if (link.isReadOnly && access !== "read")
    throw new Refusal("FORBIDDEN", { message: "This link only shows the view." });
}
