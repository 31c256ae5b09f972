import type { Dialect, Kysely } from "kysely";
import { Refusal } from "../common/errors.ts";
import type { Tables } from "./tables.ts";

/** The differences between SQLite and PostgreSQL. Every query outside the two engines runs on both. */
export interface Engine {
  dialect: Dialect;
  /** Whether all writes are queued behind a database-wide lock that another process holds. */
  isWriteLocked(): boolean;
  hasTable(db: Kysely<Tables>, name: string): Promise<boolean>;
  /** Blocks other processes' migrations until `trx` ends. */
  lockForMigration(trx: Kysely<Tables>): Promise<void>;
}

/** PostgreSQL rejects U+0000 in text. It is rejected on SQLite too, so that every store is portable. */
export function validateParameters(parameters: readonly unknown[]): readonly unknown[] {
  if (!parameters.some((value) => typeof value === "string" && value.includes("\0"))) return parameters;
  throw new Refusal("VALIDATION_ERROR", { message: "A name or an id cannot hold the character U+0000." });
}
