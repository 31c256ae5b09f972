// Use cases for the secrets that actions send. None returns a value. `removeEntries` deletes secrets.
import { z } from "zod";
import { requireOperator, requireUser } from "../auth/permissions.ts";
import { findLimitProblem } from "../catalog/entry.ts";
import { encryptSecret } from "../catalog/secrets.ts";
import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import { SLUG, SLUG_RULE } from "../widgets/template/action-schema.ts";
import type { StoreContext } from "./context.ts";

const MIN_SECRET_BYTES = 8;
const MAX_SECRET_BYTES = 4096;

export const setSecretSchema = z.object({ name: z.string(), value: z.string() });

export function validateSecretName(name: string): void {
  // The message omits `name`, which may be a secret value that was passed as the name by mistake.
  if (!SLUG.test(name)) throw new Refusal("INVALID_SECRET_NAME", { path: "name", message: SLUG_RULE });
}

function validateSecretValue(value: string): void {
  if (Buffer.byteLength(value) > MAX_SECRET_BYTES) {
    const message = `A secret may take ${MAX_SECRET_BYTES} bytes.`;
    throw new Refusal("SECRET_TOO_LARGE", { path: "value", message });
  }
  if (Buffer.byteLength(value.trim()) < MIN_SECRET_BYTES) {
    const message = `A secret needs at least ${MIN_SECRET_BYTES} bytes, or masking it would damage ordinary text.`;
    throw new Refusal("INVALID_SECRET_VALUE", { path: "value", message });
  }
  if (/[\0\uFFFD]/.test(value))
    throw new Refusal("INVALID_SECRET_VALUE", { path: "value", message: "A secret must be UTF-8 text." });
}

export async function setSecret(
  { services: { store }, caller }: StoreContext,
  input: z.input<typeof setSecretSchema>,
): Promise<void> {
  const account = requireUser(caller, "manage secrets");
  const { name, value } = parseRequest(setSecretSchema, input);
  validateSecretName(name);
  validateSecretValue(value);
  const row = { type: "secret", name, body: await encryptSecret(store, account.id, name, value) } as const;
  await store.entries.change(account.id, (current) => {
    const problem = findLimitProblem(row, current, [...current, row]);
    if (problem) throw new Refusal(problem.code, { path: "name", message: problem.message });
    return { put: [row] };
  });
}

export async function listSecrets({ services: { store }, caller }: StoreContext) {
  return (await store.entries.list(requireUser(caller, "manage secrets").id))
    .filter(({ type }) => type === "secret")
    .map(({ name, createdAt, updatedAt }) => ({ name, createdAt, updatedAt }));
}

/** Lets the store accept a new master key. Every account's secrets must then be set again. */
export async function resetMasterKey(context: StoreContext): Promise<void> {
  requireOperator(context, "reset the master key");
  await context.services.store.vault.forgetKey();
}
