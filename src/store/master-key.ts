import { randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../common/errors.ts";
import { ensureDataDirectory } from "../config/storage.ts";
import type { StoreLocation } from "./database.ts";

export interface MasterKeySource extends StoreLocation {
  /** 32 bytes as base64. Without it, a SQLite store keeps a generated key in its data directory. */
  secretKey?: string;
}

const KEY_GENERATION_HINT = `Make one with: node -p "crypto.randomBytes(32).toString('base64')"`;

function parseMasterKey(text: string, sourceName: string): Buffer {
  if (/^[\w+/-]{43}=?$/.test(text.trim())) return Buffer.from(text.trim(), "base64");
  throw new Refusal("INVALID_MASTER_KEY", {
    message: `${sourceName} must be 32 bytes as base64. ${KEY_GENERATION_HINT}`,
  });
}

/** Hard-links a complete temporary file to `file`, so racing processes all read the same complete key. */
function generateKeyFile(file: string): void {
  const temporaryFile = `${file}.${process.pid}`;
  writeFileSync(temporaryFile, `${randomBytes(32).toString("base64")}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(temporaryFile, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(temporaryFile);
  }
}

export function loadMasterKey(source: MasterKeySource, { create }: { create: boolean }): Buffer | undefined {
  if (source.secretKey) return parseMasterKey(source.secretKey, "VITRINE_SECRET_KEY");
  if (source.databaseUrl) {
    const requirement = "With PostgreSQL, every replica needs the same master key in VITRINE_SECRET_KEY.";
    throw new Refusal("INVALID_MASTER_KEY", { message: `${requirement} ${KEY_GENERATION_HINT}` });
  }
  const file = join(source.dataDir, "master.key");
  if (!existsSync(file)) {
    if (!create) return undefined;
    ensureDataDirectory(source.dataDir);
    generateKeyFile(file);
  }
  return parseMasterKey(readFileSync(file, "utf8"), file);
}
