// Secrets are write-only: no interface returns a value to a caller.
import type { Store } from "../store/store.ts";

function getAssociatedData(accountId: string, name: string): string {
  return `secret ${accountId} ${name}`;
}

export function formatSecretAdvice(name: string): string {
  return `Set it on the designer's Secrets page, or with: vitrine secret set ${name}`;
}

export function encryptSecret(
  { vault }: Pick<Store, "vault">,
  accountId: string,
  name: string,
  value: string,
) {
  return vault.encrypt(value, getAssociatedData(accountId, name));
}

export function decryptSecret(
  { vault }: Pick<Store, "vault">,
  accountId: string,
  name: string,
  ciphertext: string,
) {
  return vault.decrypt(ciphertext, getAssociatedData(accountId, name));
}
