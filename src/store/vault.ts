import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { Refusal } from "../common/errors.ts";
import type { Database } from "./database.ts";
import { loadMasterKey, type MasterKeySource } from "./master-key.ts";

const CIPHER = "aes-256-gcm";
const FINGERPRINT_FACT = "master-key";

function computeFingerprint(key: Buffer): string {
  return createHmac("sha256", key).update("vitrine master key").digest("hex").slice(0, 16);
}

function createWrongKeyError(): Refusal {
  return new Refusal("WRONG_MASTER_KEY", {
    message:
      "The master key is not the one that this store's secrets were encrypted with. Set VITRINE_SECRET_KEY to that key, or put its master.key file back in the data directory. Nothing was changed. If the key is permanently lost, run `vitrine secret forget-key` and set each secret again.",
  });
}

/**
 * Encrypts values as `<key fingerprint>.<nonce>.<ciphertext>.<tag>`. `associatedData` identifies the value's
 * account and row, so a ciphertext copied to another row fails authentication.
 */
export function createVault({ run, transact }: Database, source: MasterKeySource) {
  let key: Buffer | undefined;

  const readStoredFingerprint = () =>
    run((db) =>
      db.selectFrom("facts").select("value").where("name", "=", FINGERPRINT_FACT).executeTakeFirst(),
    );

  /** The first encryption records the key's fingerprint, so that one store never mixes two keys. */
  async function getEncryptionKey(): Promise<Buffer> {
    const storedFingerprint = await readStoredFingerprint();
    key ??= loadMasterKey(source, { create: !storedFingerprint });
    if (!key) throw createWrongKeyError();
    const value = computeFingerprint(key);
    if (storedFingerprint?.value === value) return key;
    if (storedFingerprint) throw createWrongKeyError();
    await transact((trx) =>
      trx
        .insertInto("facts")
        .values({ name: FINGERPRINT_FACT, value })
        .onConflict((conflict) => conflict.doNothing())
        .execute(),
    );
    return getEncryptionKey();
  }

  return {
    /** Rejects unless this process has the store's master key. */
    async verifyKey(): Promise<void> {
      key ??= loadMasterKey(source, { create: false });
      await getEncryptionKey();
    },

    async encrypt(value: string, associatedData: string): Promise<string> {
      const key = await getEncryptionKey();
      const nonce = randomBytes(12);
      const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(associatedData));
      const parts = [nonce, Buffer.concat([cipher.update(value), cipher.final()]), cipher.getAuthTag()];
      return [computeFingerprint(key), ...parts.map((part) => part.toString("base64url"))].join(".");
    },

    decrypt(encrypted: string, associatedData: string): string {
      key ??= loadMasterKey(source, { create: false });
      const [fingerprint, nonce = "", ciphertext = "", tag = ""] = encrypted.split(".");
      if (!key || fingerprint !== computeFingerprint(key)) throw createWrongKeyError();
      try {
        const decipher = createDecipheriv(CIPHER, key, Buffer.from(nonce, "base64url"), {
          authTagLength: 16,
        });
        decipher.setAAD(Buffer.from(associatedData)).setAuthTag(Buffer.from(tag, "base64url"));
        return Buffer.concat([decipher.update(ciphertext, "base64url"), decipher.final()]).toString();
      } catch (cause) {
        throw new Refusal("STORE_DAMAGED", {
          message: "An encrypted value in the store is damaged. Set it again.",
          cause,
        });
      }
    },

    /**
     * Deletes the stored fingerprint, so that a new master key is accepted. Existing ciphertexts still need the old
     * key.
     */
    async forgetKey(): Promise<void> {
      await transact((trx) => trx.deleteFrom("facts").where("name", "=", FINGERPRINT_FACT).execute());
    },
  };
}

export type Vault = ReturnType<typeof createVault>;
