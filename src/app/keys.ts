// Use cases for an account's API keys. No key can call them, so a key cannot extend its own access.
import { z } from "zod";
import { issueApiKey, revokeApiKey } from "../auth/keys.ts";
import { requireUser, SCOPES } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import type { KeyRecord } from "../store/keys.ts";
import type { StoreContext } from "./context.ts";

export const createKeySchema = z.object({
  scopes: z.array(z.enum(SCOPES)),
  modules: z.array(z.string()).optional(),
  label: z.string().optional(),
});

/** `id` is a key's id or the key itself. */
export const revokeKeySchema = z.object({ id: z.string() });

/** This is the only time that `key` is returned. */
export async function createKey(
  { services, caller }: StoreContext,
  input: z.input<typeof createKeySchema>,
): Promise<{ id: string; key: string }> {
  const account = requireUser(caller, "manage keys");
  return issueApiKey(services.store, account.id, parseRequest(createKeySchema, input));
}

export async function listKeys({ services, caller }: StoreContext): Promise<KeyRecord[]> {
  return services.store.keys.list(requireUser(caller, "manage keys").id);
}

export async function revokeKey(
  { services, caller }: StoreContext,
  input: z.input<typeof revokeKeySchema>,
): Promise<void> {
  const account = requireUser(caller, "manage keys");
  if (await revokeApiKey(services.store, account.id, parseRequest(revokeKeySchema, input).id)) return;
  throw new Refusal("NOT_FOUND", {
    path: "id",
    message: `The account ${account.name} has no such key. It may have been revoked already.`,
  });
}
