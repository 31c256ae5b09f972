// Use cases for accounts. They span the whole store, so only the operator may call them.
import { z } from "zod";
import { requireOperator } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import type { Account } from "../store/accounts.ts";
import type { StoreContext } from "./context.ts";

const ACCOUNT_NAME_PATTERN = /^[a-zA-Z0-9][a-zA-Z0-9._@-]{0,63}$/;

const accountNameSchema = z.object({ name: z.string() });
type AccountName = z.input<typeof accountNameSchema>;

export async function createAccount(context: StoreContext, input: AccountName): Promise<Account> {
  requireOperator(context, "manage accounts");
  const { name } = parseRequest(accountNameSchema, input);
  if (ACCOUNT_NAME_PATTERN.test(name)) return context.services.store.accounts.add(name);
  const rule = "1 to 64 letters, digits and . _ @ -, starting with a letter or digit";
  throw new Refusal("INVALID_IDENTIFIER", {
    path: "name",
    message: `An account name is ${rule}; got "${name}".`,
  });
}

export async function listAccounts(context: StoreContext): Promise<(Account & { createdAt: number })[]> {
  requireOperator(context, "manage accounts");
  return context.services.store.accounts.list();
}

export async function getAccount(context: StoreContext, input: AccountName): Promise<Account> {
  const accounts = await listAccounts(context);
  const { name } = parseRequest(accountNameSchema, input);
  const account = accounts.find((each) => each.name === name);
  if (account) return account;
  throw new Refusal("NOT_FOUND", { message: `There is no account "${name}". See: vitrine account list` });
}

/** Revokes the account's keys, and deletes it with everything that it stored. */
export async function deleteAccount(context: StoreContext, input: AccountName): Promise<void> {
  const { id } = await getAccount(context, input);
  await context.services.store.accounts.remove(id);
}
