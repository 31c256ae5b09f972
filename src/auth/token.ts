import { hash, randomBytes } from "node:crypto";

/** A token has 256 random bits, so a fast hash protects it as well as a key derivation function would. */
export function hashToken(token: string): string {
  return `sha256:${hash("sha256", token)}`;
}

export function generateRandomHex(byteCount: number): string {
  return randomBytes(byteCount).toString("hex");
}
